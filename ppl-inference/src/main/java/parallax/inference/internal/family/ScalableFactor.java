package parallax.inference.internal.family;

import parallax.inference.internal.einsum.DenseArray;

/** A variational factor of a positive node whose cells can be multiplied by constants, which leaves its entropy against dx / x as it is. */
public interface ScalableFactor extends VariationalFactor {
    /** The variational factor of each cell times the exponential of its {@code logFactors}. */
    ScalableFactor scale(double[] logFactors);

    /** The derivative of each cell's expected statistic by its log factor. */
    DenseArray differentiate(Statistic statistic);

    /** Each cell's squared mean over its variance. */
    DenseArray concentration();
}
