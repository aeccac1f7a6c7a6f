package parallax.rewrite.internal.analysis;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Leaf;
import parallax.graph.internal.transform.Selection;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Equivalence classes of rows that hold equal data, numbered in order of first appearance. */
public final class RowPartition {
    private record Key(int classIndex, double value) {}

    private final Dim row;
    private final int[] classIndices;
    private final Dim classes;

    private RowPartition(Dim row, int[] classIndices, int classCount) {
        this.row = row;
        this.classIndices = classIndices;
        classes = Dim.of(row.name() + " distinct", classCount);
    }

    /**
     * The constants through which {@code values} vary along {@code row}. Rows that agree in those have equal values, whatever the
     * unknowns are. Empty if a value has an unknown for each row, or mixes rows.
     */
    public static Optional<Set<Expr>> findRowData(Dim row, List<Expr> values) {
        Set<Expr> data = new LinkedHashSet<>();
        for (Expr node : Graphs.inOrder(values, parent -> parent.shape().contains(row) ? parent.args() : List.of())) {
            if (!node.shape().contains(row) || node.op() instanceof Leaf.Fill) {
                continue;
            }
            if (node.isConstant()) {
                data.add(node);
            } else if (node.op().actsOn().contains(row)) {
                return Optional.empty();
            }
        }
        return Optional.of(data);
    }

    /** Partitions the rows by the constants in {@code data}. Empty if that gives more than {@code maxClassCount} classes. */
    public static Optional<RowPartition> of(Dim row, Set<Expr> data, int maxClassCount) {
        Optional<RowPartition> partition = Optional.of(new RowPartition(row, new int[row.size()], 1));
        for (Expr constant : data) {
            Tensor table = constant.value().arranged(Shape.of(row).with(constant.shape()));
            int width = constant.shape().without(row).size();
            for (int column = 0; column < width && partition.isPresent(); column++) {
                int offset = column;
                partition = partition.get().refine(index -> table.cell(index * width + offset), maxClassCount);
            }
        }
        return partition;
    }

    private Optional<RowPartition> refine(IntToDoubleFunction column, int maxClassCount) {
        Map<Key, Integer> indicesByKey = new HashMap<>();
        int[] refined = new int[row.size()];
        for (int index = 0; index < refined.length; index++) {
            Key key = new Key(classIndices[index], column.applyAsDouble(index));
            refined[index] = indicesByKey.computeIfAbsent(key, first -> indicesByKey.size());
            if (refined[index] >= maxClassCount) {
                return Optional.empty();
            }
        }
        return Optional.of(new RowPartition(row, refined, indicesByKey.size()));
    }

    /** The dimension of the classes. */
    public Dim getClasses() {
        return classes;
    }

    public int getClassIndex(int rowIndex) {
        return classIndices[rowIndex];
    }

    /** A value that is equal within each class, computed once for each. */
    public Expr select(Expr value) {
        int[] representatives = new int[classes.size()];
        for (int index = 0; index < classIndices.length; index++) {
            representatives[classIndices[index]] = index;
        }
        return Selection.take(List.of(value), row, Expr.of(representatives, classes))
                .get(0);
    }

    /** The sum of a value over the rows of each class. */
    public Expr sumByClass(Expr value) {
        return value.expand(Shape.of(row)).sumByGroup(classes, Expr.of(classIndices, row));
    }

    /** The value of each row's class. */
    public Expr repeatByRow(Expr value) {
        return value.take(classes, Expr.of(classIndices, row));
    }
}
