package parallax.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.tensor.Dim;

class ParameterRoleTest {
    private static final Dim DIM = Dim.of("entry", 2);

    /** If values are multiplied by c and a scale by c to its power, the density of each cell falls by a factor of c. */
    @Test
    void powerOfAScaleIsThatOfTheUnit() {
        Expr identity = LinearAlgebra.identity(DIM);
        Expr zero = Expr.of(0);
        List<Function<Expr, Distribution>> families = List.of(
                scale -> Normal.meanSd(0, scale),
                scale -> Normal.meanVariance(0, scale),
                scale -> Normal.meanPrecision(0, scale),
                scale -> Cauchy.locationScale(zero, scale),
                HalfNormal::scale,
                Exponential::rate,
                scale -> Gamma.shapeRate(Expr.of(3), scale),
                scale -> InverseGamma.shapeScale(Expr.of(3), scale),
                scale -> Weibull.shapeScale(Expr.of(3), scale),
                scale -> MultivariateNormal.meanCovariance(zero, identity.times(scale), DIM),
                scale -> MultivariateNormal.meanPrecision(zero, identity.times(scale), DIM),
                scale -> MultivariateNormal.meanCholesky(zero, identity.times(scale), DIM));
        Expr x = Expr.of(new double[] {0.4, 1.3}, DIM);
        for (Function<Expr, Distribution> family : families) {
            Distribution original = family.apply(Expr.of(0.7));
            Parameter scale = original.parameters().stream()
                    .filter(parameter -> parameter.role() == Parameter.Role.SCALE)
                    .findFirst()
                    .orElseThrow();
            Distribution scaled = family.apply(Expr.of(0.7 * Math.pow(5, scale.power())));
            assertThat(scaled.logDensity(x.times(5))
                            .minus(original.logDensity(x))
                            .sum()
                            .value()
                            .get())
                    .as(original.name() + " by " + scale.name())
                    .isCloseTo(-2 * Math.log(5), within(1e-12));
        }
    }

    @Test
    void nameGivesTheRoleUnlessOneIsStated() {
        Expr one = Expr.of(1);
        assertThat(List.of(Parameter.real("mean", one), Parameter.location("centre", one)))
                .allMatch(parameter -> parameter.role() == Parameter.Role.LOCATION);
        assertThat(List.of(Parameter.positive("precision", one), Parameter.scale("tau", one, -2)))
                .allMatch(parameter -> parameter.role() == Parameter.Role.SCALE && parameter.power() == -2);
        assertThat(List.of(Parameter.positive("mean", one), Parameter.real("log mean", one)))
                .allMatch(parameter -> parameter.role() == Parameter.Role.SHAPE);
        assertThat(LogNormal.logMeanSd(0, 1).parameters())
                .allMatch(parameter -> parameter.role() == Parameter.Role.SHAPE);
    }
}
