package parallax.tables.internal.format;

import parallax.BadInputException;
import parallax.numerics.internal.Heap;

/** Refuses a matrix that exceeds the heap or the length of an array, before it is allocated. */
public final class Capacity {
    public static final long MAX_CELLS = Integer.MAX_VALUE - 8;

    /** What an id takes while repeats are looked for, in numbers of 8 bytes. */
    private static final int ID_SIZE = 16;

    private static final String REMEDY = "Use fewer rows or columns.";

    private Capacity() {}

    /** Refuses a dense matrix that cannot be held {@code copies} times. */
    public static void requireDense(long rows, long columns, double copies) {
        String size = "about " + rows + " rows of " + columns + " values";
        Heap.require(rows * (copies * columns + ID_SIZE), "reading " + size, REMEDY);
        requireArray(rows * columns, size);
    }

    /** Refuses a sparse matrix whose entries, of 8 bytes each, cannot be held {@code copies} times. */
    public static void requireSparse(long rows, long columns, long entryCount, double copies) {
        String size = entryCount + " nonzero values in " + rows + " rows and " + columns + " columns";
        Heap.require(copies * entryCount + ID_SIZE * ((double) rows + columns), "reading " + size, REMEDY);
        requireArray(Math.max(entryCount, Math.max(rows, columns)), size);
    }

    private static void requireArray(long length, String size) {
        if (length > MAX_CELLS) {
            throw new BadInputException("it has " + size + ", and a view can have at most " + MAX_CELLS + " values.");
        }
    }
}
