package parallax.benchmarks;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the internal packages, which the Javadoc leaves out, apart from the API. */
class ApiTest {
    private static final String[] INTERNAL_PACKAGES = {"parallax..internal..", "parallax.compiler.."};
    private static final Predicate<JavaClass> IS_INTERNAL = JavaClass.Predicates.resideInAnyPackage(INTERNAL_PACKAGES);

    /** Undocumented members that are public only because another of our packages calls them. */
    private static final Set<String> EXEMPT_MEMBERS = Set.of(
            "parallax.cca.FitRecord.byView",
            "parallax.cca.FitRecord.outcome",
            "parallax.cca.FitRecord.restore",
            "parallax.cca.FittedModel.state",
            "parallax.cca.SampleTable.toOutcome",
            "parallax.cca.Scaling.lazily",
            "parallax.cca.ViewLayout.split",
            "parallax.numerics.SparseRows.copy",
            "parallax.posterior.Posterior.restore",
            "parallax.posterior.Posterior.toState");

    private static final Pattern CODE = Pattern.compile("(?s)```.*?```|<!--.*?-->|`[^`]*`");

    private static final JavaClasses PRODUCT = ArchitectureTest.PRODUCT;

    @Test
    void publicMethodsAndFieldsExposeNoInternalType() {
        List<JavaMember> members = PRODUCT.stream()
                .filter(ApiTest::isApiType)
                .<JavaMember>flatMap(type -> Stream.concat(type.getMethods().stream(), type.getFields().stream()))
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .toList();
        assertThat(members).isNotEmpty();
        assertThat(members.stream()
                        .filter(member ->
                                member.getAllInvolvedRawTypes().stream().anyMatch(IS_INTERNAL))
                        .map(member -> member.getOwner().getName() + "." + member.getName())
                        .filter(name -> !EXEMPT_MEMBERS.contains(name)))
                .isEmpty();
    }

    @Test
    void publicTypesAreThoseOfTheManualAndTheirSignatures() throws IOException {
        Set<String> names = readManualIdentifiers();
        Deque<JavaClass> pending = new ArrayDeque<>();
        for (JavaClass type : PRODUCT) {
            if (type.getPackageName().contains(".example")) {
                type.getDirectDependenciesFromSelf().forEach(use -> pending.add(use.getTargetClass()));
            } else if (type.isTopLevelClass() && names.contains(type.getSimpleName())) {
                pending.add(type);
            }
        }
        Set<JavaClass> reachable = new HashSet<>();
        while (!pending.isEmpty()) {
            JavaClass type = pending.pop();
            if (isApiType(type) && reachable.add(type)) {
                pending.addAll(listSignatureTypes(type));
            }
        }
        assertThat(PRODUCT.stream()
                        .filter(type -> type.isTopLevelClass() && isApiType(type) && !reachable.contains(type))
                        .map(JavaClass::getName))
                .isEmpty();
    }

    @Test
    void examplesUseOnlyTheApi() {
        noClasses()
                .that()
                .resideInAnyPackage("..examples..", "..example..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(INTERNAL_PACKAGES)
                .check(PRODUCT);
    }

    @Test
    void higherModulesUseNeitherTheCompilerNorTheSolvers() {
        noClasses()
                .that()
                .resideInAnyPackage("..bayesian..", "..io..", "..report..", "..cli..", "..spark..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("parallax.compiler..", "parallax.cca.classical.internal..")
                .check(PRODUCT);
    }

    /** Returns the identifiers in the code spans, code blocks and hidden set-up of the manual. The architecture page describes internals. */
    private static Set<String> readManualIdentifiers() throws IOException {
        Path root = Path.of(System.getProperty("parallax.root"));
        Set<String> identifiers = new HashSet<>();
        try (Stream<Path> files = Files.walk(root.resolve("docs"))) {
            for (Path page : Stream.concat(Stream.of(root.resolve("README.md")), files)
                    .filter(file -> file.toString().endsWith(".md") && !file.endsWith("architecture.md"))
                    .toList()) {
                CODE.matcher(Files.readString(page))
                        .results()
                        .forEach(code -> identifiers.addAll(List.of(code.group().split("\\W+"))));
            }
        }
        return identifiers;
    }

    /** Returns the supertypes, permitted subtypes and nested types of {@code type}, and the types of its accessible members. */
    private static List<JavaClass> listSignatureTypes(JavaClass type) {
        List<JavaClass> types = new ArrayList<>(type.getAllRawSuperclasses());
        types.addAll(type.getAllRawInterfaces());
        type.getSuperclass().ifPresent(parent -> types.addAll(parent.getAllInvolvedRawTypes()));
        if (type.reflect().isSealed()) {
            types.addAll(type.getSubclasses());
        }
        Arrays.stream(type.reflect().getDeclaredClasses()).map(PRODUCT::get).forEach(types::add);
        type.getMembers().stream()
                .filter(member -> !Collections.disjoint(
                        member.getModifiers(), Set.of(JavaModifier.PUBLIC, JavaModifier.PROTECTED)))
                .forEach(member -> types.addAll(member.getAllInvolvedRawTypes()));
        return types;
    }

    private static boolean isApiType(JavaClass type) {
        return type.getModifiers().contains(JavaModifier.PUBLIC)
                && !IS_INTERNAL.test(type)
                && type.getPackageName().matches("parallax(?!\\.(benchmarks|examples)).*")
                && type.getEnclosingClass().map(ApiTest::isApiType).orElse(true);
    }
}
