package parallax.compiler.optimize;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Scatter;

/** Finds sums of scatters, whose terms can all add into one buffer. Joining n parts then costs n, and not n squared. */
public final class ScatterSums {
    private ScatterSums() {}

    /** Maps every scatter, and every partial sum of scatters, to the node whose buffer it adds into. */
    public static Map<Expr, Expr> find(List<Expr> order, List<Expr> roots) {
        Set<Expr> used = new HashSet<>(roots);
        Set<Expr> usedTwice = new HashSet<>();
        for (Expr node : order) {
            for (Expr arg : node.args()) {
                if (!used.add(arg)) {
                    usedTwice.add(arg);
                }
            }
        }
        Map<Expr, Expr> sums = new HashMap<>();
        for (Expr node : order) {
            boolean joinsScatters = node.is(Functions.ADD);
            for (Expr arg : node.args()) {
                joinsScatters &= sums.containsKey(arg)
                        && !usedTwice.contains(arg)
                        && arg.shape().hasSameDims(node.shape());
            }
            if (joinsScatters || node.op() instanceof Scatter) {
                sums.put(node, node);
            }
        }
        for (int i = order.size() - 1; i >= 0; i--) {
            Expr sum = sums.get(order.get(i));
            if (sum != null && order.get(i).is(Functions.ADD)) {
                for (Expr term : order.get(i).args()) {
                    sums.put(term, sum);
                }
            }
        }
        return sums;
    }
}
