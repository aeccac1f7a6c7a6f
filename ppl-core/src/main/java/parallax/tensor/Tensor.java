package parallax.tensor;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.Transfer;

/** An immutable array of numbers over named dimensions. */
public final class Tensor {
    private static final int MAX_PRINTED_CELLS = 12;

    private final Shape shape;

    /** Empty if the tensor is sparse. */
    private final double[] cells;

    private final @Nullable SparseCells sparse;

    private Tensor(Shape shape, SparseCells sparse) {
        this.shape = shape;
        this.cells = new double[0];
        this.sparse = sparse;
    }

    private Tensor(Shape shape, double[] cells) {
        if (cells.length != shape.cells()) {
            throw new BadInputException(
                    shape.isScalar()
                            ? cells.length
                                    + " values are given without a dimension. Pass one after the array, such as m.dim(\"row\", "
                                    + cells.length + ")."
                            : cells.length + " values do not fill " + shape + ".");
        }
        this.shape = shape;
        this.cells = cells;
        this.sparse = null;
    }

    /** A single number. */
    public static Tensor of(double value) {
        return new Tensor(Shape.SCALAR, new double[] {value});
    }

    /** A copy of {@code values}, in which the last dimension runs fastest. */
    public static Tensor of(double[] values, Dim... dims) {
        return new Tensor(Shape.of(dims), values.clone());
    }

    /** A copy of {@code values}, in which the last dimension runs fastest. */
    public static Tensor of(int[] values, Dim... dims) {
        return new Tensor(Shape.of(dims), Arrays.stream(values).asDoubleStream().toArray());
    }

    /** A copy of a table with one array per row. */
    public static Tensor of(double[][] rows, Dim row, Dim column) {
        if (rows.length != row.size()) {
            throw new BadInputException(rows.length + " rows do not fill " + row + ".");
        }
        Shape shape = Shape.of(row, column);
        double[] cells = new double[shape.size()];
        for (int i = 0; i < rows.length; i++) {
            if (rows[i].length != column.size()) {
                throw new BadInputException("Row " + row.label(i) + " has " + rows[i].length
                        + " values, which do not fill " + column + ".");
            }
            System.arraycopy(rows[i], 0, cells, i * column.size(), column.size());
        }
        return new Tensor(shape, cells);
    }

    /**
     * A table that stays sparse under cellwise arithmetic with itself and with numbers, and as the data of a non-conjugate likelihood
     * in mean-field inference. Any other use makes a dense copy, and is refused if the heap cannot hold that.
     */
    public static Tensor of(SparseRows matrix, Dim row, Dim column) {
        Shape shape = Shape.of(row, column);
        if (matrix.rows() != row.size() || matrix.columns() != column.size()) {
            throw new BadInputException(
                    "A matrix of " + matrix.rows() + " x " + matrix.columns() + " cells does not fill " + shape + ".");
        }
        return new Tensor(shape, SparseCells.of(matrix));
    }

    /** Takes over {@code cells} without a copy. The caller must not change them afterwards. */
    public static Tensor wrap(Shape shape, double[] cells) {
        return new Tensor(shape, cells);
    }

    /** Computes each cell from its position in flat storage. */
    public static Tensor generate(Shape shape, IntToDoubleFunction cell) {
        double[] cells = new double[shape.size()];
        Arrays.setAll(cells, cell);
        return new Tensor(shape, cells);
    }

    /** Copies the tensors with these shapes that lie end to end in {@code cells}. */
    public static List<Tensor> split(double[] cells, List<Shape> shapes) {
        List<Tensor> parts = new ArrayList<>();
        int start = 0;
        for (Shape shape : shapes) {
            parts.add(new Tensor(shape, Arrays.copyOfRange(cells, start, start + shape.size())));
            start += shape.size();
        }
        return parts;
    }

    /** The dimensions, in storage order. */
    public Shape shape() {
        return shape;
    }

    /** The number of cells. */
    public int size() {
        return sparse == null ? cells.length : shape.size();
    }

    /** The value at one index per dimension; with no index, the value of a scalar. */
    public double get(int... index) {
        return cell(shape.cellOf(index));
    }

    /** The value at a position in flat storage. */
    public double cell(int position) {
        return sparse == null ? cells[position] : sparse.get(position);
    }

    /** The first position in flat storage whose value passes the test, or -1. */
    public int find(DoublePredicate test) {
        if (sparse != null) {
            return sparse.find(test);
        }
        for (int cell = 0; cell < cells.length; cell++) {
            if (test.test(cells[cell])) {
                return cell;
            }
        }
        return -1;
    }

    /** A copy of the cells, the last dimension running fastest. */
    public double[] toArray() {
        return sharedCells().clone();
    }

    /** The cells themselves, for reading data that is too large to copy. The caller must not change them. */
    public double[] sharedCells() {
        return sparse == null ? cells : sparse.toDense();
    }

    /** The storage of a sparse tensor. */
    public Optional<SparseCells> findSparseCells() {
        return Optional.ofNullable(sparse);
    }

    /** Copies the cells into {@code target}, from {@code start} on. */
    public void copyTo(double[] target, int start) {
        System.arraycopy(sharedCells(), 0, target, start, size());
    }

    /** A copy as a matrix whose rows run along the given dimensions, and whose columns run along the others. */
    public DMatrixRMaj toMatrix(Shape rows) {
        return DMatrixRMaj.wrap(
                rows.size(),
                shape.without(rows).size(),
                arranged(rows.with(shape)).toArray());
    }

    /** The same values in another order of dimensions, repeated along any that are new. */
    public Tensor arranged(Shape order) {
        if (order.equals(shape)) {
            return this;
        }
        if (!order.containsAll(shape)) {
            throw new BadInputException("A value over " + shape + " cannot be laid out as " + order + ".");
        }
        return read(Layout.packed(0, shape), order, 0);
    }

    /** The values at one position of a dimension, which the result lacks. */
    public Tensor at(Dim dim, int index) {
        if (!shape.contains(dim)) {
            throw new BadInputException("A value over " + shape + " has no dimension " + dim + ".");
        }
        Layout layout = Layout.packed(0, shape);
        return read(layout, shape.without(dim), layout.stride(dim) * Objects.checkIndex(index, dim.size()));
    }

    /** The function's value for each cell. */
    public Tensor map(DoubleUnaryOperator function) {
        return sparse != null
                ? new Tensor(shape, sparse.map(function))
                : generate(shape, cell -> function.applyAsDouble(cells[cell]));
    }

    /** The operator's value for each pair of cells, if both tensors have one shape and one sparse matrix. */
    public Optional<Tensor> combineSparse(Tensor other, DoubleBinaryOperator operator) {
        return sparse == null || other.sparse == null || !shape.equals(other.shape)
                ? Optional.empty()
                : sparse.combine(other.sparse, operator).map(combined -> new Tensor(shape, combined));
    }

    private Tensor read(Layout layout, Shape block, int start) {
        double[] packed = new double[block.size()];
        new Transfer(block.sizes(), layout.strides(block)).read(sharedCells(), start, packed);
        return new Tensor(block, packed);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Tensor tensor
                && shape.equals(tensor.shape)
                && combineSparse(tensor, (first, second) -> Double.compare(first, second))
                        .map(comparison -> comparison.find(order -> order != 0) < 0)
                        .orElseGet(() -> Arrays.equals(sharedCells(), tensor.sharedCells()));
    }

    @Override
    public int hashCode() {
        // A sample of the cells, so that hashing large data stays cheap.
        int hash = shape.hashCode();
        for (int cell = 0; cell < size(); cell += 1 + size() / 16) {
            hash = 31 * hash + Double.hashCode(cell(cell));
        }
        return hash;
    }

    @Override
    public String toString() {
        if (shape.isScalar()) {
            return Double.toString(cells[0]);
        }
        String shown = Arrays.toString(IntStream.range(0, Math.min(size(), MAX_PRINTED_CELLS))
                .mapToDouble(this::cell)
                .toArray());
        return shape + " " + (size() > MAX_PRINTED_CELLS ? shown.replace("]", ", ...]") : shown);
    }
}
