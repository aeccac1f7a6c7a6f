package parallax.numerics.internal.linalg;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.ejml.interfaces.decomposition.EigenDecomposition_F64;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.OpenBlas;

/**
 * Eigenpairs of a symmetric matrix.
 *
 * @param values the eigenvalues, descending
 * @param vectors the orthonormal eigenvectors, one in each column
 */
@SuppressWarnings("ArrayRecordComponent") // Results are never compared or hashed.
public record SymmetricEigen(double[] values, DMatrixRMaj vectors) {
    /** Lanczos is faster than the dense solver from this many rows per requested pair, counting one extra pair. */
    private static final int LANCZOS_ROWS_PER_PAIR = 32;

    /** Lanczos converges slowly on clustered eigenvalues, so it stops at about half the cost of the dense solver. */
    private static final int ROWS_PER_LANCZOS_STEP = 5;

    /** Returns all eigenpairs of {@code a}, which is left as it is. */
    public static SymmetricEigen of(DMatrixRMaj a) {
        return top(a, a.numRows);
    }

    /** Returns the {@code k} eigenpairs of {@code a} with the largest values, or all if there are fewer. */
    public static SymmetricEigen top(DMatrixRMaj a, int k) {
        int n = a.numRows;
        int count = Math.min(k, n);
        if (count == 0) {
            return new SymmetricEigen(new double[0], new DMatrixRMaj(n, 0));
        }
        double magnitude = Matrices.magnitude(a);
        DMatrixRMaj scaled = new DMatrixRMaj(n, n);
        Supplier<DMatrixRMaj> refill = () -> {
            CommonOps_DDRM.scale(1 / magnitude, a, scaled);
            return scaled;
        };
        Optional<SymmetricEigen> iterated =
                n >= LANCZOS_ROWS_PER_PAIR * (count + 1) ? decomposeByLanczos(refill.get(), count) : Optional.empty();
        SymmetricEigen pairs = iterated.orElseGet(() -> OpenBlas.shouldUseNative(4.0 * n * n * n, n)
                ? Lapack.eigen(refill, n, count)
                : decomposeInEjml(refill.get()));
        int[] order = Arrays.copyOf(Matrices.descendingOrder(pairs.values), count);
        return new SymmetricEigen(
                Vectors.scale(magnitude, Matrices.entries(pairs.values, order)),
                Matrices.columns(pairs.vectors, order));
    }

    /** Returns the {@code k} leading pairs of a symmetric matrix given as its product, a new array, with a vector. */
    public static SymmetricEigen top(UnaryOperator<double[]> product, int size, int k) {
        return Lanczos.top(product, size, Math.min(k, size), size).orElseThrow();
    }

    /** Returns the first {@code count} pairs. */
    public SymmetricEigen first(int count) {
        return new SymmetricEigen(Arrays.copyOf(values, count), Matrices.firstColumns(vectors, count));
    }

    private static Optional<SymmetricEigen> decomposeByLanczos(DMatrixRMaj a, int k) {
        return Lanczos.top(x -> Matrices.times(a, x), a.numRows, k, a.numRows / ROWS_PER_LANCZOS_STEP);
    }

    private static SymmetricEigen decomposeInEjml(DMatrixRMaj a) {
        int n = a.numRows;
        EigenDecomposition_F64<DMatrixRMaj> eigen = DecompositionFactory_DDRM.eig(n, true, true);
        if (!eigen.decompose(a)) {
            throw new ArithmeticException("The eigendecomposition did not converge.");
        }
        double[] values = new double[n];
        DMatrixRMaj vectors = new DMatrixRMaj(n, n);
        for (int j = 0; j < n; j++) {
            values[j] = eigen.getEigenvalue(j).real;
            CommonOps_DDRM.insert(eigen.getEigenVector(j), vectors, 0, j);
        }
        return new SymmetricEigen(values, vectors);
    }
}
