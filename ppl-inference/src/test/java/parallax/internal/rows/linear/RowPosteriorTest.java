package parallax.internal.rows.linear;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.function.DoubleUnaryOperator;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.distribution.PascalDistribution;
import org.apache.commons.math3.distribution.TDistribution;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.inference.internal.family.PositiveNormal;
import parallax.internal.rows.linear.FactorModel.Conditional;
import parallax.internal.rows.linear.FactorModel.Quadratic;

/** The closed forms of new rows against numerical integrals. */
class RowPosteriorTest {
    private static final NormalDistribution NORMAL = new NormalDistribution(null, 0, 1);

    private static double integrate(DoubleUnaryOperator function, double lower, double upper) {
        int count = 400;
        double sum = 0;
        for (int i = 0; i < count; i++) {
            sum += function.applyAsDouble(lower + (i + 0.5) * (upper - lower) / count);
        }
        return sum * (upper - lower) / count;
    }

    @ParameterizedTest
    @CsvSource({
        "NEGATIVE_BINOMIAL, 0, -2, 0.1",
        "NEGATIVE_BINOMIAL, 7, 1, 0.05",
        "NEGATIVE_BINOMIAL, 5000, 8, 0.2",
        "STUDENT_T, 0.3, 0, 0.05",
        "STUDENT_T, 40, 0, 0.05"
    })
    void aBoundIsJustUnderTheExpectedLogLikelihood(
            CellLikelihood likelihood, double value, double mean, double variance) {
        // With 3 degrees of freedom, this noise is that of scale 1.
        CellLikelihood.Dispersion dispersion = new CellLikelihood.Dispersion(1.5, 3);
        DoubleUnaryOperator logLikelihood = likelihood == CellLikelihood.STUDENT_T
                ? f -> new TDistribution(null, 3).logDensity(value - f)
                : f -> new PascalDistribution(null, 3, 3 / (3 + Math.exp(f))).logProbability((int) value);
        double expected =
                integrate(x -> NORMAL.density(x) * logLikelihood.applyAsDouble(mean + Math.sqrt(variance) * x), -8, 8);

        CellLikelihood.Bound bound = likelihood.bound(value, mean, variance, dispersion);
        assertThat(bound.value() + likelihood.computeLogConstant(value, dispersion))
                .isBetween(expected - 0.01, expected + 1e-9);
        double step = 1e-4;
        assertThat((likelihood.bound(value, mean + step, variance, dispersion).value() - bound.value()) / step)
                .isCloseTo(bound.gradient(), within(5e-3));
        assertThat((likelihood.bound(value, mean, variance + step, dispersion).value() - bound.value()) / step)
                .isCloseTo(-bound.curvature() / 2, within(5e-3));
    }

    @ParameterizedTest
    @CsvSource({"0, 0, 0", "3, 1, 2", "3, -9, 4", "8, -20, -20"})
    void halfNormalScoresHaveTheMomentsAndTheIntegralOfTheirPosterior(double information, double first, double second) {
        double coupling = information / 2;
        Conditional normal = new Quadratic(
                        new DMatrixRMaj(new double[][] {{1 + information, coupling}, {coupling, 1 + information}}),
                        DMatrixRMaj.wrap(1, 2, new double[] {first, second}),
                        new double[1])
                .normalised();
        Conditional found = HalfNormalPrior.apply(normal, 2);

        double lower = -HalfNormalPrior.OFFSET;
        double sd = Math.sqrt(1 - 2 / Math.PI);
        DoubleUnaryOperator prior = x -> 2 * sd * NORMAL.density(sd * (x - lower));
        DoubleUnaryOperator marginal = x -> prior.applyAsDouble(x)
                * integrate(
                        y -> prior.applyAsDouble(y)
                                * Math.exp(
                                        first * x + second * y - information * (x * x + y * y) / 2 - coupling * x * y),
                        lower,
                        6);
        double mass = integrate(marginal, lower, 6);
        assertThat(found.logDensities()[0]).isCloseTo(Math.log(mass), within(0.01));
        assertThat(found.means().get(0))
                .isCloseTo(integrate(x -> x * marginal.applyAsDouble(x), lower, 6) / mass, within(0.005));
    }

    @ParameterizedTest
    @CsvSource({"-400, 2", "-6, 2", "0, 1", "1, 0.5", "30, 2"})
    void aPositiveNormalHasTheMomentsAndTheEntropyOfItsDensity(double location, double scale) {
        PositiveNormal found = PositiveNormal.of(location, scale);
        double upper = found.mean() + 15 * Math.sqrt(found.variance());
        DoubleUnaryOperator logKernel = x -> x * (2 * location - x) / (2 * scale * scale);
        DoubleUnaryOperator kernel = logKernel.andThen(Math::exp);
        double mass = integrate(kernel, 0, upper);

        assertThat(integrate(x -> x * kernel.applyAsDouble(x), 0, upper) / mass / found.mean())
                .isCloseTo(1, within(1e-3));
        assertThat(integrate(x -> Math.pow(x - found.mean(), 2) * kernel.applyAsDouble(x), 0, upper)
                        / mass
                        / found.variance())
                .isCloseTo(1, within(1e-3));
        assertThat(found.computeEntropy())
                .isCloseTo(
                        Math.log(mass)
                                - integrate(x -> logKernel.applyAsDouble(x) * kernel.applyAsDouble(x), 0, upper) / mass,
                        within(1e-3));
        assertThat(PositiveNormal.matchMoments(found.mean(), found.variance()).mean() / found.mean())
                .isCloseTo(1, within(1e-3));
    }
}
