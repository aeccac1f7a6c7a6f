package parallax.cca.bayesian.internal.selection;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.internal.rows.linear.FactorModel;
import parallax.internal.rows.linear.FactorModel.Quadratic;
import parallax.internal.rows.linear.MissingnessPatterns;
import parallax.internal.rows.linear.ViewParameters;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/**
 * The scores of the training rows from each view alone, corrected to what they would be had the row not helped to fit the
 * loadings. Without that, the noise of a wide view reproduces any scores. The correction is the expected effect of leaving a row
 * out, so it needs no refit, and rows and their moments give the same result.
 */
final class HeldOutScores {
    /** A table that is not Gaussian and has more cells is judged by a systematic sample of its rows. The others count as absent. */
    private static final double MAX_ITERATED_CELLS = 1e7;

    private static final int MIN_SAMPLED_ROWS = 2000;

    private final AtomicInteger sampledRowCount = new AtomicInteger();
    private final FactorModel model;
    private final FactorModel withRowEffects;
    private final DMatrixRMaj joint;
    private final List<DMatrixRMaj> byView = new ArrayList<>();

    /** For each view, 1 for each row that has any of its cells. */
    private final double[][] present;

    /** For each view, the diagonal of the expected information that each row has about its factors. */
    private final List<DMatrixRMaj> information = new ArrayList<>();

    /** The index of each row's group. */
    private final int[] groups;

    HeldOutScores(FactorModel model, MissingnessPatterns data) {
        this.model = model;
        withRowEffects = model.appendRowEffects();
        groups = new int[data.rows()];
        joint = new DMatrixRMaj(data.rows(), model.factors());
        present = new double[model.views().size()][data.rows()];
        for (int view = 0; view < present.length; view++) {
            byView.add(joint.createLike());
            information.add(joint.createLike());
        }
        double maxRows = Math.max(MIN_SAMPLED_ROWS, data.rows() * MAX_ITERATED_CELLS / data.countIteratedCells());
        data.forEach((int) Math.max(1, data.rows() / maxRows), this::add);
    }

    /** The scores from all views together, without the correction. */
    DMatrixRMaj joint() {
        return joint;
    }

    /** The fraction of the rows that have both views. */
    double computeOverlap(int first, int second) {
        return Vectors.dot(present[first], present[second]) / joint.numRows;
    }

    /**
     * The effective size of that overlap for {@link #correlate}, as a fraction of it. Scores that vary only in the same few groups correlate
     * by chance as those groups' rows alone would.
     */
    double computeEfficiency(int first, int second, int factor) {
        int groupCount = Arrays.stream(groups).max().orElseThrow() + 1;
        double[] counts = new double[groupCount];
        double[] firstSquares = new double[groupCount];
        double[] secondSquares = new double[groupCount];
        for (int row = 0; row < groups.length; row++) {
            double both = present[first][row] * present[second][row];
            counts[groups[row]] += both;
            firstSquares[groups[row]] += both * Math.pow(byView.get(first).get(row, factor), 2);
            secondSquares[groups[row]] += both * Math.pow(byView.get(second).get(row, factor), 2);
        }
        double variance = IntStream.range(0, groupCount)
                .mapToDouble(group -> firstSquares[group] * secondSquares[group] / Math.max(1, counts[group]))
                .sum();
        return Math.min(1, Vectors.sum(firstSquares) * Vectors.sum(secondSquares) / (Vectors.sum(counts) * variance));
    }

    /** The correlation, about zero, of two views' scores on a factor, over the rows that have both. */
    double correlate(int first, int second, int factor) {
        double[] a = Vectors.product(Matrices.column(byView.get(first), factor), present[second]);
        double[] b = Vectors.product(Matrices.column(byView.get(second), factor), present[first]);
        return Vectors.dot(a, b) / (Vectors.norm(a) * Vectors.norm(b));
    }

    /** The mean over the rows of the Kullback-Leibler divergence of a factor's scores from their prior, given some views. */
    double computeDivergence(int factor, List<Integer> views) {
        double[] precisions = Vectors.filled(joint.numRows, 1);
        views.forEach(view -> Vectors.addScaled(1, Matrices.column(information.get(view), factor), precisions));
        return Arrays.stream(precisions).map(Math::log).sum() / (2 * sampledRowCount.get());
    }

    private void add(MissingnessPatterns.Batch batch) {
        int k = model.factors();
        sampledRowCount.addAndGet(batch.rows().length);
        FactorModel standardized = withRowEffects.standardize(batch.stratum());
        Arrays.stream(batch.rows()).forEach(row -> groups[row] = batch.stratum().group());
        List<Quadratic> quadratics = batch.views().stream()
                .map(cells -> standardized.givenOnly(cells).marginalize(k))
                .toList();
        Quadratic sum = model.createPrior(batch.rows().length);
        for (Quadratic own : quadratics) {
            CommonOps_DDRM.addEquals(sum.precision(), own.precision());
            CommonOps_DDRM.subtractEquals(sum.precision(), CommonOps_DDRM.identity(k));
            CommonOps_DDRM.addEquals(sum.projected(), own.projected());
        }
        DMatrixRMaj scores = sum.normalised().means();
        Matrices.setRows(joint, batch.rows(), scores);
        for (int i = 0; i < quadratics.size(); i++) {
            MissingnessPatterns.Cells cells = batch.views().get(i);
            Quadratic own = quadratics.get(i);
            double[] leverages = sumLeverages(standardized.views().get(cells.view()), cells);
            CommonOps_DDRM.subtractEquals(own.projected(), Matrices.scaledColumns(scores, leverages));
            Matrices.setRows(
                    byView.get(cells.view()), batch.rows(), own.normalised().means());
            for (int row : batch.rows()) {
                present[cells.view()][row] = 1;
                for (int factor = 0; factor < k; factor++) {
                    information
                            .get(cells.view())
                            .set(row, factor, own.precision().get(factor, factor) - 1 + leverages[factor]);
                }
            }
        }
    }

    /** For each factor, how much of a row's own score comes back to it through the loadings that it helped to fit. */
    private double[] sumLeverages(ViewParameters view, MissingnessPatterns.Cells cells) {
        DMatrixRMaj variances = Objects.requireNonNull(view.uncertainty());
        double[] sums = new double[model.factors()];
        for (int j : cells.features()) {
            Vectors.addScaled(1 / view.variance(j), variances.data, j * variances.numCols, sums, 0, sums.length);
        }
        return sums;
    }
}
