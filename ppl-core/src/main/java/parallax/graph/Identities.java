package parallax.graph;

import static parallax.graph.Functions.ABSORBING_MULTIPLY;
import static parallax.graph.Functions.ADD;
import static parallax.graph.Functions.DIVIDE;
import static parallax.graph.Functions.EXP;
import static parallax.graph.Functions.LOG;
import static parallax.graph.Functions.LOG1P;
import static parallax.graph.Functions.MASK;
import static parallax.graph.Functions.MULTIPLY;
import static parallax.graph.Functions.POWER;
import static parallax.graph.Functions.RESTRICT;
import static parallax.graph.Functions.SIGMOID;
import static parallax.graph.Functions.SUBTRACT;

import org.jspecify.annotations.Nullable;

/** Identities that apply as a graph is built. Each saves work or avoids rounding, and none hides the structure. */
final class Identities {
    private Identities() {}

    /** A simpler form of {@code function(x, y)}, or null. For a function of one number, y is x. */
    static @Nullable Expr simplify(ScalarFunction function, Expr x, Expr y) {
        if (function == ADD) {
            return sum(x, y);
        } else if (function == SUBTRACT) {
            return y.isAll(0) ? x : x.isAll(0) ? y.negate() : null;
        } else if (function == MULTIPLY) {
            return product(x, y);
        } else if (function == ABSORBING_MULTIPLY) {
            return isSafeFactor(x) || isSafeFactor(y) ? x.times(y) : null;
        } else if (function == RESTRICT) {
            return y.isAll(0) ? x : null;
        } else if (function == DIVIDE) {
            return y.isAll(1) ? x : x.isAll(1) ? y.reciprocal() : null;
        } else if (function == POWER) {
            return power(x, y);
        } else if (function == LOG) {
            return log(x);
        } else if (function == LOG1P) {
            return x.is(MULTIPLY) && x.arg(1).isAll(-1) ? logOfComplement(x.arg(0)) : null;
        } else if (function == MASK) {
            return masked(x, y);
        }
        return null;
    }

    private static @Nullable Expr sum(Expr x, Expr y) {
        if (x.is(MASK) && y.is(MASK) && x.arg(1).equals(y.arg(1))) {
            return x.arg(0).plus(y.arg(0)).onlyWhere(x.arg(1));
        }
        return y.isAll(0) ? x : x.isAll(0) ? y : null;
    }

    private static @Nullable Expr product(Expr x, Expr y) {
        if (x.op() instanceof Leaf.Fill) {
            return y.times(x);
        }
        if (y.op() instanceof Leaf.Fill && x.is(MULTIPLY) && x.arg(1).op() instanceof Leaf.Fill) {
            return x.arg(0).times(x.arg(1).times(y));
        }
        if (y.op() instanceof Leaf.Fill) {
            return y.isAll(1) ? x : y.isAll(0) ? y.expand(x.shape()) : null;
        }
        return x.isConstant() ? maskWeightedLog(y, x) : y.isConstant() ? maskWeightedLog(x, y) : null;
    }

    /** A known weight of 0 removes a logarithm, so that 0 log 0 is 0. The mask keeps the logarithm's dimensions. */
    private static @Nullable Expr maskWeightedLog(Expr factor, Expr weights) {
        if (!factor.is(LOG) && !factor.is(LOG1P)) {
            return null;
        }
        Expr masked = factor.onlyWhere(weights.abs().sum(weights.shape().without(factor.shape())));
        return masked.equals(factor) ? null : masked.times(weights);
    }

    /** Whether a plain product with x already absorbs zeros: x is known, and is all 0 or else finite and never 0. */
    private static boolean isSafeFactor(Expr x) {
        if (x.op() instanceof Leaf.Fill fill) {
            return Double.isFinite(fill.value());
        }
        return x.isConstant() && x.value().find(cell -> cell == 0 || !Double.isFinite(cell)) < 0;
    }

    private static @Nullable Expr power(Expr x, Expr exponent) {
        if (exponent.op() instanceof Leaf.Fill && keepsSign(x)) {
            return x.arg(0).pow(x.arg(1).times(exponent));
        }
        return exponent.isAll(1) ? x : exponent.isAll(0) ? Expr.fill(1, x.shape()) : null;
    }

    private static @Nullable Expr log(Expr x) {
        if (x.is(EXP)) {
            return x.arg(0);
        } else if (x.is(SIGMOID)) {
            return x.arg(0).negate().softplus().negate();
        } else if (x.is(SUBTRACT) && x.arg(0).isAll(1)) {
            return x.arg(1).negate().log1p();
        }
        return keepsSign(x) ? x.arg(0).log().times(x.arg(1)) : null;
    }

    private static @Nullable Expr logOfComplement(Expr probability) {
        return probability.is(SIGMOID) ? probability.arg(0).softplus().negate() : null;
    }

    private static @Nullable Expr masked(Expr x, Expr condition) {
        if (x.isAll(0) || condition.isAll(0)) {
            return Expr.fill(0, x.shape().with(condition.shape()));
        }
        boolean holdsEverywhere = condition.op() instanceof Leaf.Fill
                || (condition.isConstant() && condition.value().find(cell -> cell == 0) < 0);
        return holdsEverywhere ? x : null;
    }

    /** Whether x is a fixed power that does not turn a negative base positive. */
    private static boolean keepsSign(Expr x) {
        return x.is(POWER) && x.arg(1).op() instanceof Leaf.Fill exponent && exponent.value() % 2 != 0;
    }
}
