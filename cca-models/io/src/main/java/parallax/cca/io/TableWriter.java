package parallax.cca.io;

import com.fasterxml.jackson.core.io.NumberOutput;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import parallax.cca.Table;
import parallax.cca.analysis.Tuning;
import parallax.numerics.internal.io.AtomicFile;
import parallax.tables.internal.csv.Names;
import parallax.tables.internal.csv.NumberStyle;

/**
 * Writes tables as CSV in UTF-8, with numbers that read back exactly and NA for a missing cell. A label that a spreadsheet
 * would run as a formula gets an apostrophe in front, which the readers take off again.
 */
public final class TableWriter {
    private TableWriter() {}

    /** Writes a table. An earlier file of that name stays whole unless this succeeds. */
    public static void write(Table table, Path file) throws IOException {
        AtomicFile.write(file, partial -> writeDirectly(table, partial));
    }

    /** Writes a table with one more column, of {@code text}, after its row labels. */
    public static void write(Table table, String column, List<String> text, Path file) throws IOException {
        List<String> header = header(table);
        header.add(1, column);
        AtomicFile.write(
                file,
                partial -> write(header, text.size(), partial, i -> {
                    List<String> cells =
                            new ArrayList<>(List.of(cells(table.rowLabels().get(i), table, i)));
                    cells.add(1, Names.escaped(text.get(i)));
                    return cells.toArray(new String[0]);
                }));
    }

    static void writeDirectly(Table table, Path file) throws IOException {
        write(
                header(table),
                table.rowLabels().size(),
                file,
                i -> cells(table.rowLabels().get(i), table, i));
    }

    static List<String> header(Table table) {
        List<String> header = new ArrayList<>(List.of(table.rowHeader()));
        header.addAll(table.columnLabels());
        return header;
    }

    static String[] cells(String label, Table table, int row) {
        String[] cells = new String[1 + table.columnLabels().size()];
        cells[0] = Names.escaped(label);
        for (int j = 1; j < cells.length; j++) {
            cells[j] = text(table.get(row, j - 1));
        }
        return cells;
    }

    /** Starts a file with its header. */
    static CsvWriter open(List<String> header, Path file) throws IOException {
        return CsvWriter.builder()
                .lineDelimiter(LineDelimiter.LF)
                .build(file)
                .writeRecord(header.stream().map(Names::escaped).toList());
    }

    /** Writes a row for each setting of a search. */
    static void writeDirectly(Tuning<?> tuning, Path file) throws IOException {
        List<String> header = new ArrayList<>(tuning.options());
        header.addAll(List.of("mean", "standard_error", "best", "failure"));
        int scores = tuning.folds() * tuning.repeats();
        IntStream.rangeClosed(1, scores).forEach(fold -> header.add("fold_" + fold));
        write(header, tuning.trials().size(), file, i -> {
            Tuning.Trial trial = tuning.trials().get(i);
            List<String> cells = new ArrayList<>();
            trial.setting()
                    .values()
                    .forEach(value -> cells.add(
                            NumberStyle.kindOf(value) == NumberStyle.Kind.TEXT ? Names.escaped(value) : value));
            cells.addAll(List.of(
                    text(trial.mean()),
                    text(trial.standardError()),
                    trial.equals(tuning.best()) ? "1" : "0",
                    Names.escaped(trial.failure().orElse(""))));
            IntStream.range(0, scores)
                    .forEach(fold -> cells.add(text(
                            trial.scores().isEmpty()
                                    ? Double.NaN
                                    : trial.scores().get(fold))));
            return cells.toArray(new String[0]);
        });
    }

    private static void write(List<String> header, int rows, Path file, IntFunction<String[]> row) throws IOException {
        try (CsvWriter csv = open(header, file)) {
            for (int i = 0; i < rows; i++) {
                csv.writeRecord(row.apply(i));
            }
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Adding zero turns -0.0 into 0.0. */
    private static String text(double value) {
        return Double.isNaN(value) ? "NA" : NumberOutput.toString(value + 0.0, true);
    }
}
