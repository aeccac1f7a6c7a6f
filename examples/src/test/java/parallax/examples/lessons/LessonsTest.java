package parallax.examples.lessons;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import parallax.cca.bayesian.ArdFit;
import parallax.density.LogDensity;
import parallax.diagnostics.Convergence;
import parallax.inference.nuts.Nuts;
import parallax.numerics.internal.statistics.Statistics;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.posterior.VariationalRun;

/** Holds each lesson to what its page claims. Tolerances are about four Monte Carlo errors. */
class LessonsTest {
    @Test
    void theCoinsDrawsFollowItsExactPosterior() {
        Draws bias = Nuts.defaults().fit(Coin.COIN).draws("bias");
        // Beta(11, 5), whose normalising constant is 15! / (10! 4!).
        assertThat(bias.mean().get()).isCloseTo(11.0 / 16, within(0.012));
        assertThat(bias.sd().get()).isCloseTo(Math.sqrt(11.0 * 5 / (16 * 16 * 17)), within(0.008));
        assertThat(Coin.density(Coin.exactPosterior(), new double[] {0.5})[0])
                .isCloseTo(15015.0 / (1 << 14), within(1e-12));
    }

    @Test
    void thePredictiveCheckRejectsTheLineAndAcceptsTheCurve() {
        Posterior line = Nuts.defaults().fit(Regression.growth(false));
        Posterior curve = Nuts.defaults().fit(Regression.growth(true));
        assertThat(line.warnings()).isEmpty();
        assertThat(Regression.shareAsHumped(line.predictive("height"))).isLessThan(0.01);
        assertThat(Regression.shareAsHumped(curve.predictive("height"))).isBetween(0.1, 0.9);
        assertThat(curve.mean("bend").get())
                .isCloseTo(-0.35, within(3 * curve.draws("bend").sd().get()));
    }

    @Test
    void theGradientIsExactWhereDifferencesAreNot() throws IOException {
        assertThat(Differentiation.valueAt(Differentiation.GRADIENT.get(0), 0.5, 0.7))
                .isCloseTo(1.5 / 0.49, within(1e-14));
        assertThat(Differentiation.valueAt(Differentiation.GRADIENT.get(1), 0.5, 0.7))
                .isCloseTo(2.25 / 0.343 - 1 / 0.7, within(1e-14));
        assertThat(Differentiation.errorOfDifference(1e-6)).isLessThan(1e-8);
        assertThat(Differentiation.errorOfDifference(1e-1)).isGreaterThan(1e-3);
        assertThat(Differentiation.errorOfDifference(1e-15)).isGreaterThan(1e-3);
        Path page = Path.of(System.getProperty("parallax.root", ""), "docs", "lessons", "3-differentiation.md");
        assertThat(Files.readString(page)).containsIgnoringWhitespaces(Differentiation.flowchart());
    }

    @Test
    void bothHandWrittenSamplersFindTheRidge() {
        LogDensity ridge = Samplers.RIDGE.newDensity();
        for (double[][] draws : List.of(
                Metropolis.sample(ridge, 1, 200_000, new Random(2)),
                Hamiltonian.sample(ridge, 0.15, 12, 5000, new Random(2)))) {
            double[] across = Arrays.stream(draws)
                    .mapToDouble(point -> point[1] - point[0])
                    .toArray();
            assertThat(Statistics.mean(Samplers.column(draws, 0))).isCloseTo(0, within(0.08));
            assertThat(Statistics.variance(Samplers.column(draws, 0))).isCloseTo(1, within(0.12));
            assertThat(Statistics.variance(across)).isCloseTo(0.04, within(0.006));
        }
    }

    @Test
    void hmcBeatsMetropolisOnlyWhenTunedAndNutsBeatsBoth() {
        double metropolis = Samplers.metropolis();
        double tuned = Samplers.hamiltonian(16);
        assertThat(tuned).isGreaterThan(2 * metropolis);
        assertThat(Samplers.hamiltonian(60)).isLessThan(metropolis / 10);
        assertThat(Samplers.nuts()).isGreaterThan(2 * tuned);
    }

    @Test
    void onlyTheCentredFunnelTroublesTheSampler() {
        Posterior centred = Funnel.centred();
        assertThat(centred.warnings()).isNotEmpty();
        double[] mass = Plots.map(Plots.grid(0.005, 99.995, 10_000), LessonsTest::densityOfTau);
        double exact = Arrays.stream(mass, 0, 20).sum() / Arrays.stream(mass).sum();
        assertThat(exact).isCloseTo(0.04, within(0.005));
        double[] isInNeck = centred.draws(centred.site("tau").lessThan(0.2)).cell(0);
        assertThat(Funnel.inNeck(centred))
                .isPositive()
                .isCloseTo(exact, within(4 * Convergence.of(isInNeck, 4).mcseMean()));
        for (Posterior fit : List.of(Funnel.nonCentred(), Funnel.collapsed())) {
            assertThat(Funnel.inNeck(fit)).isCloseTo(exact, within(0.022));
            assertThat(fit.diagnostics().minBulkEss())
                    .isGreaterThan(3 * centred.diagnostics().minBulkEss());
        }
    }

    /** Up to a constant, with theta and mu integrated out by hand. */
    private static double densityOfTau(double tau) {
        double precision = 1.0 / 25;
        double shift = 0;
        double log = -Math.log1p(tau * tau / 25);
        for (int school = 0; school < 8; school++) {
            double variance = tau * tau + Math.pow(Funnel.ERROR[school], 2);
            precision += 1 / variance;
            shift += Funnel.EFFECT[school] / variance;
            log -= (Math.log(variance) + Math.pow(Funnel.EFFECT[school], 2) / variance) / 2;
        }
        return Math.exp(log + (shift * shift / precision - Math.log(precision)) / 2);
    }

    @Test
    void meanFieldFindsTheCentreAndMissesTheSpread() {
        // The exact posterior is normal, with the precision [[a, b], [b, c]].
        double a = 0.01 + 4 * ThreeEngines.DOSE.length;
        double b = 4 * Arrays.stream(ThreeEngines.DOSE).sum();
        double c = 0.01
                + 4 * Arrays.stream(ThreeEngines.DOSE).map(dose -> dose * dose).sum();
        double sd = Math.sqrt(a / (a * c - b * b));
        double unshared = 1 - b * b / (a * c);
        Posterior nuts = ThreeEngines.NUTS.fit(ThreeEngines.LINE);
        Posterior svi = ThreeEngines.SVI.fit(ThreeEngines.LINE);
        Posterior meanField = ThreeEngines.MEAN_FIELD.fit(ThreeEngines.LINE);
        assertThat(nuts.draws("slope").sd().get()).isCloseTo(sd, withinPercentage(8));
        assertThat(svi.draws("slope").sd().get()).isCloseTo(sd, withinPercentage(10));
        assertThat(meanField.mean("slope").get()).isCloseTo(nuts.mean("slope").get(), within(0.015));
        assertThat(meanField.variance("slope").get()).isCloseTo(sd * sd * unshared, withinPercentage(0.1));
        assertThat(((VariationalRun) svi.run()).elbo() - ((VariationalRun) meanField.run()).elbo())
                .isCloseTo(-Math.log(unshared) / 2, within(0.05));
    }

    @Test
    void loadingsAverageToZeroUntilTheyAreAligned() {
        Posterior raw = Rotation.raw();
        assertThat(Rotation.length(raw.mean("W_a"))).isLessThan(0.06);
        Draws aligned = Rotation.aligned(raw).draws("W_a");
        assertThat(Rotation.length(aligned.mean()))
                .isCloseTo(Rotation.length(Rotation.truth("W_a")), within(3 * Rotation.length(aligned.sd())))
                .isGreaterThan(0.5);
    }

    @Test
    void relevanceFindsThePlantedFactors() {
        ArdFit fit = SharedAndPrivate.fit(SharedAndPrivate.simulate(200, new Random(1)));
        assertThat(IntStream.range(0, fit.components()).mapToObj(fit::viewsOf))
                .containsExactly(
                        SharedAndPrivate.VIEWS, List.of("genes", "proteins"), List.of("genes"), List.of("lipids"));
    }

    @Test
    void everyLessonRunsAndDrawsItsPlots() throws IOException {
        String[] none = {};
        FileTime start = FileTime.from(Instant.now().minusSeconds(2));
        Coin.main(none);
        Regression.main(none);
        Differentiation.main(none);
        Samplers.main(none);
        Funnel.main(none);
        ThreeEngines.main(none);
        Rotation.main(none);
        SharedAndPrivate.main(none);
        try (Stream<Path> pages = Files.list(Path.of("target", "lessons"))) {
            assertThat(pages)
                    .hasSize(8)
                    .allSatisfy(
                            page -> assertThat(Files.getLastModifiedTime(page)).isGreaterThan(start));
        }
    }
}
