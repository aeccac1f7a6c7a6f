package parallax.rewrite.internal.gaussian;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import parallax.graph.ChainRule;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Gradients;
import parallax.graph.Graphs;
import parallax.internal.structure.AffineForm;
import parallax.tensor.Shape;

/** One summand of a quadratic log density: the sum over all cells of a weight times two affine values. */
record Product(Expr left, Expr right, Expr weight, Shape domain) {
    static Product ofSquare(Expr value, Expr weight) {
        return new Product(value, value, weight, value.shape());
    }

    static Product ofLinear(Expr value, Expr weight) {
        return new Product(value, Expr.of(1), weight, value.shape());
    }

    /** The summands of a log density that depend on {@code variables}; empty unless it is quadratic in them. */
    static Optional<List<Product>> findAll(Expr logDensity, List<Expr> variables) {
        AffineNodes asWritten = new AffineNodes(List.of(logDensity), variables);
        if (asWritten.getVarying().stream()
                .anyMatch(node -> node.is(Functions.RESTRICT) && asWritten.varies(node.arg(1)))) {
            return Optional.empty();
        }
        Expr total = removeGuards(logDensity).sum();
        AffineNodes nodes = new AffineNodes(List.of(total), variables);
        AffineForm form = AffineForm.of(total, nodes::varies);
        Map<Expr, Expr> placeholders = new LinkedHashMap<>();
        for (Expr node : form.nodes()) {
            if (form.terms().contains(node)) {
                if (!nodes.isAffine(node)
                        && !(isProduct(node) && node.args().stream().allMatch(nodes::isAffine))) {
                    return Optional.empty();
                }
                placeholders.put(node, Expr.variable("summand", node.shape()));
            }
        }
        Iterator<Expr> weights = Gradients.of(
                        Graphs.substitute(total, placeholders), List.copyOf(placeholders.values()), ChainRule.IEEE)
                .iterator();
        return Optional.of(placeholders.keySet().stream()
                .map(node -> create(node, weights.next(), nodes))
                .toList());
    }

    private static Product create(Expr node, Expr weight, AffineNodes nodes) {
        if (nodes.isAffine(node)) {
            return ofLinear(node, weight);
        }
        return node.is(Functions.POWER)
                ? ofSquare(node.arg(0), weight)
                : new Product(node.arg(0), node.arg(1), weight, Expr.spanOf(node.args()));
    }

    static boolean isProduct(Expr node) {
        return node.is(Functions.MULTIPLY)
                || node.op() instanceof Dot
                || (node.is(Functions.POWER) && node.arg(1).isAll(2));
    }

    /** The same density wherever it is finite. */
    static Expr removeGuards(Expr logDensity) {
        return Graphs.transform(List.of(logDensity), node -> {
                    if (node.is(Functions.RESTRICT)) {
                        return node.arg(0).expand(node.shape());
                    }
                    return node.is(Functions.ABSORBING_MULTIPLY) ? node.arg(0).times(node.arg(1)) : node;
                })
                .get(0);
    }
}
