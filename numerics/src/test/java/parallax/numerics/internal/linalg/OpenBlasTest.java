package parallax.numerics.internal.linalg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.bytedeco.openblas.presets.openblas_nolapack.blas_get_num_threads;
import static org.bytedeco.openblas.presets.openblas_nolapack.blas_set_num_threads;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static parallax.numerics.TestMatrices.assertClose;
import static parallax.numerics.TestMatrices.assertOrthonormal;
import static parallax.numerics.TestMatrices.gaussian;
import static parallax.numerics.TestMatrices.times;
import static parallax.numerics.TestMatrices.transposed;

import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import parallax.numerics.internal.blas.OpenBlas;
import parallax.numerics.internal.blas.OpenBlasThreads;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Lapack.EigenDriver;
import parallax.numerics.internal.linalg.Lapack.SvdDriver;

/** The contracts of the native library: its thread count, its workspace sizes and its info codes. */
class OpenBlasTest {
    @BeforeAll
    static void requireOpenBlas() {
        assumeTrue(OpenBlas.shouldUseNativeInLoop(Double.POSITIVE_INFINITY));
    }

    @Test
    void theHostsThreadCountIsRestoredAndChangesNoResult() {
        int original = OpenBlasThreads.getThreadCount();
        try {
            blas_set_num_threads(1);
            List<DMatrixRMaj> expected = runEveryRoutine();
            blas_set_num_threads(3);
            List<DMatrixRMaj> actual = runEveryRoutine();
            assertThat(OpenBlasThreads.getThreadCount()).isEqualTo(3);
            assertThat(blas_get_num_threads()).isEqualTo(3);
            for (int i = 0; i < expected.size(); i++) {
                assertClose(actual.get(i), expected.get(i), 0);
            }
        } finally {
            blas_set_num_threads(original);
        }
    }

    @Test
    void overlappingCallsRestoreTheThreadCountThatTheHostSetLast() {
        int original = OpenBlasThreads.getThreadCount();
        try {
            blas_set_num_threads(3);
            OpenBlasThreads.acquire();
            OpenBlasThreads.acquire();
            OpenBlasThreads.release();
            int duringCall = OpenBlasThreads.getThreadCount();
            blas_set_num_threads(2);
            OpenBlasThreads.release();
            assertThat(duringCall).isEqualTo(1);
            assertThat(OpenBlasThreads.getThreadCount()).isEqualTo(2);
        } finally {
            blas_set_num_threads(original);
        }
    }

    @Test
    void anIllegalArgumentThrowsAndRestoresTheThreadCount() {
        int original = OpenBlasThreads.getThreadCount();
        DMatrixRMaj a = CommonOps_DDRM.identity(200);
        a.set(5, 5, Double.NaN);
        assertThatThrownBy(() -> PivotedCholesky.of(a, 1e-12))
                .isInstanceOf(ArithmeticException.class)
                .hasMessageContaining("DPSTRF failed with info=-4");
        assertThat(OpenBlasThreads.getThreadCount()).isEqualTo(original);
    }

    @Test
    void aDriverIsSkippedOnceItsWorkspaceSizeOverflows() {
        assertThat(Lapack.selectEigenDrivers(32_766, 32_766)).startsWith(EigenDriver.DSYEVD);
        assertThat(Lapack.selectEigenDrivers(32_767, 32_767))
                .containsExactly(EigenDriver.DSYEVR_ALL, EigenDriver.DSYEV);
        assertThat(Lapack.selectEigenDrivers(46_000, 5))
                .containsExactly(EigenDriver.DSYEVR_RANGE, EigenDriver.DSYEVR_ALL, EigenDriver.DSYEV);
        assertThat(Lapack.selectSvdDrivers(23_169)).startsWith(SvdDriver.DGESDD);
        assertThat(Lapack.selectSvdDrivers(23_170)).containsExactly(SvdDriver.DGESVD);
    }

    @ParameterizedTest
    @EnumSource
    void everyEigenDriverFindsTheSpectrumOfTheSecondDifferenceMatrix(EigenDriver driver) {
        int n = 30;
        DMatrixRMaj a = new DMatrixRMaj(n, n);
        for (int i = 0; i < n; i++) {
            for (int j = Math.max(0, i - 1); j < Math.min(n, i + 2); j++) {
                a.set(i, j, i == j ? 2 : -1);
            }
        }
        SymmetricEigen eigen = Lapack.runEigenDriver(driver, a.copy(), 4).orElseThrow();
        int pairCount = eigen.values().length;
        assertThat(pairCount).isEqualTo(driver == EigenDriver.DSYEVR_RANGE ? 4 : n);
        for (int i = 0; i < pairCount; i++) {
            double expected = 2 - 2 * Math.cos((n - pairCount + i + 1) * Math.PI / (n + 1));
            assertThat(eigen.values()[i]).isCloseTo(expected, within(1e-12));
        }
        assertOrthonormal(eigen.vectors());
        assertClose(times(a, eigen.vectors()), times(eigen.vectors(), CommonOps_DDRM.diag(eigen.values())), 1e-12);
    }

    @ParameterizedTest
    @EnumSource
    void everySvdDriverReconstructsTallAndWideMatrices(SvdDriver driver) {
        for (DMatrixRMaj a : List.of(gaussian(30, 7, 1), gaussian(7, 30, 2))) {
            Svd svd = Lapack.runSvdDriver(driver, a.copy()).orElseThrow();
            assertOrthonormal(svd.u());
            assertOrthonormal(svd.v());
            assertClose(times(times(svd.u(), CommonOps_DDRM.diag(svd.values())), transposed(svd.v())), a, 1e-12);
        }
    }

    private static List<DMatrixRMaj> runEveryRoutine() {
        DMatrixRMaj rows = gaussian(700, 203, 1);
        DMatrixRMaj gram = Products.gram(rows);
        DMatrixRMaj product = new DMatrixRMaj(0, 0);
        Products.multiply(rows, false, gram, false, product);
        DMatrixRMaj cholesky = gram.copy();
        Triangular.cholesky(cholesky);
        DMatrixRMaj solution = gram.copy();
        Triangular.solveLower(cholesky, solution);
        return List.of(
                gram,
                product,
                cholesky,
                solution,
                PivotedCholesky.of(gram, 1e-12).root(),
                SymmetricEigen.of(gram).vectors(),
                SymmetricEigen.top(gram, 50).vectors(),
                Svd.of(rows).u());
    }
}
