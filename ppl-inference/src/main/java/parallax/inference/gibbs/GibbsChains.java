package parallax.inference.gibbs;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.rng.UniformRandomProvider;
import org.jspecify.annotations.Nullable;
import parallax.Progress;
import parallax.inference.InitStrategy;
import parallax.inference.gibbs.internal.Sweep;
import parallax.inference.internal.ChainThreads;
import parallax.inference.internal.Setting;
import parallax.inference.internal.Settings;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Heap;
import parallax.posterior.ChainRun;
import parallax.posterior.DrawSource;
import parallax.posterior.Posterior;
import parallax.rewrite.Explanation;

/** Runs the chains of one fit. Each has random streams of its own, so threads change nothing. */
final class GibbsChains {
    private final Sweep sweep;
    private final Settings settings;
    private final Progress progress;
    private final AtomicLong done = new AtomicLong();
    private final int chainCount;
    private final int warmupCount;
    private final int drawCount;
    private final int thinning;

    GibbsChains(Sweep sweep, Settings settings, Progress progress) {
        this.sweep = sweep;
        this.settings = settings;
        this.progress = progress;
        chainCount = settings.get(Setting.CHAINS);
        warmupCount = settings.get(Setting.WARMUP);
        drawCount = settings.get(Setting.DRAWS);
        thinning = settings.get(Gibbs.THINNING);
    }

    Posterior run() {
        Heap.require(
                (sweep.getStoredSize() + 10.0) * chainCount * drawCount,
                "Keeping " + chainCount + " chains of " + drawCount + " draws",
                "Take fewer `draws`.");
        InitStrategy strategy = settings.get(Setting.INIT_STRATEGY);
        PilotRuns pilot = strategy.equals(InitStrategy.pilot()) && sweep.mayHaveLocalModes()
                ? PilotRuns.run(sweep, settings)
                : null;
        double[][] draws = new double[chainCount * drawCount][];
        List<ChainRun.Chain> chains =
                ChainThreads.run(chainCount, settings.get(Setting.THREADS), index -> runChain(index, pilot, draws));
        Explanation explanation = sweep.getExplanation()
                .withDecision(Explanation.INITIALISATION, pilot == null ? strategy.toString() : pilot.toString());
        return sweep.createPosterior(
                DrawSource.of(chainCount, drawCount, settings.get(Setting.SEED)),
                draws,
                new GibbsRun(settings, explanation, chains));
    }

    static NutsBlock.Options createOptions(Settings settings, int warmupSweeps) {
        return new NutsBlock.Options(
                warmupSweeps, settings.get(Setting.MAX_DEPTH), settings.get(Setting.TARGET_ACCEPTANCE));
    }

    private ChainRun.Chain runChain(int index, @Nullable PilotRuns pilot, double[][] draws) {
        long began = System.nanoTime();
        UniformRandomProvider random = RandomStreams.of(settings.get(Setting.SEED), index);
        GibbsChain chain = new GibbsChain(
                sweep,
                () -> pilot == null ? sweep.drawInitialState(random, true) : pilot.getStart(index),
                createOptions(settings, warmupCount),
                random);
        long warmupGradients = 0;
        for (int iteration = 0; iteration < warmupCount; iteration++) {
            warmupGradients += iterate(chain, 1).leapfrogSteps();
        }
        long warmedUp = System.nanoTime();
        List<ChainRun.Transition> transitions = new ArrayList<>();
        for (int draw = 0; draw < drawCount; draw++) {
            transitions.add(iterate(chain, thinning));
            draws[index * drawCount + draw] = chain.copyDraw();
        }
        return chain.createRecord(
                transitions,
                warmupGradients,
                Duration.ofNanos(warmedUp - began),
                Duration.ofNanos(System.nanoTime() - warmedUp));
    }

    private ChainRun.Transition iterate(GibbsChain chain, int sweepCount) {
        ChainRun.Transition transition = chain.iterate(sweepCount);
        progress.report(done.incrementAndGet(), chainCount * ((long) warmupCount + drawCount));
        return transition;
    }
}
