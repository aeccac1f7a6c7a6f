package parallax.inference.gibbs;

import java.util.Map;
import parallax.Progress;
import parallax.density.FactorGraph;
import parallax.density.Target;
import parallax.inference.Engine;
import parallax.inference.InitStrategy;
import parallax.inference.gibbs.internal.Sweep;
import parallax.inference.internal.Setting;
import parallax.inference.internal.Settings;
import parallax.model.Model;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.tensor.Tensor;

/**
 * A blocked Gibbs sampler that is derived from the model. It draws conjugate sites from their exact conditionals, discrete ones included, and
 * moves the others by Hamiltonian Monte Carlo. Chains run in parallel.
 *
 * <pre>{@code
 * Posterior posterior = Gibbs.defaults().seed(7).fit(model);
 * }</pre>
 */
public final class Gibbs implements Engine {
    static final Setting<Integer> THINNING = Setting.atLeast("thinning", 1);

    private final Settings settings;

    private Gibbs(Settings settings) {
        this.settings = settings;
    }

    /** Four chains of 500 warm-up sweeps and 1000 draws, from seed 0. */
    public static Gibbs defaults() {
        return new Gibbs(Settings.taking(Rewrite.COMPRESS))
                .chains(4)
                .warmup(500)
                .draws(1000)
                .thinning(1)
                .maxDepth(10)
                .targetAcceptance(0.8)
                .threads(Runtime.getRuntime().availableProcessors());
    }

    /** Sets the number of chains. */
    public Gibbs chains(int chains) {
        return with(Setting.CHAINS, chains);
    }

    /** Sets the sweeps that each chain discards, in which it also tunes. */
    public Gibbs warmup(int warmup) {
        return with(Setting.WARMUP, warmup);
    }

    /** Sets the draws kept from each chain. */
    public Gibbs draws(int draws) {
        return with(Setting.DRAWS, draws);
    }

    /** Sets the number of sweeps for each kept draw. More give a higher ESS in the same memory. */
    public Gibbs thinning(int sweeps) {
        return with(THINNING, sweeps);
    }

    /** Sets the seed. One seed gives the same draws on any number of threads. */
    public Gibbs seed(long seed) {
        return with(Setting.SEED, seed);
    }

    /** Caps a trajectory of the sites that NUTS moves at 2^depth steps. The default depth is 10. */
    public Gibbs maxDepth(int depth) {
        return with(Setting.MAX_DEPTH, depth);
    }

    /** Sets the mean acceptance that the step size of NUTS is tuned to. The default is 0.8. */
    public Gibbs targetAcceptance(double target) {
        return with(Setting.TARGET_ACCEPTANCE, target);
    }

    /** Sets how many chains run at once. The default is the number of processors. */
    public Gibbs threads(int threads) {
        return with(Setting.THREADS, threads);
    }

    /** Switches rewrites off. Only {@link Rewrite#COMPRESS} applies to this engine. */
    public Gibbs without(Rewrite... rewrites) {
        return new Gibbs(settings.switching(false, rewrites));
    }

    /** Sets where the chains start. The default, {@link InitStrategy#pilot}, is in the units of the data, with an SVD for low-rank products. */
    public Gibbs initStrategy(InitStrategy strategy) {
        return with(Setting.INIT_STRATEGY, strategy);
    }

    /** Starts the named sites at these values, and first updates the others given them. */
    public Gibbs startingAt(Map<String, Tensor> values) {
        return new Gibbs(settings.withInitialValues(values));
    }

    @Override
    public Posterior fit(Model model, Progress progress) {
        FactorGraph graph = new FactorGraph(model.trace());
        graph.requirePriors("Gibbs");
        Target.requireAllRows(model.trace(), "Gibbs");
        return new GibbsChains(new Sweep(graph, settings), settings, progress).run();
    }

    private <T> Gibbs with(Setting<T> setting, T value) {
        return new Gibbs(settings.with(setting, value));
    }

    @Override
    public String toString() {
        return "Gibbs " + settings.describeChains();
    }
}
