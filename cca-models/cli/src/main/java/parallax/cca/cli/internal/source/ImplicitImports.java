package parallax.cca.cli.internal.source;

import java.util.List;
import java.util.stream.Collectors;

/** The packages that every source file imports on demand. Such imports hide nothing that a file declares or imports by name. */
final class ImplicitImports {
    private static final List<String> PACKAGES = List.of(
            "java.lang",
            "java.util",
            "java.util.function",
            "java.util.stream",
            "parallax",
            "parallax.cca",
            "parallax.cca.bayesian",
            "parallax.cca.bayesian.submodel",
            "parallax.data",
            "parallax.distribution",
            "parallax.graph",
            "parallax.model",
            "parallax.tensor");

    /** The import declarations, on one line. */
    static final String TEXT =
            PACKAGES.stream().map(name -> "import " + name + ".*;").collect(Collectors.joining());

    private ImplicitImports() {}

    /** Returns whether one of the packages has a class of this name. */
    static boolean contains(String simpleName) {
        ClassLoader loader = ImplicitImports.class.getClassLoader();
        return PACKAGES.stream()
                .anyMatch(name -> loader.getResource(name.replace('.', '/') + "/" + simpleName + ".class") != null);
    }
}
