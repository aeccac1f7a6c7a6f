package parallax.formats.internal.matrix;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.numerics.SparseRows;
import parallax.tables.internal.csv.CellScanner;
import parallax.tables.internal.csv.Names;
import parallax.tables.internal.csv.NumberStyle;
import parallax.tables.internal.format.BinaryFormat;
import parallax.tables.internal.format.Capacity;
import parallax.tables.internal.format.LabeledMatrix;

/** Reads a general real matrix in Matrix Market's coordinate or array format. */
public final class MatrixMarketReader {
    /** The coordinates with their values, and then the sorted entries, relative to 8 bytes for each entry. */
    private static final double PEAK_COPIES = 2.5;

    private final CellScanner scanner;
    private final boolean transposed;
    private final NumberStyle style = new NumberStyle(' ', Optional.empty());
    /** The numbers on the line that was read last. */
    private final double[] fields = new double[3];

    private MatrixMarketReader(CellScanner scanner, boolean transposed) {
        this.scanner = scanner;
        this.transposed = transposed;
    }

    public static LabeledMatrix read(Path path, boolean transposed) throws IOException {
        try (BufferedReader text = new BufferedReader(
                new InputStreamReader(BinaryFormat.openDecompressed(path), StandardCharsets.UTF_8))) {
            // Comments are free text, in which a quote means nothing. Each is replaced by its line end.
            StringBuilder start = new StringBuilder();
            String banner = "";
            String line = text.readLine();
            for (; line != null && line.matches("(?s)\\uFEFF?\\s*(%.*)?"); line = text.readLine()) {
                banner = banner.isBlank() ? line : banner;
                start.append('\n');
            }
            start.append(line == null ? "" : line).append('\n');
            CellScanner scanner = new CellScanner(start.toString(), text, ' ', StandardCharsets.UTF_8, problem -> {
                throw new BadInputException(problem);
            });
            return new MatrixMarketReader(scanner, transposed).readMatrix(banner.toLowerCase(Locale.ROOT));
        }
    }

    private LabeledMatrix readMatrix(String banner) throws IOException {
        if (!banner.matches(
                ".*matrix\\s+(coordinate|array)\\s+(real|double|(unsigned-)?integer|pattern)\\s+general\\s*")) {
            throw new BadInputException("it is a Matrix Market file of the type "
                    + Names.quoted(banner.replaceFirst(".*matrixmarket", "").strip())
                    + ". Save a real matrix with the symmetry \"general\".");
        }
        boolean isSparse = banner.contains("coordinate");
        readLine(isSparse ? 3 : 2, "the matrix's size");
        long rowCount = (long) fields[0];
        long columnCount = (long) fields[1];
        long entryCount = (long) fields[2];
        if (rowCount < 1 || columnCount < 1 || entryCount < 0) {
            throw new BadInputException(
                    "line " + scanner.line() + " gives the Matrix Market file no rows or no columns.");
        }
        LabeledMatrix matrix = isSparse
                ? LabeledMatrix.of(readCoordinates(rowCount, columnCount, entryCount, banner.contains("pattern")))
                : LabeledMatrix.of(readArray(rowCount, columnCount));
        if (skipEmptyLines()) {
            throw new BadInputException(
                    "line " + scanner.line() + " is one entry more than the Matrix Market file's size line declares.");
        }
        return matrix;
    }

    private DMatrixRMaj readArray(long rowCount, long columnCount) throws IOException {
        Capacity.requireDense(rowCount, columnCount, 1);
        int rows = (int) rowCount;
        int columns = (int) columnCount;
        DMatrixRMaj matrix = transposed ? new DMatrixRMaj(columns, rows) : new DMatrixRMaj(rows, columns);
        for (int j = 0; j < columns; j++) {
            for (int i = 0; i < rows; i++) {
                readLine(1, "a value");
                matrix.data[transposed ? j * rows + i : i * columns + j] = fields[0];
            }
        }
        return matrix;
    }

    private SparseRows readCoordinates(long rowCount, long columnCount, long entryCount, boolean isPattern)
            throws IOException {
        Capacity.requireSparse(rowCount, columnCount, entryCount, PEAK_COPIES);
        int[] rows = new int[(int) entryCount];
        int[] columns = new int[rows.length];
        EntryValues values = new EntryValues(rows.length);
        for (int entry = 0; entry < rows.length; entry++) {
            readLine(isPattern ? 2 : 3, "an entry");
            rows[entry] = toIndex(0, rowCount);
            columns[entry] = toIndex(1, columnCount);
            values.set(entry, isPattern ? 1 : fields[2]);
        }
        return transposed
                ? compress(columns, (int) columnCount, rows, (int) rowCount, values)
                : compress(rows, (int) rowCount, columns, (int) columnCount, values);
    }

    /** Sorts coordinates by row, with a counting sort unless they are sorted already. */
    private static SparseRows compress(int[] rows, int rowCount, int[] columns, int columnCount, EntryValues values) {
        int[] starts = new int[rowCount + 1];
        boolean isSorted = true;
        for (int entry = 0; entry < rows.length; entry++) {
            starts[rows[entry] + 1]++;
            isSorted &= entry == 0 || rows[entry - 1] <= rows[entry];
        }
        Arrays.parallelPrefix(starts, Integer::sum);
        if (isSorted) {
            return values.toMatrix(columnCount, starts, columns);
        }
        int[] nextTargets = starts.clone();
        int[] sortedColumns = new int[rows.length];
        EntryValues sortedValues = new EntryValues(rows.length);
        for (int entry = 0; entry < rows.length; entry++) {
            int target = nextTargets[rows[entry]]++;
            sortedColumns[target] = columns[entry];
            sortedValues.set(target, values.get(entry));
        }
        return sortedValues.toMatrix(columnCount, starts, sortedColumns);
    }

    private int toIndex(int field, long size) {
        int index = (int) fields[field];
        if (index != fields[field] || index < 1 || index > size) {
            throw new BadInputException("line " + scanner.line() + ", column " + (field + 1)
                    + " is not an index from 1 to " + size + ", as the Matrix Market file's size line requires.");
        }
        return index - 1;
    }

    private void readLine(int fieldCount, String expected) throws IOException {
        if (!skipEmptyLines()) {
            throw new IOException("it ends at line " + scanner.line() + ", where " + expected + " is expected");
        }
        int count = scanner.numbers(fields, 0, fieldCount, '.');
        List<String> rest = scanner.hasCell() ? scanner.rest() : List.of();
        if (count + rest.size() != fieldCount) {
            throw new IOException(
                    "line " + scanner.line() + " has " + (count + rest.size()) + " fields, not " + fieldCount);
        }
        for (int i = count; i < fieldCount; i++) {
            fields[i] = style.parse(rest.get(i - count));
            if (Double.isInfinite(fields[i])) {
                throw new BadInputException("line " + scanner.line() + ", column " + (i + 1) + " "
                        + style.describeParseError(rest.get(i - count)));
            }
        }
    }

    private boolean skipEmptyLines() throws IOException {
        while (scanner.nextLine()) {
            if (scanner.hasCell()) {
                return true;
            }
        }
        return false;
    }
}
