package parallax.inference.internal.family;

/** The functions of a latent site in which a conjugate log density is linear. */
public enum Statistic {
    /** The value; for a category, the indicator of each outcome. */
    VALUE,
    /** The outer product of a block of cells with itself. */
    SQUARE,
    /** The logarithm; for a matrix, that of its determinant. */
    LOG,
    /** log(1 - x). */
    LOG_COMPLEMENT,
    /** x log x. */
    VALUE_TIMES_LOG,
    /** The logarithm of the gamma function. */
    LOG_GAMMA,
    /** log x!, which no family has: it only cancels with the base measure of the Poisson family. */
    LOG_FACTORIAL
}
