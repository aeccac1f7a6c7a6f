package parallax.inference.internal.covariance;

import java.util.Arrays;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.inference.internal.einsum.BatchedMatrices;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.LogSum;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;
import parallax.numerics.internal.linalg.Triangular;

/**
 * The weights of the square of a node of k-vectors, where those of row i are {@code shared + scales[i] * scaled}. Loadings
 * have that form under a noise precision for each feature. One generalised eigendecomposition then inverts every row's
 * matrix, so a row costs k^2 operations and k numbers, in place of k^3 and k^2.
 */
@SuppressWarnings("ArrayRecordComponent") // Internal, and never compared.
public record SeparableWeights(DMatrixRMaj shared, double[] scales, DMatrixRMaj scaled) implements RowWeights {
    @Override
    public Optional<Solution> solve(DenseArray linear) {
        int k = shared.numRows;
        // Measured from the smallest scale, every row adds to the base matrix, so nothing cancels.
        double minScale = Arrays.stream(scales).min().orElseThrow();
        DMatrixRMaj scaledPrecision = toPrecision(scaled);
        DMatrixRMaj lower = toPrecision(shared);
        CommonOps_DDRM.addEquals(lower, minScale, scaledPrecision);
        if (!Triangular.cholesky(lower)) {
            return Optional.empty();
        }
        Triangular.solveLower(lower, scaledPrecision);
        CommonOps_DDRM.transpose(scaledPrecision);
        Triangular.solveLower(lower, scaledPrecision);
        Matrices.mirrorUpper(scaledPrecision);
        SymmetricEigen eigen = SymmetricEigen.of(scaledPrecision);
        DMatrixRMaj basis = eigen.vectors().copy();
        Triangular.solveLowerTransposed(lower, basis);
        double[] values =
                Arrays.stream(eigen.values()).map(value -> Math.max(value, 0)).toArray();

        DenseArray variances = linear.createLike();
        DMatrixRMaj coordinates = Products.repeated(linear.asMatrix(scales.length, k), false, basis);
        LogSum logPrecisions = new LogSum();
        for (int row = 0, cell = 0; row < scales.length; row++) {
            for (int j = 0; j < k; j++, cell++) {
                double precision = 1 + (scales[row] - minScale) * values[j];
                logPrecisions.add(precision);
                variances.cells[cell] = 1 / precision;
                coordinates.data[cell] *= variances.cells[cell];
            }
        }
        double logDeterminants = -logPrecisions.get()
                - 2.0
                        * scales.length
                        * Arrays.stream(Matrices.diagonal(lower)).map(Math::log).sum();
        DenseArray mean = DenseArray.wrap(
                linear.sizes, Products.repeated(coordinates, false, CommonOps_DDRM.transpose(basis, null)).data);
        DenseArray outerProducts = BatchedMatrices.plusOuterProducts(
                DenseArray.zeros(k, k, k),
                DenseArray.wrap(new int[] {k, k}, CommonOps_DDRM.transpose(basis, null).data),
                k);
        return Optional.of(new Solution(mean, new FactoredCovariances(variances, outerProducts), logDeterminants));
    }

    @Override
    public double[] multiply(DenseArray vectors) {
        int k = shared.numRows;
        DMatrixRMaj rows = vectors.asMatrix(scales.length, k);
        double[] products = Products.repeated(rows, false, shared).data;
        double[] varying = Products.repeated(rows, false, scaled).data;
        for (int row = 0; row < scales.length; row++) {
            Vectors.addScaled(scales[row], varying, row * k, products, row * k, k);
        }
        return products;
    }

    @Override
    public double[] extractDiagonals() {
        int k = shared.numRows;
        double[] diagonals = new double[scales.length * k];
        for (int row = 0, cell = 0; row < scales.length; row++) {
            for (int j = 0; j < k; j++, cell++) {
                diagonals[cell] = shared.data[j * (k + 1)] + scales[row] * scaled.data[j * (k + 1)];
            }
        }
        return diagonals;
    }

    private static DMatrixRMaj toPrecision(DMatrixRMaj weights) {
        DMatrixRMaj precision = CommonOps_DDRM.transpose(weights, null);
        CommonOps_DDRM.add(-1, precision, -1, weights, precision);
        return precision;
    }
}
