package parallax.distribution;

import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import parallax.graph.Expr;

/**
 * The numbers between two bounds. A known bound may be infinite in some cells and not in others.
 *
 * @param lower the lower bound, or null for none
 * @param upper the upper bound, or null for none
 * @param closed whether the bounds themselves belong
 */
public record Interval(@Nullable Expr lower, @Nullable Expr upper, boolean closed) implements Support.Continuous {
    /** Takes an infinite bound as none. */
    public Interval {
        lower = lower != null && lower.isAll(Double.NEGATIVE_INFINITY) ? null : lower;
        upper = upper != null && upper.isAll(Double.POSITIVE_INFINITY) ? null : upper;
    }

    /** An interval that holds a set of numbers, and is the smallest such for the library's own sets. */
    static Interval around(Support support) {
        if (support instanceof Integers integers) {
            return new Interval(integers.smallest(), integers.largest(), true);
        } else if (support instanceof MixedSupport mixed) {
            return around(mixed.range());
        } else if (support instanceof IntervalIntersection intersection) {
            return intersection.range();
        }
        return support instanceof Interval interval ? interval : Support.real();
    }

    /** The same interval with its bounds included. */
    public Interval withBounds() {
        return new Interval(lower, upper, true);
    }

    /** The same interval with its bounds excluded. */
    public Interval withoutBounds() {
        return new Interval(lower, upper, false);
    }

    Expr low() {
        return lower == null ? Expr.of(Double.NEGATIVE_INFINITY) : lower;
    }

    Expr high() {
        return upper == null ? Expr.of(Double.POSITIVE_INFINITY) : upper;
    }

    /** The numbers that are in both, bounds included. */
    Interval intersect(Interval other) {
        return new Interval(
                lower == null ? other.lower : other.lower == null ? lower : lower.max(other.lower),
                upper == null ? other.upper : other.upper == null ? upper : upper.min(other.upper),
                true);
    }

    @Override
    public Expr contains(Expr x) {
        // An unknown that overflows already makes the density non-finite, so only known values are checked for that.
        Expr inside = x.isConstant() ? Expr.of(x.value().map(cell -> Double.isFinite(cell) ? 1 : 0)) : Expr.of(1);
        if (lower != null) {
            inside = inside.times(closed ? x.atLeast(lower) : x.greaterThan(lower));
        }
        if (upper != null) {
            inside = inside.times(closed ? x.atMost(upper) : x.lessThan(upper));
        }
        return inside;
    }

    @Override
    public Constrained constrain(Expr free) {
        return new Constrained(
                byCase(interval -> interval.constrainFinite(free).value()),
                byCase(interval -> interval.constrainFinite(free).logJacobian()));
    }

    private Constrained constrainFinite(Expr free) {
        if (lower != null && upper != null) {
            Expr width = upper.minus(lower);
            Expr logDerivative = free.minus(free.softplus().times(2));
            return new Constrained(
                    lower.plus(width.times(free.sigmoid())), width.log().plus(logDerivative));
        } else if (lower != null) {
            return new Constrained(lower.plus(free.exp()), free);
        } else if (upper != null) {
            return new Constrained(upper.minus(free.exp()), free);
        }
        return new Constrained(free, Expr.of(0));
    }

    @Override
    public Expr unconstrain(Expr x) {
        return byCase(interval -> interval.unconstrainFinite(x));
    }

    private Expr unconstrainFinite(Expr x) {
        if (lower == null) {
            return upper == null ? x : upper.minus(x).log();
        }
        return upper == null
                ? x.minus(lower).log()
                : x.minus(lower).log().minus(upper.minus(x).log());
    }

    /** Gives each cell the formula for the interval that has only that cell's finite bounds. */
    private Expr byCase(Function<Interval, Expr> formula) {
        return byBound(lower, from -> byBound(upper, to -> formula.apply(new Interval(from, to, closed))));
    }

    private static Expr byBound(@Nullable Expr bound, Function<@Nullable Expr, Expr> formula) {
        if (bound == null || !bound.isConstant() || bound.value().find(Double::isInfinite) < 0) {
            return formula.apply(bound);
        }
        return Expr.where(bound.abs().atMost(Double.MAX_VALUE), formula.apply(bound), formula.apply(null));
    }

    @Override
    public Interval mapBounds(UnaryOperator<Expr> change) {
        return new Interval(
                lower == null ? null : change.apply(lower), upper == null ? null : change.apply(upper), closed);
    }

    @Override
    public Interval withKnownBounds() {
        return new Interval(low().isConstant() ? lower : null, high().isConstant() ? upper : null, closed);
    }

    @Override
    public String toString() {
        if (lower == null) {
            return upper == null ? "a finite number" : (closed ? "at most " : "below ") + upper;
        } else if (upper == null) {
            return (closed ? "at least " : "above ") + lower;
        }
        return (closed ? "from " + lower + " to " : "strictly between " + lower + " and ") + upper;
    }
}
