package parallax.distribution;

import java.util.function.UnaryOperator;
import parallax.graph.Expr;

/** The part of a closed range that lies in an open interval, whose ends so stay excluded. */
record IntervalIntersection(Interval open, Interval range) implements Support.Continuous {
    /** The members of a set of numbers that lie in a closed range. */
    static Support of(Support set, Interval range) {
        Interval whole = Interval.around(set);
        if (set instanceof Integers) {
            Interval both = whole.intersect(range);
            return new Integers(
                    Integers.ceiling(both.low()),
                    both.upper() == null ? null : both.high().floor());
        }
        boolean hasOpenEnd = !whole.closed() && (whole.lower() != null || whole.upper() != null);
        return hasOpenEnd ? new IntervalIntersection(whole, whole.intersect(range)) : whole.intersect(range);
    }

    @Override
    public Expr contains(Expr x) {
        return range.contains(x).times(open.contains(x));
    }

    @Override
    public Constrained constrain(Expr free) {
        return range.constrain(free);
    }

    @Override
    public Expr unconstrain(Expr x) {
        return range.unconstrain(x);
    }

    @Override
    public Support mapBounds(UnaryOperator<Expr> change) {
        return new IntervalIntersection(open.mapBounds(change), range.mapBounds(change));
    }

    @Override
    public Support withKnownBounds() {
        return new IntervalIntersection(open.withKnownBounds(), range.withKnownBounds());
    }

    @Override
    public String toString() {
        return range + " and " + open;
    }
}
