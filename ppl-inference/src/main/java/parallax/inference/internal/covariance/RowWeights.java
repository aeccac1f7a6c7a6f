package parallax.inference.internal.covariance;

import java.util.Optional;
import parallax.inference.internal.einsum.DenseArray;

/** The weights of the square of a node of k-vectors, in a form that costs less than a dense matrix for each row. */
public sealed interface RowWeights permits SeparableWeights, PackedWeights {
    /**
     * A normal distribution for each row.
     *
     * @param logDeterminants the sum of those of the covariance matrices
     */
    record Solution(DenseArray means, Covariances covariances, double logDeterminants) {}

    /** The distributions with these weights of the square and {@code linear} of the value; empty if a precision matrix is not positive definite. */
    Optional<Solution> solve(DenseArray linear);

    /** Each row's weights times its row of {@code vectors}. */
    double[] multiply(DenseArray vectors);

    /** The diagonal of each row's weights. */
    double[] extractDiagonals();
}
