package parallax.numerics.internal.linalg;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Blas;
import parallax.numerics.internal.blas.OpenBlas;

/** The Cholesky factor and solves with it: in place, and without allocating. */
public final class Triangular {
    private Triangular() {}

    /**
     * Replaces {@code a}, of which only the lower triangle is read, by the lower triangular L with LL' = a.
     *
     * @return false, leaving {@code a} undefined, if it is not positive definite or not finite
     */
    public static boolean cholesky(DMatrixRMaj a) {
        int n = a.numRows;
        requireSquare(a, n);
        if (OpenBlas.shouldUseNative((double) n * n * n / 3, n)) {
            return Lapack.cholesky(a) && clearUpperAndCheckDiagonal(a);
        }
        double[] l = a.data;
        for (int j = 0; j < n; j++) {
            int pivotRow = j * n;
            double square = l[pivotRow + j] - Vectors.dot(l, pivotRow, l, pivotRow, j);
            if (!(square > 0 && square < Double.POSITIVE_INFINITY)) {
                return false;
            }
            double pivot = Math.sqrt(square);
            double inverse = 1 / pivot;
            l[pivotRow + j] = pivot;
            Arrays.fill(l, pivotRow + j + 1, pivotRow + n, 0);
            for (int row = pivotRow + n; row < n * n; row += n) {
                l[row + j] = (l[row + j] - Vectors.dot(l, row, l, pivotRow, j)) * inverse;
            }
        }
        return true;
    }

    /** Runs {@link #cholesky} backwards (Smith 1995), in place: from the gradient for L to that for the lower triangle of LL'. */
    public static void differentiateCholesky(int n, double[] factor, double[] gradient) {
        for (int i = n - 1; i >= 0; i--) {
            int rowI = i * n;
            for (int j = i + 1; j < n; j++) {
                gradient[rowI + j] = 0;
            }
            for (int j = i; j >= 0; j--) {
                int rowJ = j * n;
                double share = gradient[rowI + j] / (j == i ? 2 * factor[rowJ + j] : factor[rowJ + j]);
                gradient[rowJ + j] -= share * factor[rowI + j];
                gradient[rowI + j] = share;
                for (int k = 0; k < j; k++) {
                    gradient[rowI + k] -= share * factor[rowJ + k];
                    gradient[rowJ + k] -= share * factor[rowI + k];
                }
            }
        }
    }

    /** Replaces {@code b} by L<sup>-1</sup>b, reading only the lower triangle of {@code l}. */
    public static void solveLower(DMatrixRMaj l, DMatrixRMaj b) {
        int n = b.numRows;
        int width = b.numCols;
        requireSquare(l, n);
        if (shouldUseBlas(b)) {
            Blas.solveLower(l, false, b);
            return;
        }
        for (int i = 0; i < n; i++) {
            if (width == 1) {
                b.data[i] -= Vectors.dot(l.data, i * n, b.data, 0, i);
            } else {
                for (int j = 0; j < i; j++) {
                    Vectors.addScaled(-l.data[i * n + j], b.data, j * width, b.data, i * width, width);
                }
            }
            divideRow(b, i, l.data[i * n + i]);
        }
    }

    /** Replaces {@code b} by L'<sup>-1</sup>b, reading only the lower triangle of {@code l}. */
    public static void solveLowerTransposed(DMatrixRMaj l, DMatrixRMaj b) {
        int n = b.numRows;
        int width = b.numCols;
        requireSquare(l, n);
        if (shouldUseBlas(b)) {
            Blas.solveLower(l, true, b);
            return;
        }
        for (int i = n - 1; i >= 0; i--) {
            divideRow(b, i, l.data[i * n + i]);
            if (width == 1) {
                Vectors.addScaled(-b.data[i], l.data, i * n, b.data, 0, i);
            } else {
                for (int j = 0; j < i; j++) {
                    Vectors.addScaled(-l.data[i * n + j], b.data, i * width, b.data, j * width, width);
                }
            }
        }
    }

    /** Overwrites {@code out} with the inverse of LL', for the lower triangular {@code l}, which is destroyed. */
    public static void inverseOfGram(DMatrixRMaj l, DMatrixRMaj out) {
        int n = l.numRows;
        requireSquare(out, n);
        if (shouldUseBlas(out)) {
            CommonOps_DDRM.setIdentity(out);
            solveLower(l, out);
            solveLowerTransposed(l, out);
            return;
        }
        // Row j of the upper triangle becomes column j of the inverse of L, so that every sum runs along rows.
        double[] a = l.data;
        for (int j = 0; j < n; j++) {
            a[j * n + j] = 1 / a[j * n + j];
        }
        for (int j = 0; j < n; j++) {
            for (int i = j + 1; i < n; i++) {
                a[j * n + i] = -Vectors.dot(a, i * n + j, a, j * n + j, i - j) * a[i * n + i];
            }
        }
        for (int i = 0; i < n; i++) {
            for (int j = 0; j <= i; j++) {
                out.data[i * n + j] = Vectors.dot(a, i * n + i, a, j * n + i, n - i);
                out.data[j * n + i] = out.data[i * n + j];
            }
        }
    }

    private static boolean shouldUseBlas(DMatrixRMaj b) {
        return OpenBlas.shouldUseNative((double) b.numRows * b.numRows * b.numCols, Math.min(b.numRows, b.numCols));
    }

    /** Clears the upper triangle, and returns whether the diagonal is finite, which OpenBLAS does not check. */
    private static boolean clearUpperAndCheckDiagonal(DMatrixRMaj l) {
        int n = l.numRows;
        boolean finite = true;
        for (int i = 0; i < n; i++) {
            finite &= Double.isFinite(l.data[i * n + i]);
            Arrays.fill(l.data, i * n + i + 1, (i + 1) * n, 0);
        }
        return finite;
    }

    private static void divideRow(DMatrixRMaj b, int row, double divisor) {
        double inverse = 1 / divisor;
        for (int at = row * b.numCols, end = at + b.numCols; at < end; at++) {
            b.data[at] *= inverse;
        }
    }

    private static void requireSquare(DMatrixRMaj a, int size) {
        if (a.numRows != size || a.numCols != size) {
            throw new IllegalArgumentException(
                    "Expected a " + size + " x " + size + " matrix, not " + a.numRows + " x " + a.numCols + ".");
        }
    }
}
