package parallax.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.distribution.Table.TWO;
import static parallax.graph.Numbers.assertClose;

import java.util.List;
import org.apache.commons.numbers.gamma.RegularizedBeta;
import org.apache.commons.numbers.gamma.RegularizedGamma;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.graph.Expr;
import parallax.graph.Gradients;
import parallax.graph.LinearAlgebra;
import parallax.graph.Numbers;
import parallax.tensor.Shape;

/** Log densities and their gradients, on both sides of the size at which the textbook formulas are replaced. */
class HugeShapesTest {
    private static final Expr PARAMETER = Expr.variable("parameter", Shape.SCALAR);

    private static Expr buildLogDensity(String family, double size, Expr p, double x) {
        Expr value = Expr.of(x);
        double trials = 4 * size;
        Expr probability = p.dividedBy(trials);
        return switch (family) {
            case "Gamma" -> Gamma.shapeRate(p, p).logDensity(value);
            case "InverseGamma" -> InverseGamma.shapeScale(p, p).logDensity(value);
            case "ChiSquared" -> ChiSquared.df(p).logDensity(value);
            case "Beta" -> Beta.shapes(p, p.times(3)).logDensity(value);
            case "Dirichlet" ->
                Dirichlet.concentration(p.times(createVector(1, 3)), TWO).logDensity(createVector(x, 1 - x));
            case "Wishart" ->
                Wishart.dfScale(p, LinearAlgebra.identity(TWO), TWO)
                        .logDensity(createMatrix(x, Math.sqrt(x), Math.sqrt(x), x));
            case "LkjCholesky" ->
                LkjCholesky.concentration(p, TWO).logDensity(createMatrix(1, 0, x, Math.sqrt(1 - x * x)));
            case "Weibull" -> Weibull.shapeScale(p, 3).logDensity(value);
            case "Pareto" -> Pareto.minimumShape(3, p).logDensity(value);
            case "Poisson.rate" -> Poisson.rate(p).logDensity(value);
            case "Poisson.logRate" -> Poisson.logRate(p).logDensity(value);
            case "NegativeBinomial.meanShape" ->
                NegativeBinomial.meanShape(p, p).logDensity(value);
            case "NegativeBinomial.smallShape" ->
                NegativeBinomial.meanShape(p, 2.5).logDensity(value);
            case "Binomial" -> Binomial.trialsProbability(trials, probability).logDensity(value);
            case "Binomial.trialsLogit" -> Binomial.trialsLogit(trials, p).logDensity(value);
            case "Multinomial" ->
                Multinomial.trialsProbabilities(trials, Expr.stack(TWO, probability, probability.complement()), TWO)
                        .logDensity(createVector(x, trials - x));
            case "BetaBinomial", "BetaBinomial.smallShapes" ->
                BetaBinomial.trialsShapes(trials, p, p.times(3)).logDensity(value);
            default -> throw new IllegalArgumentException(family);
        };
    }

    private static Expr createVector(double... cells) {
        return Expr.of(cells, TWO);
    }

    private static Expr createMatrix(double... cells) {
        return Expr.of(cells, TWO, TWO.twin());
    }

    @ParameterizedTest
    @CsvFileSource(resources = "huge-shapes.csv")
    void matchesExtendedPrecision(
            String family, double size, double parameter, double x, double expected, double derivative) {
        // One rounding of a mean moves it by sqrt(size) ulps of its sd.
        double tolerance = 2e-8 + 2e-15 * Math.sqrt(size);
        assertThat(buildLogDensity(family, size, Expr.of(parameter), x).value().get())
                .isCloseTo(expected, within(tolerance));

        Expr logDensity = buildLogDensity(family, size, PARAMETER, x);
        double[] compiled = Numbers.withGradient(logDensity, PARAMETER, parameter);
        assertThat(compiled[1]).isCloseTo(expected, within(tolerance));
        double plain =
                Numbers.evaluate(Gradients.of(logDensity, List.of(PARAMETER)).get(0), PARAMETER, parameter)[0];
        // Samplers see the derivative by the log of the parameter.
        assertClose(plain * parameter, derivative * parameter, 10 * tolerance);
        assertClose(compiled[0] * parameter, derivative * parameter, 10 * tolerance);
    }

    /** Just above the switch to the saddle point, Commons Numbers' series still converge. */
    @ParameterizedTest
    @ValueSource(doubles = {-30, -6, -1, 0, 1e-4, 0.5, 6, 30})
    void tailsMatchTheSeries(double z) {
        double shape = 2e6;
        double x = shape + z * Math.sqrt(shape);
        assertClose(
                Gamma.shapeRate(shape, 1).tails(Expr.of(x)).logOdds().value().get(),
                Math.log(RegularizedGamma.P.value(shape, x) / RegularizedGamma.Q.value(shape, x)),
                1e-8);
        double share = 0.25 + z * Math.sqrt(3 / (64 * shape));
        assertClose(
                Beta.shapes(shape, 3 * shape)
                        .tails(Expr.of(share))
                        .logOdds()
                        .value()
                        .get(),
                Math.log(RegularizedBeta.value(share, shape, 3 * shape)
                        / RegularizedBeta.complement(share, shape, 3 * shape)),
                1e-8);
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e5, 1e7, 1e17})
    void aTruncatedNormalWithAHugeSdIsUniform(double sd) {
        Expr logDensity = Truncated.between(Normal.meanSd(0, PARAMETER), -1, 2).logDensity(Expr.of(1));
        assertClose(Numbers.withGradient(logDensity, PARAMETER, sd), new double[] {0, -Math.log(3)}, 1e-9);
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e13, 6e16})
    void tailsApproachTheNormal(double size) {
        double cdf = Table.normal(0, 1).below(1);
        double derivative = Table.normal(0, 1).density(1) / cdf;
        Expr deviation = PARAMETER.dividedBy(Math.sqrt(size));
        for (Expr logCdf : List.of(
                Gamma.shapeRate(size, size).logCdf(deviation.plus(1)),
                Beta.shapes(size, size).logCdf(deviation.dividedBy(Math.sqrt(8)).plus(0.5)))) {
            assertClose(Numbers.withGradient(logCdf, PARAMETER, 1), new double[] {derivative, Math.log(cdf)}, 1e-5);
        }
    }
}
