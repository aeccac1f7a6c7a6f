package parallax.inference.meanfield.internal.quadrature;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Leaf;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.linalg.Matrices;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.SparseCells;
import parallax.tensor.Tensor;

/**
 * The known values that a {@link CellDensity} reads, by their nodes in its graph.
 *
 * @param dense each is laid out in the order of the density's shape
 * @param sparse the values that are functions of the cells of {@code matrix}
 * @param matrix null if all values are dense
 */
record KnownCells(
        int rowCount,
        Map<Expr, Tensor> dense,
        Map<Expr, SparseCells> sparse,
        @Nullable SparseRows matrix) {
    static KnownCells of(CellDensity density, Dim row) {
        SparseRows matrix = findMatrix(density);
        Map<Expr, Tensor> dense = new LinkedHashMap<>();
        Map<Expr, SparseCells> sparse = new LinkedHashMap<>();
        for (Expr node : Graphs.inOrder(List.of(density.function(), density.weight()))) {
            Expr known = density.data().getOrDefault(node, node);
            if (known.op() instanceof Leaf.Fill || !known.isConstant()) {
                continue;
            }
            SparseCells cells = findSparseCells(known, density);
            if (cells != null && cells.getMatrix().equals(matrix)) {
                sparse.put(node, cells);
            } else {
                dense.put(node, known.value().arranged(density.shape().sharedWith(known.shape())));
            }
        }
        return new KnownCells(row.size(), dense, sparse, matrix);
    }

    /** The matrix of the data, if most cells have no entry, and the weight is 0 in its missing rows. */
    private static @Nullable SparseRows findMatrix(CellDensity density) {
        SparseCells weights = findSparseCells(density.weight(), density);
        for (Expr data : density.data().values()) {
            SparseCells cells = findSparseCells(data, density);
            if (cells != null) {
                SparseRows matrix = cells.getMatrix();
                long presentRowCount = IntStream.range(0, matrix.rows())
                        .filter(row -> !matrix.isMissingRow(row))
                        .count();
                boolean masksMissingRows =
                        weights != null && weights.getMatrix().equals(matrix) && weights.apply(Double.NaN) == 0;
                return 2L * matrix.getRowStart(matrix.rows()) < presentRowCount * matrix.columns()
                                && (presentRowCount == matrix.rows() || masksMissingRows)
                        ? matrix
                        : null;
            }
        }
        return null;
    }

    private static @Nullable SparseCells findSparseCells(Expr known, CellDensity density) {
        return known.op() instanceof Leaf.Data data && known.shape().equals(density.shape())
                ? data.values().findSparseCells().orElse(null)
                : null;
    }

    /** The listed indices of {@code row}, which is the first dimension of each value that has it. */
    KnownCells selectRows(Dim row, int[] indices) {
        Map<Expr, Tensor> selected = new LinkedHashMap<>(dense);
        selected.replaceAll((node, values) -> {
            if (!node.shape().contains(row)) {
                return values;
            }
            Shape rest = values.shape().without(values.shape().get(0));
            DMatrixRMaj rows = DMatrixRMaj.wrap(rowCount, rest.size(), values.sharedCells());
            return Tensor.wrap(
                    Shape.of(Dim.of(row.name(), indices.length)).with(rest), Matrices.rows(rows, indices).data);
        });
        return new KnownCells(indices.length, selected, sparse, matrix == null ? null : matrix.selectRows(indices));
    }
}
