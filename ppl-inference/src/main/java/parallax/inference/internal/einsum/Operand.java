package parallax.inference.internal.einsum;

import java.util.Arrays;

/**
 * A multiple of an array whose axes have labels, which are numbers under 64. Axes with one label run together, within an
 * operand or between operands. Axes of size 1 are left out, and sets of labels are bit masks.
 */
public final class Operand {
    public static final Operand ONE = of(DenseArray.known(new int[0], new double[] {1}), new int[0]);

    public final DenseArray array;
    final int[] labels;
    final int[] sizes;
    public final long mask;
    final double scale;

    private Operand(DenseArray array, int[] labels, int[] sizes, double scale) {
        this.array = array;
        this.labels = labels;
        this.sizes = sizes;
        this.mask = maskOf(labels);
        this.scale = scale;
    }

    public static Operand of(DenseArray array, int[] labels) {
        int[] kept = new int[labels.length];
        int[] sizes = new int[labels.length];
        int rank = 0;
        for (int axis = 0; axis < labels.length; axis++) {
            if (array.sizes[axis] != 1) {
                kept[rank] = labels[axis];
                sizes[rank++] = array.sizes[axis];
            }
        }
        return new Operand(array, Arrays.copyOf(kept, rank), Arrays.copyOf(sizes, rank), 1);
    }

    public static long maskOf(int[] labels) {
        long mask = 0;
        for (int label : labels) {
            mask |= 1L << label;
        }
        return mask;
    }

    public Operand times(double factor) {
        return new Operand(array, labels, sizes, scale * factor);
    }

    Operand unscaled() {
        return new Operand(array, labels, sizes, 1);
    }

    /** The value of an operand without axes. */
    public double number() {
        return scale * array.cells[0];
    }

    /** Its values along the {@code order} of labels, which have these sizes, summed along any others. That may be its own array. */
    public DenseArray arrange(int[] order, int... targetSizes) {
        if (scale == 1 && Arrays.equals(labels, order) && Arrays.equals(array.sizes, targetSizes)) {
            return array;
        }
        DenseArray arranged = DenseArray.zeros(targetSizes);
        Loops.add(of(arranged, order), this, ONE);
        return arranged;
    }

    boolean has(int label) {
        return (mask >>> label & 1) != 0;
    }

    boolean repeatsLabel() {
        return Long.bitCount(mask) < labels.length;
    }

    /** Those of the requested labels that it has, in its own order and once each. */
    int[] labelsAmong(long requested) {
        int[] found = new int[Long.bitCount(mask & requested)];
        long left = requested;
        int count = 0;
        for (int label : labels) {
            if ((left >>> label & 1) != 0) {
                found[count++] = label;
                left &= ~(1L << label);
            }
        }
        return found;
    }

    /** The size along a label, or 1 if it lacks that. */
    public int size(int label) {
        for (int axis = 0; axis < labels.length; axis++) {
            if (labels[axis] == label) {
                return sizes[axis];
            }
        }
        return 1;
    }

    /** The number of cells along those of the labels that it has. */
    int span(long requested) {
        int span = 1;
        for (int label : labelsAmong(requested)) {
            span *= size(label);
        }
        return span;
    }

    /** The distance between neighbours along a label; along a repeated label, that is down the diagonal. */
    int stride(int label) {
        int stride = 0;
        for (int axis = labels.length - 1, step = 1; axis >= 0; step *= sizes[axis--]) {
            stride += labels[axis] == label ? step : 0;
        }
        return stride;
    }
}
