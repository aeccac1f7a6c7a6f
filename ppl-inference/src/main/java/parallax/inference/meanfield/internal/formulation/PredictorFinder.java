package parallax.inference.meanfield.internal.formulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import parallax.graph.Dot;
import parallax.graph.Elementwise;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.graph.Leaf;
import parallax.internal.structure.AffineForm;

/** Finds the fewest independent predictors of which a log density is a cellwise function. A predictor has degree 1 in each random variable. */
final class PredictorFinder {
    private final List<Expr> order;
    private final Set<Expr> estimates;
    private final Set<Expr> data;
    private final Map<Expr, Set<Expr>> variables = new HashMap<>();
    private final Set<Expr> multilinear = new HashSet<>();

    /**
     * @param random the variables that a predictor may be linear in
     * @param estimates the variables that it may be any function of
     * @param data the variables that stand for known values, and stay outside the predictors
     */
    PredictorFinder(Expr logDensity, Set<Expr> random, Set<Expr> estimates, Set<Expr> data) {
        this.estimates = estimates;
        this.data = data;
        order = Graphs.inOrder(List.of(logDensity));
        for (Expr node : order) {
            Set<Expr> own = new HashSet<>(node.op() instanceof Leaf.Variable ? Set.of(node) : Set.of());
            node.args().forEach(arg -> own.addAll(getVariables(arg)));
            variables.put(node, own);
            if (random.contains(node) || isFixed(node) || (multilinear.containsAll(node.args()) && keepsDegree(node))) {
                multilinear.add(node);
            }
        }
    }

    private Set<Expr> getVariables(Expr node) {
        return Objects.requireNonNull(variables.get(node));
    }

    /** Whether the node depends on point estimates at most. */
    boolean isFixed(Expr node) {
        return estimates.containsAll(getVariables(node));
    }

    private boolean keepsDegree(Expr node) {
        if (node.is(Functions.MULTIPLY) || node.op() instanceof Dot) {
            return getVariables(node.arg(0)).stream()
                    .filter(getVariables(node.arg(1))::contains)
                    .allMatch(estimates::contains);
        }
        return AffineForm.isSum(node) || AffineForm.findLinearArgument(node, arg -> !isFixed(arg)) >= 0;
    }

    /** The predictors, the one with the most cells first; empty if they are dependent, or an operation on them is not cellwise. */
    Optional<List<Expr>> findPredictors() {
        Set<Expr> reached = new HashSet<>(Set.of(order.get(order.size() - 1)));
        List<Expr> predictors = new ArrayList<>();
        for (int index = order.size() - 1; index >= 0; index--) {
            Expr node = order.get(index);
            if (!reached.contains(node) || node.isConstant() || data.contains(node)) {
                continue;
            }
            reached.remove(node);
            // Every other path to a predictor's variables must pass through it.
            boolean isIndependent = Stream.concat(reached.stream(), predictors.stream())
                    .allMatch(other -> Collections.disjoint(getVariables(other), getVariables(node)));
            boolean isCellwise = node.op() instanceof Elementwise;
            if (multilinear.contains(node)
                    && isIndependent
                    && !(isFixed(node) && isCellwise && getVariables(node).size() == 1)) {
                predictors.add(node);
            } else if (isCellwise) {
                reached.addAll(node.args());
            } else {
                return Optional.empty();
            }
        }
        Collections.reverse(predictors);
        predictors.sort(Comparator.comparing(this::isFixed)
                .thenComparingDouble(node -> -node.shape().cells()));
        return Optional.of(predictors);
    }
}
