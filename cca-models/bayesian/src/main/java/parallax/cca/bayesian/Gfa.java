package parallax.cca.bayesian;

import java.util.List;
import java.util.function.Supplier;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Options;
import parallax.cca.bayesian.submodel.LoadingPrior;
import parallax.cca.bayesian.submodel.ObservationModel;
import parallax.cca.bayesian.submodel.ScorePrior;
import parallax.distribution.Gamma;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Group factor analysis (Klami, Virtanen and Kaski 2013). Each view has its own precision for each factor's loadings, so
 * a factor may be shared by any set of views, be private to one, or vanish.
 *
 * <pre>{@code
 * ArdFit fit = Gfa.defaults().likelihood("mutations", Likelihood.BERNOULLI).fit(views);
 * }</pre>
 */
public final class Gfa extends ArdEstimator<Gfa> {
    /** How many noise precisions a Gaussian view has. */
    public enum NoisePrecision {
        /** One for all features, as in the paper on GFA. Unequal noise is then fitted as factors. */
        PER_VIEW,
        /** One for each feature, each on its own. */
        PER_FEATURE,
        /** One for each feature, under a prior that is learnt from all of the view's. */
        POOLED;

        /** The prior of the shape that pools a view's noise. Under 1, precisions differ by orders of magnitude; over 100, by a tenth. */
        private static final Gamma POOLING = Gamma.shapeRate(0.5, 0.005);

        /** Declares the site {@code tau_view}, for each sample group if there are any, and returns each cell's precision. If it is pooled, {@code prior} is that of the view's typical noise variance. */
        public Expr sample(ModelBuilder m, ViewData view, Gamma prior) {
            Dim[] groups = view.groups().dims().toArray(Dim[]::new);
            Dim[] cells = Shape.of(view.feature()).with(view.groups()).dims().toArray(Dim[]::new);
            return view.selectGroup(
                    switch (this) {
                        case PER_VIEW -> m.sample(view.site("tau"), prior, groups);
                        case PER_FEATURE -> m.sample(view.site("tau"), prior, cells);
                        case POOLED -> {
                            Expr shape = m.sample(view.site("pooling"), POOLING);
                            Expr variance = m.sample(view.site("noise"), prior, groups);
                            yield m.sample(view.site("tau"), Gamma.shapeRate(shape, shape.times(variance)), cells);
                        }
                    });
        }
    }

    private static final double VAGUE = 1e-14;

    private static final Option<LoadingPrior> LOADING_PRIOR = Option.choice(
            "loadingPrior",
            LoadingPrior.NORMAL,
            "The prior of the loadings. Under spike-and-slab or horseshoe they are sparse, and get inclusion probabilities.");

    private static final Option<Boolean> NON_NEGATIVE =
            Option.flag("nonNegative", false, "Keep the scores of all factors at 0 or above.");

    private static final Method METHOD = declare(
                    "gfa",
                    "Group factor analysis. Finds how many factors there are, and which views share each. Takes one view or more, missing cells,"
                            + " binary views and counts.",
                    "1e-14 under mean-field, and otherwise 0.001")
            .with(
                    ENGINE.automatic("mean-field"),
                    Likelihoods.OPTION,
                    Likelihoods.SIZE_FACTORS,
                    LOADING_PRIOR,
                    NON_NEGATIVE,
                    ModelOptions.BASIS_SIZE,
                    ModelOptions.TOL.byDefault(Gfa::chooseTolerance, "1e-7, or 1e-5 with sparse loadings"))
            .allowingOneView();

    private static final ModelDefinition DEFINITION = new ModelDefinition(Gfa::createModel, true, false);

    private Gfa(Options options) {
        super(METHOD, DEFINITION, options, Gfa::new);
    }

    /** Returns the estimator with every option at its default. */
    public static Gfa defaults() {
        return new Gfa(METHOD.defaults());
    }

    /** The generative model, with normal scores and loadings. */
    public static Model model(List<ViewData> views, int factors, Hyperpriors priors, NoisePrecision noise) {
        return model(views, factors, priors, noise, ScorePrior.NORMAL, LoadingPrior.NORMAL);
    }

    /** The generative model. Copy it and change a line to make a variant. */
    public static Model model(
            List<ViewData> views,
            int factors,
            Hyperpriors priors,
            NoisePrecision noise,
            ScorePrior scores,
            LoadingPrior loadings) {
        return Model.of(m -> {
            Dim factor = m.dim("factor", factors);
            Expr z = scores.sample(m, views.get(0), factor);
            for (ViewData view : views) {
                Expr w = loadings.sample(m, view, factor, priors.relevance());
                Expr f = z.dot(w, factor).plus(view.intercept(m));
                Supplier<Expr> precision = () -> noise.sample(m, view, priors.noise());
                view.observe(m, view.observationModel().createDistribution(m, view, f, precision));
            }
        });
    }

    /** Sets the likelihood of one view. */
    public Gfa likelihood(String view, Likelihood likelihood) {
        return likelihood(view, likelihood.toObservationModel());
    }

    /** Sets the likelihood of one view. */
    public Gfa likelihood(String view, ObservationModel likelihood) {
        return with(Likelihoods.OPTION, options().get(Likelihoods.OPTION).with(view, likelihood));
    }

    /** Sets how many basis functions make up a factor's curve along the samples' coordinates. More resolve finer detail. */
    public Gfa basisSize(int functionCount) {
        return with(ModelOptions.BASIS_SIZE, functionCount);
    }

    /** Sets the prior of the loadings in all views. */
    public Gfa loadingPrior(LoadingPrior prior) {
        return with(LOADING_PRIOR, prior);
    }

    /** Sets whether the scores are half-normal, and so never negative. */
    public Gfa nonNegative(boolean isNonNegative) {
        return with(NON_NEGATIVE, isNonNegative);
    }

    /** Sets whether each sample has a learnt size factor in each view of counts. */
    public Gfa sizeFactors(boolean areLearnt) {
        return with(Likelihoods.SIZE_FACTORS, areLearnt);
    }

    /** Sparse loadings go on rotating for hundreds of sweeps whose gains change no prediction. */
    private static double chooseTolerance(Options options) {
        return options.get(LOADING_PRIOR) == LoadingPrior.NORMAL ? 1e-7 : 1e-5;
    }

    private static Model createModel(List<ViewData> views, int factors, Options options) {
        double vagueness = options.get(ENGINE) == InferenceEngine.MEAN_FIELD ? VAGUE : PROPER;
        return model(
                views,
                factors,
                getHyperpriors(options, vagueness),
                getNoise(options),
                options.get(NON_NEGATIVE) ? ScorePrior.NON_NEGATIVE : ScorePrior.NORMAL,
                options.get(LOADING_PRIOR));
    }
}
