package parallax.formats.internal.matrix;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import parallax.numerics.SparseRows;

/** The values of a sparse matrix while it is read. They are floats until one is not exact as a float. */
public final class EntryValues {
    private float[] floats;
    private double @Nullable [] doubles;

    public EntryValues(int entryCount) {
        floats = new float[entryCount];
    }

    public void set(int entry, double value) {
        if (doubles == null && ((float) value == value || Double.isNaN(value))) {
            floats[entry] = (float) value;
            return;
        }
        if (doubles == null) {
            doubles = new double[floats.length];
            Arrays.setAll(doubles, i -> floats[i]);
            floats = new float[0];
        }
        doubles[entry] = value;
    }

    double get(int entry) {
        return doubles == null ? floats[entry] : doubles[entry];
    }

    /** Passes the values to a matrix, without a copy. */
    public SparseRows toMatrix(int columnCount, int[] rowStarts, int[] columnIndices) {
        return doubles == null
                ? SparseRows.wrap(columnCount, rowStarts, columnIndices, floats)
                : SparseRows.wrap(columnCount, rowStarts, columnIndices, doubles);
    }
}
