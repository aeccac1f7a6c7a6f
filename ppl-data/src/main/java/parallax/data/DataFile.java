package parallax.data;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import parallax.BadInputException;
import parallax.numerics.internal.io.FileErrors;
import parallax.tables.TableOptions;
import parallax.tables.internal.csv.Names;
import parallax.tables.internal.csv.TextColumn;
import parallax.tables.internal.csv.TextTable;
import parallax.tensor.Dim;

/**
 * The content of a file.
 *
 * @param tableRow the rows of a table; empty for JSON, whose arrays may have any lengths
 * @param notes what was inferred about the layout
 */
record DataFile(Path path, Map<String, Variable> variables, Optional<Dim> tableRow, List<String> notes) {
    private static final String ROW = "row";

    static DataFile read(Path path, TableOptions options) {
        boolean isJson = path.toString().toLowerCase(Locale.ROOT).endsWith(".json");
        return FileErrors.withFileName(
                path,
                () -> isJson
                        ? new DataFile(path, StanJsonReader.read(path), Optional.empty(), List.of())
                        : readTable(path, options));
    }

    private static DataFile readTable(Path path, TableOptions options) throws IOException {
        if (options.transposed()) {
            throw new BadInputException(
                    "a model's data cannot be transposed. Save it with a column for each variable.");
        }
        // No ids are inferred: a model may need any column, and a subject's id repeats in long data.
        TextTable table =
                TextTable.read(path, options.ids().isPresent() ? options : options.withIds(false), name -> true);
        if (!options.totalsAsSamples()) {
            requireNoTotalRow(table.columns().get(0));
        }
        Map<String, Variable> variables = new LinkedHashMap<>();
        table.columns().forEach(column -> variables.put(column.name(), new CsvVariable(path, column)));
        Dim row = table.ids().map(ids -> Dim.of(ROW, ids)).orElseGet(() -> Dim.of(ROW, table.rowCount()));
        return new DataFile(
                path,
                variables,
                Optional.of(row),
                table.notes().stream().map(note -> path + ": " + note).toList());
    }

    /** A spreadsheet's summary row would pass for an observation in a model that does not use the first column. */
    private static void requireNoTotalRow(TextColumn first) {
        int last = first.cells().size() - 1;
        String cell = first.cells().get(last);
        if (Names.isTotal(cell) && first.cells().indexOf(cell) == last) {
            throw new BadInputException(
                    first.describeCell(last) + " holds " + Names.quoted(cell)
                            + ", so that row may be a summary of the others. If it is, remove it. If it is an observation, set `totalsAsSamples`.");
        }
    }

    Variable getVariable(String name) {
        Variable variable = variables.get(name);
        if (variable == null) {
            throw new BadInputException(
                    path + ": it has no " + (tableRow.isPresent() ? "column " : "variable ") + Names.quoted(name)
                            + (variables.isEmpty() ? "." : " among " + Names.quoteFirst(sortBySimilarity(name)) + "."));
        }
        return variable;
    }

    /** Returns the dimension of the rows, for a variable of this length. */
    Dim getRow(int length) {
        return tableRow.orElseGet(() -> Dim.of(ROW, length));
    }

    /** Returns the dimension of the rows, which in JSON needs all arrays to have one length. */
    Dim getRow() {
        List<Integer> lengths = variables.values().stream()
                .flatMap(variable -> variable.getSizes().stream().limit(1))
                .distinct()
                .toList();
        if (lengths.size() != 1) {
            throw new BadInputException(path + ": its arrays have the lengths " + lengths
                    + ", so the rows are ambiguous. Declare each dimension, as in m.dim(\"row\", data.size(\"N\")).");
        }
        return getRow(lengths.get(0));
    }

    /** A message shows only the first few names, so one that differs from {@code name} only in case comes first. */
    private List<String> sortBySimilarity(String name) {
        return variables.keySet().stream()
                .sorted(Comparator.comparing(other -> !other.equalsIgnoreCase(name)))
                .toList();
    }
}
