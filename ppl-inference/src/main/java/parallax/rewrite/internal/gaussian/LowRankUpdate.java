package parallax.rewrite.internal.gaussian;

import java.util.ArrayList;
import java.util.List;
import parallax.graph.Expr;
import parallax.tensor.Dim;

/**
 * A square root R of the covariance of a vector along {@code cell} whose precision is the identity plus a few terms p u u'. It is a
 * product of one symmetric factor for each term, so nothing is factorised.
 */
final class LowRankUpdate {
    /** The inverse square root of I + p v v', which divides the direction v by {@code stretch}. */
    private record Factor(Expr direction, Expr precision, Expr stretch) {}

    private final Dim cell;
    private final List<Factor> factors = new ArrayList<>();

    LowRankUpdate(Dim cell) {
        this.cell = cell;
    }

    /** Adds a term to the precision. */
    void add(Expr coefficients, Expr precision) {
        Expr direction = multiplyTransposed(coefficients);
        factors.add(new Factor(
                direction,
                precision,
                direction.square().sum().times(precision).plus(1).sqrt()));
    }

    Expr getLogDeterminant() {
        return factors.stream().map(factor -> factor.stretch.log()).reduce(Expr.of(0), Expr::minus);
    }

    /** R x. */
    Expr multiply(Expr x) {
        Expr result = x;
        for (int index = factors.size() - 1; index >= 0; index--) {
            result = shrink(factors.get(index), result);
        }
        return result;
    }

    /** R' x. */
    Expr multiplyTransposed(Expr x) {
        Expr result = x;
        for (Factor factor : factors) {
            result = shrink(factor, result);
        }
        return result;
    }

    /** The z with R z = x. */
    Expr solve(Expr x) {
        Expr result = x;
        for (Factor factor : factors) {
            result = result.plus(project(factor, result, Expr.of(1)));
        }
        return result;
    }

    private Expr shrink(Factor factor, Expr x) {
        return x.minus(project(factor, x, factor.stretch));
    }

    /** The projection of x on the direction, times (stretch - 1) / divisor. This form never divides by the direction's length. */
    private Expr project(Factor factor, Expr x, Expr divisor) {
        Expr weight = factor.precision.dividedBy(factor.stretch.plus(1).times(divisor));
        return factor.direction.times(factor.direction.dot(x, cell).times(weight));
    }
}
