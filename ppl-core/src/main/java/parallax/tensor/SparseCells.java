package parallax.tensor;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.Optional;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import parallax.numerics.SparseRows;

/**
 * The storage of a sparse {@link Tensor}: a function of each cell of a sparse matrix. Cellwise arithmetic composes the function, so
 * masks and checks of the data take no memory.
 */
public final class SparseCells {
    private static final int MAX_LISTED_VALUE = 1 << 24;

    private final SparseRows matrix;
    private final DoubleUnaryOperator function;

    /** The values that occur in the matrix, if all are counts or NaN. A search then need not scan the entries. */
    private final double @Nullable [] distinctValues;

    private final double[] smallCountResults = new double[64];
    private double @Nullable [] dense;

    private SparseCells(SparseRows matrix, DoubleUnaryOperator function, double @Nullable [] distinctValues) {
        this.matrix = matrix;
        this.function = function;
        this.distinctValues = distinctValues;
        Arrays.setAll(smallCountResults, count -> function.applyAsDouble(count));
    }

    static SparseCells of(SparseRows matrix) {
        return new SparseCells(matrix, value -> value, findDistinctValues(matrix));
    }

    private static double @Nullable [] findDistinctValues(SparseRows matrix) {
        BitSet counts = new BitSet();
        long missingRowCount =
                IntStream.range(0, matrix.rows()).filter(matrix::isMissingRow).count();
        int entryCount = matrix.getRowStart(matrix.rows());
        counts.set(0, entryCount < (matrix.rows() - missingRowCount) * matrix.columns());
        boolean hasMissing = missingRowCount > 0;
        for (int entry = 0; entry < entryCount; entry++) {
            double value = matrix.getValue(entry);
            if (Double.isNaN(value)) {
                hasMissing = true;
            } else if (value == (int) value && value > 0 && value < MAX_LISTED_VALUE) {
                counts.set((int) value);
            } else {
                return null;
            }
        }
        return DoubleStream.concat(
                        counts.stream().asDoubleStream(),
                        hasMissing ? DoubleStream.of(Double.NaN) : DoubleStream.empty())
                .toArray();
    }

    /** The matrix, whose cells are the arguments of {@link #apply}. */
    public SparseRows getMatrix() {
        return matrix;
    }

    /** The tensor's value where the matrix has {@code storedValue}. */
    public double apply(double storedValue) {
        int count = (int) storedValue;
        return count == storedValue && count >= 0 && count < smallCountResults.length
                ? smallCountResults[count]
                : function.applyAsDouble(storedValue);
    }

    double get(int position) {
        return apply(matrix.get(position / matrix.columns(), position % matrix.columns()));
    }

    SparseCells map(DoubleUnaryOperator next) {
        return new SparseCells(matrix, function.andThen(next), distinctValues);
    }

    /** Empty unless both have the same matrix. */
    Optional<SparseCells> combine(SparseCells other, DoubleBinaryOperator operator) {
        return matrix.equals(other.matrix)
                ? Optional.of(new SparseCells(
                        matrix, value -> operator.applyAsDouble(apply(value), other.apply(value)), distinctValues))
                : Optional.empty();
    }

    int find(DoublePredicate test) {
        DoublePredicate passes = value -> test.test(apply(value));
        if (distinctValues != null && Arrays.stream(distinctValues).noneMatch(passes)) {
            return -1;
        }
        for (int row = 0; row < matrix.rows(); row++) {
            boolean backgroundPasses = passes.test(getBackground(row));
            int column = 0;
            int end = matrix.getRowStart(row + 1);
            for (int entry = matrix.getRowStart(row);
                    entry < end && !(backgroundPasses && column < matrix.getColumn(entry));
                    entry++) {
                if (passes.test(matrix.getValue(entry))) {
                    return row * matrix.columns() + matrix.getColumn(entry);
                }
                column = matrix.getColumn(entry) + 1;
            }
            if (backgroundPasses && column < matrix.columns()) {
                return row * matrix.columns() + column;
            }
        }
        return -1;
    }

    /** The matrix's value in the cells of a row that have no entry. */
    private double getBackground(int row) {
        return matrix.isMissingRow(row) ? Double.NaN : 0;
    }

    /** The sum of each column. */
    public double[] sumColumns() {
        double[] sums = new double[matrix.columns()];
        int missingRowCount = (int)
                IntStream.range(0, matrix.rows()).filter(matrix::isMissingRow).count();
        int[] entryCounts = new int[sums.length];
        for (int entry = 0; entry < matrix.getRowStart(matrix.rows()); entry++) {
            sums[matrix.getColumn(entry)] += apply(matrix.getValue(entry));
            entryCounts[matrix.getColumn(entry)]++;
        }
        for (int column = 0; column < sums.length; column++) {
            int zeroCount = matrix.rows() - missingRowCount - entryCounts[column];
            sums[column] += (zeroCount == 0 ? 0 : zeroCount * apply(0))
                    + (missingRowCount == 0 ? 0 : missingRowCount * apply(Double.NaN));
        }
        return sums;
    }

    /** All cells, which are computed once. */
    synchronized double[] toDense() {
        if (dense == null) {
            double[] cells = matrix.toMatrix().data;
            Arrays.setAll(cells, cell -> apply(cells[cell]));
            dense = cells;
        }
        return Objects.requireNonNull(dense);
    }
}
