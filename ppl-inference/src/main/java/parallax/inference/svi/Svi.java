package parallax.inference.svi;

import static parallax.inference.internal.Setting.DRAWS;
import static parallax.inference.internal.Setting.INIT_STRATEGY;
import static parallax.inference.internal.Setting.SEED;

import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.Progress;
import parallax.density.FactorGraph;
import parallax.density.Target;
import parallax.inference.Engine;
import parallax.inference.InitStrategy;
import parallax.inference.internal.Coordinates;
import parallax.inference.internal.Setting;
import parallax.inference.internal.Settings;
import parallax.inference.internal.initialization.PilotFit;
import parallax.inference.internal.initialization.PreparedModel;
import parallax.inference.internal.initialization.PriorScaleRestart;
import parallax.inference.internal.initialization.StartSampler;
import parallax.inference.svi.internal.gradient.SvrgGradientEstimator;
import parallax.inference.svi.internal.guide.Approximation;
import parallax.inference.svi.internal.optimizer.AdamOptimizer;
import parallax.model.Model;
import parallax.numerics.RandomStreams;
import parallax.posterior.Posterior;
import parallax.rewrite.Explanation;
import parallax.rewrite.Rewrite;
import parallax.tensor.Tensor;

/**
 * Stochastic variational inference: fits a {@link Guide} to the posterior by Adam on reparameterised gradients of the
 * ELBO. Steps are measured in the guide's own spread, so the units of the data do not matter. The posterior's run is an
 * {@link SviRun}.
 *
 * <pre>{@code
 * Posterior posterior = Svi.defaults().guide(Guide.fullRank()).seed(7).fit(model);
 * }</pre>
 */
public final class Svi implements Engine {
    static final Setting<Double> LEARNING_RATE = Setting.positive("learningRate");
    static final Setting<Integer> NUM_STEPS = Setting.atLeast("numSteps", 1);
    static final Setting<Double> TOLERANCE = Setting.positive("tolerance");
    static final Setting<Guide> GUIDE = Setting.any("guide");

    /** The search for a start may take one iteration for this many steps of Adam. */
    private static final int STEPS_PER_ITERATION = 10;

    private final Settings settings;

    private Svi(Settings settings) {
        this.settings = settings;
    }

    /** A mean-field guide, up to 10,000 steps and 1000 draws, from seed 0, with collapse, enumerate and compress. */
    public static Svi defaults() {
        return new Svi(Settings.taking(Rewrite.COLLAPSE, Rewrite.ENUMERATE, Rewrite.COMPRESS))
                .guide(Guide.meanField())
                .learningRate(0.1)
                .numSteps(10_000)
                .tolerance(0.025)
                .draws(1000);
    }

    /** Sets the family of approximations. */
    public Svi guide(Guide guide) {
        return new Svi(settings.with(GUIDE, guide));
    }

    /** Sets Adam's first step, in sds of the guide; later steps are shorter. The default is 0.1. */
    public Svi learningRate(double rate) {
        return new Svi(settings.with(LEARNING_RATE, rate));
    }

    /**
     * Sets the maximum number of steps. A fit stops sooner once it has converged, and warns if it reaches the maximum.
     */
    public Svi numSteps(int steps) {
        return new Svi(settings.with(NUM_STEPS, steps));
    }

    /** Sets the Monte Carlo error, in sds of the guide, at which a fit may stop. The default is 0.025. */
    public Svi tolerance(double tolerance) {
        return new Svi(settings.with(TOLERANCE, tolerance));
    }

    /** Sets the number of draws. They are made on demand, and cost nothing until then. */
    public Svi draws(int draws) {
        return new Svi(settings.with(DRAWS, draws));
    }

    /** Sets the seed. */
    public Svi seed(long seed) {
        return new Svi(settings.with(SEED, seed));
    }

    /** Switches rewrites off. */
    public Svi without(Rewrite... rewrites) {
        return new Svi(settings.switching(false, rewrites));
    }

    /** Sets where the search starts. The default is {@link InitStrategy#pilot}. */
    public Svi initStrategy(InitStrategy strategy) {
        return new Svi(settings.with(INIT_STRATEGY, strategy));
    }

    /** Starts an automatic guide with the named sites at these values. */
    public Svi startingAt(Map<String, Tensor> values) {
        return new Svi(settings.withInitialValues(values));
    }

    @Override
    public Posterior fit(Model model, Progress progress) {
        return PriorScaleRestart.fit(settings, used -> new Svi(used).fitOnce(model, progress));
    }

    private Posterior fitOnce(Model model, Progress progress) {
        PreparedModel prepared = prepare(new FactorGraph(model.trace()));
        return fit(prepared, new SvrgGradientEstimator(Target.of(prepared.joint()), null), progress);
    }

    /** Fits rows that stay on disk. */
    public Posterior fit(DiskModel model) {
        return fit(model, Progress.NONE);
    }

    /** Fits rows that stay on disk, and reports how far it has come. */
    public Posterior fit(DiskModel model, Progress progress) {
        Svi svi = without(Rewrite.COMPRESS);
        PreparedModel first = svi.prepare(model.joint(model.batchFrom(0)));
        Target target = Target.of(first.joint());
        DiskDensity disk =
                new DiskDensity(model, target, joint -> svi.prepare(joint).joint());
        UniformRandomProvider random = RandomStreams.of(settings.get(SEED), 2);
        disk.check(new StartSampler(target).draw(target.newDensity(), random, 1), random);
        return svi.fit(first, new SvrgGradientEstimator(target, disk), progress);
    }

    private PreparedModel prepare(FactorGraph joint) {
        settings.get(GUIDE).prepare(joint, settings.get(INIT_STRATEGY));

        return PreparedModel.of(joint, settings);
    }

    private Posterior fit(PreparedModel prepared, SvrgGradientEstimator gradientEstimator, Progress progress) {
        UniformRandomProvider random = RandomStreams.of(settings.get(SEED), 0);
        Explanation explanation = SubsampleCheck.check(prepared.joint(), prepared.explanation());
        int iterations = settings.get(NUM_STEPS) / STEPS_PER_ITERATION;
        // With batches, one gradient of the pilot costs as much as many steps.
        PilotFit.Budget budget = gradientEstimator.isSubsampled()
                ? new PilotFit.Budget(1, 0, 0, iterations)
                : PilotFit.Budget.createSmall(iterations);
        Supplier<PilotFit> pilot = () -> PilotFit.run(
                gradientEstimator.getExactDensity(),
                prepared.createStartSampler(gradientEstimator.getTarget()),
                settings.get(INIT_STRATEGY),
                budget,
                random);
        Guide.Start start = settings.get(GUIDE).start(gradientEstimator, pilot, iterations, random);
        Approximation fitted = start.approximation();

        AdamOptimizer optimizer = new AdamOptimizer(
                fitted,
                gradientEstimator,
                settings.get(LEARNING_RATE),
                settings.get(NUM_STEPS),
                settings.get(TOLERANCE));
        optimizer.run(random, progress);
        SviRun run = new SviRun(
                settings,
                explanation.withDecision(Explanation.INITIALISATION, start.description()),
                start.warnings(),
                optimizer,
                fitted);
        return Coordinates.createPosterior(gradientEstimator.getTarget(), fitted.getDrawExpressions(), settings, run);
    }

    @Override
    public String toString() {
        return "Svi " + settings.byName();
    }
}
