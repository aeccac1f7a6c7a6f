package parallax.numerics.internal.blas;

import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.mult.MatrixMatrixMult_DDRM;
import org.ejml.dense.row.mult.MatrixMultProduct_DDRM;

/** Matrix products. Those that return a new matrix use all cores when they are large. */
public final class Products {
    private static final double UNTILED_FLOPS = 1e6;

    /** A larger matrix is read from memory either way, so an off-heap copy gives no speed-up. */
    private static final int MAX_PINNED_CELLS = 4_000_000;

    /** A generated loop unrolls a shorter side, and is then about as fast. */
    private static final int MIN_VECTOR_PRODUCT_SIDE = 12;

    /** A larger matrix leaves the second-level cache. Tiled loops then read it once for a product and its adjoint, and use idle cores. */
    private static final int MAX_VECTOR_PRODUCT_CELLS = 125_000;

    /** Reading a matrix of this size takes long enough to repay more threads, however thin the other is. */
    private static final int MIN_PARALLEL_CELLS = 300_000;

    private Products() {}

    /** Loads what large products need, so that a caller can have that done while it waits for something else. */
    public static void prepare() {
        OpenBlas.shouldUseNativeInLoop(Double.POSITIVE_INFINITY);
    }

    /** Returns whether {@link #multiply} hands a product of so many multiplications to OpenBLAS. */
    public static boolean multipliesInOpenBlas(double multiplications) {
        return OpenBlas.shouldUseNativeInLoop(2 * multiplications);
    }

    /** Returns whether OpenBLAS multiplies a {@link #pinned} matrix of this size by a vector faster than a plain loop. */
    public static boolean multipliesVectorInOpenBlas(double rows, double columns) {
        return Math.min(rows, columns) >= MIN_VECTOR_PRODUCT_SIDE
                && Math.max(rows, columns) <= Blas.MAX_VECTOR_LENGTH
                && rows * columns <= MAX_VECTOR_PRODUCT_CELLS
                && multipliesInOpenBlas(rows * columns);
    }

    /** Returns a matrix that will not change as one that {@link #multiply} reads faster, on one thread at a time. */
    public static DMatrixRMaj pinned(DMatrixRMaj matrix) {
        int cells = matrix.getNumElements();
        return cells <= MAX_PINNED_CELLS && multipliesInOpenBlas(2.0 * cells) ? new PinnedMatrix(matrix) : matrix;
    }

    /**
     * Overwrites {@code out} with op(a) op(b), reshaping it if need be. This is the product for hot loops: it runs on
     * the caller's thread and allocates nothing in steady state.
     */
    public static void multiply(DMatrixRMaj a, boolean transposeA, DMatrixRMaj b, boolean transposeB, DMatrixRMaj out) {
        int columns = transposeB ? b.numRows : b.numCols;
        if (multipliesInOpenBlas((double) a.numRows * a.numCols * columns)) {
            requireEqualDepths(transposeA ? a.numRows : a.numCols, transposeB ? b.numCols : b.numRows);
            out.reshape(transposeA ? a.numCols : a.numRows, columns);
            try (Blas blas = Blas.acquire()) {
                blas.multiply(a, transposeA, b, transposeB, out);
            }
        } else {
            multiplyInEjml(a, transposeA, b, transposeB, out);
        }
    }

    /** Returns op(a) b for a loop that repeats it, and so uses OpenBLAS at a lower flop count than a single product. */
    public static DMatrixRMaj repeated(DMatrixRMaj a, boolean transposeA, DMatrixRMaj b) {
        return repeated(a, transposeA, b, false);
    }

    /** Returns op(a) op(b) for a loop that repeats it. */
    public static DMatrixRMaj repeated(DMatrixRMaj a, boolean transposeA, DMatrixRMaj b, boolean transposeB) {
        int columns = transposeB ? b.numRows : b.numCols;
        if (2.0 * a.numRows * a.numCols * columns >= OpenBlas.THIN_FLOPS || a.getNumElements() >= MIN_PARALLEL_CELLS) {
            return createTiledProduct(a, transposeA, b, transposeB).computeRepeated();
        }
        DMatrixRMaj out = new DMatrixRMaj(transposeA ? a.numCols : a.numRows, columns);
        multiply(a, transposeA, b, transposeB, out);
        return out;
    }

    /** Returns op(a) b for a loop that repeats it. */
    public static DMatrixRMaj repeated(LazyMatrix a, boolean transposeA, DMatrixRMaj b) {
        return new TiledProduct(a, transposeA, LazyMatrix.of(b), false).computeRepeated();
    }

    /** Returns ab. */
    public static DMatrixRMaj times(DMatrixRMaj a, DMatrixRMaj b) {
        return computeProduct(a, false, b, false);
    }

    /** Returns ab. */
    public static DMatrixRMaj times(LazyMatrix a, DMatrixRMaj b) {
        return new TiledProduct(a, false, LazyMatrix.of(b), false).compute();
    }

    /** Returns a'b. */
    public static DMatrixRMaj transposeTimes(DMatrixRMaj a, DMatrixRMaj b) {
        return computeProduct(a, true, b, false);
    }

    /** Returns a'b. */
    public static DMatrixRMaj transposeTimes(LazyMatrix a, LazyMatrix b) {
        return new TiledProduct(a, true, b, false).compute();
    }

    /** Returns ab'. */
    public static DMatrixRMaj timesTranspose(DMatrixRMaj a, DMatrixRMaj b) {
        return computeProduct(a, false, b, true);
    }

    /** Returns a'a, exactly symmetric. */
    public static DMatrixRMaj gram(DMatrixRMaj a) {
        return computeProduct(a, true, a, false);
    }

    /** Returns a'a, exactly symmetric. */
    public static DMatrixRMaj gram(LazyMatrix a) {
        return new TiledProduct(a, true, a, false).compute();
    }

    /** Returns aa', exactly symmetric. */
    public static DMatrixRMaj rowGram(LazyMatrix a) {
        return new TiledProduct(a, false, a, true).compute();
    }

    @SuppressWarnings("ReferenceEquality") // One matrix twice may make the product symmetric.
    private static TiledProduct createTiledProduct(
            DMatrixRMaj a, boolean transposeA, DMatrixRMaj b, boolean transposeB) {
        LazyMatrix left = LazyMatrix.of(a);
        return new TiledProduct(left, transposeA, a == b ? left : LazyMatrix.of(b), transposeB);
    }

    private static DMatrixRMaj computeProduct(DMatrixRMaj a, boolean transposeA, DMatrixRMaj b, boolean transposeB) {
        int columns = transposeB ? b.numRows : b.numCols;
        if (2.0 * a.numRows * a.numCols * columns > UNTILED_FLOPS) {
            return createTiledProduct(a, transposeA, b, transposeB).compute();
        }
        DMatrixRMaj out = new DMatrixRMaj(transposeA ? a.numCols : a.numRows, columns);
        multiplyInEjml(a, transposeA, b, transposeB, out);
        return out;
    }

    @SuppressWarnings("ReferenceEquality") // One matrix twice may make the product symmetric.
    static void multiplyInEjml(DMatrixRMaj a, boolean transposeA, DMatrixRMaj b, boolean transposeB, DMatrixRMaj out) {
        if (a == b && transposeA && !transposeB && a.numRows > 0) {
            out.reshape(a.numCols, a.numCols);
            MatrixMultProduct_DDRM.inner_reorder(a, out);
        } else if (transposeA && transposeB) {
            MatrixMatrixMult_DDRM.multTransAB(a, b, out); // The form in CommonOps allocates.
        } else if (transposeA) {
            CommonOps_DDRM.multTransA(a, b, out);
        } else if (transposeB) {
            CommonOps_DDRM.multTransB(a, b, out);
        } else {
            CommonOps_DDRM.mult(a, b, out);
        }
    }

    static void requireEqualDepths(int left, int right) {
        if (left != right) {
            throw new IllegalArgumentException("The inner sizes of a product differ: " + left + " and " + right + ".");
        }
    }
}
