package parallax.graph;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import parallax.BadInputException;
import parallax.tensor.Dim;
import parallax.tensor.Layout;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Index arithmetic shared by {@link Gather} and {@link Scatter}, and the moves that are built from them. */
public final class Indexing {
    private Indexing() {}

    /** Turns a computed index into a position, or throws. Generated code calls this too. */
    public static int position(double index, int size) {
        int position = (int) index;
        if (position != index || position < 0 || position >= size) {
            throw new BadInputException("Index " + index + " is not a whole number from 0 to " + (size - 1) + ".");
        }
        return position;
    }

    /** {@code start + step * i} at each position i of a dimension. */
    public static Expr ramp(int start, int step, Dim dim) {
        return new Leaf.Ramp(new Layout(start, Map.of(dim, step)), Shape.of(dim)).applyTo(List.of());
    }

    /** {@code start} plus each cell's position in the flat storage of {@code shape}. */
    public static Expr flatIndex(int start, Shape shape) {
        return new Leaf.Ramp(Layout.packed(start, shape), shape).applyTo(List.of());
    }

    /** Picks from {@code source} at one index per dimension, all at once. */
    public static Expr take(Expr source, Shape dims, List<Expr> indices) {
        return new Gather(dims).applyTo(withFirst(source, indices));
    }

    /** Adds {@code values} into zeros at one index per dimension. The indices' own dimensions are used up. */
    public static Expr scatter(Expr values, Shape dims, List<Expr> indices) {
        return new Scatter(dims, Expr.spanOf(indices)).applyTo(withFirst(values, indices));
    }

    /** Lays blocks end to end along {@code whole}. Each part's block is the shape at the same index in the list. */
    public static Expr join(Dim whole, List<Expr> parts, List<Shape> blocks) {
        int length = blocks.stream().mapToInt(Shape::size).sum();
        if (length != whole.size()) {
            throw new BadInputException("Parts with " + length + " cells in all do not fill " + whole + ".");
        }
        Expr joined = Expr.fill(0, Shape.of(whole));
        int start = 0;
        for (int part = 0; part < parts.size(); part++) {
            Shape block = blocks.get(part);
            Expr values = parts.get(part).requiring(block);
            joined = joined.plus(scatter(values, Shape.of(whole), List.of(flatIndex(start, block))));
            start += block.size();
        }
        return joined;
    }

    /** At each position of {@code time}, the value at the position before it; at the first, {@code initial}. */
    public static Expr lag(Expr values, Dim time, Expr initial) {
        return Expr.where(Expr.index(time).greaterThan(0), values.take(time, previousIndex(time)), initial);
    }

    /** At each position, the index of the one before it; at the first, 0. */
    public static Expr previousIndex(Dim time) {
        return Expr.index(time).minus(1).max(0);
    }

    /** The dimension along which a node takes its first argument at the {@link #previousIndex}, if it does. */
    public static Optional<Dim> findLagDim(Expr node) {
        if (node.op() instanceof Gather gather
                && gather.dims().rank() == 1
                && node.arg(1).isConstant()
                && node.arg(1).shape().equals(gather.dims())) {
            Dim time = gather.dims().get(0);
            return node.arg(1).equalTo(previousIndex(time)).isAll(1) ? Optional.of(time) : Optional.empty();
        }
        return Optional.empty();
    }

    /** A dimension like {@code dim}, and unlike its twin and any in {@code taken}. */
    public static Dim spare(Dim dim, Shape taken) {
        Dim spare = dim.twin().twin();
        while (taken.contains(spare)) {
            spare = spare.twin();
        }
        return spare;
    }

    private static List<Expr> withFirst(Expr first, List<Expr> rest) {
        List<Expr> args = new ArrayList<>(rest);
        args.add(0, first);
        return args;
    }

    /** The dimension of each index that just counts along it; other indices are left out. */
    static List<Dim> plainIndexDims(List<Expr> indices) {
        List<Dim> dims = new ArrayList<>();
        for (Expr index : indices) {
            if (index.op() instanceof Leaf.Ramp ramp
                    && ramp.shape().rank() == 1
                    && ramp.steps().equals(Layout.packed(0, ramp.shape()))) {
                dims.add(ramp.shape().get(0));
            }
        }
        return dims;
    }

    static void checkRanges(Shape dims, List<Expr> indices) {
        for (int axis = 0; axis < dims.rank(); axis++) {
            if (indices.get(axis).isConstant()) {
                checkRange(dims.get(axis), indices.get(axis).value());
            }
        }
    }

    private static void checkRange(Dim dim, Tensor index) {
        int bad = index.find(value -> value != Math.rint(value) || value < 0 || value >= dim.size());
        if (bad >= 0) {
            throw new BadInputException("The index" + index.shape().labelOf(bad) + " into \"" + dim.name() + "\" is "
                    + index.cell(bad) + ", but must be a whole number from 0 to " + (dim.size() - 1) + ".");
        }
    }

    /** For each cell of {@code domain}, the cell of a tensor over {@code indexed} that the indices point to. */
    static int[] cells(Shape indexed, Shape dims, List<Tensor> indices, Shape domain) {
        Layout layout = Layout.packed(0, indexed);
        Map<Dim, Integer> kept = new HashMap<>(layout.strides());
        kept.keySet().removeAll(dims.dims());
        int[] cells = new Layout(0, kept).positions(domain);
        for (int axis = 0; axis < dims.rank(); axis++) {
            Tensor index = indices.get(axis).arranged(domain);
            int stride = layout.stride(dims.get(axis));
            for (int cell = 0; cell < cells.length; cell++) {
                cells[cell] +=
                        stride * position(index.cell(cell), dims.get(axis).size());
            }
        }
        return cells;
    }
}
