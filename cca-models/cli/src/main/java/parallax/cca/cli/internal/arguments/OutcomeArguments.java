package parallax.cca.cli.internal.arguments;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import parallax.BadInputException;
import parallax.cca.SampleTable;
import parallax.cca.io.SampleTableReader;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** The flags that give an outcome. */
public final class OutcomeArguments {
    public static final Flag FILE = new Flag(
            "--outcome", "FILE", "A table, by id, with the class or the number to predict. Some samples may lack it.");
    public static final Flag COLUMN =
            new Flag("--outcome-column", "NAME", "The column of " + FILE.name() + ", if it has several.");

    private OutcomeArguments() {}

    public static void declare(CommandSpec command) {
        FILE.declare(command);
        COLUMN.declare(command);
    }

    /** Returns the path of the outcome's table, if one is given. */
    public static Optional<Path> findPath(ParseResult arguments) {
        if (FILE.find(arguments).isEmpty() && COLUMN.find(arguments).isPresent()) {
            throw new BadInputException(COLUMN.name() + " needs " + FILE.name() + ".");
        }
        return FILE.find(arguments).map(given -> FILE.path(arguments));
    }

    /** Reads only the column that is named, or else {@code defaultColumn} if the table has it, or else all. */
    public static SampleTable read(
            Path path, SampleTableReader reader, Optional<String> defaultColumn, ParseResult arguments) {
        Optional<String> named = COLUMN.find(arguments);
        Optional<SampleTable> table = named.or(() -> defaultColumn)
                .map(column -> reader.columns(column::equals).read(path))
                .filter(found -> !found.columns().isEmpty());
        if (table.isPresent()) {
            return table.get();
        }
        List<String> columns = reader.numeric(name -> false)
                .categorical(name -> true)
                .read(path)
                .columns();
        if (named.isPresent() || columns.size() != 1) {
            throw new BadInputException(
                    path + " has the columns " + String.join(", ", columns) + ". Name one of them with " + COLUMN.name()
                            + named.map(column -> ", not \"" + column + "\"").orElse("") + ".");
        }
        return reader.read(path);
    }

    /** Returns a table of one column, with two distinct numbers, such as 0 and 1, as classes unless the column is {@code numeric}. */
    public static SampleTable convertBinary(SampleTable table, Predicate<String> numeric) {
        String name = table.columns().get(0);
        List<String> cells = table.categories(name);
        boolean isBinary = table.isNumeric(name)
                && cells.stream().filter(cell -> !cell.isEmpty()).distinct().count() == 2;
        return isBinary && !numeric.test(name) ? SampleTable.of(table.ids()).withCategories(name, cells) : table;
    }
}
