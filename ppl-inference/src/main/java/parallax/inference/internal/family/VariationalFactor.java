package parallax.inference.internal.family;

import java.util.BitSet;
import parallax.distribution.Noise;
import parallax.graph.Expr;
import parallax.inference.internal.einsum.DenseArray;

/** One node's approximation. It is immutable, so a fit can try a step and go back. */
public interface VariationalFactor {
    /** A node's approximation as graph, over its dimensions. */
    record Marginal(Expr draw, Expr mean, Expr variance) {}

    DenseArray expected(Statistic statistic);

    /** The expected square, summed along the plates that are not {@code kept}, which then have size 1 or are kept too. */
    default DenseArray expectedSquare(BitSet kept) {
        return expected(Statistic.SQUARE);
    }

    /** The entropy; NaN for a variational factor that was moved or cut, and has not been fitted since. */
    double entropy();

    /** These positions of one axis of the node's shape. */
    VariationalFactor select(int axis, int[] positions);

    Marginal marginal(Noise noise);
}
