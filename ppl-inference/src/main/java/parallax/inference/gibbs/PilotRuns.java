package parallax.inference.gibbs;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.inference.gibbs.internal.Sweep;
import parallax.inference.internal.ChainThreads;
import parallax.inference.internal.Setting;
import parallax.inference.internal.Settings;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.statistics.Statistics;

/**
 * Short runs from several starts, at whose ends the chains begin. A run whose log density stays far below the best one's is in a mode of negligible
 * mass, and is dropped. Chains are spread over the others, so that R-hat keeps its power.
 */
record PilotRuns(List<double[]> states, int runCount) {
    private static final int MIN_RUN_COUNT = 12;
    private static final int DISCARDED_SWEEPS = 20;
    private static final int MEASURED_SWEEPS = 20;

    /** One run in so many starts factors at the SVD. With unequal noise that is often in a minor mode, which random directions avoid. */
    private static final int RUNS_PER_SVD_START = 4;

    /** A run is kept within this many nats of the best, plus the standard error of the best one's mean. */
    private static final double MARGIN = 5;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Result(double[] state, double meanLogDensity, double standardError) {}

    static PilotRuns run(Sweep sweep, Settings settings) {
        int runCount = Math.max(MIN_RUN_COUNT, settings.get(Setting.CHAINS));
        List<Result> results =
                ChainThreads.run(runCount, settings.get(Setting.THREADS), index -> runOnce(sweep, settings, index));
        Result best = Collections.max(results, Comparator.comparingDouble(Result::meanLogDensity));
        return new PilotRuns(
                results.stream()
                        .filter(result -> result.meanLogDensity >= best.meanLogDensity - best.standardError - MARGIN)
                        .map(Result::state)
                        .toList(),
                runCount);
    }

    private static Result runOnce(Sweep sweep, Settings settings, int index) {
        UniformRandomProvider random = RandomStreams.of(settings.get(Setting.SEED), -2, index);
        GibbsChain chain = new GibbsChain(
                sweep,
                () -> sweep.drawInitialState(random, index % RUNS_PER_SVD_START == 0),
                GibbsChains.createOptions(settings, DISCARDED_SWEEPS + MEASURED_SWEEPS),
                random);
        chain.iterate(DISCARDED_SWEEPS);
        double[] logDensities = new double[MEASURED_SWEEPS];
        Arrays.setAll(logDensities, sweepIndex -> chain.iterate(1).logDensity());
        return new Result(
                chain.copyState(),
                Statistics.mean(logDensities),
                Math.sqrt(Statistics.variance(logDensities) / MEASURED_SWEEPS));
    }

    double[] getStart(int chain) {
        return states.get(chain % states.size());
    }

    @Override
    public String toString() {
        return "pilot, of whose " + runCount + " short runs " + states.size() + " reached the highest log density";
    }
}
