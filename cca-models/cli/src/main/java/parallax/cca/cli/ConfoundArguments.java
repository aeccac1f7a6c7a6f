package parallax.cca.cli;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.cca.ConfoundCoding;
import parallax.cca.FittedModel;
import parallax.cca.SampleTable;
import parallax.cca.Views;
import parallax.cca.cli.internal.arguments.Flag;
import parallax.cca.cli.internal.arguments.NamedPath;
import parallax.cca.cli.internal.arguments.OutcomeArguments;
import parallax.cca.io.TableFormat;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** The confounds named on a command line. */
final class ConfoundArguments {
    static final Flag FILES = new Flag(
            "--confounds",
            "[NAME=]FILE",
            "A table, by id, of what to remove from every view or from the one named. May be repeated.");
    private static final Flag COLUMNS =
            new Flag("--confound-columns", "A,B", "The columns to take from those tables. Default: all.");
    static final Flag CATEGORICAL =
            new Flag("--categorical", "A,B", "Confounds or an outcome whose numbers are category codes.");
    static final Flag NUMERIC =
            new Flag("--numeric", "A,B", "Confounds or an outcome whose whole numbers are a quantity.");

    private ConfoundArguments() {}

    static void declare(CommandSpec command) {
        Stream.of(FILES, COLUMNS, CATEGORICAL, NUMERIC, SampleArgument.EXACT_LEVELS)
                .forEach(flag -> flag.declareRepeatable(command));
    }

    static List<Path> paths(ParseResult arguments) {
        return FILES.all(arguments).stream()
                .map(file -> NamedPath.of(file).path())
                .toList();
    }

    /** Returns the views with the confounds that a fit is to remove. */
    static Views forTraining(Views views, ParseResult arguments, TableFormat format, Console console) {
        List<String> requestedColumns = COLUMNS.items(arguments);
        Set<String> found = new HashSet<>();
        Views with = views;
        for (String argument : FILES.all(arguments)) {
            NamedPath file = NamedPath.of(argument);
            SampleTable table = SampleArgument.createReader(FILES, file.path(), arguments, format)
                    .columns(name -> requestedColumns.isEmpty() || requestedColumns.contains(name))
                    .categorical(CATEGORICAL.items(arguments)::contains)
                    .numeric(NUMERIC.items(arguments)::contains)
                    .read(file.path(), note -> console.note(file.path() + ": " + note));
            if (table.columns().isEmpty()) {
                throw new BadInputException(file.path() + ": its header has none of the columns "
                        + String.join(", ", requestedColumns) + ".");
            }
            found.addAll(table.columns());
            with = attach(with, file, SampleArgument.requireUnambiguous(file.path(), table), views.names());
        }
        List<String> outcomeColumns = views.findAnnotation(Views.Annotation.OUTCOME)
                .map(SampleTable::columns)
                .orElse(List.of());
        for (Flag flag : List.of(COLUMNS, CATEGORICAL, NUMERIC)) {
            for (String name : flag.items(arguments)) {
                if (!found.contains(name) && (flag.equals(COLUMNS) || !outcomeColumns.contains(name))) {
                    throw new BadInputException(
                            flag.name() + " names \"" + name + "\", which is not a column taken from " + FILES.name()
                                    + (flag.equals(COLUMNS) ? "." : " or " + OutcomeArguments.FILE.name() + "."));
                }
            }
        }
        return with;
    }

    /** Returns the views with the confounds that a model needs, which knows their names and their kinds. */
    static Views forModel(Views views, FittedModel model, ParseResult arguments, TableFormat format, Console console) {
        List<ConfoundCoding> codings = model.viewNames().stream()
                .map(view -> model.scaling(view).confounds())
                .toList();
        Predicate<String> isConfound =
                name -> codings.stream().anyMatch(coding -> coding.names().contains(name));
        Predicate<String> isCategorical =
                name -> codings.stream().anyMatch(coding -> coding.categorical().contains(name));
        Views with = views;
        for (String argument : FILES.all(arguments)) {
            NamedPath file = NamedPath.of(argument);
            SampleTable table = SampleArgument.createReader(FILES, file.path(), arguments, format)
                    .columns(isConfound)
                    .categorical(isCategorical)
                    .numeric(isCategorical.negate())
                    .read(file.path(), note -> console.note(file.path() + ": " + note));
            if (table.columns().isEmpty()) {
                console.warning(file.path() + " holds no confound that the model was fitted with, and is not used.");
            } else {
                with = attach(with, file, table, model.viewNames());
            }
        }
        if (!paths(arguments).isEmpty()) {
            console.nameFiles("confounds", paths(arguments));
        }
        return with;
    }

    private static Views attach(Views views, NamedPath file, SampleTable table, List<String> names) {
        file.name().ifPresent(name -> ViewArguments.requireAmong(FILES, name, names));
        return SampleArgument.naming(
                file.path(),
                () -> file.name()
                        .map(name -> views.withConfounds(name, table))
                        .orElseGet(() -> views.withConfounds(table)));
    }
}
