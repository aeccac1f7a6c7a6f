package parallax.compiler.optimize;

import static parallax.graph.Functions.ADD;
import static parallax.graph.Functions.AT_MOST;
import static parallax.graph.Functions.DIVIDE;
import static parallax.graph.Functions.EXP;
import static parallax.graph.Functions.LESS;
import static parallax.graph.Functions.MULTIPLY;
import static parallax.graph.Functions.POWER;
import static parallax.graph.Functions.SIGMOID;
import static parallax.graph.Functions.SOFTPLUS;

import parallax.graph.Expr;
import parallax.graph.Gather;
import parallax.graph.Leaf;

/** Proves the range checks on a distribution's parameters needless, where their form already ensures them. */
final class Ranges {
    private static final int MAX_DEPTH = 6;

    private Ranges() {}

    static boolean alwaysHolds(Expr condition) {
        if (condition.is(MULTIPLY)) {
            return holds(condition.arg(0)) && holds(condition.arg(1));
        }
        return holds(condition);
    }

    private static boolean holds(Expr comparison) {
        if (!comparison.is(LESS) && !comparison.is(AT_MOST)) {
            return false;
        }
        Expr lower = comparison.arg(0);
        Expr upper = comparison.arg(1);
        return (lower.isAll(0) && isPositive(upper, MAX_DEPTH)) || (upper.isAll(1) && lower.is(SIGMOID));
    }

    private static boolean isPositive(Expr x, int depth) {
        if (x.isConstant()) {
            return x.op() instanceof Leaf.Fill fill
                    ? fill.value() > 0
                    : x.value().find(cell -> !(cell > 0)) < 0;
        } else if (x.is(EXP) || x.is(SIGMOID) || x.is(SOFTPLUS)) {
            return true;
        } else if (depth == 0) {
            return false;
        } else if (x.is(POWER) || x.op() instanceof Gather) {
            return isPositive(x.arg(0), depth - 1);
        }
        return (x.is(ADD) || x.is(MULTIPLY) || x.is(DIVIDE))
                && isPositive(x.arg(0), depth - 1)
                && isPositive(x.arg(1), depth - 1);
    }
}
