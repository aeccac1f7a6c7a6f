package parallax.distribution;

import java.util.function.UnaryOperator;
import parallax.graph.Expr;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** A set of values. Its {@code toString} completes "must be ..." in a message. */
public interface Support {
    /** All finite numbers. */
    static Interval real() {
        return new Interval(null, null, false);
    }

    /** The numbers above zero. */
    static Interval positive() {
        return greaterThan(Expr.of(0));
    }

    /** Zero and the numbers above it. */
    static Interval nonNegative() {
        return positive().withBounds();
    }

    /** The numbers from 0 to 1, both included. */
    static Interval unitInterval() {
        return interval(0, 1);
    }

    /** 0, 1, 2 and so on. */
    static Integers counts() {
        return new Integers(Expr.of(0), null);
    }

    /** The numbers above a bound, which may be unknown. */
    static Interval greaterThan(Expr lower) {
        return new Interval(lower, null, false);
    }

    /** The numbers below a bound, which may be unknown. */
    static Interval lessThan(Expr upper) {
        return new Interval(null, upper, false);
    }

    /** The numbers from one bound to another, both included. Either may be unknown. */
    static Interval interval(Expr lower, Expr upper) {
        return new Interval(lower, upper, true);
    }

    /** The numbers from one bound to another, both included. */
    static Interval interval(double lower, double upper) {
        return interval(Expr.of(lower), Expr.of(upper));
    }

    /** The whole numbers from 0 to a bound, which is included. */
    static Integers upTo(Expr largest) {
        return new Integers(Expr.of(0), largest);
    }

    /** The vectors that increase along a dimension. */
    static Continuous ordered(Dim dim) {
        return new Ordered(dim, false);
    }

    /** The positive vectors that increase along a dimension. */
    static Continuous positiveOrdered(Dim dim) {
        return new Ordered(dim, true);
    }

    /** The vectors of probabilities that sum to 1 along a dimension. */
    static Continuous simplex(Dim dim) {
        return new Simplex(dim);
    }

    /** The Cholesky factors of correlation matrices over a dimension and its twin. */
    static Continuous choleskyCorrelation(Dim dim) {
        return new CholeskyCorrelation(dim);
    }

    /** The Cholesky factors of covariance matrices: lower triangular, with a positive diagonal. */
    static Continuous choleskyCovariance(Dim dim) {
        return new CholeskyCovariance(dim);
    }

    /** The symmetric positive definite matrices over a dimension and its twin. */
    static Continuous positiveDefinite(Dim dim) {
        return new PositiveDefinite(dim);
    }

    /** The dimensions that the constraint ties together. */
    default Shape eventShape() {
        return Shape.SCALAR;
    }

    /** 1 for each event of {@code x} that is in the set, else 0. */
    Expr contains(Expr x);

    /** Some member of the set, as a placeholder for a missing value. */
    Expr anyMember();

    /** The same kind of set with each bound changed, so that a message can give the bounds of one cell. */
    default Support mapBounds(UnaryOperator<Expr> change) {
        return this;
    }

    /** A set that holds this one whatever its unknown bounds turn out to be, against which data can be checked at once. */
    default Support withKnownBounds() {
        return this;
    }

    /** A set that unconstrained numbers map onto smoothly, so that gradient engines can explore it. */
    interface Continuous extends Support {
        /** The dimensions of the unconstrained numbers behind one event. */
        default Shape freeShape() {
            return eventShape();
        }

        /** Maps unconstrained numbers into the set. */
        Constrained constrain(Expr free);

        /** The unconstrained numbers that map to {@code x}. */
        Expr unconstrain(Expr x);

        @Override
        default Expr anyMember() {
            return constrain(Expr.fill(0, freeShape())).value();
        }
    }

    /**
     * The result of mapping unconstrained numbers into a set.
     *
     * @param value the member of the set
     * @param logJacobian terms whose sum is the log of the map's absolute Jacobian determinant
     */
    record Constrained(Expr value, Expr logJacobian) {}
}
