package parallax.numerics.internal;

import java.util.Arrays;

/** Copies a block of cells between a strided array and a packed array, without allocating. */
public final class Transfer {
    private final int[] lineStarts;
    private final int lineLength;
    private final int stride;

    /** Prepares copies of a block with these sizes and strides, the last axis running fastest. */
    public Transfer(int[] sizes, int[] strides) {
        // A line takes in as many trailing axes as are evenly spaced, so a packed block is one line.
        stride = sizes.length == 0 ? 1 : strides[sizes.length - 1];
        int length = 1;
        int outer = sizes.length;
        while (outer > 0 && strides[outer - 1] == (long) length * stride) {
            length *= sizes[--outer];
        }
        int lineCount = 1;
        for (int axis = 0; axis < outer; axis++) {
            lineCount *= sizes[axis];
        }
        lineStarts = listPositions(0, Arrays.copyOf(sizes, outer), strides, lineCount);
        lineLength = length;
    }

    /** Returns the position of each of the {@code cellCount} cells of a block that starts at {@code offset}. */
    public static int[] listPositions(int offset, int[] sizes, int[] strides, int cellCount) {
        int[] positions = new int[cellCount];
        if (cellCount == 0) {
            return positions;
        }
        positions[0] = offset;
        for (int axis = sizes.length - 1, filled = 1; axis >= 0; filled *= sizes[axis--]) {
            for (int cell = filled; cell < filled * sizes[axis]; cell++) {
                positions[cell] = positions[cell - filled] + strides[axis];
            }
        }
        return positions;
    }

    /** Packs the block that starts at {@code start} in {@code memory}. */
    public void read(double[] memory, int start, double[] packed) {
        for (int line = 0; line < lineStarts.length; line++) {
            copy(memory, start + lineStarts[line], stride, packed, line * lineLength, 1, lineLength);
        }
    }

    /** Unpacks into the block that starts at {@code start} in {@code memory}. */
    public void write(double[] packed, double[] memory, int start) {
        for (int line = 0; line < lineStarts.length; line++) {
            copy(packed, line * lineLength, 1, memory, start + lineStarts[line], stride, lineLength);
        }
    }

    /** Copies {@code length} cells between two strided lines. */
    public static void copy(
            double[] source, int from, int fromStride, double[] target, int to, int toStride, int length) {
        if (fromStride == 1 && toStride == 1) {
            System.arraycopy(source, from, target, to, length);
            return;
        }
        for (int i = 0; i < length; i++) {
            target[to + i * toStride] = source[from + i * fromStride];
        }
    }
}
