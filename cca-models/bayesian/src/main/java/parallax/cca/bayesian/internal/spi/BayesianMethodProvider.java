package parallax.cca.bayesian.internal.spi;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.Estimator;
import parallax.cca.FitRecord;
import parallax.cca.FittedModel;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.bayesian.ArdFit;
import parallax.cca.bayesian.BayesianEstimator;
import parallax.cca.bayesian.BayesianFit;
import parallax.cca.bayesian.Gfa;
import parallax.cca.bayesian.ProbabilisticCca;
import parallax.cca.bayesian.VariationalBayesCca;
import parallax.cca.internal.spi.MethodProvider;
import parallax.model.Model;
import parallax.numerics.internal.archive.ModelState;
import parallax.posterior.ChainRun;
import parallax.posterior.StanCsv;

/** Registers the Bayesian methods. */
public final class BayesianMethodProvider implements MethodProvider {
    /** Called by {@link java.util.ServiceLoader}. */
    public BayesianMethodProvider() {}

    @Override
    public String getArtifactId() {
        return "parallax-cca-bayesian";
    }

    @Override
    public List<Estimator<?>> listEstimators() {
        return List.of(ProbabilisticCca.defaults(), VariationalBayesCca.defaults(), Gfa.defaults());
    }

    @Override
    public Map<String, ModelLoader> getModelLoaders() {
        return Map.of(
                "bayesian",
                (record, saved) -> new BayesianFit(record, saved, null),
                "ard",
                (record, saved) -> new ArdFit(record, saved, null));
    }

    @Override
    public Optional<FittedModel> loadVariant(ModelState state, @Nullable Estimator<?> source) {
        ModelState saved = state.part("parameters");
        if (!saved.has("variant") || isBuiltIn(saved.part("variant"))) {
            return Optional.empty();
        }
        Set<String> names = state.part("options").values().keySet();
        Method method = source == null ? declareSavedOptions(state.text("method"), names) : source.method();
        List<String> declared =
                method.defaults().declared().stream().map(Option::name).toList();
        if (!declared.containsAll(names)) {
            throw new BadInputException("The source does not match the saved fit: it lacks the options "
                    + names.stream().filter(name -> !declared.contains(name)).toList()
                    + ". Supply the source as it was when fitted, or fit again.");
        }
        FitRecord record = FitRecord.restore(state, method.defaults());
        return Optional.of(
                saved.text("kind").equals("ard")
                        ? new ArdFit(record, saved, source)
                        : new BayesianFit(record, saved, source));
    }

    private static boolean isBuiltIn(ModelState rowModel) {
        return rowModel.has("built_in") && rowModel.flag("built_in");
    }

    /** Without its source, a variant's own options are text. */
    private static Method declareSavedOptions(String name, Set<String> saved) {
        Method method = BayesianEstimator.of(name, (views, factors) -> Model.of(m -> {}))
                .method();
        for (String option : saved) {
            Option<String> text =
                    Option.of(option, "", "any text", value -> value, value -> true, "An option of the model.");
            method = method.defaults().declares(text) ? method : method.with(text);
        }
        return method;
    }

    @Override
    public Optional<DrawsWriter> findDrawsWriter(FittedModel model) {
        return model instanceof BayesianFit fit
                        && fit.hasPosterior()
                        && fit.posterior().run() instanceof ChainRun
                ? Optional.of(directory -> StanCsv.writeCompact(fit.posterior(), directory))
                : Optional.empty();
    }
}
