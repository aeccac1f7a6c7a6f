package parallax.numerics.internal.blas;

import static org.bytedeco.openblas.global.openblas_nolapack.CblasLeft;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasLower;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasNoTrans;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasNonUnit;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasRowMajor;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasTrans;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dgemm;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dgemv;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dsyrk;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dtrsm;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.blas.LazyMatrix.Block;
import parallax.numerics.internal.blas.TiledProduct.Tile;

/** A pooled BLAS workspace, for one thread at a time. Tiles pass through its off-heap buffers, since JNI would copy a heap array whole. */
public final class Blas implements TiledProduct.Kernel {
    private static final int TILE_SIZE = TiledProduct.TILE_SIZE;
    private static final int TILE_DEPTH = TiledProduct.TILE_DEPTH;
    private static final int STRIP_ROWS = 32;

    /** The longest vector that the buffers hold. */
    static final int MAX_VECTOR_LENGTH = TILE_SIZE * TILE_DEPTH;

    /** Allocating buffers takes milliseconds, and thread-local buffers would accumulate with short-lived threads. */
    private static final Deque<Blas> POOL = new ArrayDeque<>();

    private final DMatrixRMaj strip = new DMatrixRMaj(STRIP_ROWS, TILE_SIZE);
    private final Operand left = new Operand();
    private final Operand right = new Operand();
    private final DoubleBuffer sum = allocateOffHeap(TILE_SIZE * TILE_SIZE);

    private Blas() {}

    /** Returns buffers that are the caller's until it closes them. OpenBLAS uses one thread until then. */
    static Blas acquire() {
        Blas idle;
        synchronized (POOL) {
            idle = POOL.poll();
        }
        Blas instance = idle == null ? new Blas() : idle;
        OpenBlasThreads.acquire();
        return instance;
    }

    @Override
    public void close() {
        OpenBlasThreads.release();
        synchronized (POOL) {
            POOL.push(this);
        }
    }

    /** Overwrites {@code out}, which has the product's shape, without allocating. */
    void multiply(DMatrixRMaj a, boolean transposeA, DMatrixRMaj b, boolean transposeB, DMatrixRMaj out) {
        int depth = transposeA ? a.numRows : a.numCols;
        if (a instanceof PinnedMatrix pinned && out.numCols == 1 && fitsVectors(a)) {
            gemv(pinned, transposeA, b, out);
            return;
        } else if (b instanceof PinnedMatrix pinned && out.numRows == 1 && fitsVectors(b)) {
            gemv(pinned, !transposeB, a, out);
            return;
        }
        for (int i = 0; i < out.numRows; i += TILE_SIZE) {
            int m = Math.min(TILE_SIZE, out.numRows - i);
            for (int j = 0; j < out.numCols; j += TILE_SIZE) {
                int n = Math.min(TILE_SIZE, out.numCols - j);
                for (int offset = 0; offset < depth; offset += TILE_DEPTH) {
                    int k = Math.min(TILE_DEPTH, depth - offset);
                    left.loadTile(a, transposeA, i, m, offset, k);
                    right.loadTile(b, transposeB, offset, k, j, n);
                    gemm(m, n, k, offset == 0);
                }
                store(m, n, out, i, j);
            }
        }
        left.release();
        right.release();
    }

    @Override
    public void add(Tile a, Tile b, boolean first) {
        left.loadTile(a, strip);
        right.loadTile(b, strip);
        gemm(a.rows(), b.columns(), a.columns(), first);
    }

    @Override
    public void addSymmetric(Tile a, boolean first) {
        left.loadTile(a, strip);
        int m = a.rows();
        cblas_dsyrk(
                CblasRowMajor,
                CblasLower,
                left.transposeFlag,
                m,
                a.columns(),
                1,
                left.cells,
                left.stride,
                first ? 0 : 1,
                sum,
                m);
    }

    @Override
    public void store(int rows, int columns, DMatrixRMaj out, int row, int column) {
        if (columns == out.numCols) {
            sum.get(0, out.data, row * columns, rows * columns);
            return;
        }
        for (int i = 0; i < rows; i++) {
            sum.get(i * columns, out.data, (row + i) * out.numCols + column, columns);
        }
    }

    public static void solveLower(DMatrixRMaj l, boolean transpose, DMatrixRMaj b) {
        int n = b.numRows;
        int width = b.numCols;
        OpenBlasThreads.acquire();
        try {
            cblas_dtrsm(
                    CblasRowMajor,
                    CblasLeft,
                    CblasLower,
                    toTransposeFlag(transpose),
                    CblasNonUnit,
                    n,
                    width,
                    1,
                    l.data,
                    n,
                    b.data,
                    width);
        } finally {
            OpenBlasThreads.release();
        }
    }

    private static boolean fitsVectors(DMatrixRMaj matrix) {
        return Math.max(matrix.numRows, matrix.numCols) <= MAX_VECTOR_LENGTH;
    }

    /** Unlike {@link #gemm}, this reads the matrix in place, without packing it. */
    private void gemv(PinnedMatrix matrix, boolean transpose, DMatrixRMaj vector, DMatrixRMaj out) {
        right.buffer.put(0, vector.data, 0, vector.getNumElements());
        cblas_dgemv(
                CblasRowMajor,
                toTransposeFlag(transpose),
                matrix.numRows,
                matrix.numCols,
                1,
                matrix.getBufferAt(0, 0),
                matrix.numCols,
                right.buffer,
                1,
                0,
                sum,
                1);
        sum.get(0, out.data, 0, out.getNumElements());
    }

    private void gemm(int m, int n, int k, boolean first) {
        cblas_dgemm(
                CblasRowMajor,
                left.transposeFlag,
                right.transposeFlag,
                m,
                n,
                k,
                1,
                left.cells,
                left.stride,
                right.cells,
                right.stride,
                first ? 0 : 1,
                sum,
                n);
    }

    private static int toTransposeFlag(boolean transpose) {
        return transpose ? CblasTrans : CblasNoTrans;
    }

    /** Aligned, because BLAS may round differently at another alignment. */
    public static DoubleBuffer allocateOffHeap(int size) {
        return ByteBuffer.allocateDirect(Double.BYTES * size + 128)
                .alignedSlice(64)
                .order(ByteOrder.nativeOrder())
                .asDoubleBuffer();
    }

    /** A tile of one factor, off the heap and in the orientation in which it is stored. */
    private static final class Operand {
        private final DoubleBuffer buffer = allocateOffHeap(TILE_SIZE * TILE_DEPTH);
        DoubleBuffer cells = buffer;
        int stride;
        int transposeFlag;

        /** A few rows at a time, so that their copy on the heap does not push the tile out of the cache. */
        void loadTile(Tile tile, DMatrixRMaj strip) {
            Block all = tile.stored();
            for (int i = 0; i < all.rows(); i += STRIP_ROWS) {
                strip.reshape(Math.min(STRIP_ROWS, all.rows() - i), all.columns());
                tile.matrix().copy(new Block(all.row() + i, strip.numRows, all.column(), all.columns()), strip, 0);
                buffer.put(i * all.columns(), strip.data, 0, strip.getNumElements());
            }
            cells = buffer;
            stride = all.columns();
            transposeFlag = toTransposeFlag(tile.transposed());
        }

        /** Takes a tile of op(a). */
        void loadTile(DMatrixRMaj a, boolean transpose, int row, int rows, int column, int columns) {
            transposeFlag = toTransposeFlag(transpose);
            if (transpose) {
                loadTile(a, column, columns, row, rows);
            } else {
                loadTile(a, row, rows, column, columns);
            }
        }

        private void loadTile(DMatrixRMaj a, int row, int rows, int column, int columns) {
            if (a instanceof PinnedMatrix pinned) {
                cells = pinned.getBufferAt(row, column);
                stride = a.numCols;
                return;
            }
            cells = buffer;
            stride = columns;
            if (columns == a.numCols) {
                buffer.put(0, a.data, row * columns, rows * columns);
            } else {
                for (int i = 0; i < rows; i++) {
                    buffer.put(i * columns, a.data, (row + i) * a.numCols + column, columns);
                }
            }
        }

        /** Lets a pinned matrix be collected while these buffers wait in the pool. */
        void release() {
            cells = buffer;
        }
    }
}
