package parallax.cca.bayesian;

import java.util.List;
import java.util.OptionalDouble;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;
import parallax.distribution.HalfCauchy;
import parallax.distribution.LkjCholesky;
import parallax.distribution.LogNormal;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.tensor.Dim;

/**
 * Probabilistic CCA (Bach and Jordan 2005) for two or more views: each is a linear function of shared normal factors,
 * plus noise of its own. Its priors have a scale, so features are standardised by default.
 */
public final class ProbabilisticCca extends BayesianEstimator<ProbabilisticCca, BayesianFit> {
    /** The noise within a view. */
    public enum NoiseCovariance {
        /** Each feature has its own, so the factors also explain what is shared within a view. */
        DIAGONAL,
        /** Any covariance. The maximum likelihood of this form is classical CCA. */
        FULL
    }

    private static final Option<NoiseCovariance> NOISE = Option.choice(
            "noise", NoiseCovariance.DIAGONAL, "The noise covariance within a view; full suits views of few features.");

    private static final Option<Double> LOADING_SCALE = Option.number(
                    "loadingScale",
                    1,
                    Range.above(0),
                    "The prior sd of the loadings. A fixed one overwhelms wide data.")
            .automatic("learnt for each view");
    private static final Method METHOD = ModelOptions.declare(
                    "pcca", "Probabilistic CCA by NUTS or Gibbs. For posterior intervals on a few shared factors.")
            .with(Options.LATENT_DIMENSIONS.withCandidates(shape -> List.of(1, 2, 3, 4, 5)))
            .with(
                    ENGINE.automatic("nuts, or gibbs for many features"),
                    Options.STANDARDIZE.byDefault(true),
                    NOISE,
                    LOADING_SCALE);

    private static final ModelDefinition DEFINITION = new ModelDefinition(ProbabilisticCca::createModel, false, false);

    private ProbabilisticCca(Options options) {
        super(METHOD, DEFINITION, options, ProbabilisticCca::new, BayesianFit.class);
    }

    /** Returns the estimator with every option at its default. */
    public static ProbabilisticCca defaults() {
        return new ProbabilisticCca(METHOD.defaults());
    }

    /** The model in which each view's loading scale is learnt. */
    public static Model model(List<ViewData> views, int factors, NoiseCovariance noise) {
        return model(views, factors, noise, OptionalDouble.empty());
    }

    /** The generative model, with a loading scale that is fixed if it is given. Copy it and change a line to make a variant. */
    public static Model model(List<ViewData> views, int factors, NoiseCovariance noise, OptionalDouble loadingScale) {
        return Model.of(m -> {
            Dim factor = m.dim("factor", factors);
            Expr z = m.sample("z", Normal.standard(), views.get(0).row(), factor);
            for (ViewData view : views) {
                Dim feature = view.feature();
                Expr scale = loadingScale.isPresent()
                        ? Expr.of(loadingScale.getAsDouble())
                        : m.sample(view.site("scale"), HalfCauchy.scale(1));
                Expr w = m.sample(view.site("W"), Normal.meanSd(0, scale), feature, factor);
                Expr sd = m.sample(view.site("sd"), LogNormal.logMeanSd(0, 1), feature);
                Expr mean = z.dot(w, factor).plus(view.intercept(m));
                if (noise == NoiseCovariance.FULL) {
                    Expr lower = m.sample(view.site("L"), LkjCholesky.concentration(1, feature));
                    view.observe(m, MultivariateNormal.meanCholesky(mean, sd.times(lower), feature));
                } else {
                    view.observe(m, Normal.meanSd(mean, sd));
                }
            }
        });
    }

    /** Sets the noise covariance within a view. */
    public ProbabilisticCca noise(NoiseCovariance covariance) {
        return with(NOISE, covariance);
    }

    /** Fixes the prior sd of the loadings, on the fitted scale. */
    public ProbabilisticCca loadingScale(double scale) {
        return with(LOADING_SCALE, scale);
    }

    private static Model createModel(List<ViewData> views, int factors, Options options) {
        OptionalDouble scale =
                options.find(LOADING_SCALE).map(OptionalDouble::of).orElse(OptionalDouble.empty());
        return model(views, factors, options.get(NOISE), scale);
    }
}
