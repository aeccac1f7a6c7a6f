package parallax.distribution;

import org.jspecify.annotations.Nullable;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** The supports of mixtures: the smallest set of the components' kind that holds them all. */
final class SupportUnions {
    private SupportUnions() {}

    /** The union of the sets at each position of a dimension. */
    static Support along(Dim dim, Support support) {
        Interval range = Interval.around(support);
        Shape along = Shape.of(dim);
        if (!range.low().shape().with(range.high().shape()).contains(dim)) {
            return support;
        }
        return like(
                support,
                new Interval(
                        range.lower() == null ? null : range.low().expand(along).min(dim),
                        range.upper() == null
                                ? null
                                : range.high().expand(along).max(dim),
                        range.closed()));
    }

    /** The union of two sets, or null if they are of different kinds. */
    static @Nullable Support of(Support first, Support second) {
        if (first.equals(second)) {
            return first;
        } else if (!first.eventShape().with(second.eventShape()).isScalar()
                || first instanceof Integers != second instanceof Integers
                || first instanceof MixedSupport != second instanceof MixedSupport) {
            return null;
        }
        Interval a = Interval.around(first);
        Interval b = Interval.around(second);
        return like(
                first,
                new Interval(
                        a.lower() == null || b.lower() == null ? null : a.low().min(b.low()),
                        a.upper() == null || b.upper() == null ? null : a.high().max(b.high()),
                        a.closed() || b.closed()));
    }

    private static Support like(Support kind, Interval range) {
        if (kind instanceof Integers) {
            return new Integers(range.low(), range.upper());
        }
        return kind instanceof MixedSupport ? new MixedSupport(range) : range;
    }
}
