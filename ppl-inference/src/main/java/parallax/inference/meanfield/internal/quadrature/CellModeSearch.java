package parallax.inference.meanfield.internal.quadrature;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import parallax.Progress;
import parallax.numerics.internal.Vectors;

/**
 * Moves each cell of one predictor towards the maximum of its own density, by Newton steps within a bracket. It stops a fraction of a nat
 * short, so a cell whose maximum is at infinity, as that of a count of zero is, gets a finite value.
 */
final class CellModeSearch {
    private static final int MAX_ITERATIONS = 80;

    /** Twice the gain in nats that a Newton step may still promise. */
    private static final double MAX_DECREMENT = 0.5;

    private static final double MIN_RADIUS = 2;

    /** Integrating over this sd, or a share of a narrower bracket, gives a curvature even to a density with a kink. */
    private static final double MAX_SD = 0.25;

    private final ExpectedLogDensity density;
    private final List<double[]> moments;
    private final int predictor;
    private final double[] means;
    private final double[] variances;
    private final double[] lower;
    private final double[] upper;
    private final double[] curvatures;
    private final BitSet isFinished = new BitSet();

    /** Overwrites the means and the variances of the {@code predictor} among the {@code moments}. */
    CellModeSearch(ExpectedLogDensity density, List<double[]> moments, int predictor) {
        this.density = density;
        this.moments = moments;
        this.predictor = predictor;
        means = moments.get(predictor);
        variances = moments.get(moments.size() / 2 + predictor);
        Arrays.fill(variances, MAX_SD * MAX_SD);
        lower = Vectors.filled(means.length, Double.NEGATIVE_INFINITY);
        upper = Vectors.filled(means.length, Double.POSITIVE_INFINITY);
        curvatures = new double[means.length];
    }

    /** Returns the curvature of each cell: 0 if it has no data, and otherwise one for all, so that the largest counts do not decide an SVD. */
    double[] run() {
        for (int iteration = 0; iteration < MAX_ITERATIONS && isFinished.cardinality() < means.length; iteration++) {
            Progress.stopIfInterrupted();
            List<double[]> gradients = density.evaluate(moments).gradients();
            double[] byMean = gradients.get(predictor);
            double[] byVariance = gradients.get(moments.size() / 2 + predictor);
            for (int cell = isFinished.nextClearBit(0); cell < means.length; cell = isFinished.nextClearBit(cell + 1)) {
                step(cell, byMean[cell], -2 * byVariance[cell]);
            }
        }
        Arrays.setAll(means, cell -> isFinished.get(cell) ? means[cell] : 0);
        double pooled = 1
                / Arrays.stream(curvatures)
                        .filter(curvature -> curvature > 0)
                        .map(curvature -> 1 / curvature)
                        .average()
                        .orElse(1);
        Arrays.setAll(curvatures, cell -> curvatures[cell] > 0 || !isFinished.get(cell) ? pooled : 0);
        return curvatures;
    }

    private void step(int cell, double gradient, double curvature) {
        double mean = means[cell];
        if (gradient * gradient <= MAX_DECREMENT * curvature) {
            isFinished.set(cell);
            curvatures[cell] = curvature;
            means[cell] += gradient == 0 ? 0 : gradient / curvature;
            return;
        }
        // A gradient that is NaN has overflowed, away from zero.
        boolean isBelow = Double.isNaN(gradient) ? mean < 0 : gradient > 0;
        (isBelow ? lower : upper)[cell] = mean;
        double width = upper[cell] - lower[cell];
        double radius = Double.isFinite(width) ? width / 2 : Math.max(MIN_RADIUS, Math.abs(mean));
        double newton = Math.abs(gradient) / curvature;
        means[cell] += (isBelow ? 1 : -1) * (newton > 0 && newton < radius ? newton : radius);
        variances[cell] = Math.pow(Math.min(MAX_SD, width / 8), 2);
    }
}
