package parallax.density;

/** A differentiable log density on unconstrained space. Each chain owns one, with its buffers. */
public interface LogDensity {
    /** The number of coordinates. */
    int dimension();

    /** Returns log p(x), up to a constant, and overwrites {@code gradient}. Minus infinity or NaN rejects the point. */
    double evaluate(double[] x, double[] gradient);

    /** A rough count of the arithmetic in one evaluation, against which a sampler weighs the cost of a richer metric. */
    default double cost() {
        return 100.0 * dimension();
    }
}
