package parallax.cca.kernel;

/** The kernels of {@link KernelCca}, with scikit-learn's names and formulas. */
public enum Kernel {
    /** x'y. */
    LINEAR,
    /** (gamma x'y + coef0)<sup>degree</sup>. */
    POLY,
    /** exp(-gamma |x - y|<sup>2</sup>). */
    RBF,
    /** exp(-gamma |x - y|<sub>1</sub>). */
    LAPLACIAN,
    /** tanh(gamma x'y + coef0). It is indefinite, so a fit uses the positive part of the centred kernel matrix. */
    SIGMOID,
    /** x'y / (|x| |y|), and 0 for a row of zeros. */
    COSINE
}
