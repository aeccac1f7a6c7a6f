package parallax.inference.nuts;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.rng.UniformRandomProvider;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.Progress;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.inference.internal.ChainThreads;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.Setting;
import parallax.inference.internal.Settings;
import parallax.inference.internal.initialization.PreparedModel;
import parallax.inference.internal.initialization.Standardization;
import parallax.inference.internal.initialization.StartSampler;
import parallax.inference.nuts.internal.trajectory.RejectionRecorder;
import parallax.inference.nuts.internal.trajectory.Sampler;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Heap;
import parallax.posterior.ChainRun;
import parallax.posterior.DrawSource;
import parallax.posterior.Posterior;
import parallax.rewrite.Explanation;
import parallax.rewrite.internal.reparameterize.Parameterization;
import parallax.tensor.Dim;
import parallax.tensor.Tensor;

/** Runs the chains of one fit. Every iteration has a random stream of its own, so threads change nothing. */
final class Chains {
    /** Varying the step a little keeps trajectories from resonating with the posterior's own period. */
    private static final double JITTER = 0.1;

    /** A run that was saved without this feature continues with plain steps. */
    private static final String STEP_REFINEMENT = "step-refinement";

    private final Settings settings;
    private final @Nullable Checkpoint checkpoint;
    private final boolean refinesSteps;
    private final Progress progress;
    private final AtomicLong done = new AtomicLong();
    private final long seed;
    private final int chainCount;
    private final int warmupCount;
    private final int drawCount;

    /**
     * The coordinates in which the chains take their draws.
     *
     * @param target gives the coordinates and the sites
     * @param densities gives each chain its density
     */
    private record Space(
            Target target,
            Supplier<LogDensity> densities,
            Explanation explanation,
            Parameterization parameterization) {}

    private record WarmupResult(
            Checkpoint.Chain end, long gradientCount, Duration time, List<Explanation.Decision> decisions) {}

    private record Result(
            ChainRun.Chain chain,
            List<double[]> draws,
            Checkpoint.Chain end,
            RejectionRecorder rejections,
            List<Explanation.Decision> decisions) {}

    Chains(Settings requested, @Nullable Checkpoint checkpoint, Progress progress) {
        settings = checkpoint == null
                ? requested
                : requested
                        .with(Setting.CHAINS, checkpoint.chains.size())
                        .with(Setting.SEED, checkpoint.seed)
                        .with(Setting.WARMUP, 0);
        this.checkpoint = checkpoint;
        refinesSteps = checkpoint == null
                || (checkpoint.parameterization != null && checkpoint.parameterization.hasFeature(STEP_REFINEMENT));
        this.progress = progress;
        seed = settings.get(Setting.SEED);
        chainCount = settings.get(Setting.CHAINS);
        warmupCount = settings.get(Setting.WARMUP);
        drawCount = settings.get(Setting.DRAWS);
    }

    /** Runs every chain. The target gives the coordinates and the sites, and {@code densities} the density. */
    Posterior run(PreparedModel prepared, Target target, Supplier<LogDensity> densities, Explanation rewrites) {
        Heap.require(
                (target.dimension() + 10.0) * chainCount * drawCount,
                "Keeping " + chainCount + " chains of " + drawCount + " draws",
                "Take fewer draws.");
        StartSampler starts = prepared.createStartSampler(target);
        ChainInitializer initializer = checkpoint == null
                ? ChainInitializer.of(densities.get(), starts, settings)
                : new ChainInitializer(
                        starts, null, WarpUDensity.load(prepared.parameterization(), target.dimension()));
        Explanation explanation = rewrites.withDecision(
                Explanation.INITIALISATION,
                checkpoint == null
                        ? initializer.describe(settings.get(Setting.INIT_STRATEGY))
                        : "from a checkpoint, whose chains, seed and tuning replace the settings");
        Space first = new Space(target, densities, explanation, prepared.parameterization());
        if (checkpoint != null) {
            return sample(
                    first,
                    initializer,
                    chain -> new WarmupResult(checkpoint.chains.get(chain), 0, Duration.ZERO, List.of()));
        }
        IntFunction<ChainWarmup> begin = chain -> new ChainWarmup(
                chain,
                initializer.warp(densities.get()),
                initializer,
                settings,
                iteration -> beginIteration(chain, iteration));
        // Summed modes are normals in the first coordinates.
        if (!initializer.summedModes().isEmpty()
                || !ParameterizationCheck.isPossible(prepared.standardization(), warmupCount, target.dimension())) {
            return sample(first, initializer, chain -> finishWarmup(begin.apply(chain)));
        }
        List<ChainWarmup> warmups = ChainThreads.run(chainCount, settings.get(Setting.THREADS), begin);
        Space chosen = checkParameterization(first, prepared.standardization(), warmups);
        return sample(chosen, initializer, chain -> finishWarmup(warmups.get(chain)));
    }

    /** Runs warm-up until the check, and moves the chains to the coordinates that it chooses. */
    private Space checkParameterization(Space first, Standardization standardization, List<ChainWarmup> warmups) {
        ParameterizationCheck check =
                new ParameterizationCheck(standardization, warmups, warmupCount, settings.get(Setting.THREADS));
        ParameterizationCheck.Candidate cheaper = check.findCheaperCandidate().orElse(null);
        if (cheaper == null) {
            return new Space(
                    first.target,
                    first.densities,
                    first.explanation.withDecision(ParameterizationCheck.SUBJECT, check.describeRetention()),
                    first.parameterization);
        }
        check.moveChainsTo(cheaper);
        return new Space(
                cheaper.target(),
                cheaper.target()::newDensity,
                new Explanation(cheaper.standardization().getExplanation().notes(), first.explanation.decisions())
                        .withDecision(ParameterizationCheck.SUBJECT, check.describeChange(cheaper)),
                cheaper.standardization().getParameterization());
    }

    private WarmupResult finishWarmup(ChainWarmup warmup) {
        warmup.runUntil(warmupCount, 0);
        return new WarmupResult(
                warmup.captureState(), warmup.getGradientCount(), warmup.getTime(), warmup.getDecisions());
    }

    private Posterior sample(Space space, ChainInitializer initializer, IntFunction<WarmupResult> warmUp) {
        List<Result> results = ChainThreads.run(
                chainCount,
                settings.get(Setting.THREADS),
                chain -> runChain(chain, warmUp.apply(chain), space.densities.get(), initializer));
        Checkpoint end = new Checkpoint(
                seed,
                results.stream().map(Result::end).toList(),
                WarpUDensity.save(
                        initializer.summedModes(),
                        refinesSteps ? space.parameterization.withFeature(STEP_REFINEMENT) : space.parameterization));
        Target target = space.target;
        NutsRun run = new NutsRun(
                settings,
                new Explanation(
                        space.explanation.notes(),
                        Stream.concat(
                                        space.explanation.decisions().stream(),
                                        results.stream().flatMap(result -> result.decisions.stream()))
                                .toList()),
                initializer.getWarnings(),
                results.stream().map(Result::chain).toList(),
                end,
                RejectionRecorder.findCause(
                        results.stream().map(Result::rejections).toList(), target::findInvalidValue));
        double[][] draws =
                results.stream().flatMap(result -> result.draws().stream()).toArray(double[][]::new);
        // A continued run must not repeat the random parts of the draws that came before it.
        long drawSeed = RandomStreams.of(seed, end.chains.get(0).iterations() - drawCount)
                .nextLong();
        DrawSource source = DrawSource.of(chainCount, drawCount, drawSeed).storing(target.coordinates(), draws);
        return Posterior.of(target.trace(), source, target.siteValues(), target.removedVariables(), run);
    }

    private Result runChain(int chain, WarmupResult warmup, LogDensity posterior, ChainInitializer initializer) {
        long began = System.nanoTime();
        RejectionRecorder rejections = new RejectionRecorder(posterior);
        LogDensity density = initializer.warp(rejections);
        Checkpoint.Chain from = warmup.end;
        Sampler sampler = resume(from, density);
        rejections.endTransition(false);
        List<ChainRun.Transition> transitions = new ArrayList<>();
        List<double[]> draws = new ArrayList<>();
        int maxDepth = settings.get(Setting.MAX_DEPTH);
        double jitter = Heuristic.STEP_SIZE_JITTER.isEnabled() ? JITTER : Math.ulp(1.0);
        for (int draw = 0; draw < drawCount; draw++) {
            UniformRandomProvider random = beginIteration(chain, from.iterations() + draw);
            double stepSize = from.stepSize() * random.nextDouble(1 - jitter, 1 + jitter);
            transitions.add(
                    density.dimension() == 0
                            ? new ChainRun.Transition(from.logDensity(), 1, stepSize, 0, 0, false, -from.logDensity())
                            : sampler.runTransition(stepSize, maxDepth, random));
            double[] position = sampler.getOriginalPosition();
            draws.add(density instanceof WarpUDensity warped ? warped.drawPoint(position, random) : position);
            rejections.endTransition(transitions.get(draw).divergent());
        }
        Tensor variances = Tensor.of(from.metric().diagonal(), Dim.of("coordinate", density.dimension()));
        return new Result(
                new ChainRun.Chain(
                        transitions,
                        from.stepSize(),
                        from.metric().toString(),
                        variances,
                        warmup.gradientCount,
                        warmup.time,
                        Duration.ofNanos(System.nanoTime() - began)),
                draws,
                Checkpoint.Chain.of(sampler, from.iterations() + drawCount, from.stepSize()),
                rejections,
                warmup.decisions);
    }

    private Sampler resume(Checkpoint.Chain from, LogDensity density) {
        if (!from.matches(density)) {

            throw new BadInputException(
                    "The checkpoint is from another model, other data or other rewrites, so the run cannot continue from it.");
        }
        Sampler sampler = new Sampler(density, from.transforms(), from.position());
        sampler.setMetric(from.metric());
        sampler.minDepth(from.minDepth());
        sampler.setStaticTime(from.staticTime());
        sampler.setRefinesSteps(refinesSteps);
        return sampler;
    }

    /** Counts an iteration, and returns its random stream. */
    private UniformRandomProvider beginIteration(int chain, int iteration) {
        Progress.stopIfInterrupted();
        progress.report(done.incrementAndGet(), chainCount * ((long) warmupCount + drawCount));
        return RandomStreams.of(seed, chain, iteration);
    }
}
