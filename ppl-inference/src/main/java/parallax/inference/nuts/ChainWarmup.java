package parallax.inference.nuts;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.density.LogDensity;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.Setting;
import parallax.inference.internal.Settings;
import parallax.inference.internal.initialization.PreconditionedLbfgs;
import parallax.inference.nuts.internal.adaptation.Warmup;
import parallax.inference.nuts.internal.trajectory.Metric;
import parallax.inference.nuts.internal.trajectory.Sampler;
import parallax.numerics.RandomStreams;
import parallax.rewrite.Explanation;

/** One chain's warm-up, which can pause, and go on in other coordinates. */
final class ChainWarmup {
    private static final int LBFGS_ITERATIONS = 1000;

    private final int chain;
    private final Settings settings;
    private final UniformRandomProvider random;
    private final IntFunction<UniformRandomProvider> beginIteration;
    private final List<Explanation.Decision> decisions = new ArrayList<>();
    private LogDensity density;

    private Warmup warmup;
    private int iteration;

    /** The iteration at which {@link #warmup} began. */
    private int firstIteration;

    private long gradientCount;
    private Duration time = Duration.ZERO;

    /** {@code beginIteration} gives the random stream of an iteration. */
    ChainWarmup(
            int chain,
            LogDensity density,
            ChainInitializer initializer,
            Settings settings,
            IntFunction<UniformRandomProvider> beginIteration) {
        this.chain = chain;
        this.density = density;
        this.settings = settings;
        this.beginIteration = beginIteration;
        random = RandomStreams.of(settings.get(Setting.SEED), chain, -1);
        gradientCount =
                initializer.pilot() == null ? 0 : initializer.pilot().getGradientCount() / settings.get(Setting.CHAINS);
        warmup = createWarmup(initializer.createSampler(chain, density, random));
    }

    /** Runs the iterations before {@code end}, and returns the positions after the last {@code keptCount} of them. */
    List<double[]> runUntil(int end, int keptCount) {
        long began = System.nanoTime();
        List<double[]> positions = new ArrayList<>();
        for (; iteration < end; iteration++) {
            // Scales estimated in the initial transient are soon wrong by orders of magnitude, and the chain would
            // stall.
            if (warmup.isTransient()
                    && iteration < settings.get(Setting.WARMUP) / 2
                    && Heuristic.TYPICAL_SET_RESTART.isEnabled()) {
                restartInTypicalSet();
            }
            gradientCount += warmup.iterate(
                            iteration - firstIteration,
                            settings.get(Setting.MAX_DEPTH),
                            beginIteration.apply(iteration))
                    .leapfrogSteps();
            if (iteration >= end - keptCount) {
                positions.add(warmup.getSampler().getOriginalPosition());
            }
        }
        time = time.plusNanos(System.nanoTime() - began);
        return positions;
    }

    /** Goes on in another density, given the latest positions in its coordinates. */
    void moveTo(LogDensity otherDensity, List<double[]> positions) {
        density = otherDensity;
        warmup.moveTo(density, positions, random);
    }

    private void restartInTypicalSet() {
        Sampler current = new Sampler(density, warmup.getSampler().getOriginalPosition());
        current.setMetric(warmup.getSampler().getMetric());
        PreconditionedLbfgs optimizer = PreconditionedLbfgs.findTypicalSet(
                density,
                current.getCurrentPoint().position,
                density.dimension(),
                LBFGS_ITERATIONS,
                random,
                point -> false);
        Sampler optimized = new Sampler(density, optimizer.getPoint());
        optimized.setMetric(Metric.diagonal(optimizer.getScales()));
        firstIteration = iteration;
        warmup = createWarmup(
                optimized.getCurrentPoint().logDensity > current.getCurrentPoint().logDensity ? optimized : current);

        decisions.add(new Explanation.Decision(
                Explanation.INITIALISATION,
                "chain " + (chain + 1) + " had not reached the typical set by iteration " + iteration
                        + ", and restarted after L-BFGS"));
    }

    private Warmup createWarmup(Sampler sampler) {
        return new Warmup(
                        sampler,
                        density.cost(),
                        settings.get(Setting.WARMUP) - iteration,
                        settings.get(Setting.TARGET_ACCEPTANCE),
                        random)
                .assumeFixedDensity();
    }

    LogDensity getDensity() {
        return density;
    }

    Checkpoint.Chain captureState() {
        return Checkpoint.Chain.of(warmup.getSampler(), iteration, warmup.getAveragedStepSize());
    }

    long getGradientCount() {
        return gradientCount;
    }

    Duration getTime() {
        return time;
    }

    List<Explanation.Decision> getDecisions() {
        List<Explanation.Decision> all = new ArrayList<>(decisions);
        Sampler sampler = warmup.getSampler();
        int transformCount = sampler.getDensity().getTransforms().size();
        if (transformCount > 0) {
            all.add(new Explanation.Decision(
                    "coordinates",
                    "chain " + (chain + 1) + " made " + transformCount + " of them less skewed, by a power transform"));
        }
        if (sampler.isStatic()) {
            all.add(new Explanation.Decision(
                    "trajectories",
                    String.format(
                            Locale.ROOT,
                            "chain %d takes static ones of time %.2f, under which every coordinate mixed well",
                            chain + 1,
                            sampler.getStaticTime())));
        }
        double requested = settings.get(Setting.TARGET_ACCEPTANCE);
        if (warmup.getTargetAcceptance() > requested) {
            all.add(new Explanation.Decision(
                    Setting.TARGET_ACCEPTANCE.name(),
                    String.format(
                            Locale.ROOT,
                            "chain %d raised it from %s to %.3f, after unstable trajectories in warm-up",
                            chain + 1,
                            requested,
                            warmup.getTargetAcceptance())));
        }
        return all;
    }
}
