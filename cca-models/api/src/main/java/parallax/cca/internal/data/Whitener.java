package parallax.cca.internal.data;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;
import parallax.numerics.internal.linalg.Triangular;

/** A matrix H with H'BH = I, where B = share S + ridge I, that leaves out null directions and constant columns. */
public final class Whitener {
    /** A direction is null if its eigenvalue, on the correlation scale, is under this share of the largest. */
    private static final double NULL = 1e-12;

    private final int[] nonConstant;
    private final int width;
    /** H' for the non-constant columns; null for the identity. */
    private final @Nullable DMatrixRMaj transposed;

    private Whitener(int[] nonConstant, int width, @Nullable DMatrixRMaj transposed) {
        this.nonConstant = nonConstant;
        this.width = width;
        this.transposed = transposed;
    }

    /** Returns the whitener for the covariance {@code s}, which is left as it is. */
    public static Whitener of(DMatrixRMaj s, double share, double ridge) {
        int[] nonConstant =
                IntStream.range(0, s.numRows).filter(j -> s.get(j, j) > 0).toArray();
        if (share == 0 && ridge == 1) {
            return new Whitener(nonConstant, s.numRows, null);
        }
        int p = nonConstant.length;
        double[] scales = new double[p];
        Arrays.setAll(scales, j -> 1 / Math.sqrt(share * s.get(nonConstant[j], nonConstant[j]) + ridge));
        DMatrixRMaj nonConstantBlock =
                p == s.numRows ? s : Matrices.columns(Matrices.rows(s, nonConstant), nonConstant);
        DMatrixRMaj correlation = Matrices.scaled(Vectors.scale(share, scales.clone()), nonConstantBlock, scales);
        for (int j = 0; j < p; j++) {
            correlation.set(j, j, 1);
        }
        DMatrixRMaj inverseRoot = inverseRoot(correlation);
        CommonOps_DDRM.multCols(inverseRoot, scales);
        return new Whitener(nonConstant, s.numRows, inverseRoot);
    }

    /** Returns the whitener of columns that are white already. */
    public static Whitener identity(int width) {
        return new Whitener(Matrices.indices(width), width, null);
    }

    /** Returns the number of columns of H. */
    public int rank() {
        return transposed == null ? nonConstant.length : transposed.numRows;
    }

    /** Returns H'a. */
    public DMatrixRMaj whiten(DMatrixRMaj a) {
        DMatrixRMaj rows = nonConstant.length == width ? a : Matrices.rows(a, nonConstant);
        return transposed == null ? rows : Products.times(transposed, rows);
    }

    /** Returns aH. */
    public DMatrixRMaj whitenColumns(DMatrixRMaj a) {
        DMatrixRMaj columns = nonConstant.length == width ? a : Matrices.columns(a, nonConstant);
        return transposed == null ? columns : Products.timesTranspose(columns, transposed);
    }

    /** Returns Hu: weights on the view's columns, from weights on the whitened ones. */
    public DMatrixRMaj weights(DMatrixRMaj u) {
        DMatrixRMaj rows = transposed == null ? u : Products.transposeTimes(transposed, u);
        return Matrices.scatteredRows(rows, nonConstant, width);
    }

    /** Tries Cholesky, which is many times cheaper than eigenvectors, and keeps it if provably nothing is null. */
    private static DMatrixRMaj inverseRoot(DMatrixRMaj correlation) {
        int p = correlation.numRows;
        DMatrixRMaj factor = correlation.copy();
        if (Triangular.cholesky(factor)) {
            DMatrixRMaj inverse = CommonOps_DDRM.identity(p);
            Triangular.solveLower(factor, inverse);
            // The condition number is at most the trace times the trace of the inverse.
            if (p * Vectors.dot(inverse.data, inverse.data) < 1 / NULL) {
                return inverse;
            }
        }
        SymmetricEigen eigen = SymmetricEigen.of(correlation);
        double[] inverseRoots = Arrays.stream(eigen.values())
                .filter(value -> value > NULL * eigen.values()[0])
                .map(value -> 1 / Math.sqrt(value))
                .toArray();
        DMatrixRMaj transposed =
                CommonOps_DDRM.transpose(eigen.first(inverseRoots.length).vectors(), null);
        CommonOps_DDRM.multRows(inverseRoots, transposed);
        return transposed;
    }
}
