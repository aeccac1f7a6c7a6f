package parallax.rewrite.internal.analysis;

import java.util.List;
import java.util.Set;
import parallax.graph.Blockwise;
import parallax.graph.Dot;
import parallax.graph.Elementwise;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Gather;
import parallax.graph.Graphs;
import parallax.graph.Leaf;
import parallax.graph.Op;
import parallax.graph.ScalarFunction;
import parallax.graph.Scan;
import parallax.graph.Scatter;
import parallax.graph.internal.sparse.SparseOperation;
import parallax.graph.internal.transform.Speculation;

/** A rough count of the arithmetic in a graph, without compiling it. The unit is one addition in a loop. */
public final class GraphCost {
    private static final double TRANSCENDENTAL_COST = 10;
    private static final double INDEXING_COST = 2;
    /** What one multiply-add costs in a product of two matrices, which is vectorised. */
    private static final double MATRIX_PRODUCT_COST = 0.2;

    private static final Set<ScalarFunction> CHEAP_FUNCTIONS = Set.of(
            Functions.ADD,
            Functions.SUBTRACT,
            Functions.MULTIPLY,
            Functions.ABSORBING_MULTIPLY,
            Functions.POWER,
            Functions.MASK,
            Functions.RESTRICT,
            Functions.STOP_GRADIENT);

    private GraphCost() {}

    public static double estimate(List<Expr> roots) {
        return Graphs.inOrder(Speculation.of(roots).roots()).stream()
                .mapToDouble(GraphCost::estimateNode)
                .sum();
    }

    private static double estimateNode(Expr node) {
        Op op = node.op();
        double cells = node.shape().cells();
        if (op instanceof Elementwise elementwise) {
            return CHEAP_FUNCTIONS.contains(elementwise.function()) ? cells : TRANSCENDENTAL_COST * cells;
        } else if (op instanceof Gather) {
            return node.arg(1).op() instanceof Leaf.Ramp ? 0 : INDEXING_COST * cells;
        } else if (op instanceof Scan scan) {
            return INDEXING_COST * scan.time().size() * estimate(List.of(scan.body()));
        } else if (op instanceof Blockwise blockwise) {
            return blockwise.operation() instanceof SparseOperation sparse
                    ? sparse.estimateCost()
                    : cells * Math.sqrt(blockwise.operation().inputs().get(0).cells()) / 6;
        }
        double domain = op instanceof Leaf ? 0 : Expr.spanOf(node.args()).cells();
        if (op instanceof Dot
                && node.args().stream().allMatch(arg -> arg.shape().cells() * TRANSCENDENTAL_COST < domain)) {
            return MATRIX_PRODUCT_COST * domain;
        }
        return op instanceof Scatter ? INDEXING_COST * domain : domain;
    }
}
