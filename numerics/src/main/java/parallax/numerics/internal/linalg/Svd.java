package parallax.numerics.internal.linalg;

import java.util.Arrays;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.ejml.interfaces.decomposition.SingularValueDecomposition_F64;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.OpenBlas;
import parallax.numerics.internal.blas.Products;

/**
 * A thin singular value decomposition, u diag(values) v'.
 *
 * @param u the left singular vectors, one in each column
 * @param values the singular values, descending
 * @param v the right singular vectors, one in each column
 */
@SuppressWarnings("ArrayRecordComponent") // Results are never compared or hashed.
public record Svd(DMatrixRMaj u, double[] values, DMatrixRMaj v) {
    /** Returns all min(rows, columns) singular triples of {@code a}, which is left as it is. */
    public static Svd of(DMatrixRMaj a) {
        int count = Math.min(a.numRows, a.numCols);
        if (count == 0) {
            return new Svd(new DMatrixRMaj(a.numRows, 0), new double[0], new DMatrixRMaj(a.numCols, 0));
        }
        double magnitude = Matrices.magnitude(a);
        DMatrixRMaj scaled = a.createLike();
        Supplier<DMatrixRMaj> refill = () -> {
            CommonOps_DDRM.divide(a, magnitude, scaled);
            return scaled;
        };
        Svd svd = OpenBlas.shouldUseNative(8.0 * a.numRows * a.numCols * count, count)
                ? Lapack.svd(refill, count)
                : decomposeInEjml(refill.get());
        Vectors.scale(magnitude, svd.values);
        return svd;
    }

    private static Svd decomposeInEjml(DMatrixRMaj a) {
        SingularValueDecomposition_F64<DMatrixRMaj> svd =
                DecompositionFactory_DDRM.svd(a.numRows, a.numCols, true, true, true);
        if (!svd.decompose(a)) {
            throw new ArithmeticException("The singular value decomposition did not converge.");
        }
        double[] values = Arrays.copyOf(svd.getSingularValues(), svd.numberOfSingularValues());
        int[] order = Matrices.descendingOrder(values);
        return new Svd(
                Matrices.columns(svd.getU(null, false), order),
                Matrices.entries(values, order),
                Matrices.columns(svd.getV(null, false), order));
    }

    /**
     * Returns the {@code k} leading triples, through the Gram matrix of the smaller side; so a singular value under
     * 1e-8 of the largest is only known to be that small. Past the rank the values are zero to rounding and the
     * vectors are still orthonormal; past min(rows, columns) values and vectors are zero.
     */
    public static Svd top(DMatrixRMaj a, int k) {
        boolean wide = a.numRows < a.numCols;
        DMatrixRMaj basis = SymmetricEigen.top(wide ? Products.timesTranspose(a, a) : Products.gram(a), k)
                .vectors();
        // Decomposing the projection, not dividing it by the values, keeps the long side orthonormal at any rank.
        Svd projected = of(wide ? Products.transposeTimes(a, basis) : Products.times(a, basis));
        DMatrixRMaj longSide = Matrices.firstColumns(projected.u, k);
        DMatrixRMaj shortSide = Matrices.firstColumns(Products.times(basis, projected.v), k);
        double[] values = Arrays.copyOf(projected.values, k);
        return wide ? new Svd(shortSide, values, longSide) : new Svd(longSide, values, shortSide);
    }
}
