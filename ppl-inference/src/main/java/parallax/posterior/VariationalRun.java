package parallax.posterior;

import parallax.tensor.Tensor;

/** A run that fitted an approximation to the posterior by raising the evidence lower bound (ELBO). */
public interface VariationalRun extends Run {
    /** The ELBO at each step or sweep; the loss is its negative. A stochastic engine records noisy estimates. */
    Tensor elboTrace();

    /** The ELBO of the final approximation, all constants included. */
    double elbo();

    /** Whether the fit passed its convergence test within its iteration limit. */
    boolean converged();
}
