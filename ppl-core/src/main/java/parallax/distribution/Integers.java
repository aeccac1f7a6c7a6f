package parallax.distribution;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import parallax.graph.Expr;

/**
 * A run of whole numbers.
 *
 * @param smallest the first one, which is 0 unless a distribution is truncated or censored
 * @param largest the last one, or null if they go on for ever
 */
public record Integers(Expr smallest, @Nullable Expr largest) implements Support {
    @Override
    public Expr contains(Expr x) {
        return Interval.around(this).contains(x).times(x.floor().equalTo(x));
    }

    @Override
    public Expr anyMember() {
        return smallest;
    }

    @Override
    public Support mapBounds(UnaryOperator<Expr> change) {
        return new Integers(change.apply(smallest), largest == null ? null : change.apply(largest));
    }

    @Override
    public Support withKnownBounds() {
        return new Integers(
                smallest.isConstant() ? smallest : Expr.of(0),
                Interval.around(this).withKnownBounds().upper());
    }

    @Override
    public String toString() {
        return "a whole number from " + print(smallest) + (largest == null ? " on" : " to " + print(largest));
    }

    static String print(Expr whole) {
        return whole.toString().replaceFirst("\\.0$", "");
    }

    static Expr ceiling(Expr x) {
        return x.floor().plus(x.floor().lessThan(x));
    }
}
