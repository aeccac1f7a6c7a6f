package parallax.cca.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.cli.internal.arguments.Flag;
import parallax.cca.cli.internal.arguments.LongTableGroups;
import parallax.cca.cli.internal.arguments.NamedPath;
import parallax.cca.io.ResultFolder;
import parallax.cca.io.TableFormat;
import parallax.cca.io.ViewReader;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.blas.Products;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParseResult;

/** The views named on a command line, each as PATH or NAME=PATH, and what is said about their files. */
final class ViewArguments {
    private static final long LARGE_BYTES = 10_000_000;

    private final List<NamedPath> files;
    private final FormatArguments formats;
    private final TableFormat format;
    private final List<Path> tablePaths;

    /** Checks the flags, and has messages about an input file show flags that select it. */
    ViewArguments(ParseResult arguments, Console console) {
        files = parseFiles(arguments);
        formats = new FormatArguments(arguments);
        formats.checkNames();
        format = FormatArguments.parseCommonFormat(arguments);
        tablePaths = formats.registerTables(console);
        files.forEach(file -> console.nameInput(file.path(), file.nameOrDefault()));
    }

    static List<NamedPath> parseFiles(ParseResult arguments) {
        return arguments
                .<List<String>>matchedPositionalValue(
                        arguments.commandSpec().positionalParameters().size() - 1, List.of())
                .stream()
                .map(NamedPath::of)
                .toList();
    }

    /** Declares the views as the command's last positional parameter. */
    static void declare(CommandSpec command, boolean isRequired) {
        command.addPositional(PositionalParamSpec.builder()
                .index(command.positionalParameters().size() + "..*")
                .paramLabel("VIEW")
                .arity(isRequired ? "1..*" : "0..*")
                .required(isRequired)
                .type(List.class)
                .auxiliaryTypes(String.class)
                .description(
                        "PATH or NAME=PATH: a text table, workbook or Parquet file with samples in rows, normally with a header and a column of ids;"
                                + " a long table with columns sample, feature, view, group and value;"
                                + " an .h5ad, .h5mu, .mtx or .npy file; or a 10x directory or .h5 file.")
                .build());
        FormatArguments.declare(command);
    }

    static void requireAmong(Flag flag, String name, List<String> views) {
        if (!views.contains(name)) {
            throw new BadInputException(
                    flag.name() + " names \"" + name + "\", but the views are " + String.join(", ", views) + ".");
        }
    }

    /** The names that the command line gives; a long table may bring others. */
    List<String> names() {
        return files.stream().map(NamedPath::nameOrDefault).toList();
    }

    List<Path> paths() {
        return files.stream().map(NamedPath::path).toList();
    }

    /** Returns the paths of the views and of all sample tables. */
    List<Path> getInputPaths() {
        return Stream.concat(paths().stream(), tablePaths.stream()).toList();
    }

    /** What holds for every input file. */
    TableFormat format() {
        return format;
    }

    TableFormat formatOf(String view) {
        return formats.getViewFormat(view);
    }

    /** Reads the files side by side, and has later messages name each view's file. Names in {@code modelViews} are kept. */
    Views read(List<String> modelViews, Console console) {
        ViewReader.Contents[] contents = new ViewReader.Contents[files.size()];
        List<String> names = names();
        boolean large =
                paths().stream().mapToLong(path -> path.toFile().length()).sum() > LARGE_BYTES;
        Parallel.forEach(contents.length + (large ? 1 : 0), i -> {
            if (i < contents.length) {
                String name = names.get(i);
                NamedPath file = files.get(i);
                contents[i] = file.name().isPresent()
                        ? ViewReader.readOne(name, file.path(), formatOf(name))
                        : ViewReader.readAll(name, file.path(), formatOf(name));
            } else {
                Products.prepare(); // On whichever core is free first.
            }
        });
        List<View> views = new ArrayList<>();
        for (int i = 0; i < contents.length; i++) {
            Path path = files.get(i).path();
            for (View view : contents[i].views()) {
                String name = contents[i].namesViews() && !modelViews.contains(view.name())
                        ? ResultFolder.toFileName(view.name())
                        : view.name();
                if (!name.equals(view.name())) {
                    console.note(path + ": \"" + view.name()
                            + "\" cannot be part of a file name, so that view is named \"" + name + "\".");
                }
                views.add(name.equals(view.name()) ? view : view.withName(name));
                console.nameFile(name, path);
            }
            contents[i].notes().forEach(note -> console.note(path + ": " + note));
        }
        formats.checkLayerNames(Stream.of(contents)
                .flatMap(content -> content.views().stream())
                .map(View::name)
                .toList());
        return LongTableGroups.attach(Views.of(views), List.of(contents), !modelViews.isEmpty(), console::note);
    }
}
