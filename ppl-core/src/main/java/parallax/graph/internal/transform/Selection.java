package parallax.graph.internal.transform;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.tensor.Dim;

/** Picks positions of a dimension as early in a graph as possible, so that the others are never computed. */
public final class Selection {
    private Selection() {}

    /** The same values as {@code root.take(dim, positions)} for each root. A root without the dimension is unchanged. */
    public static List<Expr> take(List<Expr> roots, Dim dim, Expr positions) {
        Map<Expr, Expr> picked = new HashMap<>();
        for (Expr node : Graphs.inOrder(roots)) {
            if (!node.shape().contains(dim)) {
                picked.put(node, node);
            } else if (node.op().actsOn().contains(dim)) {
                picked.put(node, node.take(dim, positions));
            } else {
                picked.put(node, node.over(Graphs.lookUp(node.args(), picked)));
            }
        }
        return Graphs.lookUp(roots, picked);
    }
}
