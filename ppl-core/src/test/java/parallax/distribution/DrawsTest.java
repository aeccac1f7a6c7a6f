package parallax.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.graph.Numbers.assertClose;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.graph.Numbers;
import parallax.model.Model;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Draws with extreme parameters, their gradients, and draws from restricted distributions. */
class DrawsTest {
    private static final Dim ROW = Dim.of("row", 4000);
    private static final Dim THREE = Dim.of("three", 3);

    private static Expr draws(Distribution distribution, Dim... dims) {
        return Expr.of(
                Model.of(m -> m.sample("x", distribution, dims)).simulate(2).get("x"));
    }

    /** Five standard errors, so a false alarm has probability 6e-7. */
    private static void assertMean(Expr values, double expected) {
        Expr mean = values.mean(ROW);
        double sd = values.minus(mean).square().mean(ROW).sqrt().value().get();
        assertThat(mean.value().get()).isCloseTo(expected, within(5 * sd / Math.sqrt(ROW.size())));
    }

    private static Expr drawGradients(
            Function<Expr, Distribution> family, UnaryOperator<Expr> statistic, double parameter) {
        Expr unknown = Expr.variable("parameter", Shape.of(ROW));
        Distribution distribution = family.apply(unknown);
        Expr draw = distribution.draw(Noise.of("x", Shape.of(ROW).with(distribution.eventShape())));
        double[] at = DoubleStream.generate(() -> parameter).limit(ROW.size()).toArray();
        return Expr.of(Arrays.copyOf(Numbers.withGradient(statistic.apply(draw).sum(), unknown, at), ROW.size()), ROW);
    }

    @Test
    void pathwiseGradientByShapeMatchesTheGradientOfTheMean() {
        assertMean(drawGradients(a -> Gamma.shapeRate(a, 2), x -> x, 0.4), 0.5);
        assertMean(drawGradients(a -> Gamma.shapeRate(a, 2), Expr::log, 1), Math.PI * Math.PI / 6);
        assertMean(drawGradients(a -> Beta.shapes(a, 3), x -> x, 2), 3.0 / 25);
        assertMean(drawGradients(df -> StudentT.dfLocationScale(df, 0, 1), Expr::square, 12), -2.0 / 100);
        assertMean(
                drawGradients(
                        a -> Dirichlet.concentration(a, THREE), x -> x.square().sum(THREE), 1),
                -2.0 / 16);
        assertMean(
                drawGradients(
                        df -> Wishart.dfScale(df, LinearAlgebra.identity(THREE), THREE),
                        x -> LinearAlgebra.diagonal(x, THREE),
                        5),
                3);
    }

    @Test
    void rejectsPathwiseGradientByMixtureWeights() {
        Function<Expr, Distribution> mixture =
                p -> Mixture.of(Table.weights(p), List.of(Normal.standard(), Normal.meanSd(3, 1)));
        assertThatThrownBy(() -> drawGradients(mixture, x -> x, 0.5)).hasMessageContaining("cannot be differentiated");
    }

    @Test
    void hugeCountsHaveTheRightMeanAndVariance() {
        Expr poisson = draws(Poisson.rate(1e12), ROW).minus(1e12).dividedBy(1e6);
        Expr binomial =
                draws(Binomial.trialsProbability(4e12, 0.5), ROW).minus(2e12).dividedBy(1e6);
        for (Expr standard : List.of(poisson, binomial)) {
            assertMean(standard, 0);
            assertMean(standard.square(), 1);
        }
    }

    @Test
    void certainOutcomesAreAlwaysDrawn() {
        assertThat(draws(Poisson.rate(0), ROW).isAll(0)).isTrue();
        assertThat(draws(Geometric.probability(1), ROW).isAll(0)).isTrue();
        assertThat(draws(NegativeBinomial.meanShape(0, 2), ROW).isAll(0)).isTrue();
        assertThat(draws(Binomial.trialsLogit(100, 800), ROW).isAll(100)).isTrue();
        Expr middle = Expr.index(THREE).equalTo(1);
        assertThat(draws(Multinomial.trialsProbabilities(7, middle, THREE))
                        .value()
                        .toArray())
                .containsExactly(0, 7, 0);
    }

    @Test
    void tinyShapesStayInTheSupport() {
        for (Distribution vague : List.of(
                Gamma.shapeRate(1e-3, 1e-3),
                InverseGamma.shapeScale(1e-3, 1e-3),
                Beta.shapes(1e-3, 1e-3),
                Dirichlet.concentration(1e-3, THREE))) {
            assertThat(vague.logDensity(draws(vague, ROW)).value().find(value -> !Double.isFinite(value)))
                    .as(vague.name())
                    .isNegative();
        }
        assertMean(draws(Beta.shapes(1e-4, 3e-4), ROW), 0.25);
    }

    @Test
    void aCategoricalMayBeRepeatedAlongItsOwnOutcomes() {
        Expr picked = draws(Categorical.probabilities(Expr.of(new double[] {0.1, 0.2, 0.7}, THREE), THREE), ROW, THREE);
        assertMean(picked.at(THREE, 0), 1.6);
    }

    @Test
    void restrictedDrawsFollowTheConditionalDistribution() {
        assertMean(
                draws(Normal.standard().restrictedTo(Support.ordered(THREE)), ROW)
                        .at(THREE, 2),
                1.5 / Math.sqrt(Math.PI));
        assertMean(
                draws(Exponential.rate(1).restrictedTo(Support.positiveOrdered(THREE)), ROW)
                        .at(THREE, 0),
                1.0 / 3);
        assertMean(draws(Exponential.rate(1).restrictedTo(Support.greaterThan(Expr.of(50))), ROW), 51);
        Distribution orthant = MultivariateNormal.meanCholesky(0, LinearAlgebra.identity(THREE), THREE)
                .restrictedTo(Support.positive());
        assertMean(draws(orthant, ROW).at(THREE, 1), Math.sqrt(2 / Math.PI));
    }

    @Test
    void aRestrictedDensityIsTheBasesAndFlatIsZero() {
        Expr x = Expr.of(new double[] {-1, 0, 2}, THREE);
        assertClose(
                Normal.standard()
                        .restrictedTo(Support.ordered(THREE))
                        .logDensity(x)
                        .value()
                        .get(),
                -2.5 - 1.5 * Normal.LOG_TWO_PI,
                1e-15);
        assertThat(Exponential.rate(1)
                        .restrictedTo(Support.ordered(THREE))
                        .logDensity(x)
                        .value()
                        .get())
                .isNegative()
                .isInfinite();
        assertThat(Flat.real().logDensity(x).value().toArray()).containsExactly(0, 0, 0);
        assertThat(Flat.on(Support.greaterThan(x)).batchShape()).isEqualTo(x.shape());
        assertThatThrownBy(() -> draws(Flat.positive())).hasMessageContainingAll("Site \"x\"", "Flat");
    }
}
