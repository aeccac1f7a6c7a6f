package parallax.numerics.internal.linalg;

import org.ejml.data.DMatrixRMaj;

/**
 * The Cholesky factor L of a symmetric matrix A that a hot loop factorises repeatedly. It is for one thread, and allocates nothing.
 *
 * <p>A packed matrix is its lower triangle, column after column.
 */
public interface CholeskySolver {
    /** A solver for matrices of this size, and right sides of this many columns. */
    static CholeskySolver create(int size, int columnCount) {
        return NativeCholesky.isFaster(size) ? new NativeCholesky(size, columnCount) : new JavaCholesky(size);
    }

    /**
     * Factorises a packed matrix, to whose cells it first adds 1e-100 times the product of their two sds. That is far below
     * rounding, and keeps a decaying kernel and its inverse from subnormal numbers, on which arithmetic is many times slower.
     *
     * @return false if the matrix is not positive definite or not finite
     */
    boolean factor(double[] packed);

    /** One cell of the diagonal of L. */
    double getDiagonal(int index);

    /** Replaces {@code b} by L<sup>-1</sup>b, or by L'<sup>-1</sup>b. */
    void solve(DMatrixRMaj b, boolean transposed);

    /** Writes the packed inverse of A from {@code offset} on, and destroys the factor. */
    void invert(double[] packed, int offset);

    /** Writes the vector whose outer product {@link #factor} adds to a packed matrix. */
    static void computeSubnormalGuard(double[] packed, double[] guard) {
        int size = guard.length;
        for (int column = 0, cell = 0; column < size; cell += size - column, column++) {
            guard[column] = 1e-50 * Math.sqrt(packed[cell]);
        }
    }
}
