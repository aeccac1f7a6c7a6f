package parallax.graph.internal.transform;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.graph.ScalarFunction;

/**
 * Graphs specialised on the assumption that every unlikely condition is false, so that a formula for extreme values
 * costs only its test until it is needed.
 *
 * @param roots the graphs without their unlikely branches
 * @param violationCount the number of cells in which an unlikely condition holds; the roots are valid only if it is 0
 */
public record Speculation(List<Expr> roots, Expr violationCount) {
    public static final ScalarFunction UNLIKELY = ScalarFunction.unary("unlikely", condition -> condition, null);

    /** The same values as {@link Expr#where}, for a condition that is false in ordinary use. */
    public static Expr whereUnlikely(Expr condition, Supplier<Expr> ifTrue, Expr ifFalse) {
        return condition.isAll(0) ? ifFalse : Expr.where(UNLIKELY.apply(condition), ifTrue.get(), ifFalse);
    }

    /** Whether the node is an unlikely condition or its negation, which must be compiled together with the branches. */
    public static boolean isTest(Expr node) {
        return (node.is(Functions.EQUAL) ? node.arg(0) : node).is(UNLIKELY);
    }

    /** The same value with its unlikely conditions as ordinary ones, which {@link #of} does not test. */
    public static Expr removeMarkers(Expr root) {
        return Graphs.transform(List.of(root), node -> node.is(UNLIKELY) ? node.arg(0) : node)
                .get(0);
    }

    /** Specialises the graphs. The body of a scan keeps both branches. */
    public static Speculation of(List<Expr> roots) {
        List<Expr> counts = new ArrayList<>();
        List<Expr> specialised = Graphs.transform(roots, node -> {
            if (!node.is(UNLIKELY)) {
                return node;
            }
            counts.add(node.arg(0).sum());
            return Expr.fill(0, node.shape());
        });
        return new Speculation(specialised, counts.stream().reduce(Expr.of(0), Expr::plus));
    }
}
