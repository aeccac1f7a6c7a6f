package parallax.cca.io.internal.registry;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.internal.spi.MethodProvider;
import parallax.cca.internal.spi.MethodProvider.DrawsWriter;
import parallax.cca.internal.spi.MethodProvider.ModelLoader;
import parallax.numerics.internal.archive.ModelState;

/** The methods and model loaders of the jars on the class path or module path. */
public final class MethodRegistry {
    /** A model file records only its kind, so the jar of each kind must be known when that jar is absent. */
    private record Artifact(String id, List<String> modelKinds) {}

    /** In the order in which methods are listed, which must not depend on the order of the class path. */
    private static final List<Artifact> ARTIFACTS = List.of(
            new Artifact("parallax-cca-bayesian", List.of("bayesian", "ard")),
            new Artifact(
                    "parallax-cca-classical", List.of("linear", "generalized", "sparse", "robust", "ppca", "kernel")));

    /** Uses this class's loader: the context loader of a pool thread or a Spark task may not see the application's jars. */
    public static final MethodRegistry INSTALLED =
            new MethodRegistry(ServiceLoader.load(MethodProvider.class, MethodRegistry.class.getClassLoader()).stream()
                    .map(ServiceLoader.Provider::get)
                    .toList());

    private final List<MethodProvider> providers;

    MethodRegistry(List<MethodProvider> providers) {
        List<String> order = ARTIFACTS.stream().map(Artifact::id).toList();
        this.providers = providers.stream()
                .sorted(Comparator.comparingInt(provider -> order.indexOf(provider.getArtifactId())))
                .toList();
    }

    /** Returns each estimator at its defaults. */
    public List<Estimator<?>> listEstimators() {
        return providers.stream()
                .flatMap(provider -> provider.listEstimators().stream())
                .toList();
    }

    /** Returns the estimator of the method {@code name}, at its defaults. */
    public Estimator<?> getEstimator(String name) {
        return listEstimators().stream()
                .filter(estimator -> estimator.method().name().equals(name))
                .findFirst()
                .orElseThrow(() -> new BadInputException("There is no method \"" + name + "\"."
                        + listAbsentArtifacts().stream()
                                .map(artifact -> " For the methods of io.parallax:" + artifact.id()
                                        + ", add that jar to the dependencies.")
                                .collect(Collectors.joining())));
    }

    /** Returns the loader for a saved model of {@code kind}, which {@code method} fitted. */
    public ModelLoader getModelLoader(String kind, String method) {
        for (MethodProvider provider : providers) {
            ModelLoader loader = provider.getModelLoaders().get(kind);
            if (loader != null) {
                return loader;
            }
        }
        for (Artifact artifact : listAbsentArtifacts()) {
            if (artifact.modelKinds().contains(kind)) {
                throw new BadInputException("The model was fitted by the method \"" + method
                        + "\", whose jar is absent. Add io.parallax:" + artifact.id() + " to the dependencies.");
            }
        }
        throw new BadInputException(
                "The model is of the kind \"" + kind + "\", which this release lacks. Use a newer Parallax.");
    }

    /** Returns the fit of a user's model, if that is what {@code state} holds. */
    public Optional<FittedModel> loadVariant(ModelState state, @Nullable Estimator<?> source) {
        return providers.stream()
                .flatMap(provider -> provider.loadVariant(state, source).stream())
                .findFirst();
    }

    /** Returns the writer of the MCMC draws of {@code model}, if it has any. */
    public Optional<DrawsWriter> findDrawsWriter(FittedModel model) {
        return providers.stream()
                .flatMap(provider -> provider.findDrawsWriter(model).stream())
                .findFirst();
    }

    private List<Artifact> listAbsentArtifacts() {
        List<String> present =
                providers.stream().map(MethodProvider::getArtifactId).toList();
        return ARTIFACTS.stream()
                .filter(artifact -> !present.contains(artifact.id()))
                .toList();
    }
}
