package parallax.cca.io;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.BadInputException;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.numerics.internal.io.FileErrors;
import parallax.tables.internal.csv.DialectSniffer;
import parallax.tables.internal.csv.RowIds;
import parallax.tables.internal.csv.TableFile;
import parallax.tables.internal.format.BinaryFormat;
import parallax.tables.internal.format.Capacity;

/**
 * Reads views from text tables as R, pandas, NumPy and spreadsheets save them, plain or gzipped. With the module
 * parallax-formats it also reads workbooks, Parquet, AnnData, MuData, Matrix Market, 10x and NumPy files. A file that is faulty or
 * ambiguous is refused with a {@link BadInputException} that names the file, the line and the column.
 */
public final class ViewReader {
    private static final double SLACK = 1.03;
    private static final double GROWTH = 1.5;

    /**
     * What a file holds.
     *
     * @param views one view, or all those of a long table, a MuData file or a 10x matrix
     * @param notes what was assumed about the file, in words that follow its name
     * @param namesViews whether the views' names come from the file, as from the column "view" of a long table
     * @param sampleGroups the column "group" of a long table, for {@link parallax.cca.Views#withSampleGroups}
     */
    public record Contents(
            List<View> views, List<String> notes, boolean namesViews, Optional<SampleTable> sampleGroups) {
        /** The contents of a file without sample groups. */
        public Contents(List<View> views, List<String> notes, boolean namesViews) {
            this(views, notes, namesViews, Optional.empty());
        }

        /** Copies the lists. */
        public Contents {
            views = List.copyOf(views);
            notes = List.copyOf(notes);
        }
    }

    private ViewReader() {}

    /** Reads a file with samples in rows, as a view named after the file. */
    public static View read(Path file) {
        return read(nameOf(file), file);
    }

    /** Reads a file with samples in rows. */
    public static View read(String name, Path file) {
        return read(name, file, TableFormat.DEFAULT);
    }

    /** Reads one view; from a file that names its views, the one of this name. */
    public static View read(String name, Path file, TableFormat format) {
        return readOne(name, file, format).views.get(0);
    }

    /** Does the same, and keeps the notes. A view is also found by the name that it has in result files. */
    public static Contents readOne(String name, Path file, TableFormat format) {
        return read(name, file, format, names -> List.of(findName(name, names)));
    }

    /** Reads every view of a file. One that the file does not name gets {@code name}. */
    public static Contents readAll(String name, Path file, TableFormat format) {
        return read(name, file, format, UnaryOperator.identity());
    }

    /** Reads the views that {@code selection} returns, given the names of all. */
    private static Contents read(String name, Path file, TableFormat format, UnaryOperator<List<String>> selection) {
        return FileErrors.withFileName(file, () -> {
            Optional<BinaryFormat> binary = BinaryFormat.detect(file);
            if (binary.filter(BinaryFormat::holdsMatrices).isPresent()) {
                return MatrixViews.read(name, file, binary.get(), format.options(), selection);
            }
            try (TableFile table = TableFile.open(file, binary, name, format.options())) {
                DialectSniffer dialect = table.sniff(true);
                if (LongTable.isLong(dialect)) {
                    return select(LongTable.read(name, table, dialect, format), selection);
                }
                RowCursor rows = new RowCursor(file, table, dialect, format);
                return new Contents(List.of(collect(name, rows, format.options().transposed())), rows.notes(), false);
            }
        });
    }

    private static Contents select(Contents contents, UnaryOperator<List<String>> selection) {
        List<String> names =
                selection.apply(contents.views.stream().map(View::name).toList());
        return new Contents(
                contents.views.stream()
                        .filter(view -> names.contains(view.name()))
                        .toList(),
                contents.notes,
                contents.namesViews,
                contents.sampleGroups);
    }

    private static String findName(String name, List<String> names) {
        return names.stream()
                .filter(name::equals)
                .findFirst()
                .or(() -> names.stream()
                        .filter(other -> ResultFolder.toFileName(other).equals(name))
                        .findFirst())
                .orElseThrow(() ->
                        new BadInputException("there is no view \"" + name + "\" in this file, only " + names + "."));
    }

    /** Returns the name that a view takes from its file: the file's name without its extension, and without ".gz". */
    public static String nameOf(Path file) {
        return String.valueOf(file.getFileName()).replaceFirst("(?i)(?<=.)(\\.[^.]*\\.gz|\\.[^.]*)$", "");
    }

    /** Room is made once, from the file's size, so that a large table is never held twice. */
    private static View collect(String name, RowCursor cursor, boolean transposed) throws IOException {
        int columns = cursor.columns();
        long expected = cursor.estimatedRows();
        Capacity.requireDense(expected, columns, transposed ? 2 : 1);
        double[] cells = new double[computeCapacity(SLACK * expected + 2, columns)];
        RowIds ids = new RowIds();
        int rows = 0;
        while (cursor.advance(cells, rows * columns)) {
            if (cursor.hasIds()) {
                ids.add(cursor.id(), cursor.line(), cursor.idColumn());
            }
            if (++rows == cells.length / columns) {
                Capacity.requireDense(rows + 1L, columns, 1 + GROWTH);
                cells = Arrays.copyOf(cells, computeCapacity(GROWTH * rows + 1, columns));
            }
        }
        DMatrixRMaj values = DMatrixRMaj.wrap(rows, columns, cells);
        List<String> rowLabels = cursor.hasIds() ? ids.toList(cursor.usesRowIndex()) : null;
        List<String> columnLabels = cursor.names().isEmpty() ? null : cursor.names();
        return transposed
                ? View.wrap(name, columnLabels, rowLabels, CommonOps_DDRM.transpose(values, null))
                : View.wrap(name, rowLabels, columnLabels, values);
    }

    private static int computeCapacity(double rows, int columns) {
        return (int) Math.min((long) rows, Capacity.MAX_CELLS / columns) * columns;
    }
}
