package parallax.numerics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.RandomMatrices_DDRM;
import parallax.numerics.internal.Vectors;

/** Seeded matrices, and plain arithmetic to check against. */
public final class TestMatrices {
    private TestMatrices() {}

    public static DMatrixRMaj gaussian(int rows, int columns, long seed) {
        return RandomMatrices_DDRM.rectangleGaussian(rows, columns, 0, 1, new Random(seed));
    }

    public static DMatrixRMaj ofRank(int rows, int columns, int rank, long seed) {
        return times(gaussian(rows, rank, seed), gaussian(rank, columns, seed + 1));
    }

    public static DMatrixRMaj times(DMatrixRMaj a, DMatrixRMaj b) {
        return CommonOps_DDRM.mult(a, b, null);
    }

    public static DMatrixRMaj transposed(DMatrixRMaj a) {
        return CommonOps_DDRM.transpose(a, null);
    }

    public static DMatrixRMaj gram(DMatrixRMaj a) {
        return times(transposed(a), a);
    }

    public static void assertClose(DMatrixRMaj actual, DMatrixRMaj expected, double tolerance) {
        assertThat(new int[] {actual.numRows, actual.numCols}).containsExactly(expected.numRows, expected.numCols);
        double error = Vectors.maxAbs(CommonOps_DDRM.subtract(actual, expected, null).data);
        assertThat(error).isLessThanOrEqualTo(tolerance * Math.max(1, Vectors.maxAbs(expected.data)));
    }

    public static void assertOrthonormal(DMatrixRMaj a) {
        assertClose(gram(a), CommonOps_DDRM.identity(a.numCols), 1e-10);
    }
}
