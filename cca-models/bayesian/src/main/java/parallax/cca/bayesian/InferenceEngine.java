package parallax.cca.bayesian;

/** The ways to fit a Bayesian model. */
public enum InferenceEngine {
    /** Markov chains: exact in the long run, and the slowest. */
    NUTS,
    /** Stochastic variational inference with independent normals. It takes any likelihood. */
    SVI,
    /** Closed-form variational updates: the fastest, for conjugate models and Bernoulli views. */
    MEAN_FIELD,
    /** Markov chains by exact conditionals: exact in the long run, and fast for many features. It takes discrete sites too. */
    GIBBS;

    /** Whether the engine runs Markov chains. */
    boolean hasChains() {
        return this == NUTS || this == GIBBS;
    }
}
