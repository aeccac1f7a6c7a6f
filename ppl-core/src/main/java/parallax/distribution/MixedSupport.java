package parallax.distribution;

import java.util.function.UnaryOperator;
import parallax.graph.Expr;

/** A range in which single points have a probability of their own, so that no gradient engine can explore it. */
record MixedSupport(Support range) implements Support {
    static Support in(Support range) {
        return range instanceof Continuous ? new MixedSupport(range) : range;
    }

    @Override
    public Expr contains(Expr x) {
        return range.contains(x);
    }

    @Override
    public Expr anyMember() {
        return range.anyMember();
    }

    @Override
    public Support mapBounds(UnaryOperator<Expr> change) {
        return new MixedSupport(range.mapBounds(change));
    }

    @Override
    public Support withKnownBounds() {
        return new MixedSupport(range.withKnownBounds());
    }

    @Override
    public String toString() {
        return range.toString();
    }
}
