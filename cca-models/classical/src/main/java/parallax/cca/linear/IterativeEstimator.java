package parallax.cca.linear;

import java.util.function.Function;
import parallax.cca.AbstractEstimator;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Method;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.SharedOptions;

/**
 * An estimator with the options {@code maxIter} and {@code tol}.
 *
 * @param <E> the subclass, which the fluent methods return
 * @param <F> what a fit gives
 */
public abstract class IterativeEstimator<E extends Estimator<F>, F extends FittedModel>
        extends AbstractEstimator<E, F> {
    /** Creates an estimator; {@code constructor} makes its copies. */
    protected IterativeEstimator(Method method, Options options, Function<Options, E> constructor) {
        super(method, options, constructor);
    }

    /** Sets the most iterations. Reaching them is a warning. */
    public final E maxIter(int iterations) {
        return with(SharedOptions.MAX_ITER, iterations);
    }

    /** Sets the change under which the iteration has converged. */
    public final E tol(double tolerance) {
        return with(SharedOptions.TOL, tolerance);
    }
}
