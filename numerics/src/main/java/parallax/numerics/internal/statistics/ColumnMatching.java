package parallax.numerics.internal.statistics;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;

/**
 * The reordering and sign flips that bring one matrix closest, in least squares, to a reference of the same shape.
 *
 * @param order column {@code j} of the reference goes with column {@code order[j]} of the other matrix
 * @param signs the factor, 1 or -1, for that column
 */
@SuppressWarnings("ArrayRecordComponent") // Results are never compared or hashed.
public record ColumnMatching(int[] order, double[] signs) {
    /** Returns the best matching: the assignment with the largest sum of absolute inner products. */
    public static ColumnMatching of(DMatrixRMaj reference, DMatrixRMaj other) {
        if (reference.numRows != other.numRows || reference.numCols != other.numCols) {
            throw new IllegalArgumentException("Only matrices of one shape can be matched.");
        }
        DMatrixRMaj overlap = Products.transposeTimes(other, reference);
        int[] order = assign(overlap, Matrices.magnitude(overlap));
        double[] signs = new double[order.length];
        for (int j = 0; j < signs.length; j++) {
            signs[j] = overlap.get(order[j], j) < 0 ? -1 : 1;
        }
        return new ColumnMatching(order, signs);
    }

    /** Returns {@code matrix} with its columns reordered and flipped. */
    public DMatrixRMaj apply(DMatrixRMaj matrix) {
        DMatrixRMaj matched = Matrices.columns(matrix, order);
        for (int at = 0; at < matched.data.length; at++) {
            matched.data[at] *= signs[at % signs.length];
        }
        return matched;
    }

    /** The Hungarian method: each row joins by a shortest augmenting path. Returns the row of each column. */
    private static int[] assign(DMatrixRMaj overlap, double magnitude) {
        int k = overlap.numRows;
        double[] rowPotential = new double[k];
        double[] columnPotential = new double[k + 1];
        int[] rowOf = new int[k + 1]; // Column k is a dummy that holds the new row.
        Arrays.fill(rowOf, -1);
        for (int newRow = 0; newRow < k; newRow++) {
            double[] slack = new double[k];
            Arrays.fill(slack, Double.POSITIVE_INFINITY);
            int[] predecessor = new int[k];
            boolean[] reached = new boolean[k + 1];
            int column = k;
            rowOf[column] = newRow;
            while (rowOf[column] >= 0) {
                reached[column] = true;
                int row = rowOf[column];
                int nearest = -1;
                for (int j = 0; j < k; j++) {
                    double cost = -Math.abs(overlap.get(row, j)) / magnitude - rowPotential[row] - columnPotential[j];
                    if (!reached[j] && cost < slack[j]) {
                        slack[j] = cost;
                        predecessor[j] = column;
                    }
                    if (!reached[j] && (nearest < 0 || slack[j] < slack[nearest])) {
                        nearest = j;
                    }
                }
                double shift = slack[nearest];
                for (int j = 0; j <= k; j++) {
                    if (reached[j]) {
                        rowPotential[rowOf[j]] += shift;
                        columnPotential[j] -= shift;
                    } else {
                        slack[j] -= shift;
                    }
                }
                column = nearest;
            }
            for (; column != k; column = predecessor[column]) {
                rowOf[column] = rowOf[predecessor[column]];
            }
        }
        return Arrays.copyOf(rowOf, k);
    }
}
