package parallax.numerics.internal.linalg;

import static org.bytedeco.openblas.global.openblas.LAPACKE_dlauum_work;
import static org.bytedeco.openblas.global.openblas.LAPACKE_dpotrf_work;
import static org.bytedeco.openblas.global.openblas.LAPACKE_dtrtri_work;
import static org.bytedeco.openblas.global.openblas.LAPACK_COL_MAJOR;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasColMajor;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasLeft;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasLower;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasNoTrans;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasNonUnit;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasRight;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasTrans;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dsyr;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dtrmm;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dtrsm;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dtrsv;

import java.nio.DoubleBuffer;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.blas.Blas;
import parallax.numerics.internal.blas.OpenBlas;
import parallax.numerics.internal.blas.OpenBlasThreads;

/** A {@link CholeskySolver} in OpenBLAS, whose factor stays off the heap. */
public final class NativeCholesky implements CholeskySolver {
    /** In OpenBLAS, DPOTRF takes two thirds of the time on this triangle that it takes on the other. */
    private static final byte LOWER = 'L';

    private static final byte NON_UNIT = 'N';

    /** DTRTRI is not blocked below a few hundred rows, and is then a fifth as fast as DTRMM. */
    private static final int MAX_UNBLOCKED_SIZE = 16;

    private final int size;
    private final NativeMatrix lower;
    private final DoubleBuffer rightSide;
    private final double[] guard;

    public NativeCholesky(int size, int columnCount) {
        this.size = size;
        lower = new NativeMatrix(size);
        rightSide = Blas.allocateOffHeap(size * columnCount);
        guard = new double[size];
    }

    /** Whether OpenBLAS is present, and repays its calls on a matrix of this size. */
    public static boolean isFaster(int size) {
        return OpenBlas.shouldUseNativeInLoop((double) size * size * size / 3);
    }

    @Override
    public boolean factor(double[] packed) {
        lower.readPacked(packed);
        CholeskySolver.computeSubnormalGuard(packed, guard);
        rightSide.put(0, guard);
        boolean isRegular;
        OpenBlasThreads.acquire();
        try {
            cblas_dsyr(CblasColMajor, CblasLower, size, 1, rightSide, 1, lower.cells, size);
            isRegular = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, LOWER, size, lower.cells, size) == 0;
        } finally {
            OpenBlasThreads.release();
        }
        // OpenBLAS accepts NaN and infinite pivots.
        for (int index = 0; index < size; index++) {
            isRegular &= Double.isFinite(getDiagonal(index));
        }
        return isRegular;
    }

    @Override
    public double getDiagonal(int index) {
        return lower.get(index, index);
    }

    /** Overwrites {@code columns} with L, column after column. */
    public void copyFactor(double[] columns) {
        lower.cells.get(0, columns);
    }

    @Override
    public void solve(DMatrixRMaj b, boolean transposed) {
        int width = b.numCols;
        rightSide.put(0, b.data, 0, size * width);
        OpenBlasThreads.acquire();
        try {
            if (width == 1) {
                int flag = transposed ? CblasTrans : CblasNoTrans;
                cblas_dtrsv(CblasColMajor, CblasLower, flag, CblasNonUnit, size, lower.cells, size, rightSide, 1);
            } else {
                // BLAS reads by columns, so it sees the transpose of b.
                int flag = transposed ? CblasNoTrans : CblasTrans;
                cblas_dtrsm(
                        CblasColMajor,
                        CblasRight,
                        CblasLower,
                        flag,
                        CblasNonUnit,
                        width,
                        size,
                        1,
                        lower.cells,
                        size,
                        rightSide,
                        width);
            }
        } finally {
            OpenBlasThreads.release();
        }
        rightSide.get(0, b.data, 0, size * width);
    }

    @Override
    public void invert(double[] packed, int offset) {
        OpenBlasThreads.acquire();
        try {
            invertTriangle(0, size);
            LAPACKE_dlauum_work(LAPACK_COL_MAJOR, LOWER, size, lower.cells, size);
        } finally {
            OpenBlasThreads.release();
        }
        lower.writePacked(packed, offset);
    }

    /** Inverts the diagonal block of L that spans the rows from {@code start} to {@code end}, by halves. */
    private void invertTriangle(int start, int end) {
        if (end - start <= MAX_UNBLOCKED_SIZE) {
            LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, LOWER, NON_UNIT, end - start, lower.getBlock(start, start), size);
            return;
        }
        // The kernels of OpenBLAS are fastest on multiples of 8.
        int middle = start + (end - start + 8) / 16 * 8;
        invertTriangle(start, middle);
        invertTriangle(middle, end);
        multiplyCorner(CblasRight, 1, start, start, middle, end);
        multiplyCorner(CblasLeft, -1, middle, start, middle, end);
    }

    /** Multiplies the block between two triangles by the one that begins at {@code triangle}. */
    private void multiplyCorner(int side, double sign, int triangle, int start, int middle, int end) {
        cblas_dtrmm(
                CblasColMajor,
                side,
                CblasLower,
                CblasNoTrans,
                CblasNonUnit,
                end - middle,
                middle - start,
                sign,
                lower.getBlock(triangle, triangle),
                size,
                lower.getBlock(middle, start),
                size);
    }
}
