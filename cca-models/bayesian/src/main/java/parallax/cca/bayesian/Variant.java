package parallax.cca.bayesian;

import java.util.List;
import parallax.BadInputException;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Options;

/**
 * The estimator of a model of your own. See {@link BayesianEstimator#of}. If its loadings have a learnt precision for each factor, as
 * those of {@link Gfa} do, then it selects the active factors in the same way, and its fit is an {@link ArdFit}.
 */
public final class Variant extends BayesianEstimator<Variant, BayesianFit> {
    private Variant(Method method, ModelDefinition definition, Options options) {
        super(method, definition, options, changed -> new Variant(method, definition, changed), BayesianFit.class);
    }

    static Variant create(String name, ConfigurableModelFunction function, Option<?>... options) {
        Method method = ModelOptions.declare(name, "A Bayesian multi-view model of your own.")
                .allowingOneView()
                .with(
                        Options.LATENT_DIMENSIONS
                                .withCandidates(shape -> List.of(2, 3, 4, 5))
                                .automatic(
                                        "1; with a learnt precision for each factor, an upper bound that grows as needed"),
                        Options.STANDARDIZE.byDefault(true),
                        ENGINE.automatic(
                                "nuts, or gibbs for a wide linear Gaussian model; with point estimates or a learnt precision for each factor, mean-field if it applies, and else svi"),
                        ModelOptions.MAX_ITER,
                        ModelOptions.TOL,
                        ModelOptions.RESTARTS,
                        ModelOptions.DROP_K,
                        ModelOptions.MIN_VARIANCE_SHARE,
                        ModelOptions.VIEW_WEIGHTS,
                        ModelOptions.BASIS_SIZE,
                        Likelihoods.OPTION,
                        Likelihoods.SIZE_FACTORS);
        for (Option<?> common : method.defaults().declared()) {
            for (Option<?> option : options) {
                if (option.name().equals(common.name()) && !option.accepted().equals(common.accepted())) {
                    throw new BadInputException("Every variant has an option " + common + ", which is "
                            + common.accepted() + ". Give yours another name.");
                }
            }
        }
        method = method.with(options);
        return new Variant(method, new ModelDefinition(function, true, true), method.defaults());
    }

    /** Sets an option, such as one of the model's own. */
    public <T> Variant option(Option<T> option, T value) {
        return with(option, value);
    }
}
