package parallax.inference.nuts;

import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import parallax.Progress;
import parallax.density.FactorGraph;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.distribution.Flat;
import parallax.inference.Engine;
import parallax.inference.InitStrategy;
import parallax.inference.internal.Setting;
import parallax.inference.internal.Settings;
import parallax.inference.internal.initialization.PreparedModel;
import parallax.model.Model;
import parallax.model.Trace;
import parallax.numerics.internal.IdleCores;
import parallax.posterior.Posterior;
import parallax.rewrite.Explanation;
import parallax.rewrite.Rewrite;
import parallax.tensor.Tensor;

/**
 * The No-U-Turn sampler. Warm-up chooses a diagonal, low-rank or dense metric by itself, and chains run in parallel.
 *
 * <pre>{@code
 * Posterior posterior = Nuts.defaults().seed(7).fit(model);
 * }</pre>
 */
public final class Nuts implements Engine {
    private final Settings settings;
    private final @Nullable Checkpoint checkpoint;

    private Nuts(Settings settings, @Nullable Checkpoint checkpoint) {
        this.settings = settings;
        this.checkpoint = checkpoint;
    }

    /** Four chains of 500 warm-up iterations and 1000 draws, from seed 0, with every rewrite. */
    public static Nuts defaults() {
        return new Nuts(Settings.taking(Rewrite.values()), null)
                .chains(4)
                .warmup(500)
                .draws(1000)
                .maxDepth(10)
                .targetAcceptance(0.8)
                .threads(Runtime.getRuntime().availableProcessors());
    }

    /** Sets the number of chains. */
    public Nuts chains(int chains) {
        return with(Setting.CHAINS, chains);
    }

    /** Sets the iterations that each chain spends on tuning. */
    public Nuts warmup(int warmup) {
        return with(Setting.WARMUP, warmup);
    }

    /** Sets the draws kept from each chain. */
    public Nuts draws(int draws) {
        return with(Setting.DRAWS, draws);
    }

    /** Sets the seed. One seed gives the same draws on any number of threads. */
    public Nuts seed(long seed) {
        return with(Setting.SEED, seed);
    }

    /** Stops a trajectory at 2^depth steps. The default depth is 10. */
    public Nuts maxDepth(int depth) {
        return with(Setting.MAX_DEPTH, depth);
    }

    /** Sets the mean acceptance that the step size is tuned to. Above the default, 0.8, steps are shorter and diverge less. */
    public Nuts targetAcceptance(double target) {
        return with(Setting.TARGET_ACCEPTANCE, target);
    }

    /** Sets how many chains run at once. The default is the number of processors. */
    public Nuts threads(int threads) {
        return with(Setting.THREADS, threads);
    }

    /** Switches rewrites off. */
    public Nuts without(Rewrite... rewrites) {
        return new Nuts(settings.switching(false, rewrites), checkpoint);
    }

    /** Sets where the chains start. The default is {@link InitStrategy#pilot}. */
    public Nuts initStrategy(InitStrategy strategy) {
        return with(Setting.INIT_STRATEGY, strategy);
    }

    /** Starts the named sites at these values, and the others by the strategy. */
    public Nuts startingAt(Map<String, Tensor> values) {
        return new Nuts(settings.withInitialValues(values), checkpoint);
    }

    /** Takes further draws from where a run stopped, with its chains, seed and tuning, and without warm-up. */
    public Nuts continuing(Checkpoint checkpoint) {
        return new Nuts(settings, checkpoint);
    }

    @Override
    public Posterior fit(Model model, Progress progress) {
        return new IdleCores(settings.get(Setting.THREADS) - 1).runWithin(() -> fit(model.trace(), progress));
    }

    Posterior fit(Trace trace, Progress progress) {
        FactorGraph joint = new FactorGraph(trace);
        joint.requirePriors("NUTS");
        PreparedModel prepared = prepare(joint);
        Target target = Target.forSampling(joint);
        target.requireAllRows("NUTS");
        return new Chains(settings, checkpoint, progress)
                .run(prepared, target, target::newDensity, prepared.explanation());
    }

    /**
     * Samples a hand-written density. The posterior has one site, with the given name.
     *
     * @param densities gives each chain a density of its own
     */
    public Posterior fit(String name, Supplier<LogDensity> densities) {
        int dimension = densities.get().dimension();
        FactorGraph flat = new FactorGraph(Model.of(m -> m.sample(name, Flat.real(), m.dim("coordinate", dimension)))
                .trace());
        PreparedModel prepared = prepare(flat);
        return new Chains(settings, checkpoint, Progress.NONE)
                .run(prepared, Target.of(flat), densities, Explanation.NONE);
    }

    private PreparedModel prepare(FactorGraph joint) {
        return checkpoint == null
                ? PreparedModel.of(joint, settings)
                : PreparedModel.replay(joint, settings, checkpoint.parameterization);
    }

    private <T> Nuts with(Setting<T> setting, T value) {
        return new Nuts(settings.with(setting, value), checkpoint);
    }

    @Override
    public String toString() {
        return "Nuts " + settings.describeChains();
    }
}
