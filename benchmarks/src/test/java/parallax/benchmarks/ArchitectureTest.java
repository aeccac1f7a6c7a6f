package parallax.benchmarks;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the table of modules in docs/architecture.md. */
class ArchitectureTest {
    private static final long MAX_TYPES_PER_PACKAGE = 26;

    /** Shared with {@link ApiTest}, since importing takes seconds. */
    static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("parallax");

    /** Each module's packages, and the modules that it may use, along with what those use. The first match counts. */
    private enum Module {
        NUMERICS("parallax(\\.numerics.*)?"),
        TABLES("parallax\\.tables.*", NUMERICS),
        FORMATS("parallax\\.formats.*", TABLES),
        CORE("parallax\\.(tensor|graph|compiler|distribution|model|internal\\.serialization).*", NUMERICS),
        INFERENCE(
                "parallax\\.(density|rewrite|diagnostics|posterior|alignment|comparison|inference|internal|io).*",
                CORE),
        REPORT("parallax\\.report.*", INFERENCE),
        CCA_API("parallax\\.cca(\\.(analysis|internal).*)?", NUMERICS),
        CLASSICAL("parallax\\.cca\\.(classical|kernel|linear|ppca|robust|sparse).*", CCA_API),
        BAYESIAN("parallax\\.cca\\.bayesian.*", CCA_API, INFERENCE),
        IO("parallax\\.cca\\.io.*", CCA_API, TABLES),
        DATA("parallax\\.data", CORE, TABLES),
        CCA_REPORT("parallax\\.cca\\.report.*", CLASSICAL, BAYESIAN, REPORT),
        CLI("parallax\\.cca\\.cli.*", DATA, IO, CCA_REPORT),
        SPARK("parallax\\.cca\\.spark.*", IO, CLASSICAL, BAYESIAN),
        ON_TOP("parallax\\.(examples|benchmarks).*", CLI, SPARK);

        private final String packages;

        @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
        private final List<Module> uses;

        Module(String packages, Module... uses) {
            this.packages = packages;
            this.uses = List.of(uses);
        }

        static Module of(String packageName) {
            return Arrays.stream(values())
                    .filter(module -> packageName.matches(module.packages))
                    .findFirst()
                    .orElseThrow(() -> new AssertionError(packageName + " belongs to no module."));
        }

        boolean mayUse(Module other) {
            return this == other || uses.stream().anyMatch(used -> used.mayUse(other));
        }
    }

    @Test
    void modulesUseOnlyWhatLiesBelowThem() {
        List<Dependency> inside = PRODUCT.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> use.getTargetClass().getPackageName().startsWith("parallax"))
                .toList();
        Map<String, Module> cache = new HashMap<>();
        Function<JavaClass, Module> moduleOf = type -> cache.computeIfAbsent(type.getPackageName(), Module::of);
        assertThat(inside)
                .isNotEmpty()
                .allMatch(use -> moduleOf.apply(use.getOriginClass()).mayUse(moduleOf.apply(use.getTargetClass())));
    }

    /** Bytecode shows no qualified export, Maven dependency, test or Javadoc link, so this reads the sources. */
    @ParameterizedTest
    @ValueSource(strings = {"numerics", "tables", "formats", "ppl-core", "ppl-inference", "ppl-report", "ppl-data"})
    void languageModulesNameNoMultiViewModule(String moduleDirectory) throws IOException {
        Path directory = Path.of(System.getProperty("parallax.root"), moduleDirectory);
        assertThat(directory.resolve("pom.xml")).content(UTF_8).doesNotContain("parallax-cca");
        try (Stream<Path> files = Files.walk(directory.resolve("src"))) {
            assertThat(files.filter(file -> file.toString().endsWith(".java")))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(file).content(UTF_8).doesNotContain("parallax.cca"));
        }
    }

    @Test
    void packagesAreSmall() {
        assertThat(PRODUCT.stream()
                        .filter(type ->
                                type.isTopLevelClass() && !type.getSimpleName().endsWith("-info"))
                        .map(JavaClass::getPackageName)
                        .filter(name -> !name.equals("parallax.distribution") && !name.endsWith(".jmh_generated"))
                        .collect(Collectors.groupingBy(name -> name, Collectors.counting())))
                .allSatisfy(
                        (name, typeCount) -> assertThat(typeCount).as(name).isLessThanOrEqualTo(MAX_TYPES_PER_PACKAGE));
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("parallax.(**)").should().beFreeOfCycles().check(PRODUCT);
    }
}
