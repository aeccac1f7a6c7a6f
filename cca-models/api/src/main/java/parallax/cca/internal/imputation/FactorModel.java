package parallax.cca.internal.imputation;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import parallax.cca.internal.data.Association;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Triangular;

/**
 * A row as x = means + loadings z + noise, with standard normal z and independent noise.
 *
 * @param noise each feature's noise variance; 0 for a constant feature
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record FactorModel(double[] means, DMatrixRMaj loadings, double[] noise) {
    /** Receives the distribution of one row's z. The arguments are reused after it returns. */
    @FunctionalInterface
    interface PosteriorConsumer {
        void accept(int row, double[] mean, DMatrixRMaj covariance);
    }

    static FactorModel restore(ModelState state, int featureCount) {
        return new FactorModel(
                state.vector("means", featureCount),
                state.matrix("loadings", featureCount, ModelState.ANY),
                state.vector("noise", featureCount));
    }

    ModelState.Builder save(ModelState.Builder state) {
        return state.vector("means", means).matrix("loadings", loadings).vector("noise", noise);
    }

    int rank() {
        return loadings.numCols;
    }

    /** Returns the model of offsets + scales x. */
    FactorModel rescale(double[] offsets, double[] scales) {
        double[] moved = Vectors.product(means, scales);
        Vectors.addScaled(1, offsets, moved);
        return new FactorModel(
                moved, Matrices.scaledRows(scales, loadings), Vectors.product(noise, Vectors.product(scales, scales)));
    }

    double computeMean(int feature, double[] z) {
        return means[feature] + Vectors.dot(loadings.data, feature * z.length, z, 0, z.length);
    }

    double computeVariance(int feature, DMatrixRMaj covariance) {
        double[] w = getLoadings(feature);
        return noise[feature] + Vectors.dot(w, Matrices.times(covariance, w));
    }

    /** Conditions z on the observed cells of each row, in parallel. Each cell also adds {@code uncertainty} to z's precision. */
    void conditionOn(LazyMatrix rows, DMatrixRMaj uncertainty, PosteriorConsumer consumer) {
        int k = rank();
        double[] precisions =
                Arrays.stream(noise).map(value -> value > 0 ? 1 / value : 0).toArray();
        DMatrixRMaj terms = new DMatrixRMaj(means.length, Packed.getLength(k));
        for (int j = 0; j < means.length; j++) {
            Packed.addOuterProduct(precisions[j], getLoadings(j), terms, j);
            Packed.add(Math.signum(precisions[j]), uncertainty, terms, j);
        }
        DMatrixRMaj information = Products.repeated(Association.observed(rows, means, true), false, terms);
        DMatrixRMaj shifts = Products.repeated(
                Association.observed(rows, means, false), false, Matrices.scaledRows(precisions, loadings));
        Parallel.split(rows.rows(), (long) rows.rows() * (k * k * k + means.length), (from, to) -> {
            DMatrixRMaj precision = new DMatrixRMaj(k, k);
            DMatrixRMaj covariance = new DMatrixRMaj(k, k);
            for (int row = from; row < to; row++) {
                Packed.unpack(1, information, row, precision);
                for (int d = 0; d < k; d++) {
                    precision.add(d, d, 1);
                }
                invert(precision, covariance);
                consumer.accept(row, Matrices.times(covariance, Matrices.rows(shifts, row, 1).data), covariance);
            }
        });
    }

    /** Overwrites {@code inverse} with that of a positive definite {@code matrix}, which is destroyed. */
    static void invert(DMatrixRMaj matrix, DMatrixRMaj inverse) {
        if (!Triangular.cholesky(matrix)) {
            throw new ArithmeticException("A precision matrix of the imputation model is not positive definite.");
        }
        Triangular.inverseOfGram(matrix, inverse);
    }

    private double[] getLoadings(int feature) {
        return Arrays.copyOfRange(loadings.data, feature * rank(), (feature + 1) * rank());
    }
}
