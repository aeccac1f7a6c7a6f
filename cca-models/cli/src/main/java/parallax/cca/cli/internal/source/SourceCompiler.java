package parallax.cca.cli.internal.source;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles one source file in memory, against java.base and the libraries of the modelling API. */
final class SourceCompiler {
    private static final Pattern PACKAGE =
            Pattern.compile("(?s)(?>\\s++|//[^\\r\\n]*+|/\\*.*?\\*/)*+package\\s++([^;\\s]++)\\s*+;");

    /** String concatenation through invokedynamic costs a cold JVM tens of milliseconds. */
    private static final List<String> OPTIONS =
            List.of("-proc:none", "-g", "-nowarn", "-XDstringConcat=inline", "--limit-modules", "java.base");

    /** One class of each jar that a model may use. Indexing all of the command's jars would double the compile time. */
    private static final List<String> LIBRARY_CLASSES = List.of(
            "parallax.BadInputException",
            "parallax.tables.TableOptions",
            "parallax.model.Model",
            "parallax.posterior.Posterior",
            "parallax.cca.Views",
            "parallax.cca.bayesian.ViewData",
            "parallax.cca.io.TableFormat",
            "parallax.data.Data",
            "org.ejml.data.DMatrixRMaj",
            "org.apache.commons.rng.UniformRandomProvider",
            "org.jspecify.annotations.Nullable");

    /** Later errors mostly follow from the first. */
    private static final int MAX_REPORTED_ERRORS = 3;

    private final Path file;
    private final String text;
    private final String packageName;

    /** The imports go on an existing line, so that line numbers stay those of the file. */
    private final int importOffset;

    private final JavaFileObject unit;
    private final Map<String, ByteArrayOutputStream> classFiles = new HashMap<>();
    private final List<String> ownClassNames = new ArrayList<>();

    SourceCompiler(Path file, String text) {
        this.file = file;
        this.text = text;
        Matcher declaration = PACKAGE.matcher(text);
        boolean hasPackage = declaration.lookingAt();
        packageName = hasPackage ? declaration.group(1) : "";
        importOffset = hasPackage ? declaration.end() : 0;
        unit = new SimpleJavaFileObject(file.toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return new StringBuilder(text).insert(importOffset, ImplicitImports.TEXT);
            }

            /** As with {@code java File.java}, a copy of a file need not rename its public class. */
            @Override
            public boolean isNameCompatible(String simpleName, Kind expectedKind) {
                return expectedKind == kind && !simpleName.endsWith("-info");
            }
        };
    }

    /** Returns the classes that the file declares, loaded but not initialised. */
    List<Class<?>> compile() throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        try (StandardJavaFileManager files =
                compiler.getStandardFileManager(diagnostics, Locale.ROOT, StandardCharsets.UTF_8)) {
            files.setLocationFromPaths(StandardLocation.CLASS_PATH, listLibraries());
            files.setLocationFromPaths(
                    StandardLocation.SOURCE_PATH, findSourceRoot().stream().toList());
            if (!compiler.getTask(Writer.nullWriter(), captureOutput(files), diagnostics, OPTIONS, null, List.of(unit))
                    .call()) {
                throw describeErrors(diagnostics.getDiagnostics());
            }
        }
        SourceClassLoader loader = new SourceClassLoader(classFiles);
        return ownClassNames.stream().<Class<?>>map(loader::loadOwnClass).toList();
    }

    private static List<Path> listLibraries() {
        return LIBRARY_CLASSES.stream()
                .flatMap(name -> findLibrary(name).stream())
                .distinct()
                .toList();
    }

    private static Optional<Path> findLibrary(String className) {
        try {
            Class<?> type = Class.forName(className, false, SourceCompiler.class.getClassLoader());
            return Optional.of(Path.of(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI()));
        } catch (ClassNotFoundException optional) {
            return Optional.empty(); // The annotations may be absent from a module path.
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /**
     * A file in the directory of its package may use the other files of its source tree. One with no package stands alone, or a
     * neighbouring model in Poisson.java would hide the distribution.
     */
    private Optional<Path> findSourceRoot() {
        Path directory = file.toAbsolutePath().normalize().resolveSibling("");
        String relative = packageName.replace('.', '/');
        if (packageName.isEmpty() || !directory.endsWith(relative)) {
            return Optional.empty();
        }
        // A module descriptor would make javac look for the libraries on a module path.
        return Optional.of(directory.resolve(relative.replaceAll("[^/]+", "..")).normalize())
                .filter(root -> !Files.exists(root.resolve("module-info.java")));
    }

    private JavaFileManager captureOutput(StandardJavaFileManager files) {
        return new ForwardingJavaFileManager<>(files) {
            @Override
            public JavaFileObject getJavaFileForOutput(
                    Location location, String name, JavaFileObject.Kind kind, FileObject source) {
                if (unit.equals(source)) {
                    ownClassNames.add(name);
                }
                return new SimpleJavaFileObject(URI.create("memory:///class"), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        return classFiles.computeIfAbsent(name, absent -> new ByteArrayOutputStream());
                    }
                };
            }
        };
    }

    private CompileException describeErrors(List<Diagnostic<? extends JavaFileObject>> diagnostics) throws IOException {
        List<Diagnostic<? extends JavaFileObject>> errors = diagnostics.stream()
                .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
                .toList();
        StringBuilder message = new StringBuilder(file + " does not compile.");
        for (Diagnostic<? extends JavaFileObject> error :
                errors.subList(0, Math.min(errors.size(), MAX_REPORTED_ERRORS))) {
            message.append('\n').append(describeError(error));
        }
        if (errors.size() > MAX_REPORTED_ERRORS) {
            message.append("\nThese are the first ")
                    .append(MAX_REPORTED_ERRORS)
                    .append(" of ")
                    .append(errors.size())
                    .append(" errors.");
        }
        return new CompileException(message.toString());
    }

    /** Returns the error as javac prints it, with the line and a caret, but without the implicit imports. */
    private String describeError(Diagnostic<? extends JavaFileObject> error) throws IOException {
        String reason = error.getMessage(Locale.ROOT);
        if (error.getSource() == null || error.getPosition() == Diagnostic.NOPOS) {
            return "error: " + reason;
        }
        boolean isOwn = unit.equals(error.getSource());
        String source = isOwn ? text : error.getSource().getCharContent(true).toString();
        int offset = (int) error.getPosition();
        if (isOwn && offset > importOffset) {
            offset = Math.max(importOffset, offset - ImplicitImports.TEXT.length());
        }
        int lineStart = Math.max(source.lastIndexOf('\n', offset - 1), source.lastIndexOf('\r', offset - 1)) + 1;
        String line = source.substring(lineStart).lines().findFirst().orElse("");
        return (isOwn ? file : error.getSource().getName()) + ":" + error.getLineNumber() + ": error: " + reason + "\n"
                + line + "\n" + " ".repeat(offset - lineStart) + "^";
    }
}
