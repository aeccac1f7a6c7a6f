package parallax.numerics.internal.linalg;

import java.nio.DoubleBuffer;
import parallax.numerics.internal.blas.Blas;

/** A square matrix off the heap, stored by columns, whose blocks BLAS reads in place. */
final class NativeMatrix {
    /** A call of BLAS has at most this many matrices. */
    private static final int MAX_ARGUMENTS = 3;

    final DoubleBuffer cells;
    private final int size;
    private final DoubleBuffer[] views = new DoubleBuffer[MAX_ARGUMENTS];
    private int nextView;

    NativeMatrix(int size) {
        this.size = size;
        cells = Blas.allocateOffHeap(size * size);
        for (int view = 0; view < views.length; view++) {
            views[view] = cells.duplicate();
        }
    }

    /** The block that begins at a cell, valid for one call of BLAS. JavaCPP passes a buffer from its position. */
    DoubleBuffer getBlock(int row, int column) {
        nextView = (nextView + 1) % views.length;
        return views[nextView].position(column * size + row);
    }

    double get(int row, int column) {
        return cells.get(column * size + row);
    }

    void set(int row, int column, double value) {
        cells.put(column * size + row, value);
    }

    /** Overwrites the lower triangle with a packed one. */
    void readPacked(double[] packed) {
        for (int column = 0, cell = 0; column < size; cell += size - column, column++) {
            cells.put(column * (size + 1), packed, cell, size - column);
        }
    }

    /** Copies the lower triangle into {@code packed}, from {@code offset} on. */
    void writePacked(double[] packed, int offset) {
        for (int column = 0, cell = offset; column < size; cell += size - column, column++) {
            cells.get(column * (size + 1), packed, cell, size - column);
        }
    }
}
