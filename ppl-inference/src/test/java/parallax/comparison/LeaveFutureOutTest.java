package parallax.comparison;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Map;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.graph.States;
import parallax.inference.mode.LaplaceApproximation;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.tensor.Dim;

/** One-step-ahead scores against a Kalman filter. The posteriors are normal, so Laplace's approximation is exact. */
class LeaveFutureOutTest {
    private static final Dim TIME = Dim.of("time", 12);
    private static final double[] Y = {0.5, 1.2, 0.1, 2, 1.4, 2.5, Double.NaN, 3.1, 1.9, 2.2, 4, 3.3};
    private static final int FIRST_STEP = 3;

    /** The weights keep a few hundred effective draws at least, so a score's standard error is under 0.04. */
    private static final double TOLERANCE = 0.2;

    /** The scores of a level that starts as a standard normal and takes steps of this variance, under noise of variance 1. */
    private static double[] filter(double stepVariance) {
        DoubleStream.Builder scores = DoubleStream.builder();
        double mean = 0;
        double variance = 1;
        for (int step = 0; step < Y.length; step++) {
            if (!Double.isNaN(Y[step])) {
                double error = Y[step] - mean;
                if (step >= FIRST_STEP) {
                    scores.add(-0.5 * (error * error / (variance + 1) + Math.log(2 * Math.PI * (variance + 1))));
                }
                variance /= variance + 1;
                mean += variance * error;
            }
            variance += stepVariance;
        }
        return scores.build().toArray();
    }

    private static Elpd score(Model model) {
        return Elpd.leaveFutureOut(LaplaceApproximation.defaults().draws(4000), model, "time", FIRST_STEP);
    }

    @Test
    void scoresEachObservedStepGivenThePast() {
        Elpd constant =
                score(Model.of(m -> m.observe("y", Normal.meanSd(m.sample("x", Normal.standard()), 1), Y, TIME)));
        Elpd walk = score(Model.of(m -> States.scan(TIME, Expr.of(0), previous -> {
            Expr x = m.sample("x", Normal.meanSd(previous, 1));
            m.observe("y", Normal.meanSd(x, 1), Y, TIME);
            return x;
        })));
        assertThat(constant.pointwise().toArray()).containsExactly(filter(0), within(TOLERANCE));
        assertThat(walk.pointwise().toArray()).containsExactly(filter(1), within(TOLERANCE));
        assertThat(walk.pointwise().shape().labelOf(3)).isEqualTo("[7]");
        assertThat(Comparison.of(Map.of("constant", constant, "walk", walk))
                        .rows()
                        .get(0)
                        .name())
                .isEqualTo("walk");
    }

    /** Given both neighbours, a step of a walk has their mean and half a step's variance. The noise is negligible. */
    @Test
    void looIntegratesGaussianStatesOut() {
        Dim series = Dim.of("series", 2);
        Expr y = Expr.of(Y, TIME).times(Expr.index(series).plus(1));
        Model model = Model.of(m -> {
            Expr steps = m.sample("x", Normal.meanSd(0, m.sample("sd", Normal.meanSd(1, 1e-6))), TIME, series);
            m.observe("y", Normal.meanSd(steps.cumulativeSum(TIME), 1e-3), y);
            m.rowPlate(TIME);
        });
        Elpd loo = Elpd.loo(LaplaceApproximation.defaults().draws(100).fit(model));
        for (int step = 1; step < 5; step++) {
            double error = Y[step] - (Y[step - 1] + Y[step + 1]) / 2;
            assertThat(loo.pointwise().cell(step)).isCloseTo(-5 * error * error - Math.log(Math.PI), within(1e-3));
        }
    }

    @Test
    void refusesWhatHasNoSteps() {
        Model vector = Model.of(m -> m.observe(
                "y",
                MultivariateNormal.meanCovariance(m.sample("x", Normal.standard()), LinearAlgebra.identity(TIME), TIME),
                Y,
                TIME));
        assertThatThrownBy(() -> score(vector)).hasMessageContaining("no step has a log-likelihood of its own");
        Model plain = Model.of(m -> m.observe("y", Normal.meanSd(m.sample("x", Normal.standard()), 1), Y, TIME));
        assertThatThrownBy(() -> Elpd.leaveFutureOut(Nuts.defaults(), plain, "day", 3))
                .hasMessageContaining("\"day\"");
        assertThatThrownBy(() -> Elpd.leaveFutureOut(Nuts.defaults(), plain, "time", 12))
                .hasMessageContaining("firstStep must be from 1 to 11");
    }
}
