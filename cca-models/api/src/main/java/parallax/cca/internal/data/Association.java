package parallax.cca.internal.data;

import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;

/** How each feature of a view goes with each of its scores, over the samples in which the feature is observed. */
public final class Association {
    private final double[] scatters;
    private final double[] scales;
    private final DMatrixRMaj correlations;

    /** Takes a view's {@code values} and their {@code summary}. The rows of {@code scores} are NaN where the view is absent. */
    public Association(LazyMatrix values, ColumnSummary summary, double[] scales, DMatrixRMaj scores) {
        this.scales = scales;
        scatters = summary.scatters();
        ColumnSummary ofScores = ColumnSummary.of(scores);
        LazyMatrix centredScores = observed(LazyMatrix.of(scores), ofScores.means(), false);
        correlations = Products.transposeTimes(observed(values, summary.means(), false), centredScores);
        DMatrixRMaj missingScatter = Vectors.sum(summary.counts()) == (double) values.rows() * values.columns()
                ? correlations.createLike()
                : computeMissingScatter(values, summary, centredScores.toMatrix(), ofScores);
        for (int j = 0; j < correlations.numRows; j++) {
            for (int d = 0; d < correlations.numCols; d++) {
                double spread = Math.sqrt(scatters[j]) * Math.sqrt(ofScores.scatters()[d] - missingScatter.get(j, d));
                correlations.set(j, d, spread > 0 ? Math.max(-1, Math.min(1, correlations.get(j, d) / spread)) : 0);
            }
        }
    }

    /** A constant feature or score counts as uncorrelated. */
    public DMatrixRMaj correlations() {
        return correlations;
    }

    public double[] varianceExplained() {
        double[] explained = new double[correlations.numCols];
        double total = 0;
        for (int j = 0; j < scatters.length; j++) {
            double scatter = scatters[j] / scales[j] / scales[j];
            total += scatter;
            for (int d = 0; d < explained.length; d++) {
                explained[d] += scatter * correlations.get(j, d) * correlations.get(j, d);
            }
        }
        return Vectors.scale(total > 0 ? 1 / total : 0, explained);
    }

    /** Returns by how much each score's scatter is smaller over the rows in which each feature is observed. */
    private static DMatrixRMaj computeMissingScatter(
            LazyMatrix values, ColumnSummary summary, DMatrixRMaj scores, ColumnSummary ofScores) {
        LazyMatrix mask = observed(values, summary.means(), true);
        DMatrixRMaj sums = Products.transposeTimes(mask, LazyMatrix.of(scores));
        DMatrixRMaj lost =
                Products.transposeTimes(mask, LazyMatrix.of(CommonOps_DDRM.elementMult(scores, scores, null)));
        for (int j = 0; j < lost.numRows; j++) {
            double count = Math.max(1, summary.counts()[j]);
            for (int d = 0; d < lost.numCols; d++) {
                lost.set(j, d, ofScores.scatters()[d] - lost.get(j, d) + sums.get(j, d) * sums.get(j, d) / count);
            }
        }
        return lost;
    }

    /** Returns zeros in the missing cells, and elsewhere the centred values or, for a mask, ones. */
    public static LazyMatrix observed(LazyMatrix values, double[] means, boolean mask) {
        return new LazyMatrix() {
            @Override
            public int rows() {
                return values.rows();
            }

            @Override
            public int columns() {
                return values.columns();
            }

            @Override
            public void copy(Block block, DMatrixRMaj out, int outColumn) {
                values.copy(block, out, outColumn);
                for (int i = 0; i < block.rows(); i++) {
                    for (int j = 0; j < block.columns(); j++) {
                        double cell = out.unsafe_get(i, outColumn + j) - means[block.column() + j];
                        out.unsafe_set(i, outColumn + j, Double.isNaN(cell) ? 0 : mask ? 1 : cell);
                    }
                }
            }
        };
    }
}
