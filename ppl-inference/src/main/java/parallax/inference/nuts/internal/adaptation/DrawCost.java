package parallax.inference.nuts.internal.adaptation;

import java.util.List;
import parallax.density.LogDensity;
import parallax.inference.nuts.internal.trajectory.Metric;
import parallax.numerics.internal.Vectors;

/**
 * The predicted cost of an effective draw, from draws and their gradients and never from a timing.
 *
 * @param conditionNumber the widest coordinate's sd times the quartic mean of the frequencies, both in the units of the metric. It is 1
 *     for a standard normal, and the steps for an effective draw grow with it (Langmore et al. 2019).
 * @param stepCost the arithmetic of one step, in the units of {@link LogDensity#cost}
 */
public record DrawCost(double conditionNumber, double stepCost) {
    /** The sampler's own arithmetic per coordinate and step. */
    private static final double STEP_OVERHEAD = 10;

    /** The estimate for a standard normal, from a few dozen draws, stays under this. */
    private static final double IDEAL_CONDITION_NUMBER = 1.5;

    /** The cost in a density, under the metric that warm-up would learn from these draws of it. They are at least 12, in order. */
    public static DrawCost estimate(LogDensity density, List<double[]> draws) {
        int dimension = density.dimension();
        AdaptationWindow all = new AdaptationWindow(dimension, draws.size());
        AdaptationWindow training = new AdaptationWindow(dimension, draws.size());
        AdaptationWindow validation = new AdaptationWindow(dimension, draws.size());
        double[] gradient = new double[dimension];
        for (double[] draw : draws) {
            density.evaluate(draw, gradient);
            AdaptationWindow half = 2 * all.getCount() < draws.size() ? training : validation;
            half.add(draw, gradient);
            all.add(draw, gradient);
        }
        Metric diagonal = Metric.diagonal(all.estimateScales(Vectors.filled(dimension, 1)));
        DrawCost plain = measure(all, diagonal, density.cost());
        if (plain.isWellConditioned()) {
            return plain;
        }
        // With few draws for the dimension, a correlated metric fits those that it was learnt from far better than any
        // others.
        DrawCost correlated = measure(
                validation,
                MassMatrixAdaptation.FOR_NUTS.estimateMetric(training, diagonal, density.cost()),
                density.cost());
        return correlated.getTotal() < plain.getTotal() ? correlated : plain;
    }

    static DrawCost measure(AdaptationWindow window, Metric metric, double gradientCost) {
        int dimension = metric.scales.length;
        return new DrawCost(
                Vectors.maxAbs(window.computeRelativeSds(metric))
                        * Math.pow(window.estimateStiffness(metric) / dimension, 0.25),
                computeStepCost(gradientCost, dimension, metric.directions.length));
    }

    static double computeStepCost(double gradientCost, int dimension, int rank) {
        return gradientCost + STEP_OVERHEAD * dimension + Metric.cost(dimension, rank);
    }

    /** Whether the draws look like those of a normal that the metric standardises. */
    public boolean isWellConditioned() {
        return conditionNumber < IDEAL_CONDITION_NUMBER;
    }

    double getTotal() {
        return conditionNumber * stepCost;
    }

    /**
     * How many times cheaper this is than {@code other}, at least. Along a ridge the steps grow with the condition number, and in a
     * funnel, where a chain diffuses, with its square.
     */
    public double computeSpeedupOver(DrawCost other) {
        double ratio = other.conditionNumber / conditionNumber;
        return Math.min(ratio, ratio * ratio) * other.stepCost / stepCost;
    }
}
