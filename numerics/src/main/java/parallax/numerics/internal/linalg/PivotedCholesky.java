package parallax.numerics.internal.linalg;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.OpenBlas;

/**
 * A root of a positive semi-definite matrix, with as many columns as the matrix has rank.
 *
 * @param root F with FF' = a, up to the part that was dropped
 * @param pivots the rows of F that, in this order, form a lower triangle with a positive diagonal
 */
@SuppressWarnings("ArrayRecordComponent") // Results are never compared or hashed.
public record PivotedCholesky(DMatrixRMaj root, int[] pivots) {
    /**
     * Factors {@code a}, which is left as it is, until no diagonal entry has more than {@code tolerance} of its first
     * value left. That test does not depend on how rows and columns are scaled.
     */
    public static PivotedCholesky of(DMatrixRMaj a, double tolerance) {
        int n = a.numRows;
        double[] scales = new double[n];
        double[] inverses = new double[n];
        for (int i = 0; i < n; i++) {
            scales[i] = Math.sqrt(Math.max(0, a.data[i * n + i]));
            inverses[i] = scales[i] > 0 ? 1 / scales[i] : 0;
        }
        DMatrixRMaj work = Matrices.scaled(inverses, a, inverses);
        int[] order = Matrices.indices(n);
        boolean lapack = OpenBlas.shouldUseNative((double) n * n * n / 3, n);
        int rank = lapack ? Lapack.pivotedCholesky(work, tolerance, order) : factor(work, tolerance, order);
        DMatrixRMaj root = new DMatrixRMaj(n, rank);
        for (int i = 0; i < n; i++) {
            Vectors.addScaled(scales[order[i]], work.data, i * n, root.data, order[i] * rank, Math.min(i + 1, rank));
        }
        return new PivotedCholesky(root, Arrays.copyOf(order, rank));
    }

    /** Returns the numerical rank. */
    public int rank() {
        return pivots.length;
    }

    /** Leaves the factor's rows in {@code work} in pivot order, as LAPACK does, and returns the rank. */
    private static int factor(DMatrixRMaj work, double tolerance, int[] order) {
        int n = work.numRows;
        double[][] rows = new double[n][n];
        double[] residuals = Matrices.diagonal(work);
        int rank = 0;
        for (; rank < n; rank++) {
            int best = rank;
            for (int i = rank + 1; i < n; i++) {
                best = residuals[order[i]] > residuals[order[best]] ? i : best;
            }
            int pivot = order[best];
            if (!(residuals[pivot] > tolerance)) {
                break;
            }
            order[best] = order[rank];
            order[rank] = pivot;
            double diagonal = Math.sqrt(residuals[pivot]);
            rows[pivot][rank] = diagonal;
            for (int i = rank + 1; i < n; i++) {
                int row = order[i];
                double entry =
                        (work.data[pivot * n + row] - Vectors.dot(rows[row], 0, rows[pivot], 0, rank)) / diagonal;
                rows[row][rank] = entry;
                residuals[row] -= entry * entry;
            }
        }
        for (int i = 0; i < n; i++) {
            System.arraycopy(rows[order[i]], 0, work.data, i * n, rank);
        }
        return rank;
    }
}
