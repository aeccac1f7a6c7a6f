package parallax.distribution;

import java.util.ArrayList;
import java.util.List;
import parallax.graph.Expr;
import parallax.tensor.Shape;

/** A distribution with two bounds, both included, at which it is truncated or censored. Either may be infinite. */
record TruncationBounds(Univariate base, Expr lower, Expr upper) {
    static final Expr NO_LOWER = Expr.of(Double.NEGATIVE_INFINITY);
    static final Expr NO_UPPER = Expr.of(Double.POSITIVE_INFINITY);

    boolean isDiscrete() {
        return base.support() instanceof Integers;
    }

    /** The base's values between the bounds. */
    Support inside() {
        return IntervalIntersection.of(base.support(), Support.interval(lower, upper));
    }

    /** The base's tails on either side of a cut just below x, so that a discrete x counts as above it. */
    static Tails tailsBefore(Univariate base, Expr x) {
        return base.tails(
                base.support() instanceof Integers ? Integers.ceiling(x).minus(1) : x);
    }

    /** The nearest value between the bounds. */
    Expr clamp(Expr x) {
        Interval range = Interval.around(inside());
        Expr raised = range.lower() == null ? x : x.max(range.low());
        return range.upper() == null ? raised : raised.min(range.high());
    }

    /** The bounds must leave some of the base's probability between them. */
    List<Parameter> parameters() {
        List<Parameter> all = new ArrayList<>(base.parameters());
        Interval whole = Interval.around(base.support());
        if (!lower.isAll(Double.NEGATIVE_INFINITY)) {
            Expr bound = lower.isConstant() ? lower.max(-Double.MAX_VALUE) : lower;
            all.add(new Parameter("lower bound", bound, new Interval(null, whole.upper(), isDiscrete())));
        }
        if (!upper.isAll(Double.POSITIVE_INFINITY)) {
            Expr bound = upper.isConstant() ? upper.min(Double.MAX_VALUE) : upper;
            Interval allowed = new Interval(Interval.around(inside()).lower(), null, isDiscrete());
            all.add(new Parameter("upper bound", bound, allowed));
        }
        return all;
    }

    Shape batchShape() {
        return base.batchShape().with(lower.shape()).with(upper.shape());
    }
}
