package parallax.numerics.internal.linalg;

import static org.bytedeco.openblas.global.openblas.LAPACKE_dgesdd;
import static org.bytedeco.openblas.global.openblas.LAPACKE_dgesvd;
import static org.bytedeco.openblas.global.openblas.LAPACKE_dpotrf_work;
import static org.bytedeco.openblas.global.openblas.LAPACKE_dpstrf;
import static org.bytedeco.openblas.global.openblas.LAPACKE_dsyev;
import static org.bytedeco.openblas.global.openblas.LAPACKE_dsyevd;
import static org.bytedeco.openblas.global.openblas.LAPACKE_dsyevr;
import static org.bytedeco.openblas.global.openblas.LAPACK_COL_MAJOR;
import static org.bytedeco.openblas.global.openblas.LAPACK_WORK_MEMORY_ERROR;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.internal.blas.OpenBlasThreads;

/** Decompositions in LAPACK, which destroy their argument. LAPACK reads by columns, so it sees the transpose. */
final class Lapack {
    private static final byte ROW_MAJOR_LOWER = 'U';
    private static final byte WITH_VECTORS = 'V';
    private static final byte THIN = 'S';

    /** The drivers of the symmetric eigenproblem. */
    enum EigenDriver {
        /** Bisection and inverse iteration, for the largest pairs only. It can fail on tied eigenvalues. */
        DSYEVR_RANGE,
        /** Divide and conquer, with a workspace of 2n² + 6n + 1. */
        DSYEVD,
        /** Relatively robust representations, with a workspace linear in n. */
        DSYEVR_ALL,
        /** QR iteration: the slowest and the most reliable. */
        DSYEV
    }

    /** The drivers of the singular value decomposition. */
    enum SvdDriver {
        /** Divide and conquer, with a workspace of 4n² + 7n for the smaller side n. It can fail to converge. */
        DGESDD,
        /** QR iteration: slower and more reliable. */
        DGESVD
    }

    private Lapack() {}

    /** Leaves the upper triangle as it was. */
    static boolean cholesky(DMatrixRMaj a) {
        OpenBlasThreads.acquire();
        try {
            return hasSucceeded(
                    "DPOTRF", LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, ROW_MAJOR_LOWER, a.numRows, a.data, a.numRows));
        } finally {
            OpenBlasThreads.release();
        }
    }

    /** Returns the rank, and leaves the factor in that many columns of the lower triangle. */
    static int pivotedCholesky(DMatrixRMaj a, double threshold, int[] order) {
        int[] rank = new int[1];
        OpenBlasThreads.acquire();
        try {
            int info = LAPACKE_dpstrf(
                    LAPACK_COL_MAJOR, ROW_MAJOR_LOWER, a.numRows, a.data, a.numRows, order, rank, threshold);
            if (info < 0) { // A positive info only reports a rank below n.
                throw createFailure("DPSTRF", info);
            }
        } finally {
            OpenBlasThreads.release();
        }
        for (int i = 0; i < order.length; i++) {
            order[i]--;
        }
        return rank[0];
    }

    /** Returns at least the {@code k} largest pairs, ascending. {@code copies} supplies the n x n matrix for each attempt. */
    static SymmetricEigen eigen(Supplier<DMatrixRMaj> copies, int n, int k) {
        return runUntilSuccess(selectEigenDrivers(n, k), driver -> runEigenDriver(driver, copies.get(), k));
    }

    /** Returns the thin SVD. {@code copies} supplies the matrix for each attempt. */
    static Svd svd(Supplier<DMatrixRMaj> copies, int smallerSide) {
        return runUntilSuccess(selectSvdDrivers(smallerSide), driver -> runSvdDriver(driver, copies.get()));
    }

    /** Returns the drivers to try, fastest first, without those whose workspace size overflows LAPACK's 32-bit integer. */
    static List<EigenDriver> selectEigenDrivers(int n, int k) {
        List<EigenDriver> drivers = new ArrayList<>();
        if (k < n) {
            drivers.add(EigenDriver.DSYEVR_RANGE);
        }
        drivers.add(2.0 * n * n + 6.0 * n + 1 <= Integer.MAX_VALUE ? EigenDriver.DSYEVD : EigenDriver.DSYEVR_ALL);
        drivers.add(EigenDriver.DSYEV);
        return drivers;
    }

    /** Returns the drivers to try, fastest first, without those whose workspace size overflows LAPACK's 32-bit integer. */
    static List<SvdDriver> selectSvdDrivers(int smallerSide) {
        return 4.0 * smallerSide * smallerSide + 7.0 * smallerSide <= Integer.MAX_VALUE
                ? List.of(SvdDriver.DGESDD, SvdDriver.DGESVD)
                : List.of(SvdDriver.DGESVD);
    }

    private static <D, R> R runUntilSuccess(List<D> drivers, Function<D, Optional<R>> attempt) {
        OpenBlasThreads.acquire();
        try {
            for (D driver : drivers) {
                Optional<R> result = attempt.apply(driver);
                if (result.isPresent()) {
                    return result.get();
                }
            }
        } finally {
            OpenBlasThreads.release();
        }
        throw new ArithmeticException(
                "The LAPACK drivers " + drivers + " did not converge, or could not allocate their workspace.");
    }

    static Optional<SymmetricEigen> runEigenDriver(EigenDriver driver, DMatrixRMaj a, int k) {
        int n = a.numRows;
        if (driver == EigenDriver.DSYEVR_RANGE || driver == EigenDriver.DSYEVR_ALL) {
            return runDsyevr(a, driver == EigenDriver.DSYEVR_RANGE ? k : n);
        }
        double[] values = new double[n];
        int info = driver == EigenDriver.DSYEVD
                ? LAPACKE_dsyevd(LAPACK_COL_MAJOR, WITH_VECTORS, ROW_MAJOR_LOWER, n, a.data, n, values)
                : LAPACKE_dsyev(LAPACK_COL_MAJOR, WITH_VECTORS, ROW_MAJOR_LOWER, n, a.data, n, values);
        return hasSucceeded(driver.name(), info)
                ? Optional.of(new SymmetricEigen(values, CommonOps_DDRM.transpose(a, null)))
                : Optional.empty();
    }

    private static Optional<SymmetricEigen> runDsyevr(DMatrixRMaj a, int k) {
        int n = a.numRows;
        double[] values = new double[n];
        DMatrixRMaj rows = new DMatrixRMaj(k, n);
        int[] pairCount = new int[1];
        int info = LAPACKE_dsyevr(
                LAPACK_COL_MAJOR,
                WITH_VECTORS,
                (byte) 'I',
                ROW_MAJOR_LOWER,
                n,
                a.data,
                n,
                0,
                0,
                n - k + 1,
                n,
                0,
                pairCount,
                values,
                rows.data,
                n,
                new int[2 * n]);
        // DSTEIN overwrites the info with which DSTEBZ reports too few eigenvalues, so only the count shows that
        // failure.
        return hasSucceeded("DSYEVR", info) && pairCount[0] == k
                ? Optional.of(new SymmetricEigen(values, CommonOps_DDRM.transpose(rows, null)).first(k))
                : Optional.empty();
    }

    static Optional<Svd> runSvdDriver(SvdDriver driver, DMatrixRMaj a) {
        int m = a.numRows;
        int n = a.numCols;
        int count = Math.min(m, n);
        double[] values = new double[count];
        DMatrixRMaj u = new DMatrixRMaj(m, count);
        DMatrixRMaj vRows = new DMatrixRMaj(count, n);
        int info = driver == SvdDriver.DGESDD
                ? LAPACKE_dgesdd(LAPACK_COL_MAJOR, THIN, n, m, a.data, n, values, vRows.data, n, u.data, count)
                : LAPACKE_dgesvd(
                        LAPACK_COL_MAJOR,
                        THIN,
                        THIN,
                        n,
                        m,
                        a.data,
                        n,
                        values,
                        vRows.data,
                        n,
                        u.data,
                        count,
                        new double[count]);
        return hasSucceeded(driver.name(), info)
                ? Optional.of(new Svd(u, values, CommonOps_DDRM.transpose(vRows, null)))
                : Optional.empty();
    }

    /** Returns false for a numerical failure or a workspace that cannot be allocated, and throws for an illegal argument. */
    private static boolean hasSucceeded(String routine, int info) {
        if (info < 0 && info != LAPACK_WORK_MEMORY_ERROR) {
            throw createFailure(routine, info);
        }
        return info == 0;
    }

    private static ArithmeticException createFailure(String routine, int info) {
        return new ArithmeticException("LAPACK's " + routine + " failed with info=" + info + ".");
    }
}
