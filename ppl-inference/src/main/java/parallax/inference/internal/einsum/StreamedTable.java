package parallax.inference.internal.einsum;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/** A matrix that is never stored, and is known only by its products. A {@link Contraction} takes it as a {@link DenseArray#streamed} array. */
@FunctionalInterface
public interface StreamedTable {
    /** The table, or its transpose, times {@code matrix}. */
    DMatrixRMaj multiply(boolean isTransposed, DMatrixRMaj matrix);

    /**
     * The other operands of a product with a table, as the matrix {@code scale} times {@code left} times the transpose of {@code right}.
     * The two are the very matrices by which a contraction of those operands multiplies the table.
     */
    record LowRankFactors(DMatrixRMaj left, DMatrixRMaj right, double scale) {
        /** Takes the labels and the sizes of the table's two axes. No operand may have both labels. */
        public static LowRankFactors of(List<Operand> operands, int[] labels, int[] sizes) {
            List<Operand> left = selectSide(operands, labels[0], true);
            List<Operand> right = selectSide(operands, labels[0], false);
            long shared = combineMasks(left) & combineMasks(right);
            Operand first = collect(left, labels[0], sizes[0], shared);
            Operand second = collect(right, labels[1], sizes[1], shared);
            return new LowRankFactors(toMatrix(first), toMatrix(second), first.scale * second.scale);
        }
    }

    /** The operands with any streamed table multiplied by those along one of its axes: its columns if its rows are kept, and else its rows. */
    static List<Operand> eliminate(List<Operand> operands, long kept) {
        for (Operand table : operands) {
            StreamedTable stream = table.array.stream;
            if (stream != null) {
                List<Operand> others = new ArrayList<>(operands);
                others.remove(table);
                int row = table.labels[0];
                int summed = (kept >>> row & 1) == 0 ? 0 : 1;
                List<Operand> side = selectSide(others, row, summed == 0);
                List<Operand> rest = new ArrayList<>(selectSide(others, row, summed == 1));
                Operand matrix = collect(side, table.labels[summed], table.sizes[summed], kept | combineMasks(rest));
                int[] labels = matrix.labels.clone();
                int[] sizes = matrix.sizes.clone();
                labels[0] = table.labels[1 - summed];
                sizes[0] = table.sizes[1 - summed];
                double[] product = stream.multiply(summed == 0, toMatrix(matrix)).data;
                rest.add(Operand.of(DenseArray.wrap(sizes, product), labels).times(table.scale * matrix.scale));
                return rest;
            }
        }
        return operands;
    }

    private static List<Operand> selectSide(List<Operand> operands, int rowLabel, boolean hasRows) {
        return operands.stream()
                .filter(operand -> operand.has(rowLabel) == hasRows)
                .toList();
    }

    private static long combineMasks(List<Operand> operands) {
        return operands.stream().mapToLong(operand -> operand.mask).reduce(0, (first, second) -> first | second);
    }

    /** The product of one side, along {@code label} and then along those of the {@code needed} labels that it has, in ascending order. */
    private static Operand collect(List<Operand> side, int label, int size, long needed) {
        Operand product = Contraction.of(side, needed | 1L << label);
        int[] labels = IntStream.concat(
                        IntStream.of(label),
                        IntStream.range(0, Long.SIZE).filter(other -> other != label && product.has(other)))
                .toArray();
        int[] sizes = IntStream.of(labels)
                .map(own -> own == label ? size : product.size(own))
                .toArray();
        return Operand.of(product.unscaled().arrange(labels, sizes), labels).times(product.scale);
    }

    private static DMatrixRMaj toMatrix(Operand operand) {
        return operand.array.asMatrix(operand.sizes[0], operand.array.cells.length / operand.sizes[0]);
    }
}
