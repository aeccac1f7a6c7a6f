package parallax.cca.linear.internal;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.cca.FitRecord;
import parallax.cca.Scores;
import parallax.cca.classical.internal.solve.Design;
import parallax.cca.internal.data.Whitener;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.CentredRows;
import parallax.numerics.internal.statistics.Grouping;

/** Predicts a view's features by least squares on the scores of whichever other views a sample has. */
public final class ScoreRegression {
    /** For each view, the covariance of its features with the scores of all views, side by side. */
    private final List<DMatrixRMaj> covariances;
    /** For each view, the variances of its features as one column. */
    private final List<DMatrixRMaj> variances;

    private ScoreRegression(List<DMatrixRMaj> covariances, List<DMatrixRMaj> variances) {
        this.covariances = covariances;
        this.variances = variances;
    }

    /** Takes the training rows of each view, and the scores of all views side by side. */
    public static ScoreRegression learn(List<Design> views, DMatrixRMaj scores, double degrees) {
        DMatrixRMaj scaled = scores.copy();
        Vectors.scale(1 / degrees, scaled.data);
        return new ScoreRegression(
                views.stream().map(view -> view.transposeTimes(scaled)).toList(),
                views.stream()
                        .map(view -> DMatrixRMaj.wrap(
                                view.columns(),
                                1,
                                Vectors.scale(1 / degrees, view.squaredNorms().clone())))
                        .toList());
    }

    public static ScoreRegression restore(FitRecord record, ModelState state, int components) {
        return new ScoreRegression(
                record.byView(
                        state,
                        "score_covariances",
                        components * record.scalings().size()),
                record.byView(state, "feature_variances", 1));
    }

    public void save(ModelState.Builder state) {
        state.byView("score_covariances", covariances).byView("feature_variances", variances);
    }

    /** Returns the covariance of all views' scores, if those are the rows times {@code weights}. */
    public DMatrixRMaj computeScoreCovariance(List<DMatrixRMaj> weights) {
        return CommonOps_DDRM.concatRowsMulti(IntStream.range(0, weights.size())
                .mapToObj(i -> Products.transposeTimes(weights.get(i), covariances.get(i)))
                .toArray(DMatrixRMaj[]::new));
    }

    /**
     * Writes the prediction and residual sd of each cell of {@code view}, on the fitted scale.
     *
     * @param amongScores the covariance of all views' scores
     * @param indexOf gives a view's index in the fit
     */
    public void predict(
            DMatrixRMaj amongScores,
            Scores given,
            ToIntFunction<String> indexOf,
            String view,
            DMatrixRMaj means,
            DMatrixRMaj sds) {
        DMatrixRMaj scores = new DMatrixRMaj(means.numRows, amongScores.numCols);
        Arrays.fill(scores.data, Double.NaN);
        given.byView().forEach((name, own) -> {
            // A partly observed row has a score of its own, but that is no regressor of its missing cells.
            if (!name.equals(view)) {
                CommonOps_DDRM.insert(
                        own.toMatrix(),
                        scores,
                        0,
                        indexOf.applyAsInt(name) * own.columnLabels().size());
            }
        });
        int target = indexOf.applyAsInt(view);
        int p = means.numCols;
        IntFunction<BitSet> patterns =
                row -> Grouping.findPattern(scores.numCols, d -> !Double.isNaN(scores.get(row, d)));
        Grouping.groupByKey(scores.numRows, patterns).forEach(rows -> {
            int[] known = patterns.apply(rows[0]).stream().toArray();
            double[] left = variances.get(target).data.clone();
            DMatrixRMaj coefficients = new DMatrixRMaj(0, p);
            if (known.length > 0) {
                Whitener whitener = Whitener.of(Matrices.columns(Matrices.rows(amongScores, known), known), 1, 0);
                DMatrixRMaj white = whitener.whiten(
                        CommonOps_DDRM.transpose(Matrices.columns(covariances.get(target), known), null));
                Vectors.addScaled(-1, CentredRows.of(white).squaredNorms(), left);
                coefficients = whitener.weights(white);
            }
            Arrays.setAll(left, j -> Math.sqrt(Math.max(0, left[j])));
            for (int row : rows) {
                for (int d = 0; d < known.length; d++) {
                    Vectors.addScaled(scores.get(row, known[d]), coefficients.data, d * p, means.data, row * p, p);
                }
                System.arraycopy(left, 0, sds.data, row * p, p);
            }
        });
    }
}
