package parallax.cca.kernel;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.BadInputException;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.PivotedCholesky;
import parallax.numerics.internal.linalg.SymmetricEigen;
import parallax.numerics.internal.linalg.Triangular;
import parallax.numerics.internal.statistics.CentredRows;

/**
 * Orthonormal coordinates P'k(landmarks, x) in the span of some rows in a kernel's feature space (Williams and Seeger 2001).
 * The inner products of those rows' coordinates are their kernel values.
 *
 * @param landmarks the rows that span the space; one that adds nothing to the span is omitted
 * @param coordinates those of all the rows that the map was built from
 * @param project multiplies by P', and may overwrite its argument
 * @param lift multiplies by P, which takes weights on the coordinates to coefficients of the landmarks
 */
record FeatureMap(
        KernelFunction kernel,
        DMatrixRMaj landmarks,
        DMatrixRMaj coordinates,
        UnaryOperator<DMatrixRMaj> project,
        UnaryOperator<DMatrixRMaj> lift) {
    /** A row adds nothing to the span if under this share of its squared norm lies outside it. */
    private static final double RANK_TOLERANCE = 1e-11;
    /** Beyond this, sums of squared kernel values overflow. */
    private static final double MAX_KERNEL_VALUE = 1e100;

    private static final int ROWS_PER_TASK = 512;

    static FeatureMap of(String view, KernelFunction kernel, DMatrixRMaj rows) {
        DMatrixRMaj gram = kernel.evaluate(rows, rows);
        if (!(Vectors.maxAbs(gram.data) < MAX_KERNEL_VALUE)) {
            throw new BadInputException("The kernel of view \"" + view + "\" exceeds " + MAX_KERNEL_VALUE
                    + ". Lower `gamma` or `degree`. Or set `standardize`.");
        }
        return kernel.isPositiveSemidefinite() ? factorize(kernel, rows, gram) : diagonalize(kernel, rows, gram);
    }

    /** Returns {@code function} of each block of the rows, which gives {@code width} columns. Blocks run in parallel. */
    static DMatrixRMaj mapBlocks(CentredRows rows, int width, UnaryOperator<DMatrixRMaj> function) {
        DMatrixRMaj mapped = new DMatrixRMaj(rows.rows(), width);
        Parallel.forEach((rows.rows() + ROWS_PER_TASK - 1) / ROWS_PER_TASK, task -> {
            int from = task * ROWS_PER_TASK;
            int count = Math.min(ROWS_PER_TASK, rows.rows() - from);
            DMatrixRMaj block = function.apply(rows.toMatrix(new LazyMatrix.Block(from, count, 0, rows.columns())));
            System.arraycopy(block.data, 0, mapped.data, from * width, count * width);
        });
        return mapped;
    }

    int rank() {
        return coordinates.numCols;
    }

    /** Returns the coordinates of any rows. */
    DMatrixRMaj apply(CentredRows rows) {
        return mapBlocks(
                rows,
                rank(),
                block -> CommonOps_DDRM.transpose(project.apply(kernel.evaluate(landmarks, block)), null));
    }

    /** Pivoted Cholesky costs a small fraction of an eigendecomposition. */
    private static FeatureMap factorize(KernelFunction kernel, DMatrixRMaj rows, DMatrixRMaj gram) {
        PivotedCholesky cholesky = PivotedCholesky.of(gram, RANK_TOLERANCE);
        DMatrixRMaj triangle = Matrices.rows(cholesky.root(), cholesky.pivots());
        return new FeatureMap(
                kernel,
                Matrices.rows(rows, cholesky.pivots()),
                cholesky.root(),
                values -> {
                    Triangular.solveLower(triangle, values);
                    return values;
                },
                weights -> {
                    DMatrixRMaj coefficients = weights.copy();
                    Triangular.solveLowerTransposed(triangle, coefficients);
                    return coefficients;
                });
    }

    /** Keeps the positive eigenvalues of the centred matrix. P's columns sum to zero, so P' also centres new kernel values. */
    private static FeatureMap diagonalize(KernelFunction kernel, DMatrixRMaj rows, DMatrixRMaj gram) {
        SymmetricEigen eigen = SymmetricEigen.of(centreColumns(CommonOps_DDRM.transpose(centreColumns(gram), null)));
        double floor = RANK_TOLERANCE * Vectors.maxAbs(gram.data);
        double[] inverseRoots = Arrays.stream(eigen.values())
                .filter(value -> value > floor)
                .map(value -> 1 / Math.sqrt(value))
                .toArray();
        DMatrixRMaj basis = centreColumns(
                Matrices.scaledColumns(eigen.first(inverseRoots.length).vectors(), inverseRoots));
        return new FeatureMap(
                kernel,
                rows,
                Products.times(gram, basis),
                values -> Products.transposeTimes(basis, values),
                weights -> Products.times(basis, weights));
    }

    private static DMatrixRMaj centreColumns(DMatrixRMaj matrix) {
        return CentredRows.of(matrix).recentred().toMatrix();
    }
}
