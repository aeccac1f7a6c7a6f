package parallax.internal.rows.linear;

import java.util.Arrays;
import java.util.BitSet;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.internal.rows.linear.CellLikelihood.Dispersion;
import parallax.internal.rows.linear.FactorModel.Conditional;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Triangular;
import parallax.numerics.internal.statistics.CentredRows;
import parallax.numerics.internal.statistics.RunningVariance;

/** The predictive mean and variance of the cells of one view that a batch of rows lacks, over equally likely models. */
final class PredictiveMoments {
    private final MissingnessPatterns.Batch batch;
    private final int view;
    private final MissingnessPatterns.@Nullable Cells observed;
    private final int[] requested;

    /** The mean and variance, over the models, of each cell's predictive mean. */
    private final RunningVariance means;

    /** The sum of the models' predictive variances. */
    private final double[] varianceSums;

    /** The latest model's mean of f in each requested cell, less the feature's own mean; then its predictive mean. */
    private final DMatrixRMaj f;

    /** What confounds add to f. */
    private final DMatrixRMaj offsets;

    PredictiveMoments(
            MissingnessPatterns.Batch batch, int view, BitSet varying, ConfoundEffects.@Nullable Offsets confounds) {
        this.batch = batch;
        this.view = view;
        observed = batch.views().stream()
                .filter(cells -> cells.view() == view)
                .findFirst()
                .orElse(null);
        BitSet lacking = (BitSet) varying.clone();
        if (observed != null) {
            Arrays.stream(observed.features()).forEach(lacking::clear);
        }
        requested = lacking.stream().toArray();
        varianceSums = new double[batch.rows().length * requested.length];
        means = new RunningVariance(varianceSums.length);
        f = new DMatrixRMaj(batch.rows().length, requested.length);
        offsets = confounds == null ? f.createLike() : confounds.select(batch.rows(), requested);
    }

    void add(FactorModel model) {

        if (requested.length == 0) {
            return;
        }
        ViewParameters parameters = model.views().get(view);
        DMatrixRMaj loadings = Matrices.rows(parameters.loadings(), requested);
        double[] noise =
                Arrays.stream(requested).mapToDouble(parameters::variance).toArray();
        f.setTo(offsets);
        if (observed != null && !parameters.hasDiagonalNoise()) {
            regressOnObservedNoise(parameters, observed, loadings, noise);
        }
        Conditional factors = model.given(batch);
        CommonOps_DDRM.multAdd(factors.means(), CommonOps_DDRM.transpose(loadings, null), f);
        DMatrixRMaj spread = Products.times(loadings, factors.covariance());
        DMatrixRMaj parameterVariance = computeParameterVariance(parameters, factors);
        int k = loadings.numCols;
        double[] centres = Matrices.entries(parameters.mean(), requested);
        double[] variances = new double[requested.length];
        Arrays.setAll(variances, j -> Vectors.dot(spread.data, j * k, loadings.data, j * k, k));
        Dispersion[] dispersions = new Dispersion[requested.length];
        Arrays.setAll(
                dispersions,
                j -> new Dispersion(
                        noise[j], parameters.getDispersion(requested[j]).shape()));
        for (int cell = 0; cell < varianceSums.length; ) {
            for (int j = 0; j < requested.length; j++, cell++) {
                double variance = variances[j] + (parameterVariance == null ? 0 : parameterVariance.data[cell]);
                CellLikelihood.Forecast forecast =
                        parameters.likelihood().forecast(f.data[cell] + centres[j], variance, dispersions[j]);
                f.data[cell] = forecast.mean();
                varianceSums[cell] += forecast.variance();
            }
        }
        means.add(f.data);
    }

    /** Writes the forecasts into tables of all rows and features. */
    void store(DMatrixRMaj allMeans, DMatrixRMaj allSds) {
        for (int cell = 0; cell < varianceSums.length; cell++) {
            int row = batch.rows()[cell / requested.length];
            allMeans.set(row, requested[cell % requested.length], means.getMean(cell));
            allSds.set(
                    row,
                    requested[cell % requested.length],
                    Math.sqrt(means.getVariance(cell) + varianceSums[cell] / (double) means.getCount()));
        }
    }

    /** Where noise is correlated, that of the observed cells tells of the rest. Updates f and the last two arguments. */
    private void regressOnObservedNoise(
            ViewParameters parameters, MissingnessPatterns.Cells cells, DMatrixRMaj loadings, double[] noise) {
        ViewParameters.Whitened white = parameters.whiten(cells.features(), cells.values());
        DMatrixRMaj coefficients = Matrices.columns(Matrices.rows(parameters.noise(), cells.features()), requested);
        Triangular.solveLower(white.lower(), coefficients);
        CommonOps_DDRM.subtractEquals(loadings, Products.transposeTimes(coefficients, white.loadings()));
        Vectors.addScaled(-1, CentredRows.of(coefficients).squaredNorms(), noise);
        CommonOps_DDRM.addEquals(f, Products.times(white.residuals(), coefficients));
    }

    /** The variance that each f gets from the posterior variance of its loadings and its mean; null for a draw, which has none. */
    private @Nullable DMatrixRMaj computeParameterVariance(ViewParameters parameters, Conditional factors) {
        DMatrixRMaj uncertainty = parameters.uncertainty();
        if (uncertainty == null) {
            return null;
        }
        int k = factors.means().numCols;
        DMatrixRMaj squares = new DMatrixRMaj(batch.rows().length, k + 1);
        for (int row = 0; row < squares.numRows; row++) {
            for (int j = 0; j < k; j++) {
                squares.set(
                        row,
                        j,
                        Math.pow(factors.means().get(row, j), 2)
                                + factors.covariance().get(j, j));
            }
            squares.set(row, k, 1);
        }
        return Products.timesTranspose(squares, Matrices.rows(uncertainty, requested));
    }
}
