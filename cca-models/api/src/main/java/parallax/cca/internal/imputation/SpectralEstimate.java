package parallax.cca.internal.imputation;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.cca.internal.data.Whitener;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;
import parallax.numerics.internal.statistics.CentredRows;

/** A factor model of standardised features, and its rank, from the leading eigenpairs of their correlation matrix. */
final class SpectralEstimate {
    private static final int MAX_RANK = 16;
    private static final int OVERSAMPLING = 4;
    /** Four products with a smaller view do not repay loading OpenBLAS. */
    private static final double MIN_NATIVE_CELLS = 1e5;
    /** The least noise variance, which bounds the condition number of a row's precision. */
    static final double MIN_NOISE = 1e-6;
    /** The least noise variance of a feature, as a share of the mean of the discarded eigenvalues. */
    private static final double MIN_RELATIVE_NOISE = 0.1;

    private SpectralEstimate() {}

    /**
     * Returns the estimate, whose loadings are corrected for the attenuation that zeros cause.
     *
     * @param cells centred values, with 0 in the missing cells
     * @param observedShares each feature's share of observed cells
     * @param count the number of samples that the rows stand for
     */
    static FactorModel compute(CentredRows cells, double[] observedShares, double count) {
        double[] normalizers = Arrays.stream(cells.squaredNorms())
                .map(square -> square > 0 ? 1 / Math.sqrt(square) : 0)
                .toArray();
        int varyingCount =
                (int) Arrays.stream(normalizers).filter(value -> value > 0).count();
        DMatrixRMaj projected = projectOnLeadingScores(cells.scaled(normalizers));
        SymmetricEigen eigen = SymmetricEigen.of(Products.gram(projected));
        int rank = chooseRank(eigen.values(), varyingCount, count);
        double residual = computeResidualVariance(eigen.values(), rank, varyingCount, count);

        double[] shrinkage = new double[rank];
        Arrays.setAll(shrinkage, d -> Math.sqrt(Math.max(0, 1 - residual / eigen.values()[d])));
        DMatrixRMaj loadings = Products.times(
                projected, Matrices.scaledColumns(eigen.first(rank).vectors(), shrinkage));
        // Estimated loadings fit their own rows better than the true ones do, and new rows worse.
        double inflation = (count + rank) / (count - rank);
        double[] noise = new double[normalizers.length];
        for (int j = 0; j < noise.length; j++) {
            double square = Vectors.dot(loadings.data, j * rank, loadings.data, j * rank, rank);
            double least = Math.max(MIN_NOISE, MIN_RELATIVE_NOISE * residual);
            noise[j] = normalizers[j] > 0 ? inflation * Math.max(least, 1 - square / observedShares[j]) : 0;
        }
        CommonOps_DDRM.multRows(
                Arrays.stream(observedShares)
                        .map(share -> share > 0 ? 1 / Math.sqrt(share) : 0)
                        .toArray(),
                loadings);
        return new FactorModel(new double[noise.length], loadings, noise);
    }

    /** Returns X'U, where U is an orthonormal basis near X's leading left singular vectors (Halko, Martinsson and Tropp 2011). */
    private static DMatrixRMaj projectOnLeadingScores(LazyMatrix x) {
        int width = Math.min(x.columns(), MAX_RANK + OVERSAMPLING);
        DMatrixRMaj projected = width == x.columns()
                ? CommonOps_DDRM.identity(width)
                : DMatrixRMaj.wrap(
                        x.columns(),
                        width,
                        RandomStreams.of(0)
                                .doubles((long) x.columns() * width, -1, 1)
                                .toArray());
        for (int pass = width == x.columns() ? 1 : 0; pass < 2; pass++) {
            DMatrixRMaj scores = multiply(x, false, projected);
            DMatrixRMaj basis = Whitener.of(Products.gram(scores), 1, 0).whitenColumns(scores);
            projected = multiply(x, true, basis);
        }
        return projected;
    }

    private static DMatrixRMaj multiply(LazyMatrix x, boolean transposed, DMatrixRMaj thin) {
        if ((double) x.rows() * x.columns() >= MIN_NATIVE_CELLS) {
            return Products.repeated(x, transposed, thin);
        }
        return transposed ? Products.transposeTimes(x, LazyMatrix.of(thin)) : Products.times(x, thin);
    }

    /** Returns the last rank whose eigenvalue exceeds the Marchenko-Pastur edge of the variance that it leaves. */
    private static int chooseRank(double[] eigenvalues, int featureCount, double count) {
        int rank = (int) Math.min(Math.min(MAX_RANK, eigenvalues.length), Math.min(featureCount - 1, (count - 1) / 2));
        while (rank > 0
                && eigenvalues[rank - 1]
                        <= computeResidualVariance(eigenvalues, rank, featureCount, count)
                                * Math.pow(1 + Math.sqrt(featureCount / (count - 1)), 2)) {
            rank--;
        }
        return Math.max(0, rank);
    }

    private static double computeResidualVariance(double[] eigenvalues, int rank, int featureCount, double count) {
        double remaining = featureCount - Vectors.sum(eigenvalues, 0, rank);
        return Math.max(MIN_NOISE, remaining / Math.max(1, featureCount - rank) / (1 - rank / (count - 1)));
    }
}
