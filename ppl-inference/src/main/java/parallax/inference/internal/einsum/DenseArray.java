package parallax.inference.internal.einsum;

import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.graph.Expr;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.linalg.Matrices;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Numbers along axes that are known by position, the last running fastest. An axis of size 1 stands for any size. Once
 * filled an array never changes, so what was computed from it can be kept with it.
 */
public final class DenseArray {
    public final int[] sizes;
    public final double[] cells;
    /** Stands for this array in a key, without keeping its cells alive. */
    final Object identity = new Object();

    private final boolean isConstant;
    private final Map<Object, SoftReference<DenseArray>> derived = new HashMap<>(4);

    /** Null unless the array is {@link #streamed}. */
    public final @Nullable StreamedTable stream;

    private DenseArray(int[] sizes, double[] cells, boolean isConstant) {
        this(sizes, cells, isConstant, null);
    }

    private DenseArray(int[] sizes, double[] cells, boolean isConstant, @Nullable StreamedTable stream) {
        this.stream = stream;
        this.sizes = sizes;
        this.cells = cells;
        this.isConstant = isConstant;
    }

    public static DenseArray zeros(int... sizes) {
        return wrap(sizes, new double[requireRoom(sizes)]);
    }

    /** Refuses an array that the heap could not hold, and returns its number of cells. */
    static int requireRoom(int... sizes) {
        double cells = 1;
        for (int size : sizes) {
            cells *= size;
        }
        Heap.require(cells, "A table of the approximation", "Fit with `Svi`, which keeps no covariance matrices.");
        return Math.toIntExact((long) cells);
    }

    public static DenseArray wrap(int[] sizes, double[] cells) {
        return new DenseArray(sizes, cells, false);
    }

    /** Data, which keeps nothing that was computed from it, since that would pile up over a fit. */
    public static DenseArray known(int[] sizes, double[] cells) {
        return new DenseArray(sizes, cells, true);
    }

    /** A table without cells, which only a {@link Contraction} can use. */
    public static DenseArray streamed(int[] sizes, StreamedTable stream) {
        return new DenseArray(sizes, new double[0], true, stream);
    }

    public static int[] sizesOf(Shape shape) {
        int[] sizes = new int[shape.rank()];
        Arrays.setAll(sizes, axis -> shape.get(axis).size());
        return sizes;
    }

    public static int[] join(int[] first, int[] second) {
        int[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }

    boolean isKnown() {
        return isConstant;
    }

    boolean isCached(Object key) {
        return derived.containsKey(key);
    }

    /** What {@code computation} gives, which is run again only if memory was short. */
    public DenseArray cache(Object key, Supplier<DenseArray> computation) {
        SoftReference<DenseArray> earlier = derived.get(key);
        DenseArray result = earlier == null ? null : earlier.get();
        if (result == null) {
            result = computation.get();
            if (!isConstant) {
                derived.put(key, new SoftReference<>(result));
            }
        }
        return result;
    }

    /** Releases what was computed from this array. */
    public void clear() {
        derived.clear();
    }

    /** The number of cells along the axes from {@code from} up to but not including {@code to}. */
    public int span(int from, int to) {
        int span = 1;
        for (int axis = from; axis < to; axis++) {
            span *= sizes[axis];
        }
        return span;
    }

    /** Zeros of the same sizes. */
    public DenseArray createLike() {
        return wrap(sizes, new double[cells.length]);
    }

    public DenseArray map(DoubleUnaryOperator function) {
        return generate(cell -> function.applyAsDouble(cells[cell]));
    }

    /** An array of the same sizes. */
    public DenseArray generate(IntToDoubleFunction cell) {
        double[] values = new double[cells.length];
        Arrays.setAll(values, cell);
        return wrap(sizes, values);
    }

    /** Each cell times the multiplier of its index along {@code axis}. */
    public DenseArray scale(int axis, double[] multipliers) {
        int inner = span(axis + 1, sizes.length);
        double[] scaled = new double[cells.length];
        for (int cell = 0; cell < scaled.length; ) {
            for (double multiplier : multipliers) {
                for (int end = cell + inner; cell < end; cell++) {
                    scaled[cell] = multiplier * cells[cell];
                }
            }
        }
        return wrap(sizes, scaled);
    }

    /** The sum of the cells at each index of {@code axis}. */
    public double[] sumByIndex(int axis) {
        int inner = span(axis + 1, sizes.length);
        double[] sums = new double[sizes[axis]];
        for (int cell = 0; cell < cells.length; cell++) {
            sums[cell / inner % sums.length] += cells[cell];
        }
        return sums;
    }

    /** These positions of an axis. */
    public DenseArray select(int axis, int[] positions) {
        int outer = span(0, axis);
        int inner = span(axis + 1, sizes.length);
        int[] fewer = sizes.clone();
        fewer[axis] = positions.length;
        double[] picked = new double[outer * positions.length * inner];
        for (int line = 0, at = 0; line < outer; line++) {
            for (int position : positions) {
                System.arraycopy(cells, (line * sizes[axis] + position) * inner, picked, at, inner);
                at += inner;
            }
        }
        return new DenseArray(fewer, picked, isConstant);
    }

    /** This array with a new position of an axis. */
    public DenseArray withZerosAt(int axis, int index) {
        int[] wider = sizes.clone();
        wider[axis]++;
        DenseArray result = zeros(wider);
        int inner = span(axis + 1, sizes.length);
        for (int line = 0, lines = span(0, axis + 1); line < lines; line++) {
            int skipped = line / sizes[axis] + (line % sizes[axis] < index ? 0 : 1);
            System.arraycopy(cells, line * inner, result.cells, (line + skipped) * inner, inner);
        }
        return result;
    }

    /** The same values without repeats: each axis along which nothing changes shrinks to size 1. */
    public DenseArray withoutRepeats() {
        DenseArray smaller = this;
        for (int axis = 0; axis < sizes.length; axis++) {
            smaller = sizes[axis] > 1 && smaller.repeatsAlong(axis) ? smaller.select(axis, new int[1]) : smaller;
        }
        return smaller;
    }

    private boolean repeatsAlong(int axis) {
        int inner = span(axis + 1, sizes.length);
        int line = inner * sizes[axis];
        for (int start = 0; start < cells.length; start += line) {
            if (!Arrays.equals(cells, start, start + line - inner, cells, start + inner, start + line)) {
                return false;
            }
        }
        return true;
    }

    /** This array with its axes of size 1 filled out. */
    public DenseArray broadcast(int[] full) {
        if (Arrays.equals(sizes, full)) {
            return this;
        }
        DenseArray result = zeros(full);
        int[] labels = Matrices.indices(full.length);
        Loops.add(Operand.of(result, labels), Operand.of(this, labels), Operand.ONE);
        return result;
    }

    public DMatrixRMaj asMatrix(int rows, int columns) {
        return DMatrixRMaj.wrap(rows, columns, cells);
    }

    /** These numbers as a graph constant over the dimensions, less those along which the array is only repeated. */
    public Expr over(List<Dim> dims) {
        List<Dim> varying = new ArrayList<>();
        for (int axis = 0; axis < sizes.length; axis++) {
            if (sizes[axis] == dims.get(axis).size()) {
                varying.add(dims.get(axis));
            }
        }
        return Expr.of(Tensor.wrap(Shape.of(varying), cells));
    }
}
