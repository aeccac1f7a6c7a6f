package parallax.numerics.internal.linalg;

import static org.bytedeco.openblas.global.openblas_nolapack.CblasColMajor;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasLower;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasNoTrans;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasNonUnit;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasRight;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasTrans;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dgemm;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dtrsm;

import java.nio.DoubleBuffer;
import parallax.numerics.internal.blas.OpenBlasThreads;

/** {@link Triangular#differentiateCholesky} by blocks of columns, in OpenBLAS (Murray 2016). It is for one thread, and allocates nothing. */
public final class NativeCholeskyAdjoint {
    private static final int BLOCK_SIZE = 16;

    private final int size;
    private final NativeMatrix factor;
    private final NativeMatrix gradient;
    private final double[] blockFactor = new double[BLOCK_SIZE * BLOCK_SIZE];
    private final double[] blockGradient = new double[BLOCK_SIZE * BLOCK_SIZE];

    public NativeCholeskyAdjoint(int size) {
        this.size = size;
        factor = new NativeMatrix(size);
        gradient = new NativeMatrix(size);
    }

    /** From L and the gradient for it, each column after column, writes the gradient for the packed LL'. */
    public void differentiate(double[] factorColumns, double[] gradientColumns, double[] packed) {
        factor.cells.put(0, factorColumns);
        gradient.cells.put(0, gradientColumns);
        OpenBlasThreads.acquire();
        try {
            for (int start = (size - 1) / BLOCK_SIZE * BLOCK_SIZE; start >= 0; start -= BLOCK_SIZE) {
                differentiateColumns(start, Math.min(size, start + BLOCK_SIZE));
            }
        } finally {
            OpenBlasThreads.release();
        }
        gradient.writePacked(packed, 0);
    }

    private void differentiateColumns(int start, int end) {
        int width = end - start;
        int below = size - end;
        if (below > 0) {
            cblas_dtrsm(
                    CblasColMajor,
                    CblasRight,
                    CblasLower,
                    CblasNoTrans,
                    CblasNonUnit,
                    below,
                    width,
                    1,
                    factor.getBlock(start, start),
                    size,
                    gradient.getBlock(end, start),
                    size);
            subtractProduct(
                    CblasTrans, width, end, below, gradient.getBlock(end, start), factor.getBlock(end, 0), start);
            subtractProduct(
                    CblasNoTrans, below, start, width, gradient.getBlock(end, start), factor.getBlock(start, 0), end);
        }
        differentiateDiagonalBlock(start, width);
        subtractProduct(
                CblasNoTrans, width, start, width, gradient.getBlock(start, start), factor.getBlock(start, 0), start);
        subtractProduct(
                CblasTrans, width, start, width, gradient.getBlock(start, start), factor.getBlock(start, 0), start);
    }

    /** Subtracts op(left) times right from the block of the gradient that begins in the first column of {@code targetRow}. */
    private void subtractProduct(
            int leftFlag,
            int rowCount,
            int columnCount,
            int depth,
            DoubleBuffer left,
            DoubleBuffer right,
            int targetRow) {
        cblas_dgemm(
                CblasColMajor,
                leftFlag,
                CblasNoTrans,
                rowCount,
                columnCount,
                depth,
                -1,
                left,
                size,
                right,
                size,
                1,
                gradient.getBlock(targetRow, 0),
                size);
    }

    private void differentiateDiagonalBlock(int start, int width) {
        for (int row = 0; row < width; row++) {
            for (int column = 0; column <= row; column++) {
                blockFactor[row * width + column] = factor.get(start + row, start + column);
                blockGradient[row * width + column] = gradient.get(start + row, start + column);
            }
        }
        Triangular.differentiateCholesky(width, blockFactor, blockGradient);
        for (int row = 0; row < width; row++) {
            for (int column = 0; column < width; column++) {
                gradient.set(start + row, start + column, blockGradient[row * width + column]);
            }
        }
    }
}
