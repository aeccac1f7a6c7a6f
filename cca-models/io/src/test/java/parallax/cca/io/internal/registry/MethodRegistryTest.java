package parallax.cca.io.internal.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import parallax.BadInputException;
import parallax.cca.bayesian.internal.spi.BayesianMethodProvider;
import parallax.cca.classical.internal.ClassicalMethodProvider;
import parallax.cca.internal.spi.MethodProvider;

class MethodRegistryTest {
    private static final MethodProvider BAYESIAN = new BayesianMethodProvider();
    private static final MethodProvider CLASSICAL = new ClassicalMethodProvider();

    @Test
    void listsMethodsInTheSameOrderForAnyOrderOfJars() {
        List<String> expected = listNames(MethodRegistry.INSTALLED);
        assertThat(expected).startsWith("pcca", "vbcca", "gfa", "ppca", "cca");
        assertThat(listNames(new MethodRegistry(List.of(CLASSICAL, BAYESIAN)))).isEqualTo(expected);
        assertThat(listNames(new MethodRegistry(List.of(BAYESIAN, CLASSICAL)))).isEqualTo(expected);
    }

    @Test
    void namesTheAbsentJarOfEveryModelKind() {
        MethodRegistry empty = new MethodRegistry(List.of());
        for (MethodProvider provider : List.of(BAYESIAN, CLASSICAL)) {
            for (String kind : provider.getModelLoaders().keySet()) {
                assertThatThrownBy(() -> empty.getModelLoader(kind, "method"))
                        .isInstanceOf(BadInputException.class)
                        .hasMessageContaining("Add io.parallax:" + provider.getArtifactId());
            }
        }
    }

    @Test
    void namesOnlyAbsentJarsForAnUnknownMethod() {
        assertThatThrownBy(() -> new MethodRegistry(List.of(CLASSICAL)).getEstimator("gfa"))
                .hasMessageContaining("parallax-cca-bayesian")
                .hasMessageNotContaining("parallax-cca-classical");
        assertThatThrownBy(() -> MethodRegistry.INSTALLED.getEstimator("other"))
                .hasMessage("There is no method \"other\".");
    }

    @Test
    void asksForANewerReleaseForAnUnknownModelKind() {
        assertThatThrownBy(() -> MethodRegistry.INSTALLED.getModelLoader("other", "cca"))
                .hasMessageContaining("Use a newer Parallax");
    }

    private static List<String> listNames(MethodRegistry registry) {
        return registry.listEstimators().stream()
                .map(estimator -> estimator.method().name())
                .toList();
    }
}
