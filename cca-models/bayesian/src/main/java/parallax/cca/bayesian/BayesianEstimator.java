package parallax.cca.bayesian;

import static parallax.cca.bayesian.ModelOptions.CHAINS;
import static parallax.cca.bayesian.ModelOptions.DRAWS;
import static parallax.cca.bayesian.ModelOptions.LEARNING_RATE;
import static parallax.cca.bayesian.ModelOptions.NUM_STEPS;
import static parallax.cca.bayesian.ModelOptions.VIEW_WEIGHTS;
import static parallax.cca.bayesian.ModelOptions.WARMUP;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.AbstractEstimator;
import parallax.cca.Estimator;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Options;
import parallax.cca.ViewLayout;
import parallax.model.Model;

/**
 * An estimator that is defined by a model alone. The model's structure decides how views are prepared, which engine fits it, what its
 * scores and loadings are, and how new rows are scored.
 *
 * <pre>{@code
 * BayesianFit fit = BayesianEstimator.of("heavy-tails", HeavyTails::model).latentDimensions(3).fit(views);
 * }</pre>
 *
 * @param <E> the subclass, which the fluent methods return
 * @param <F> what a fit gives
 */
public abstract class BayesianEstimator<E extends Estimator<F>, F extends BayesianFit> extends AbstractEstimator<E, F> {
    /** How the posterior is found. It is always set in the options that a model function receives. */
    public static final Option<InferenceEngine> ENGINE = ModelOptions.ENGINE;

    /** A generative model of views. It is also run on other rows, so it must take from the views whatever varies by row. */
    @FunctionalInterface
    public interface ModelFunction {
        /** Returns the model, which observes every view. */
        Model createModel(List<ViewData> views, int factors);
    }

    /** A {@link ModelFunction} that reads options. */
    @FunctionalInterface
    public interface ConfigurableModelFunction {
        /** Returns the model, which observes every view. */
        Model createModel(List<ViewData> views, int factors, Options options);
    }

    /**
     * All that sets one Bayesian estimator apart from another, besides its options.
     *
     * @param scalesWholeViews whether the model sees each view of real numbers divided by the root of its features' mean variance
     * @param isVariant whether a user defined it, so that its name does not identify it
     */
    record ModelDefinition(ConfigurableModelFunction function, boolean scalesWholeViews, boolean isVariant) {}

    private static final double FOLD_TOLERANCE = 1e-5;
    private static final int CALIBRATION_SWEEPS = 25;

    private final ModelDefinition definition;
    private final Class<F> fitClass;
    private volatile Map.@Nullable Entry<List<ViewLayout>, ModelProbe> lastProbe;

    BayesianEstimator(
            Method method,
            ModelDefinition definition,
            Options options,
            Function<Options, E> constructor,
            Class<F> fitClass) {
        super(method, options, constructor);
        this.definition = definition;
        this.fitClass = fitClass;
    }

    /** Returns the estimator of a model, which does all that the built-in ones do. */
    public static Variant of(String name, ModelFunction model) {
        return of(name, (views, factors, options) -> model.createModel(views, factors));
    }

    /** The same, for a model with options of its own. One with the name of a common option changes that option's default. */
    public static Variant of(String name, ConfigurableModelFunction model, Option<?>... options) {
        return Variant.create(name, model, options);
    }

    /** Sets how the posterior is found. */
    public final E engine(InferenceEngine engine) {
        return with(ENGINE, engine);
    }

    /** Sets the number of posterior draws; with NUTS or Gibbs, of those kept from each chain. */
    public final E draws(int draws) {
        return with(DRAWS, draws);
    }

    /** Sets the number of chains of NUTS or Gibbs. */
    public final E chains(int chains) {
        return with(CHAINS, chains);
    }

    /** Sets the iterations that each chain of NUTS or Gibbs spends on tuning. */
    public final E warmup(int iterations) {
        return with(WARMUP, iterations);
    }

    /** Caps the steps of SVI. */
    public final E numSteps(int steps) {
        return with(NUM_STEPS, steps);
    }

    /** Sets the length of SVI's first step, in posterior standard deviations. */
    public final E learningRate(double rate) {
        return with(LEARNING_RATE, rate);
    }

    /** A held-out score needs only one short Markov chain, unless {@code chains} or {@code draws} is set. A held-out outcome needs only a loose {@code tol}. */
    @Override
    public final Estimator<F> adaptToFold(List<ViewLayout> views) {
        Options given = options();
        InferenceEngine engine =
                given.find(ENGINE).orElseGet(() -> getProbe(views).engines().get(0));
        if (engine == InferenceEngine.MEAN_FIELD && views.stream().anyMatch(ViewLayout::isOutcome)) {
            return given.declares(ModelOptions.TOL) && !given.isSet(ModelOptions.TOL)
                    ? with(ModelOptions.TOL, FOLD_TOLERANCE)
                    : this;
        }
        return !engine.hasChains() || given.isSet(CHAINS) || given.isSet(DRAWS)
                ? this
                : with(CHAINS, 1).with(DRAWS.name(), "250");
    }

    /** The folds start from the fit's bound on the factors. Mean-field stops early, since its later sweeps mostly rotate the factors, which leaves predictions as they are. */
    @Override
    protected final Estimator<F> adaptToCalibration(List<ViewLayout> views, F fit) {
        Estimator<F> bounded = adaptToFold(views)
                .with(
                        Options.LATENT_DIMENSIONS.name(),
                        fit.options().get(Options.LATENT_DIMENSIONS).toString());
        return options().declares(ModelOptions.MAX_ITER) && !options().isSet(ModelOptions.MAX_ITER)
                ? bounded.with(ModelOptions.MAX_ITER.name(), Integer.toString(CALIBRATION_SWEEPS))
                : bounded;
    }

    @Override
    public final Set<String> findUnadjustedViews(List<ViewLayout> views) {
        checkCounts(views);
        return getProbe(views).views().stream()
                .filter(view -> !view.isReal() || view.usesCovariates())
                .map(ModelProbe.ViewUse::name)
                .collect(Collectors.toSet());
    }

    @Override
    public final void checkMoments(List<ViewLayout> views) {
        checkCounts(views);
        ModelProbe probe = getProbe(views);
        String remedy = ", so " + method().name() + " needs all the rows in memory. Fit it to a sample of the rows";
        for (ModelProbe.ViewUse view : probe.views()) {
            if (!view.isReal()) {
                throw new BadInputException(
                        "View \"" + view.name() + "\" is not Gaussian" + remedy + ", or fit the view as Gaussian.");
            }
        }
        if (!probe.isLinearGaussian()) {
            throw new BadInputException(
                    "The model depends on more than the mean and covariance of the rows" + remedy + ".");
        }
        if (!allowsViewWeightsOnMoments(probe)) {
            throw new BadInputException(
                    "A fit from moments takes " + VIEW_WEIGHTS + " only if " + ENGINE + " is mean-field.");
        }
        super.checkMoments(views);
    }

    @Override
    protected final F train(FitContext context) {
        ModelProbe probe = getProbe(ViewLayout.of(context.views()));
        FitContext reduced = probe.isLinearGaussian() && allowsViewWeightsOnMoments(probe)
                ? context.reduceSparseViewsToMoments().orElse(context)
                : context;
        return fitClass.cast(new ModelFitter(definition, reduced, probe).fit());
    }

    private boolean allowsViewWeightsOnMoments(ModelProbe probe) {
        return ModelOptions.get(options(), VIEW_WEIGHTS).stream().allMatch(weight -> weight == 1)
                || options().find(ENGINE).orElse(probe.engines().get(0)) == InferenceEngine.MEAN_FIELD;
    }

    /** One fit asks for the probe of the same views several times. */
    private ModelProbe getProbe(List<ViewLayout> views) {
        Map.Entry<List<ViewLayout>, ModelProbe> cached = lastProbe;
        if (cached == null || !cached.getKey().equals(views)) {
            cached = Map.entry(List.copyOf(views), ModelProbe.of(definition, options(), views));
            lastProbe = cached;
        }
        return cached.getValue();
    }

    final ModelDefinition definition() {
        return definition;
    }
}
