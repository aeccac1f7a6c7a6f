package parallax.inference.meanfield.internal.quadrature;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;
import parallax.numerics.internal.statistics.CentredRows;

/**
 * The products of one table with some matrices. They also give its product with any linear combination of their columns, so the
 * moves that rotate, rescale, shift or drop factors need no further pass over the table.
 */
final class ProductCache {
    /** The relative residual up to which a column counts as a linear combination. */
    private static final double MAX_RESIDUAL = 1e-11;

    /** Smaller eigenvalues of a Gram matrix with a unit diagonal are rounding. */
    private static final double MIN_EIGENVALUE = 1e-13;

    /** Least squares by the normal equations loses digits, which each further step of iterative refinement recovers. */
    private static final int REFINEMENT_STEPS = 2;

    private final List<DMatrixRMaj> operands;
    private final List<DMatrixRMaj> products;

    /** The number of operands that were multiplied by the table. Any further ones are combinations of those. */
    private final int basisCount;

    private @Nullable DMatrixRMaj inverseGram;

    ProductCache(List<DMatrixRMaj> operands, List<DMatrixRMaj> products) {
        this.operands = new ArrayList<>(operands);
        this.products = new ArrayList<>(products);
        basisCount = operands.size();
    }

    Optional<DMatrixRMaj> findProduct(DMatrixRMaj operand) {
        for (int index = 0; index < operands.size(); index++) {
            if (Arrays.equals(operands.get(index).data, operand.data)) {
                return Optional.of(products.get(index));
            }
        }
        return findCoefficients(operand).map(coefficients -> {
            operands.add(operand);
            products.add(Products.repeated(join(products.subList(0, basisCount)), false, coefficients));
            return products.get(products.size() - 1);
        });
    }

    private Optional<DMatrixRMaj> findCoefficients(DMatrixRMaj operand) {
        if (basisCount == 0) {
            return Optional.empty();
        }
        LazyMatrix basis = join(operands.subList(0, basisCount));
        if (inverseGram == null) {
            inverseGram = invertGram(Products.gram(basis));
        }
        DMatrixRMaj coefficients = new DMatrixRMaj(basis.columns(), operand.numCols);
        double[] norms = CentredRows.of(operand).squaredNorms();
        DMatrixRMaj residuals = operand;
        for (int step = 0; step < REFINEMENT_STEPS; step++) {
            CommonOps_DDRM.addEquals(
                    coefficients, Products.repeated(inverseGram, false, Products.repeated(basis, true, residuals)));
            residuals = Products.repeated(basis, false, coefficients);
            CommonOps_DDRM.subtract(operand, residuals, residuals);
            double[] errors = CentredRows.of(residuals).squaredNorms();
            if (IntStream.range(0, norms.length)
                    .allMatch(column -> errors[column] <= MAX_RESIDUAL * MAX_RESIDUAL * norms[column])) {
                return Optional.of(coefficients);
            }
        }
        return Optional.empty();
    }

    /** A generalised inverse, whose rank does not depend on the scales of the columns. */
    private static DMatrixRMaj invertGram(DMatrixRMaj gram) {
        double[] scales = Arrays.stream(Matrices.diagonal(gram))
                .map(square -> square > 0 ? 1 / Math.sqrt(square) : 0)
                .toArray();
        SymmetricEigen eigen = SymmetricEigen.of(Matrices.scaled(scales, gram, scales));
        double[] inverseRoots = Arrays.stream(eigen.values())
                .map(value -> value > MIN_EIGENVALUE ? 1 / Math.sqrt(value) : 0)
                .toArray();
        DMatrixRMaj root = Matrices.scaled(scales, eigen.vectors(), inverseRoots);
        return Products.timesTranspose(root, root);
    }

    /** The matrices side by side. */
    static LazyMatrix join(List<DMatrixRMaj> matrices) {
        return LazyMatrix.sideBySide(matrices.stream().map(LazyMatrix::of).toList());
    }
}
