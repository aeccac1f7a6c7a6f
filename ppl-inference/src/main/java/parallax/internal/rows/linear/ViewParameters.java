package parallax.internal.rows.linear;

import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Triangular;
import parallax.numerics.internal.statistics.CentredRows;

/**
 * One view's part of f = W z + mean, with a row for each feature. A constant feature has no loadings and no noise, and
 * its mean is its value whatever the likelihood.
 *
 * @param noise the noise covariance, or its diagonal as one column; for a view that is not Gaussian, what the likelihood
 *     amounts to on the scale of f
 * @param uncertainty where these are posterior means, the posterior variance of each loading and then of the mean
 * @param shapes for each feature, the shape of a negative binomial or the degrees of freedom of Student's t; otherwise null
 * @param rowEffectSd the sd of a normal term of each row that adds to the f of all features, such as a log size factor; or 0
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record ViewParameters(
        CellLikelihood likelihood,
        DMatrixRMaj loadings,
        double[] mean,
        DMatrixRMaj noise,
        @Nullable DMatrixRMaj uncertainty,
        double @Nullable [] shapes,
        double rowEffectSd) {
    /** Parameters without shapes or a row effect. */
    public ViewParameters(
            CellLikelihood likelihood,
            DMatrixRMaj loadings,
            double[] mean,
            DMatrixRMaj noise,
            @Nullable DMatrixRMaj uncertainty) {
        this(likelihood, loadings, mean, noise, uncertainty, null, 0);
    }

    public int features() {
        return mean.length;
    }

    boolean hasDiagonalNoise() {
        return noise.numCols == 1;
    }

    public double variance(int feature) {
        return noise.get(feature, hasDiagonalNoise() ? 0 : feature);
    }

    CellLikelihood.Dispersion getDispersion(int feature) {
        return new CellLikelihood.Dispersion(variance(feature), shapes == null ? Double.NaN : shapes[feature]);
    }

    /** The same view with {@code count} more factors, of which that at {@code index} is its row effect, if it has one. */
    ViewParameters appendFactors(int count, int index) {
        int k = loadings.numCols;
        DMatrixRMaj wider = CommonOps_DDRM.concatColumnsMulti(loadings, new DMatrixRMaj(features(), count));
        if (rowEffectSd > 0) {
            varying().stream().forEach(feature -> wider.set(feature, k + index, rowEffectSd));
        }
        DMatrixRMaj variances = uncertainty == null
                ? null
                : CommonOps_DDRM.concatColumnsMulti(
                        Matrices.firstColumns(uncertainty, k),
                        new DMatrixRMaj(features(), count),
                        Matrices.columns(uncertainty, new int[] {k}));
        return new ViewParameters(likelihood, wider, mean, noise, variances, shapes, 0);
    }

    /** The same likelihood with other estimates. */
    ViewParameters withEstimates(
            DMatrixRMaj newLoadings, double[] newMean, DMatrixRMaj newNoise, DMatrixRMaj newUncertainty) {
        return new ViewParameters(likelihood, newLoadings, newMean, newNoise, newUncertainty, shapes, rowEffectSd);
    }

    /** The features that are not constant. */
    public BitSet varying() {
        BitSet varying = new BitSet();
        for (int j = 0; j < features(); j++) {
            varying.set(j, variance(j) > 0);
        }
        return varying;
    }

    /** These parameters with only the listed factors, each multiplied by its sign. The variance of the others joins the noise. */
    ViewParameters keeping(int[] factors, double[] signs) {
        int[] withMean = Arrays.copyOf(factors, factors.length + 1);
        withMean[factors.length] = loadings.numCols;
        double[] squares = Arrays.copyOf(Vectors.product(signs, signs), withMean.length);
        squares[factors.length] = 1;
        DMatrixRMaj widened = noise.copy();
        for (int factor = 0; factor < loadings.numCols; factor++) {
            int column = factor;
            if (likelihood.isAdditive() && Arrays.stream(factors).noneMatch(kept -> kept == column)) {
                for (int j = 0; j < features(); j++) {
                    widened.add(j, hasDiagonalNoise() ? 0 : j, loadings.get(j, factor) * loadings.get(j, factor));
                }
            }
        }
        return new ViewParameters(
                likelihood,
                Matrices.scaledColumns(Matrices.columns(loadings, factors), signs),
                mean,
                widened,
                uncertainty == null ? null : Matrices.scaledColumns(Matrices.columns(uncertainty, withMean), squares),
                shapes,
                rowEffectSd);
    }

    /** Each factor's share of the view's variance, on the scale of f. */
    public double[] varianceExplained(double[] scoreSds) {
        double[] signal = CentredRows.of(loadings).scaled(scoreSds).squaredNorms();
        double total = Vectors.sum(signal)
                + IntStream.range(0, features()).mapToDouble(this::variance).sum();
        return Vectors.scale(1 / total, signal);
    }

    /**
     * Gaussian cells in coordinates where their noise is standard normal.
     *
     * @param lower the Cholesky factor of their noise covariance, or its diagonal as one column
     */
    public record Whitened(DMatrixRMaj loadings, DMatrixRMaj residuals, DMatrixRMaj lower) {
        double logDeterminant() {
            // With scattered missing cells this runs for each row, so it takes a logarithm only where the product would
            // leave its range.
            double sum = 0;
            double product = 1;
            for (int j = 0; j < lower.numRows; j++) {
                product *= lower.get(j, lower.numCols == 1 ? 0 : j);
                if (product < 1e-100 || product > 1e100) {
                    sum += Math.log(product);
                    product = 1;
                }
            }
            return 2 * (sum + Math.log(product));
        }
    }

    public Whitened whiten(int[] features, DMatrixRMaj cells) {
        DMatrixRMaj w = Matrices.rows(loadings, features);
        double[] means = Matrices.entries(mean, features);
        DMatrixRMaj lower = Matrices.rows(noise, features);
        if (hasDiagonalNoise()) {
            double[] inverses = new double[features.length];
            for (int j = 0; j < inverses.length; j++) {
                lower.data[j] = Math.sqrt(lower.data[j]);
                inverses[j] = 1 / lower.data[j];
            }
            return new Whitened(
                    Matrices.scaledRows(inverses, w),
                    CentredRows.of(cells, means, inverses).toMatrix(),
                    lower);
        }

        DMatrixRMaj root = Matrices.columns(lower, features);
        if (!Triangular.cholesky(root)) {
            throw new BadInputException(
                    "The fitted noise is singular. Does a view repeat a feature, or a sum of others?");
        }
        DMatrixRMaj byFeature =
                CommonOps_DDRM.transpose(CentredRows.of(cells).about(means).toMatrix(), null);
        Triangular.solveLower(root, w);
        Triangular.solveLower(root, byFeature);
        return new Whitened(w, CommonOps_DDRM.transpose(byFeature, null), root);
    }
}
