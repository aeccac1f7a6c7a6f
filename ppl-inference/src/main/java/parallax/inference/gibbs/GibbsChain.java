package parallax.inference.gibbs;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.rng.UniformRandomProvider;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.Progress;
import parallax.compiler.Program;
import parallax.inference.gibbs.internal.Sweep;
import parallax.inference.internal.conjugacy.LogJoint;
import parallax.numerics.internal.Vectors;
import parallax.posterior.ChainRun;
import parallax.tensor.Dim;
import parallax.tensor.Tensor;

/** The state of one Markov chain, with its own buffers and random streams. */
final class GibbsChain {
    private static final int MAX_START_ATTEMPTS = 20;

    /** The adaptation of step sizes averages over about the latest share of warm-up that is this large. */
    private static final double ADAPTATION_SHARE = 0.1;

    private final Sweep sweep;
    private final Program.Runner runner;
    private final UniformRandomProvider random;
    private final int stateSize;
    private final double[] state;
    private final @Nullable NutsBlock nuts;
    private final int warmup;
    private long sweepIndex;

    /** Takes initial states from {@code starts} until a sweep from one is finite. */
    GibbsChain(Sweep sweep, Supplier<double[]> starts, NutsBlock.Options options, UniformRandomProvider random) {
        this.sweep = sweep;
        this.random = random;
        warmup = options.warmup();
        runner = sweep.getProgram().newRunner();
        runner.reseed(random.nextLong());
        state = new double[sweep.getProgram().inputSize()];
        stateSize = state.length - 1;
        double logDensity = Double.NaN;
        for (int attempt = 0; attempt < MAX_START_ATTEMPTS && !Double.isFinite(logDensity); attempt++) {
            System.arraycopy(starts.get(), 0, state, 0, stateSize);
            logDensity = runSweep(0);
        }
        requireFinite(logDensity);
        Program density = sweep.getNutsDensity();
        nuts = density == null ? null : new NutsBlock(density, runner, stateSize + 1, options, random);
    }

    /**
     * Makes {@code sweepCount} sweeps, each after a NUTS transition of its block if there is one. The result has the leapfrog steps and the
     * divergences of them all.
     */
    ChainRun.Transition iterate(int sweepCount) {
        ChainRun.Transition move = new ChainRun.Transition(0, 1, 0, 0, 0, false, 0);
        double logDensity = 0;
        int leapfrogSteps = 0;
        boolean isDivergent = false;
        for (int count = 0; count < sweepCount; count++, sweepIndex++) {
            Progress.stopIfInterrupted();
            move = nuts == null ? move : nuts.move(state, sweepIndex, random);
            leapfrogSteps += move.leapfrogSteps();
            isDivergent |= move.divergent();
            logDensity = requireFinite(runSweep(sweepIndex < warmup ? 1 / (1 + ADAPTATION_SHARE * sweepIndex) : 0));
        }
        return new ChainRun.Transition(
                logDensity,
                move.acceptance(),
                move.stepSize(),
                move.treeDepth(),
                leapfrogSteps,
                isDivergent,
                Double.NaN);
    }

    private double runSweep(double adaptationRate) {
        state[stateSize] = adaptationRate;
        runner.run(state, 0);
        runner.copyOutputs(0, stateSize, state, 0);
        // The log density says nothing of a site with a flat prior and no data.
        return Double.isFinite(Vectors.sum(state, 0, stateSize)) ? runner.output(stateSize) : Double.NaN;
    }

    private double requireFinite(double logDensity) {
        if (!(Math.abs(logDensity) < -LogJoint.LOG_OF_ZERO / 1e10)) {
            throw new BadInputException(sweep.describeFailure(state));
        }
        return logDensity;
    }

    /** A copy of the whole state, from which another chain can start. */
    double[] copyState() {
        return state.clone();
    }

    /** A copy of the values that a posterior stores. */
    double[] copyDraw() {
        return Arrays.copyOf(state, sweep.getStoredSize());
    }

    /** The record of this chain, with the tuning of its NUTS block. */
    ChainRun.Chain createRecord(
            List<ChainRun.Transition> transitions, long warmupGradients, Duration warmupTime, Duration samplingTime) {
        double[] variances = nuts == null ? new double[0] : nuts.getMetric().diagonal();
        return new ChainRun.Chain(
                transitions,
                nuts == null ? 0 : nuts.getStepSize(),
                nuts == null ? "none" : nuts.getMetric().toString(),
                Tensor.of(variances, Dim.of("coordinate", variances.length)),
                warmupGradients,
                warmupTime,
                samplingTime);
    }
}
