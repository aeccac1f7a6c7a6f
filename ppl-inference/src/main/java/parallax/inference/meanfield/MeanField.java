package parallax.inference.meanfield;

import java.util.Map;
import parallax.Progress;
import parallax.density.Target;
import parallax.inference.Engine;
import parallax.inference.InitStrategy;
import parallax.inference.internal.Setting;
import parallax.inference.internal.Settings;
import parallax.inference.internal.initialization.PriorScaleRestart;
import parallax.model.Model;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.tensor.Tensor;

/**
 * Variational inference by coordinate ascent: in closed form for a conjugate model, and by natural-gradient steps for other densities of
 * Gaussian predictors. The sites are independent in the approximation, but the cells of a Gaussian site that the model sums over keep their
 * full covariance, a Gaussian chain stays a chain, and a switch or a choice stays together with its Gaussians.
 *
 * <pre>{@code
 * Posterior posterior = MeanField.defaults().seed(7).fit(model);
 * }</pre>
 *
 * <p>The posterior's means and variances of sites are exact, its draws are made on demand, and its run is a {@link
 * MeanFieldRun}.
 */
public final class MeanField implements Engine {
    static final Setting<Integer> MAX_SWEEPS = Setting.atLeast("maxSweeps", 1);
    static final Setting<Double> TOLERANCE =
            new Setting<>("tolerance", share -> share >= 0 && share < 1, "from 0 to under 1");
    static final Setting<Integer> RESTARTS = Setting.atLeast("restarts", 0);
    static final Setting<Boolean> PRUNE = Setting.any("prune");

    private final Settings settings;

    private MeanField(Settings settings) {
        this.settings = settings;
    }

    /** Up to 10,000 sweeps to a tolerance of 1e-9, from one start with seed 0, with pruning, and 1000 draws. */
    public static MeanField defaults() {
        return new MeanField(Settings.taking(Rewrite.COMPRESS))
                .maxSweeps(10_000)
                .tolerance(1e-9)
                .restarts(0)
                .prune(true)
                .draws(1000);
    }

    /** Caps the sweeps, in each of which every site is updated once. */
    public MeanField maxSweeps(int sweeps) {
        return new MeanField(settings.with(MAX_SWEEPS, sweeps));
    }

    /** Stops once three sweeps in a row each raise the ELBO by at most this share of its magnitude, and gains are not growing. */
    public MeanField tolerance(double tolerance) {
        return new MeanField(settings.with(TOLERANCE, tolerance));
    }

    /** Fits this many more times from other random starts, and keeps the highest ELBO. */
    public MeanField restarts(int restarts) {
        return new MeanField(settings.with(RESTARTS, restarts));
    }

    /** Sets where each start lies. The default, {@link InitStrategy#pilot}, is the priors with an SVD for low-rank products and k-means++ for mixtures. */
    public MeanField initStrategy(InitStrategy strategy) {
        return new MeanField(settings.with(Setting.INIT_STRATEGY, strategy));
    }

    /** Starts the named sites at these values, and first updates the others given them. */
    public MeanField startingAt(Map<String, Tensor> values) {
        return new MeanField(settings.withInitialValues(values));
    }

    /** Sets the number of draws, which cost nothing until they are asked for. */
    public MeanField draws(int draws) {
        return new MeanField(settings.with(Setting.DRAWS, draws));
    }

    /** Sets the seed of the starts and the draws. */
    public MeanField seed(long seed) {
        return new MeanField(settings.with(Setting.SEED, seed));
    }

    /** Sets whether a low-rank or tensor product, under automatic relevance determination or a spike-and-slab prior, loses the factors that it does not need. */
    public MeanField prune(boolean prune) {
        return new MeanField(settings.with(PRUNE, prune));
    }

    /** Switches rewrites off. Only {@link Rewrite#COMPRESS} applies to this engine. */
    public MeanField without(Rewrite... rewrites) {
        return new MeanField(settings.switching(false, rewrites));
    }

    @Override
    public Posterior fit(Model model, Progress progress) {
        Target.requireAllRows(model.trace(), "MeanField");
        try (ConvergenceProgress convergence = new ConvergenceProgress(progress, settings.get(RESTARTS) + 1)) {
            convergence.startTimer();
            Posterior posterior =
                    PriorScaleRestart.fit(settings, used -> new MeanFieldFitter(model.trace(), used).run(convergence));
            convergence.finish();
            return posterior;
        }
    }

    @Override
    public String toString() {
        return "MeanField " + settings.byName();
    }
}
