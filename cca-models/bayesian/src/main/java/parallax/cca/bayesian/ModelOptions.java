package parallax.cca.bayesian;

import java.util.List;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;
import parallax.inference.Engine;
import parallax.inference.gibbs.Gibbs;
import parallax.inference.meanfield.MeanField;
import parallax.inference.nuts.Nuts;
import parallax.inference.svi.Svi;

/** The options that the fitting of any Bayesian model reads, and the engines that they configure. */
final class ModelOptions {
    static final Option<InferenceEngine> ENGINE =
            Option.choice("engine", InferenceEngine.NUTS, "How the posterior is found.");
    static final Option<Integer> DRAWS = Option.integer(
            "draws", 1000, Range.from(1), "The posterior draws; with NUTS or Gibbs, those kept from each chain.");
    static final Option<Integer> CHAINS =
            Option.integer("chains", 4, Range.from(1), "NUTS and Gibbs: the number of Markov chains.");
    static final Option<Integer> WARMUP = Option.integer(
            "warmup", 500, Range.from(0), "NUTS and Gibbs: the iterations that each chain spends on tuning.");
    static final Option<Integer> NUM_STEPS =
            Option.integer("numSteps", 10_000, Range.from(1), "SVI: the most steps of Adam.");
    static final Option<Double> LEARNING_RATE = Option.number(
            "learningRate",
            0.1,
            Range.above(0),
            "SVI: the length of the first step, in posterior standard deviations.");
    static final Option<Integer> MAX_ITER =
            Option.integer("maxIter", 10_000, Range.from(1), "Mean-field: the most sweeps.");
    static final Option<Double> TOL = Option.number(
            "tol", 1e-7, Range.from(0).below(1), "Mean-field: the relative gain of the ELBO at which to stop.");
    static final Option<Integer> RESTARTS =
            Option.integer("restarts", 0, Range.from(0), "Mean-field: further starts, of which the best is kept.");
    static final Option<Boolean> DROP_K =
            Option.flag("dropK", true, "Report only the factors that are active in some view.");
    static final Option<Double> MIN_VARIANCE_SHARE = Option.number(
            "minVarianceShare",
            0.02,
            Range.from(0).below(1),
            "The share of a view's variance under which a factor is not active there.");
    static final Option<List<Double>> VIEW_WEIGHTS = Option.number(
                    "viewWeights",
                    1,
                    Range.above(0),
                    "What each view's log-likelihood is multiplied by in the fit. Under 1 keeps a wide view from"
                            + " claiming every factor.")
            .perView();

    static final Option<Integer> BASIS_SIZE = Option.integer(
                    "basisSize",
                    64,
                    Range.from(12).to(2048),
                    "With coordinates: the most basis functions of a smooth factor. One coordinate resolves a quarter as many cycles.")
            .automatic("64 for one coordinate, and 256 for several");

    /** The loadings of a spare factor narrow as its precision grows, and that funnel takes short steps. */
    private static final double ARD_TARGET_ACCEPTANCE = 0.95;

    /** Every option that a method may leave out, at its default. */
    private static final Options DEFAULTS = Method.named("", "")
            .with(MAX_ITER, TOL, RESTARTS, VIEW_WEIGHTS, Likelihoods.OPTION)
            .defaults();

    private ModelOptions() {}

    /** A method that takes missing values and moments, with the options of Markov chains and SVI. */
    static Method declare(String name, String description) {
        return Method.named(name, description)
                .takingMissing()
                .takingMoments()
                .with(ENGINE, DRAWS, CHAINS, WARMUP, NUM_STEPS, LEARNING_RATE);
    }

    /** The value of an option; its default if the method does not declare it. */
    static <T> T get(Options options, Option<T> option) {
        return (options.declares(option) ? options : DEFAULTS).get(option);
    }

    /** The engine that the options choose. Gibbs makes {@code thinning} sweeps for each draw. */
    static Engine createEngine(Options options, boolean learnsRelevance, int thinning) {
        long seed = options.get(Options.SEED);
        return switch (options.get(ENGINE)) {
            case NUTS ->
                (learnsRelevance ? Nuts.defaults().targetAcceptance(ARD_TARGET_ACCEPTANCE) : Nuts.defaults())
                        .chains(options.get(CHAINS))
                        .warmup(options.get(WARMUP))
                        .draws(options.get(DRAWS))
                        .seed(seed);
            case GIBBS ->
                Gibbs.defaults()
                        .chains(options.get(CHAINS))
                        .warmup(options.get(WARMUP))
                        .draws(options.get(DRAWS))
                        .thinning(thinning)
                        .seed(seed);
            case SVI ->
                Svi.defaults()
                        .numSteps(options.get(NUM_STEPS))
                        .learningRate(options.get(LEARNING_RATE))
                        .draws(options.get(DRAWS))
                        .seed(seed);
            case MEAN_FIELD ->
                MeanField.defaults()
                        .maxSweeps(get(options, MAX_ITER))
                        .tolerance(get(options, TOL))
                        .restarts(get(options, RESTARTS))
                        .draws(options.get(DRAWS))
                        .seed(seed);
        };
    }
}
