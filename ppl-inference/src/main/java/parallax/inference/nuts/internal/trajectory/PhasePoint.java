package parallax.inference.nuts.internal.trajectory;

import org.apache.commons.rng.sampling.distribution.NormalizedGaussianSampler;
import parallax.density.LogDensity;
import parallax.numerics.internal.Vectors;

/** A state of the Hamiltonian system. Points are recycled, so each has a reference count. */
public final class PhasePoint {
    public final double[] position;
    public final double[] gradient;
    final double[] momentum;

    /** The metric times the momentum. */
    final double[] velocity;

    /** The metric times the gradient. With this at hand, a step needs only one product with the metric. */
    final double[] acceleration;

    public double logDensity;
    double energy;
    int referenceCount;

    PhasePoint(int dimension) {
        position = new double[dimension];
        gradient = new double[dimension];
        momentum = new double[dimension];
        velocity = new double[dimension];
        acceleration = new double[dimension];
    }

    /**
     * Updates the momentum, the position and the momentum again by the given step lengths, into {@code next}, which may
     * be this point.
     */
    void advance(
            double firstMomentumStep,
            double positionStep,
            double lastMomentumStep,
            LogDensity density,
            Metric metric,
            PhasePoint next) {
        add(momentum, firstMomentumStep, gradient, next.momentum);
        add(velocity, firstMomentumStep, acceleration, next.velocity);
        add(position, positionStep, next.velocity, next.position);
        next.logDensity = density.evaluate(next.position, next.gradient);
        metric.apply(next.gradient, next.acceleration);
        Vectors.addScaled(lastMomentumStep, next.gradient, next.momentum);
        Vectors.addScaled(lastMomentumStep, next.acceleration, next.velocity);
        next.updateEnergy();
    }

    private static void add(double[] start, double time, double[] rate, double[] end) {
        for (int i = 0; i < end.length; i++) {
            end[i] = start[i] + time * rate[i];
        }
    }

    /** Draws a fresh momentum. */
    void resampleMomentum(Metric metric, NormalizedGaussianSampler normal) {
        for (int i = 0; i < momentum.length; i++) {
            momentum[i] = normal.sample();
        }
        metric.toMomentum(momentum);
        metric.apply(momentum, velocity);
        updateEnergy();
    }

    private void updateEnergy() {
        double total = Vectors.dot(momentum, velocity) / 2 - logDensity;
        energy = Double.isFinite(total) ? total : Double.POSITIVE_INFINITY;
    }
}
