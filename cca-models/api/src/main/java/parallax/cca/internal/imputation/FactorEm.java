package parallax.cca.internal.imputation;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.Progress;
import parallax.cca.internal.data.Association;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Triangular;
import parallax.numerics.internal.statistics.CentredRows;

/**
 * Fits a {@link FactorModel} to the observed cells of standardised features by variational EM (Ilin and Raiko 2010). The
 * loadings have a normal prior with a learnt covariance, which shrinks weak factors and rarely observed features.
 */
final class FactorEm {
    private static final int MAX_SWEEPS = 30;
    /** The change of the mean log noise variance at which the filled values have settled. */
    private static final double TOLERANCE = 0.01;
    /** Each noise variance is pooled with the view's mean as if that came from this many cells. */
    private static final double PRIOR_CELL_COUNT = 4;

    private final LazyMatrix cells;
    private final LazyMatrix mask;
    private final LazyMatrix zeroFilled;
    private final double[] squares;
    private final int k;
    private FactorModel model;
    private DMatrixRMaj priorCovariance;
    /** The mean over the observed cells of the loadings' posterior covariance over the noise variance. */
    private DMatrixRMaj uncertainty;

    private FactorEm(LazyMatrix cells, FactorModel start) {
        this.cells = cells;
        mask = Association.observed(cells, new double[cells.columns()], true);
        zeroFilled = Association.observed(cells, new double[cells.columns()], false);
        squares = CentredRows.of(zeroFilled).squaredNorms();
        k = start.rank();
        model = start;
        priorCovariance = Products.gram(start.loadings());
        Vectors.scale(1.0 / cells.columns(), priorCovariance.data);
        uncertainty = CommonOps_DDRM.diag(Vectors.filled(k, 1.0 / cells.rows()));
        CommonOps_DDRM.addEquals(priorCovariance, uncertainty);
    }

    /** Takes cells that are NaN where they are missing. */
    static FactorModel fit(LazyMatrix cells, FactorModel start) {
        FactorEm em = new FactorEm(cells, start);
        double change = Double.POSITIVE_INFINITY;
        for (int sweep = 0; start.rank() > 0 && sweep < MAX_SWEEPS && change > TOLERANCE; sweep++) {
            Progress.stopIfInterrupted();
            double before = em.computeMeanLogNoise();
            em.runSweep();
            change = sweep == 0 ? change : Math.abs(em.computeMeanLogNoise() - before);
        }
        // For a new row the loadings' error is noise. As a term of z's precision, it would shrink that row's score
        // twice.
        return new FactorModel(
                em.model.means(),
                em.model.loadings(),
                Vectors.scale(
                        1 + CommonOps_DDRM.trace(em.uncertainty),
                        em.model.noise().clone()));
    }

    /** Regresses each feature on (z, 1) over its observed cells. */
    private void runSweep() {
        DMatrixRMaj firstMoments = new DMatrixRMaj(cells.rows(), k + 1);
        DMatrixRMaj secondMoments = new DMatrixRMaj(cells.rows(), Packed.getLength(k + 1));
        model.conditionOn(cells, uncertainty, (row, mean, covariance) -> {
            double[] regressors = Vectors.concatenate(mean, new double[] {1});
            System.arraycopy(regressors, 0, firstMoments.data, row * (k + 1), k + 1);
            Packed.addOuterProduct(1, regressors, secondMoments, row);
            Packed.add(1, covariance, secondMoments, row);
        });
        DMatrixRMaj grams = Products.repeated(mask, true, secondMoments);
        DMatrixRMaj products = Products.repeated(zeroFilled, true, firstMoments);

        DMatrixRMaj priorPrecision = CommonOps_DDRM.identity(k + 1);
        DMatrixRMaj inverse = priorCovariance.createLike();
        FactorModel.invert(priorCovariance.copy(), inverse);
        CommonOps_DDRM.insert(inverse, priorPrecision, 0, 0);
        double pooledNoise = Math.exp(computeMeanLogNoise());

        int p = cells.columns();
        DMatrixRMaj coefficients = new DMatrixRMaj(p, k + 1);
        double[] noise = new double[p];
        int length = secondMoments.numCols;
        // Row 0 sums the coefficients' second moments over the features, and row 1 their uncertainty over the cells.
        DMatrixRMaj sums = DMatrixRMaj.wrap(2, length, Parallel.sum(p, 2 * length, (from, to, sum) -> {
            DMatrixRMaj partial = DMatrixRMaj.wrap(2, length, sum);
            DMatrixRMaj gram = priorPrecision.createLike();
            DMatrixRMaj precision = gram.createLike();
            DMatrixRMaj covariance = gram.createLike();
            for (int j = from; j < to; j++) {
                if (model.noise()[j] > 0) {
                    Packed.unpack(1, grams, j, gram);
                    CommonOps_DDRM.add(priorPrecision, 1 / model.noise()[j], gram, precision);
                    FactorModel.invert(precision, covariance);
                    double[] product = Matrices.rows(products, j, 1).data;
                    double[] w = Vectors.scale(1 / model.noise()[j], Matrices.times(covariance, product));
                    System.arraycopy(w, 0, coefficients.data, j * (k + 1), k + 1);
                    double residual = squares[j]
                            - 2 * Vectors.dot(w, product)
                            + Vectors.dot(w, Matrices.times(gram, w))
                            + Vectors.dot(gram.data, covariance.data);
                    double cellCount = gram.get(k, k);
                    noise[j] = Math.max(
                            SpectralEstimate.MIN_NOISE,
                            (residual + PRIOR_CELL_COUNT * pooledNoise) / (cellCount + PRIOR_CELL_COUNT));
                    Packed.addOuterProduct(1, w, partial, 0);
                    Packed.add(1, covariance, partial, 0);
                    Packed.add(cellCount / noise[j], covariance, partial, 1);
                }
            }
        }));
        double featureCount = 0;
        double cellCount = 0;
        for (int j = 0; j < p; j++) {
            featureCount += Math.signum(noise[j]);
            cellCount += Math.signum(noise[j]) * grams.get(j, length - 1);
        }

        Packed.unpack(1 / featureCount, sums, 0, priorCovariance);
        Packed.unpack(1 / cellCount, sums, 1, uncertainty);
        standardizeScores(secondMoments, coefficients, noise);
    }

    /** Parameter expansion (Liu, Rubin and Wu 1998): moves the scores' mean and covariance into the coefficients, which saves most sweeps. */
    private void standardizeScores(DMatrixRMaj secondMoments, DMatrixRMaj coefficients, double[] noise) {
        DMatrixRMaj moments = new DMatrixRMaj(k + 1, k + 1);
        Packed.unpack(1.0 / cells.rows(), CommonOps_DDRM.sumCols(secondMoments, null), 0, moments);
        double[] mean = Matrices.column(moments, k);
        DMatrixRMaj root = new DMatrixRMaj(k, k);
        Arrays.setAll(root.data, cell -> moments.get(cell / k, cell % k) - mean[cell / k] * mean[cell % k]);
        Triangular.cholesky(root);
        priorCovariance = Products.transposeTimes(root, Products.times(priorCovariance, root));
        uncertainty = Products.transposeTimes(root, Products.times(uncertainty, root));
        model = new FactorModel(
                Matrices.times(coefficients, mean),
                Products.repeated(Matrices.firstColumns(coefficients, k), false, root),
                noise);
    }

    private double computeMeanLogNoise() {
        return Arrays.stream(model.noise())
                .filter(value -> value > 0)
                .map(Math::log)
                .average()
                .orElse(0);
    }
}
