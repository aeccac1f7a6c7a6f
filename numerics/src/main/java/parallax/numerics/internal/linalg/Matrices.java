package parallax.numerics.internal.linalg;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.internal.Vectors;

/** Small rearrangements that the decompositions and their users share. */
public final class Matrices {
    /** Up to this many values, an insertion sort beats boxing them. */
    private static final int MAX_INSERTION_SORT_LENGTH = 256;

    private Matrices() {}

    /** Returns the listed columns, in that order. */
    public static DMatrixRMaj columns(DMatrixRMaj a, int[] columns) {
        DMatrixRMaj selected = new DMatrixRMaj(a.numRows, columns.length);
        for (int i = 0; i < a.numRows; i++) {
            for (int j = 0; j < columns.length; j++) {
                selected.data[i * columns.length + j] = a.data[i * a.numCols + columns[j]];
            }
        }
        return selected;
    }

    /** Returns the listed rows, in that order. */
    public static DMatrixRMaj rows(DMatrixRMaj a, int[] rows) {
        DMatrixRMaj selected = new DMatrixRMaj(rows.length, a.numCols);
        for (int i = 0; i < rows.length; i++) {
            System.arraycopy(a.data, rows[i] * a.numCols, selected.data, i * a.numCols, a.numCols);
        }
        return selected;
    }

    /** Returns a matrix of {@code count} rows that has those of {@code a} at {@code rowIndices} and zeros elsewhere. */
    public static DMatrixRMaj scatteredRows(DMatrixRMaj a, int[] rowIndices, int count) {
        return setRows(new DMatrixRMaj(count, a.numCols), rowIndices, a);
    }

    /** Overwrites the rows of {@code target} at {@code rowIndices} with those of {@code source}, and returns it. */
    public static DMatrixRMaj setRows(DMatrixRMaj target, int[] rowIndices, DMatrixRMaj source) {
        for (int i = 0; i < rowIndices.length; i++) {
            System.arraycopy(
                    source.data, i * source.numCols, target.data, rowIndices[i] * source.numCols, source.numCols);
        }
        return target;
    }

    /** Returns {@code count} rows, starting with row {@code from}. */
    public static DMatrixRMaj rows(DMatrixRMaj a, int from, int count) {
        return DMatrixRMaj.wrap(
                count, a.numCols, Arrays.copyOfRange(a.data, from * a.numCols, (from + count) * a.numCols));
    }

    /** Returns a copy of one column. */
    public static double[] column(DMatrixRMaj a, int column) {
        return CommonOps_DDRM.extractColumn(a, column, null).data;
    }

    /** Returns the matrix with these columns, each of length {@code rows}. */
    public static DMatrixRMaj ofColumns(int rows, double[]... columns) {
        DMatrixRMaj matrix = new DMatrixRMaj(rows, columns.length);
        for (int j = 0; j < columns.length; j++) {
            for (int i = 0; i < rows; i++) {
                matrix.data[i * columns.length + j] = columns[j][i];
            }
        }
        return matrix;
    }

    /** Returns a copy of the diagonal of a square matrix. */
    public static double[] diagonal(DMatrixRMaj a) {
        return CommonOps_DDRM.extractDiag(a, null).data;
    }

    /** Returns diag(left) a diag(right). */
    public static DMatrixRMaj scaled(double[] left, DMatrixRMaj a, double[] right) {
        DMatrixRMaj scaled = a.createLike();
        for (int i = 0, at = 0; i < a.numRows; i++, at += a.numCols) {
            for (int j = 0; j < a.numCols; j++) {
                scaled.data[at + j] = left[i] * a.data[at + j] * right[j];
            }
        }
        return scaled;
    }

    /** Returns diag(factors) a. */
    public static DMatrixRMaj scaledRows(double[] factors, DMatrixRMaj a) {
        return scaled(factors, a, Vectors.filled(a.numCols, 1));
    }

    /** Returns a diag(factors). */
    public static DMatrixRMaj scaledColumns(DMatrixRMaj a, double[] factors) {
        return scaled(Vectors.filled(a.numRows, 1), a, factors);
    }

    /** Copies the upper triangle of a square matrix onto the lower. */
    public static void mirrorUpper(DMatrixRMaj a) {
        int n = a.numRows;
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < i; j++) {
                a.data[i * n + j] = a.data[j * n + i];
            }
        }
    }

    /** Returns ax. */
    public static double[] times(DMatrixRMaj a, double[] x) {
        double[] product = new double[a.numRows];
        for (int i = 0; i < product.length; i++) {
            product[i] = Vectors.dot(a.data, i * a.numCols, x, 0, a.numCols);
        }
        return product;
    }

    /** Returns 0, 1, ..., {@code count - 1}. */
    public static int[] indices(int count) {
        return IntStream.range(0, count).toArray();
    }

    /** Returns the first {@code count} columns, with columns of zeros for any that {@code a} lacks. */
    public static DMatrixRMaj firstColumns(DMatrixRMaj a, int count) {
        DMatrixRMaj first = new DMatrixRMaj(a.numRows, count);
        for (int i = 0; i < a.numRows; i++) {
            System.arraycopy(a.data, i * a.numCols, first.data, i * count, Math.min(count, a.numCols));
        }
        return first;
    }

    /** Returns the indices of {@code values} from the largest value to the smallest, ties by index. */
    public static int[] descendingOrder(double[] values) {
        if (values.length > MAX_INSERTION_SORT_LENGTH) {
            // Adding zero makes -0.0 tie with 0.0.
            return IntStream.range(0, values.length)
                    .boxed()
                    .sorted((a, b) -> Double.compare(values[b] + 0.0, values[a] + 0.0))
                    .mapToInt(Integer::intValue)
                    .toArray();
        }
        int[] order = new int[values.length];
        for (int i = 0; i < order.length; i++) {
            int at = i;
            for (; at > 0 && values[order[at - 1]] < values[i]; at--) {
                order[at] = order[at - 1];
            }
            order[at] = i;
        }
        return order;
    }

    /** Returns the listed entries, in that order. */
    public static double[] entries(double[] values, int[] indices) {
        double[] selected = new double[indices.length];
        for (int i = 0; i < selected.length; i++) {
            selected[i] = values[indices[i]];
        }
        return selected;
    }

    /** Returns a power of two near the largest magnitude, by which a decomposition divides to avoid overflow. */
    public static double magnitude(DMatrixRMaj a) {
        double largest = Vectors.maxAbs(a.data, a.getNumElements());
        if (!Double.isFinite(largest)) {
            throw new ArithmeticException("A matrix to decompose holds " + largest + ".");
        }
        return largest == 0 ? 1 : Math.scalb(1.0, Math.getExponent(largest));
    }
}
