package parallax.inference.nuts.internal.adaptation;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import parallax.inference.nuts.internal.trajectory.PowerTransform;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.statistics.Statistics;

/**
 * Finds the coordinates that a {@link PowerTransform} brings closer to normal, such as the logarithm of a scale that may be near zero. The
 * measure is the metric's own, the Fisher divergence: a normal coordinate is proportional to its gradient.
 */
final class SkewEstimator {
    private static final int MIN_DRAWS = 50;

    /** A larger skew would turn a short tail that the draws have not reached into a heavy one. */
    private static final double MAX_SKEW = 0.7;

    private static final double SKEW_STEP = 0.05;

    /** The transforms may add this share to the cost of a gradient, and any density may have so many. */
    private static final double MAX_COST_SHARE = 0.1;

    private static final int MIN_ALLOWED_COUNT = 8;

    /** A transform, with the divergence before and after it. */
    private record Candidate(PowerTransform transform, double before, double after) {
        double computeGain() {
            return before - after;
        }
    }

    private SkewEstimator() {}

    static List<PowerTransform> estimate(List<double[]> positions, List<double[]> gradients, double gradientCost) {
        if (positions.size() < MIN_DRAWS) {
            return List.of();
        }
        int dimension = positions.get(0).length;
        // A chi-squared statistic that the largest of so many symmetric coordinates seldom reaches.
        double threshold = 2 * Math.log(dimension) + 6;
        List<Candidate> candidates = new ArrayList<>();
        for (int i = 0; i < dimension; i++) {
            double[] x = getColumn(positions, i);
            double[] gradient = getColumn(gradients, i);
            // The score test needs no logarithms, and spares most coordinates the search.
            if (computeScoreStatistic(x, gradient) > threshold / 2) {
                Candidate best = findTransform(i, x, gradient);
                if (x.length * Math.log(best.before / best.after) > threshold) {
                    candidates.add(best);
                }
            }
        }

        return candidates.stream()
                .sorted(Comparator.comparingDouble(Candidate::computeGain).reversed())
                .limit(Math.max(MIN_ALLOWED_COUNT, (long) (MAX_COST_SHARE * gradientCost / PowerTransform.COST)))
                .map(Candidate::transform)
                .toList();
    }

    /** Tests whether the gradient has a quadratic term in the coordinate. */
    private static double computeScoreStatistic(double[] x, double[] gradient) {
        double[] linear = standardize(x);
        double correlation = Vectors.dot(
                removeComponent(gradient, linear), removeComponent(Vectors.product(linear, linear), linear));
        return x.length * correlation * correlation;
    }

    /** Raises or lowers the skew while the divergence falls. */
    private static Candidate findTransform(int coordinate, double[] x, double[] gradient) {
        PowerTransform best = new PowerTransform(coordinate, Statistics.mean(x), Math.sqrt(Statistics.variance(x)), 0);
        double original = computeDivergence(x, gradient);
        double least = original;
        for (double step : new double[] {-SKEW_STEP, SKEW_STEP}) {
            while (Math.abs(best.skew() + step) < MAX_SKEW + SKEW_STEP / 2) {
                PowerTransform next = new PowerTransform(coordinate, best.centre(), best.scale(), best.skew() + step);
                double divergence = computeDivergence(next, x, gradient);
                if (!(divergence < least)) {
                    break;
                }
                best = next;
                least = divergence;
            }
        }
        return new Candidate(best, original, least);
    }

    private static double[] getColumn(List<double[]> rows, int column) {
        double[] values = new double[rows.size()];
        Arrays.setAll(values, row -> rows.get(row)[column]);
        return values;
    }

    private static double computeDivergence(PowerTransform transform, double[] x, double[] gradient) {
        double[] y = new double[x.length];
        double[] transformed = new double[x.length];
        for (int draw = 0; draw < x.length; draw++) {
            y[draw] = transform.fromOriginal(x[draw]);
            transformed[draw] = transform.transformGradient(y[draw], gradient[draw]);
        }
        return computeDivergence(y, transformed);
    }

    /** The share of the gradient's variance that is not linear in the coordinate. */
    private static double computeDivergence(double[] x, double[] gradient) {
        double correlation = Vectors.dot(standardize(x), standardize(gradient));
        return 1 - correlation * correlation;
    }

    private static double[] removeComponent(double[] values, double[] standardized) {
        double[] residual = standardize(values);
        Vectors.addScaled(-Vectors.dot(residual, standardized), standardized, residual);
        return Vectors.normalize(residual);
    }

    /** Centred, and of length 1. */
    private static double[] standardize(double[] values) {
        return Vectors.normalize(Vectors.difference(values, Vectors.filled(values.length, Statistics.mean(values))));
    }
}
