package parallax.inference.svi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.inference.svi.AutomaticGuideTest.run;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import parallax.BadInputException;
import parallax.distribution.Flat;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.statistics.Statistics;
import parallax.posterior.Posterior;
import parallax.tensor.Tensor;

/** Convergence, k-hat and bad input. */
class SviTest {
    private static final Model SKEWED = Model.of(m -> m.sample("x", Gamma.shapeRate(2, 1), m.dim("cell", 5)));

    @Test
    void aFitStopsOnceItHasConvergedAndItsTraceEndsAtTheElbo() {
        SviRun run = run(Svi.defaults().fit(SKEWED));
        double[] trace = run.elboTrace().toArray();
        // Stirling's remainder is what the best normal loses on the log of a Gamma.
        double best = 5 * (1.5 * Math.log(2) - 2 + Math.log(2 * Math.PI) / 2);
        assertThat(run.converged()).isTrue();
        assertThat(trace.length).isLessThan(5000);
        assertThat(run.elbo()).isCloseTo(best, within(0.1));
        assertThat(Statistics.mean(Arrays.copyOfRange(trace, trace.length / 2, trace.length)))
                .isCloseTo(best, within(0.15));
    }

    @Test
    void aTighterToleranceTakesMoreStepsAndComesCloser() {
        Posterior loose = Svi.defaults().tolerance(0.1).fit(SKEWED);
        Posterior tight =
                Svi.defaults().tolerance(0.01).numSteps(50_000).draws(40_000).fit(SKEWED);
        assertThat(run(tight).elboTrace().size())
                .isGreaterThan(10 * run(loose).elboTrace().size());
        assertThat(tight.mean(tight.site("x").log()).toArray())
                .containsExactly(Vectors.filled(5, Math.log(2) - 0.25), within(0.025));
    }

    @Test
    void warnsAtTheStepLimit() {
        Posterior fit = Svi.defaults().numSteps(3).fit(SKEWED);
        assertThat(run(fit).converged()).isFalse();
        assertThat(run(fit).elboTrace().size()).isEqualTo(3);
        assertThat(fit.warnings().get(0)).contains("limit of 3 steps", "Raise `numSteps`");
    }

    @Test
    void tinyLearningRateIsNotReportedAsConvergence() {
        Posterior fit = Svi.defaults().learningRate(1e-9).numSteps(3000).fit(SKEWED);
        assertThat(run(fit).converged()).isFalse();
        assertThat(fit.warnings().get(0)).contains("\"x\"[", "is not zero within its standard error");
    }

    /** Where a normal guide has a share v of the variance, the ratios have the tail shape 1 - v; here 0.99. */
    @Test
    void kHatTellsAGuideThatMissesACorrelationFromOneThatHasIt() {
        Model model = Model.of(m -> {
            Expr a = m.sample("a", Normal.standard(), m.dim("pair", 4));
            m.sample("b", Normal.meanSd(a, 0.15));
        });
        Posterior narrow = Svi.defaults().fit(model);
        assertThat(run(narrow).paretoK()).isGreaterThan(0.7);
        assertThat(narrow.warnings()).singleElement().asString().contains("k-hat", "too narrow", "Nuts");
        assertThat(run(Svi.defaults().guide(Guide.fullRank()).fit(model)).paretoK())
                .isLessThan(0.5);
    }

    @Test
    void theSeedAloneDecidesTheResult() {
        Svi svi = Svi.defaults().numSteps(200);
        assertThat(svi.fit(SKEWED).mean("x"))
                .isEqualTo(svi.fit(SKEWED).mean("x"))
                .isNotEqualTo(svi.seed(1).fit(SKEWED).mean("x"));
    }

    @Test
    void aStartPicksTheMode() {
        Model twoModes = Model.of(m ->
                m.observe("y", Normal.meanSd(m.sample("x", Normal.meanSd(0, 9)).square(), 1), 25));
        for (double side : new double[] {-5, 5}) {
            Posterior fit =
                    Svi.defaults().startingAt(Map.of("x", Tensor.of(side / 2))).fit(twoModes);
            assertThat(fit.mean("x").get()).isCloseTo(side, within(0.05));
        }
    }

    @Test
    void aNonFiniteObjectiveStopsTheFitAndSaysWhere() {
        Model model = Model.of(m -> m.observe("y", Normal.meanSd(0, m.sample("sd", Normal.meanSd(1, 1))), 0.3));
        assertThatThrownBy(() -> Svi.defaults().fit(model))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("ELBO is not finite", "\"y\"", "Nuts");
    }

    @Test
    void anImproperPosteriorIsRefusedByName() {
        Model model = Model.of(m -> {
            m.sample("fine", Normal.standard());
            m.sample("free", Flat.real());
        });
        assertThatThrownBy(() -> Svi.defaults().fit(model))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("\"free\"", "improper");
    }

    @Test
    void badSettingsAreRefusedByName() {
        assertThatThrownBy(() -> Svi.defaults().learningRate(Double.NaN))
                .hasMessageContaining("`learningRate` must be");
        assertThatThrownBy(() -> Svi.defaults().numSteps(0)).hasMessageContaining("`numSteps` must be at least 1");
        assertThatThrownBy(() -> Guide.lowRank(0)).hasMessageContaining("rank");
        Model huge = Model.of(m -> m.sample("x", Normal.standard(), m.dim("cell", 100_000)));
        assertThatThrownBy(
                        () -> Svi.defaults().guide(Guide.fullRank()).numSteps(1).fit(huge))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("Guide.meanField()");
    }

    @Test
    void progressIsReportedAndAnInterruptionEndsTheFit() {
        assertThatThrownBy(() -> Svi.defaults().fit(SKEWED, (done, total) -> {
                    if (done == 20) {
                        Thread.currentThread().interrupt();
                    }
                }))
                .isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
    }
}
