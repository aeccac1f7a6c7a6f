package parallax.graph.internal.dense;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import parallax.graph.Dot;
import parallax.graph.Elementwise;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.Reduce;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** The lower triangle of a matrix over {@code dim}, column after column along one dimension. */
public record PackedTriangle(Dim dim) {
    public Dim getCellDim() {
        return Dim.of("packed " + dim.name(), Math.toIntExact(dim.size() * (dim.size() + 1L) / 2));
    }

    /** The lower triangle of a matrix. Whatever computes the matrix cell by cell then computes only that half. */
    public Expr pack(Expr matrix) {
        int size = dim.size();
        Expr rows = toIndex(IntStream.range(0, size).flatMap(column -> IntStream.range(column, size)));
        Expr columns = toIndex(IntStream.range(0, size)
                .flatMap(column -> IntStream.range(column, size).map(row -> column)));
        Map<Expr, Expr> packed = new HashMap<>();
        for (Expr node : Graphs.inOrder(List.of(matrix), next -> isCellwise(next) ? next.args() : List.of())) {
            Shape spanned = getSquare().sharedWith(node.shape());
            if (spanned.isScalar()) {
                packed.put(node, node);
            } else if (isCellwise(node)) {
                packed.put(node, node.over(Graphs.lookUp(node.args(), packed)));
            } else {
                List<Expr> indices = spanned.dims().stream()
                        .map(axis -> axis.equals(dim) ? rows : columns)
                        .toList();
                packed.put(node, Indexing.take(node, spanned, indices));
            }
        }
        return Graphs.lookUp(List.of(matrix), packed).get(0);
    }

    private Expr toIndex(IntStream indices) {
        return Expr.of(indices.toArray(), getCellDim());
    }

    private Shape getSquare() {
        return Shape.of(dim, dim.twin());
    }

    /** A product of two thinner matrices is not, since BLAS computes it whole in less time. */
    private boolean isCellwise(Expr node) {
        if (!node.shape().containsAll(getSquare())
                || !node.op().actsOn().sharedWith(getSquare()).isScalar()) {
            return false;
        }
        return node.op() instanceof Elementwise
                || ((node.op() instanceof Reduce || node.op() instanceof Dot)
                        && node.args().stream().anyMatch(arg -> arg.shape().containsAll(getSquare())));
    }
}
