package parallax.inference.nuts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import parallax.diagnostics.Convergence;
import parallax.distribution.Exponential;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.numerics.internal.statistics.Statistics;
import parallax.posterior.ChainRun;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;

/** Warm-up's choice of static trajectories and of power transforms. */
class StaticTrajectoryTest {
    private static final Nuts NUTS = Nuts.defaults().chains(1).seed(1).without(Rewrite.values());

    @Test
    void correlatedNormalTakesUnderTwoGradientsForEachEffectiveDraw() {
        Posterior posterior = NUTS.fit(Model.of(m -> {
            Expr common = m.sample("common", Normal.meanSd(50, 10));
            m.sample("x", Normal.meanSd(common, 0.1), m.dim("cell", 3));
        }));

        int gradientCount = ((ChainRun) posterior.run())
                .transitions()
                .mapToInt(ChainRun.Transition::leapfrogSteps)
                .sum();
        assertThat(gradientCount / posterior.draws("common").convergence(0).bulkEss())
                .isLessThan(2);
        assertThat(getChain(posterior).transforms()).isEmpty();
    }

    @Test
    void skewedCoordinateIsTransformedAndKeepsItsTails() {
        Posterior posterior = NUTS.draws(20_000).fit(CheckpointModels.SKEWED);

        assertThat(getChain(posterior).staticTime()).isPositive();
        assertThat(getChain(posterior).transforms())
                .singleElement()
                .satisfies(transform -> assertThat(transform.skew()).isNegative());
        for (double probability : List.of(0.002, 0.05, 0.5, 0.95, 0.998)) {
            double[] below = Arrays.stream(posterior.draws("rate").cell(0))
                    .map(rate -> rate < -Math.log1p(-probability) ? 1 : 0)
                    .toArray();
            assertThat(Statistics.mean(below))
                    .isCloseTo(probability, within(4 * Convergence.of(below, 1).mcseMean()));
        }
    }

    @Test
    void reportedLogDensityLeavesOutTheTransform() {
        Posterior posterior = NUTS.draws(20).fit(Model.of(m -> m.sample("rate", Exponential.rate(1))));

        assertThat(getChain(posterior).transforms()).hasSize(1);
        assertThat(((ChainRun) posterior.run())
                        .transitions()
                        .mapToDouble(ChainRun.Transition::logDensity)
                        .toArray())
                .containsExactly(
                        Arrays.stream(posterior.draws("rate").cell(0))
                                .map(rate -> Math.log(rate) - rate)
                                .toArray(),
                        within(1e-12));
    }

    @Test
    void funnelKeepsNuts() {
        Posterior posterior = NUTS.draws(1)
                .fit(Model.of(m -> m.sample(
                        "x",
                        Normal.meanSd(
                                0, m.sample("logSd", Normal.meanSd(0, 1.5)).exp()),
                        m.dim("cell", 9))));

        assertThat(getChain(posterior).staticTime()).isZero();
    }

    @Test
    void checkpointContinuesWithTheSameTrajectoriesAndTransforms() {
        double[] expected = Arrays.copyOfRange(
                NUTS.draws(40).fit(CheckpointModels.SKEWED).draws("rate").cell(0), 20, 40);
        Checkpoint saved = Checkpoint.fromBytes(
                Checkpoint.of(NUTS.draws(20).fit(CheckpointModels.SKEWED)).toBytes());

        assertThat(NUTS.draws(20)
                        .continuing(saved)
                        .fit(CheckpointModels.SKEWED)
                        .draws("rate")
                        .cell(0))
                .containsExactly(expected);
    }

    private static Checkpoint.Chain getChain(Posterior posterior) {
        return Checkpoint.of(posterior).chains.get(0);
    }
}
