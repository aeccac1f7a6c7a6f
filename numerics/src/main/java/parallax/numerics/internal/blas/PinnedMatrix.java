package parallax.numerics.internal.blas;

import java.lang.ref.WeakReference;
import java.nio.DoubleBuffer;
import java.util.Map;
import java.util.WeakHashMap;
import org.ejml.data.DMatrixRMaj;

/** A matrix that never changes, with a copy off the heap that BLAS reads in place. For one thread at a time. */
@SuppressWarnings({"serial", "unchecked"}) // It is never serialised, and inherits EJML's unchecked copy methods.
final class PinnedMatrix extends DMatrixRMaj {
    /** Equal matrices share one copy, so that a product, its gradient and every chain read the same cache lines. */
    private static final Map<DoubleBuffer, WeakReference<DoubleBuffer>> COPIES = new WeakHashMap<>();

    /** Keeps the entry of {@link #COPIES} alive. Its position never changes, since equality depends on that. */
    private final DoubleBuffer shared;

    private final DoubleBuffer cells;

    PinnedMatrix(DMatrixRMaj matrix) {
        data = matrix.data;
        numRows = matrix.numRows;
        numCols = matrix.numCols;
        shared = intern(DoubleBuffer.wrap(data, 0, getNumElements()));
        cells = shared.duplicate();
    }

    private static synchronized DoubleBuffer intern(DoubleBuffer values) {
        WeakReference<DoubleBuffer> reference = COPIES.get(values);
        DoubleBuffer copy = reference == null ? null : reference.get();
        if (copy == null) {
            copy = Blas.allocateOffHeap(values.limit()).put(values).flip();
            COPIES.put(copy, new WeakReference<>(copy));
        }
        return copy;
    }

    /** The copy from one cell on. JavaCPP passes a buffer from its position. */
    DoubleBuffer getBufferAt(int row, int column) {
        return cells.position(row * numCols + column);
    }
}
