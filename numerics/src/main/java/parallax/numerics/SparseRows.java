package parallax.numerics;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.linalg.Matrices;

/**
 * An immutable matrix in compressed sparse row (CSR) format. A cell without an entry is 0, and an entry of NaN is a missing value.
 * An entry takes 8 bytes if every value is exact as a {@code float}, and otherwise 12.
 */
public final class SparseRows implements LazyMatrix {
    private final int columnCount;
    private final int[] rowStarts;
    private final int[] columnIndices;
    private final Values values;

    /** The rows in which every cell is missing. They have no entries. */
    private final BitSet missingRows;

    /** The values of the entries, in exactly one of the two arrays. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Values(float @Nullable [] floats, double @Nullable [] doubles) {
        double get(int entry) {
            return floats != null ? floats[entry] : Objects.requireNonNull(doubles)[entry];
        }

        void set(int entry, double value) {
            if (floats != null) {
                floats[entry] = (float) value;
            } else {
                Objects.requireNonNull(doubles)[entry] = value;
            }
        }

        Values allocate(int entryCount) {
            return floats != null ? new Values(new float[entryCount], null) : new Values(null, new double[entryCount]);
        }
    }

    private SparseRows(int columnCount, int[] rowStarts, int[] columnIndices, Values values, BitSet missingRows) {
        this.columnCount = columnCount;
        this.rowStarts = rowStarts;
        this.columnIndices = columnIndices;
        this.values = values;
        this.missingRows = missingRows;
    }

    /**
     * Takes over SciPy's {@code indptr}, {@code indices} and {@code data} without a copy; the caller must not use them afterwards. The
     * entries of a row may be in any order, and those of one cell are summed.
     *
     * @throws BadInputException if the arrays describe no matrix with {@code columnCount} columns
     */
    public static SparseRows wrap(int columnCount, int[] rowStarts, int[] columnIndices, float[] values) {
        return create(columnCount, rowStarts, columnIndices, new Values(values, null), values.length);
    }

    /** As {@link #wrap(int, int[], int[], float[])}, and stores the values as {@code float} where that is exact. */
    public static SparseRows wrap(int columnCount, int[] rowStarts, int[] columnIndices, double[] values) {
        if (!Arrays.stream(values).allMatch(value -> (float) value == value || Double.isNaN(value))) {
            return create(columnCount, rowStarts, columnIndices, new Values(null, values), values.length);
        }
        float[] narrowed = new float[values.length];
        for (int entry = 0; entry < values.length; entry++) {
            narrowed[entry] = (float) values[entry];
        }
        return wrap(columnCount, rowStarts, columnIndices, narrowed);
    }

    /** Returns the cells of a dense matrix that are not 0. */
    public static SparseRows of(DMatrixRMaj dense) {
        int[] starts = new int[dense.numRows + 1];
        Arrays.setAll(starts, row -> row * dense.numCols);
        int[] columns = new int[dense.getNumElements()];
        Arrays.setAll(columns, cell -> cell % dense.numCols);
        // Selecting the rows releases the capacity of the zeros.
        return wrap(dense.numCols, starts, columns, Arrays.copyOf(dense.data, columns.length))
                .selectRows(Matrices.indices(dense.numRows));
    }

    private static SparseRows create(
            int columnCount, int[] rowStarts, int[] columnIndices, Values values, int valueCount) {
        if (rowStarts.length == 0
                || rowStarts[0] != 0
                || rowStarts[rowStarts.length - 1] != valueCount
                || columnIndices.length != valueCount) {
            throw new BadInputException("A sparse matrix with " + valueCount + " values needs as many indices, not "
                    + columnIndices.length + ", and offsets that run from 0 to " + valueCount + ".");
        }
        for (int row = 1; row < rowStarts.length; row++) {
            if (rowStarts[row] < rowStarts[row - 1]) {
                throw new BadInputException("The offsets of a sparse matrix must not decrease, but " + rowStarts[row]
                        + " follows " + rowStarts[row - 1] + ".");
            }
        }
        for (int column : columnIndices) {
            if (column < 0 || column >= columnCount) {
                throw new BadInputException(
                        "A sparse matrix has the index " + column + ", outside 0 to " + (columnCount - 1) + ".");
            }
        }
        SparseRows matrix = new SparseRows(columnCount, rowStarts, columnIndices, values, new BitSet());
        matrix.sortAndMergeEntries();
        return matrix;
    }

    /** Works in place, before the matrix is visible. */
    private void sortAndMergeEntries() {
        if (IntStream.range(0, rows()).allMatch(this::isCanonicalRow)) {
            return;
        }
        double[] sums = new double[columnCount];
        int count = 0;
        for (int row = 0, from = 0; row < rows(); row++) {
            int to = rowStarts[row + 1];
            for (int entry = from; entry < to; entry++) {
                sums[columnIndices[entry]] += values.get(entry);
            }
            Arrays.sort(columnIndices, from, to);
            for (; from < to; from++) {
                int column = columnIndices[from];
                if (sums[column] != 0) {
                    columnIndices[count] = column;
                    values.set(count++, sums[column]);
                    sums[column] = 0;
                }
            }
            rowStarts[row + 1] = count;
        }
    }

    /** Returns whether a row's columns ascend strictly, and none of its values is 0. */
    private boolean isCanonicalRow(int row) {
        int previous = -1;
        for (int entry = rowStarts[row], end = rowStarts[row + 1]; entry < end; previous = columnIndices[entry++]) {
            if (columnIndices[entry] <= previous || values.get(entry) == 0) {
                return false;
            }
        }
        return true;
    }

    /** Returns the number of rows. */
    @Override
    public int rows() {
        return rowStarts.length - 1;
    }

    /** Returns the number of columns. */
    @Override
    public int columns() {
        return columnCount;
    }

    /** Returns the index of the first entry of a row; for {@code row == rows()}, the number of entries. */
    public int getRowStart(int row) {
        return rowStarts[row];
    }

    /** Returns the column of an entry. The columns ascend within a row. */
    public int getColumn(int entry) {
        return columnIndices[entry];
    }

    /** Returns the value of an entry, which is not 0. */
    public double getValue(int entry) {
        return values.get(entry);
    }

    /** Returns whether {@link #selectRows} made this a row of missing values, which has no entries. */
    public boolean isMissingRow(int row) {
        return missingRows.get(row);
    }

    /** Returns one cell, counting from zero. */
    @Override
    public double get(int row, int column) {
        int entry = search(row, Objects.checkIndex(column, columnCount));
        return entry >= 0 ? values.get(entry) : isMissingRow(row) ? Double.NaN : 0;
    }

    private int search(int row, int column) {
        return Arrays.binarySearch(columnIndices, rowStarts[row], rowStarts[row + 1], column);
    }

    @Override
    public void copy(Block block, DMatrixRMaj out, int outColumn) {
        int end = block.column() + block.columns();
        for (int i = 0; i < block.rows(); i++) {
            int row = block.row() + i;
            int start = i * out.numCols + outColumn;
            Arrays.fill(out.data, start, start + block.columns(), isMissingRow(row) ? Double.NaN : 0);
            int first = search(row, block.column());
            for (int entry = first < 0 ? -first - 1 : first;
                    entry < rowStarts[row + 1] && columnIndices[entry] < end;
                    entry++) {
                out.data[start + columnIndices[entry] - block.column()] = values.get(entry);
            }
        }
    }

    /** Returns the listed rows, which may repeat; -1 gives a row of missing values. */
    public SparseRows selectRows(int[] indices) {
        int[] starts = new int[indices.length + 1];
        BitSet missing = new BitSet();
        for (int i = 0; i < indices.length; i++) {
            int row = indices[i];
            missing.set(i, row < 0 || isMissingRow(row));
            starts[i + 1] = Math.addExact(starts[i], row < 0 ? 0 : rowStarts[row + 1] - rowStarts[row]);
        }
        SparseRows selected = allocate(columnCount, starts, missing);
        for (int i = 0; i < indices.length; i++) {
            for (int entry = starts[i]; entry < starts[i + 1]; entry++) {
                int source = rowStarts[indices[i]] + entry - starts[i];
                selected.setEntry(entry, columnIndices[source], values.get(source));
            }
        }
        return selected;
    }

    /** Returns the listed columns, which must be distinct. */
    public SparseRows selectColumns(int[] indices) {
        int[] targets = new int[columnCount];
        Arrays.fill(targets, -1);
        for (int j = 0; j < indices.length; j++) {
            targets[indices[j]] = j;
        }
        int[] starts = new int[rowStarts.length];
        for (int row = 0; row < rows(); row++) {
            starts[row + 1] = starts[row];
            for (int entry = rowStarts[row]; entry < rowStarts[row + 1]; entry++) {
                starts[row + 1] += targets[columnIndices[entry]] < 0 ? 0 : 1;
            }
        }
        SparseRows selected = allocate(indices.length, starts, missingRows);
        for (int entry = 0, count = 0; entry < rowStarts[rows()]; entry++) {
            if (targets[columnIndices[entry]] >= 0) {
                selected.setEntry(count++, targets[columnIndices[entry]], values.get(entry));
            }
        }
        selected.sortAndMergeEntries();
        return selected;
    }

    /** Returns the matrix with a {@code function} of each entry, which must take 0 to 0. It shares this one's indices. */
    public SparseRows mapEntries(DoubleUnaryOperator function) {
        double[] mapped = new double[rowStarts[rows()]];
        Arrays.setAll(mapped, entry -> function.applyAsDouble(values.get(entry)));
        return new SparseRows(columnCount, rowStarts, columnIndices, new Values(null, mapped), missingRows);
    }

    /** Returns the transpose, which converts a matrix that was read in compressed sparse column format. It must have no missing row. */
    public SparseRows transpose() {
        if (!missingRows.isEmpty()) {
            throw new IllegalStateException("A sparse matrix with missing rows has no sparse transpose.");
        }
        int[] starts = new int[columnCount + 1];
        for (int entry = 0; entry < rowStarts[rows()]; entry++) {
            starts[columnIndices[entry] + 1]++;
        }
        Arrays.parallelPrefix(starts, Integer::sum);
        SparseRows transposed = allocate(rows(), starts, missingRows);
        int[] next = starts.clone();
        for (int row = 0; row < rows(); row++) {
            for (int entry = rowStarts[row]; entry < rowStarts[row + 1]; entry++) {
                transposed.setEntry(next[columnIndices[entry]]++, row, values.get(entry));
            }
        }
        return transposed;
    }

    private SparseRows allocate(int newColumnCount, int[] starts, BitSet missing) {
        int entryCount = starts[starts.length - 1];
        return new SparseRows(newColumnCount, starts, new int[entryCount], values.allocate(entryCount), missing);
    }

    private void setEntry(int entry, int column, double value) {
        columnIndices[entry] = column;
        values.set(entry, value);
    }

    @Override
    public String toString() {
        return rows() + " x " + columnCount + " with " + rowStarts[rows()] + " entries";
    }
}
