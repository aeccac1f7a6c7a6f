package parallax.distribution;

import parallax.graph.Expr;
import parallax.graph.Functions;

/** A distribution of single numbers that knows its tails, so that it can be truncated and censored. */
public interface Univariate extends Distribution {
    /** The tails at an {@code x} in the support that is not its last point, nor the first of a continuous one. */
    Tails tailsWithin(Expr x);

    /** The tails at any number, infinite ones included. */
    default Tails tails(Expr x) {
        Support support = support();
        Interval range = Interval.around(support);
        boolean discrete = support instanceof Integers;
        Expr point = discrete ? x.floor() : x;
        Expr before = discrete ? point.lessThan(range.low()) : point.atMost(range.low());
        Expr after = point.atLeast(range.high());
        Expr inside = before.plus(after).equalTo(0);
        Tails within = tailsWithin(Expr.where(inside, point, support.anyMember()));
        return new Tails(
                within.logCdf().onlyWhere(inside).plus(Functions.REQUIRE.apply(before.complement())),
                within.logSurvival().onlyWhere(inside).plus(Functions.REQUIRE.apply(after.complement())));
    }

    /** The probability of a value of at most {@code x}. */
    default Expr cdf(Expr x) {
        return logCdf(x).exp();
    }

    /** The log probability of a value of at most {@code x}. */
    default Expr logCdf(Expr x) {
        return tails(x).logCdf();
    }

    /** The log probability of a value above {@code x}. */
    default Expr logSurvival(Expr x) {
        return tails(x).logSurvival();
    }

    /**
     * The least value at which the CDF reaches the given log odds, which unlike a probability keep their digits in both
     * tails. Override this if it has a closed form; the default searches.
     */
    default Expr quantile(Expr logOdds) {
        return Quantiles.search(this, logOdds);
    }
}
