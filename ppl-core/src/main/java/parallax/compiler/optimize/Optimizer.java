package parallax.compiler.optimize;

import static parallax.graph.Functions.ADD;
import static parallax.graph.Functions.DIVIDE;
import static parallax.graph.Functions.MULTIPLY;
import static parallax.graph.Functions.POWER;
import static parallax.graph.Functions.REQUIRE;
import static parallax.graph.Functions.RESTRICT;
import static parallax.graph.Functions.SUBTRACT;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.compiler.loop.CompilerMode;
import parallax.graph.Dot;
import parallax.graph.Elementwise;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Leaf;
import parallax.graph.Reduce;
import parallax.graph.ScalarFunction;
import parallax.tensor.Shape;

/** Loop-invariant code motion, common subexpression elimination and strength reduction on graphs. */
public final class Optimizer {
    /** How far a rule looks below a node, which bounds both its recursion and the work that it can duplicate. */
    private static final int MAX_DEPTH = 6;

    private static final int MAX_EXPANDED_POWER = 8;

    private static final Set<String> FAST_FUNCTION_NAMES =
            Set.of("logGamma", "logRising", "logNormalCdf", "logNormalCdfDerivative");

    // Only lowered graphs hold these, and those are not differentiated.
    public static final ScalarFunction RECIPROCAL = ScalarFunction.unary("reciprocal", x -> 1 / x, null);
    public static final ScalarFunction SQRT = ScalarFunction.unary("sqrt", Math::sqrt, null);

    private Optimizer() {}

    /** Equivalent graphs that are cheaper, and can still be differentiated. */
    public static List<Expr> simplify(List<Expr> roots) {
        return eliminateCommonSubexpressions(
                Graphs.transform(eliminateCommonSubexpressions(roots), Optimizer::hoistInvariants));
    }

    /** Equivalent graphs in the form that runs fastest. */
    public static List<Expr> lower(List<Expr> roots, CompilerMode mode) {
        return eliminateCommonSubexpressions(Graphs.transform(
                simplify(roots), node -> LogSums.deferLog1p(expandPower(substituteFastFunction(node, mode)))));
    }

    private static List<Expr> eliminateCommonSubexpressions(List<Expr> roots) {
        Map<List<Object>, Expr> seen = new HashMap<>();
        return Graphs.transform(roots, node -> {
            boolean commutes = node.is(ADD) || node.is(MULTIPLY) || node.op() instanceof Dot;
            Expr duplicate =
                    seen.putIfAbsent(List.of(node.op(), commutes ? Set.copyOf(node.args()) : node.args()), node);
            return duplicate == null ? node : duplicate;
        });
    }

    private static Expr hoistInvariants(Expr node) {
        if (node.op() instanceof Reduce reduce && reduce.kind() == Reduce.Kind.SUM) {
            return sum(node.arg(0), reduce.over(), MAX_DEPTH);
        } else if (node.op() instanceof Dot dot) {
            return sumOfProduct(node.arg(0), node.arg(1), dot.over());
        } else if (node.is(DIVIDE) && isSmaller(node.arg(1).shape(), node)) {
            return product(node.arg(0), node.arg(1).reciprocal());
        } else if (node.is(MULTIPLY)) {
            return product(node.arg(0), node.arg(1));
        } else if (node.is(REQUIRE) && Ranges.alwaysHolds(node.arg(0))) {
            return Expr.fill(0, node.shape());
        }
        return node;
    }

    private static Expr sum(Expr x, Shape over, int depth) {
        if (depth > 0 && (x.is(ADD) || x.is(SUBTRACT) || x.is(RESTRICT))) {
            return x.over(List.of(sum(x.arg(0), over, depth - 1), sum(x.arg(1), over, depth - 1)));
        } else if (depth > 0 && x.is(MULTIPLY)) {
            for (int side = 0; side < 2; side++) {
                if (isFreeOf(x.arg(side), over)) {
                    return product(sum(x.arg(1 - side), over, depth - 1), x.arg(side));
                }
            }
            return sumOfProduct(x.arg(0), x.arg(1), over);
        } else if (x.op() instanceof Dot dot && (isFreeOf(x.arg(0), over) || isFreeOf(x.arg(1), over))) {
            // Summing the one factor first costs nothing at run time if that is data.
            return sumOfProduct(x.arg(0), x.arg(1), dot.over().with(over));
        }
        return Reduce.total(x, over);
    }

    /** Takes the factors that do not vary along {@code over} out of the sum. */
    private static Expr sumOfProduct(Expr a, Expr b, Shape over) {
        Expr outside = Expr.of(1);
        Expr[] inside = {a, b};
        for (int side = 0; side < 2; side++) {
            for (int step = 0; step < MAX_DEPTH && inside[side].is(MULTIPLY); step++) {
                int free = isFreeOf(inside[side].arg(0), over) ? 0 : 1;
                if (!isFreeOf(inside[side].arg(free), over)) {
                    break;
                }
                outside = outside.times(inside[side].arg(free));
                inside[side] = inside[side].arg(1 - free);
            }
        }
        return Dot.contract(inside[0], inside[1], over).times(outside);
    }

    /** Multiplies small factors with each other before either meets a large one. */
    private static Expr product(Expr a, Expr b) {
        Expr plain = a.times(b);
        for (int side = 0; side < 2; side++) {
            Expr nested = side == 0 ? a : b;
            Expr other = side == 0 ? b : a;
            for (int small = 0; small < 2 && nested.is(MULTIPLY); small++) {
                if (isSmaller(nested.arg(small).shape().with(other.shape()), plain)) {
                    return nested.arg(1 - small).times(nested.arg(small).times(other));
                }
            }
        }
        return plain;
    }

    /** Tests the name first, so that a model without special functions does not load them. */
    private static Expr substituteFastFunction(Expr node, CompilerMode mode) {
        return mode != CompilerMode.IN_ORDER
                        && node.op() instanceof Elementwise elementwise
                        && FAST_FUNCTION_NAMES.contains(elementwise.name())
                ? FastFunctions.substitute(node)
                : node;
    }

    private static Expr expandPower(Expr node) {
        if (!node.is(POWER) || !(node.arg(1).op() instanceof Leaf.Fill exponent)) {
            return node;
        }
        double halves = 2 * Math.abs(exponent.value());
        if (halves != Math.rint(halves) || halves > 2 * MAX_EXPANDED_POWER) {
            return node;
        }
        Expr base = exponent.value() < 0 ? RECIPROCAL.apply(node.arg(0)) : node.arg(0);
        Expr power = halves % 2 == 1 ? SQRT.apply(base) : Expr.of(1);
        for (int whole = (int) halves / 2; whole > 0; whole--) {
            power = power.times(base);
        }
        return power.expand(node.shape());
    }

    private static boolean isFreeOf(Expr x, Shape dims) {
        return x.shape().sharedWith(dims).isScalar();
    }

    private static boolean isSmaller(Shape part, Expr whole) {
        return part.cells() < whole.shape().cells();
    }
}
