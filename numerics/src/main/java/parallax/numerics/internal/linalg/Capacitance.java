package parallax.numerics.internal.linalg;

import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The Cholesky factor of cI + W'W, the capacitance matrix of Woodbury's identity. With c = 1 that is the precision of z given
 * x = Wz + e, for standard normal z and e; so it conditions a low-rank Gaussian at the cost of its rank alone.
 */
public final class Capacitance {
    private final DMatrixRMaj lower;

    /** Adds {@code ridge} to the diagonal of {@code gram}, and factors that in place. If it is singular, all results are NaN. */
    public Capacitance(DMatrixRMaj gram, double ridge) {
        for (int i = 0; i < gram.numRows; i++) {
            gram.add(i, i, ridge);
        }
        if (!Triangular.cholesky(gram)) {
            CommonOps_DDRM.fill(gram, Double.NaN);
        }
        lower = gram;
    }

    public double computeLogDeterminant() {
        double sum = 0;
        for (int i = 0; i < lower.numRows; i++) {
            sum += Math.log(lower.get(i, i));
        }
        return 2 * sum;
    }

    /** Returns the inverse times each row of {@code projections}: for rows x'W, the conditional means of z. */
    public DMatrixRMaj solveRows(DMatrixRMaj projections) {
        DMatrixRMaj columns = CommonOps_DDRM.transpose(projections, null);
        Triangular.solveLower(lower, columns);
        Triangular.solveLowerTransposed(lower, columns);
        return CommonOps_DDRM.transpose(columns, null);
    }

    /** Returns the inverse times {@code projection}. */
    public double[] solve(double[] projection) {
        return solveRows(DMatrixRMaj.wrap(1, projection.length, projection)).data;
    }

    /** Returns the inverse: the conditional covariance of z. */
    public DMatrixRMaj computeInverse() {
        DMatrixRMaj inverse = lower.createLike();
        Triangular.inverseOfGram(lower.copy(), inverse);
        return inverse;
    }
}
