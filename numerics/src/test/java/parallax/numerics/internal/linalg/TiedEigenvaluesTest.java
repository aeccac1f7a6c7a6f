package parallax.numerics.internal.linalg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.numerics.TestMatrices.assertClose;
import static parallax.numerics.TestMatrices.assertOrthonormal;
import static parallax.numerics.TestMatrices.times;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;

/** The sizes cover EJML, LAPACK and Lanczos. DSYEVR alone returns too few pairs for several of these matrices. */
class TiedEigenvaluesTest {
    @Test
    void everySolverReturnsAllRequestedPairsOfACompoundSymmetricMatrix() {
        Random random = new Random(1);
        for (int n = 20; n < 170; n++) {
            int k = 1 + random.nextInt(6);
            double scale = random.nextDouble();
            // a I + b 11' has the eigenvalue a + n b once, and a with multiplicity n - 1.
            double offDiagonal = n % 3 == 0 ? random.nextDouble() : -scale / n;
            DMatrixRMaj a = CommonOps_DDRM.identity(n);
            CommonOps_DDRM.scale(scale, a);
            CommonOps_DDRM.add(a, offDiagonal);
            double[] expected = new double[k];
            Arrays.fill(expected, scale);
            expected[0] += Math.max(0, n * offDiagonal);

            for (SymmetricEigen eigen :
                    List.of(SymmetricEigen.top(a, k), SymmetricEigen.top(x -> Matrices.times(a, x), n, k))) {
                assertThat(eigen.values()).as("n=%d, k=%d", n, k).containsExactly(expected, within(1e-10));
                assertOrthonormal(eigen.vectors());
                assertClose(times(a, eigen.vectors()), times(eigen.vectors(), CommonOps_DDRM.diag(expected)), 1e-10);
            }
        }
    }
}
