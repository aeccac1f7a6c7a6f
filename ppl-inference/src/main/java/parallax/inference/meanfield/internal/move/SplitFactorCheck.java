package parallax.inference.meanfield.internal.move;

import java.util.BitSet;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.Statistic;
import parallax.numerics.internal.linalg.Triangular;

/**
 * Looks for a factor that a fit holds more than once. Where rows lack whole tables, an SVD sees a strong factor once for each table, and the copies
 * never merge. They differ only in those rows, so some combination of the scores all but vanishes in the rows that have every table.
 */
public final class SplitFactorCheck {
    /** The least mean square of any combination in the complete rows, over that in all rows. It is near 1 without copies. */
    private static final double MIN_COMPLETE_RATIO = 0.2;

    private SplitFactorCheck() {}

    /** Whether the scores of {@code product} have such a combination, as they do if few rows are complete. */
    public static boolean isSplitSuspected(BilinearProduct product, AscentState state) {
        GaussianFactor scores = state.approximation().gaussian(product.scores());
        int k = scores.node().block().size();
        int rowCount = scores.node().plates().size();
        int[] complete = listCompleteRows(product, state, rowCount, k);
        if (complete.length == rowCount || complete.length == 0) {
            return complete.length == 0;
        }
        DMatrixRMaj excess = new DMatrixRMaj(k, k);
        CommonOps_DDRM.add(
                1.0 / complete.length,
                scores.select(0, complete).expectedSquare(new BitSet()).asMatrix(k, k),
                -MIN_COMPLETE_RATIO / rowCount,
                scores.expectedSquare(new BitSet()).asMatrix(k, k),
                excess);
        return !Triangular.cholesky(excess);
    }

    /** The rows about whose scores every table says something. */
    private static int[] listCompleteRows(BilinearProduct product, AscentState state, int rowCount, int k) {
        IntStream rows = IntStream.range(0, rowCount);
        for (int table : product.loadings()) {
            double[] weights = state.elbo()
                    .only(term -> term.positionOf(table) >= 0)
                    .message(product.scores(), Statistic.SQUARE, state.approximation())
                    .cells;
            rows = rows.filter(row -> weights[row * k * k % weights.length] != 0);
        }
        return rows.toArray();
    }
}
