package parallax.inference.gibbs.internal;

import parallax.graph.Expr;
import parallax.graph.Operation;

/** An operation of a sweep, which turns noise among its inputs into a draw. It is never differentiated or saved. */
interface SamplingOperation extends Operation {
    @Override
    default String name() {
        return getClass().getSimpleName();
    }

    @Override
    default Expr gradient(int input, Expr result, Expr resultGradient) {
        throw new UnsupportedOperationException(name() + " has no gradient.");
    }
}
