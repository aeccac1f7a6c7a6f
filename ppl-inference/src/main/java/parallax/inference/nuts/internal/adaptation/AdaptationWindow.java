package parallax.inference.nuts.internal.adaptation;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.inference.nuts.internal.trajectory.Metric;
import parallax.inference.nuts.internal.trajectory.PowerTransform;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.statistics.RunningVariance;

/** The draws and gradients of one adaptation window. */
final class AdaptationWindow {
    private static final double MIN_SCALE = 1e-100;
    private static final int MAX_STIFFNESS_DRAWS = 60;

    private final RunningVariance positionVariance;
    private final RunningVariance gradientVariance;
    private final int maxStoredDraws;
    private final Deque<double[]> positions = new ArrayDeque<>();
    private final Deque<double[]> gradients = new ArrayDeque<>();

    /** Starts a window that keeps its latest {@code maxStoredDraws} draws, and the variances of all. */
    AdaptationWindow(int dimension, int maxStoredDraws) {
        positionVariance = new RunningVariance(dimension);
        gradientVariance = new RunningVariance(dimension);
        this.maxStoredDraws = maxStoredDraws;
    }

    void add(double[] position, double[] gradient) {
        positionVariance.add(position);
        gradientVariance.add(gradient);
        positions.add(position.clone());
        gradients.add(gradient.clone());
        if (positions.size() > maxStoredDraws) {
            positions.remove();
            gradients.remove();
        }
    }

    /** The transforms that make the kept draws more nearly normal. */
    List<PowerTransform> estimateTransforms(double gradientCost) {
        return SkewEstimator.estimate(List.copyOf(positions), List.copyOf(gradients), gradientCost);
    }

    /** A window of the kept draws, in transformed coordinates. */
    AdaptationWindow transform(List<PowerTransform> transforms) {
        AdaptationWindow transformed = new AdaptationWindow(getLatestPosition().length, maxStoredDraws);
        Iterator<double[]> originalGradients = gradients.iterator();
        for (double[] original : positions) {
            double[] position = original.clone();
            double[] gradient = originalGradients.next().clone();
            for (PowerTransform transform : transforms) {
                int i = transform.coordinate();
                position[i] = transform.fromOriginal(position[i]);
                gradient[i] = transform.transformGradient(position[i], gradient[i]);
            }
            transformed.add(position, gradient);
        }
        return transformed;
    }

    double[] getLatestPosition() {
        return positions.getLast();
    }

    int getCount() {
        return (int) positionVariance.getCount();
    }

    /** The scales that bring the posterior closest to a standard normal in Fisher divergence; else the old ones. */
    double[] estimateScales(double[] old) {
        double[] scales = new double[old.length];
        for (int i = 0; i < scales.length; i++) {
            double scale =
                    Math.sqrt(Math.sqrt(positionVariance.getVariance(i)) / Math.sqrt(gradientVariance.getVariance(i)));
            scales[i] = getCount() >= 3 && scale > MIN_SCALE && scale < 1 / MIN_SCALE ? scale : old[i];
        }
        return scales;
    }

    /** Each coordinate's sd, over the one that the metric gives it. */
    double[] computeRelativeSds(Metric metric) {
        double[] variances = metric.diagonal();
        double[] sds = new double[variances.length];
        Arrays.setAll(sds, i -> Math.sqrt(positionVariance.getVariance(i) / variances[i]));
        return sds;
    }

    /**
     * The sum of the fourth powers of the frequencies under the metric M, which is tr (M H)^2 for the mean Hessian H. That is the mean of
     * (a' M b)^2 for independent gradients a and b, so they come from opposite ends of the window.
     */
    double estimateStiffness(Metric metric) {
        double[][] rows = gradients.toArray(new double[0][]);
        int count = Math.min(MAX_STIFFNESS_DRAWS, 2 * rows.length / 5);
        double[] image = new double[metric.scales.length];
        double sum = 0;
        for (int early = 0; early < count; early++) {
            metric.apply(rows[early], image);
            for (int late = rows.length - count; late < rows.length; late++) {
                double product = Vectors.dot(image, rows[late]);
                sum += product * product;
            }
        }
        return sum / count / count;
    }

    /** The kept draws, one per row, divided by the scales. */
    DMatrixRMaj getScaledPositions(double[] scales) {
        DMatrixRMaj rows = new DMatrixRMaj(positions.toArray(new double[0][]));
        CommonOps_DDRM.divideCols(rows, scales);
        return rows;
    }

    /** Their gradients in the same coordinates. */
    DMatrixRMaj getScaledGradients(double[] scales) {
        DMatrixRMaj rows = new DMatrixRMaj(gradients.toArray(new double[0][]));
        CommonOps_DDRM.multCols(rows, scales);
        return rows;
    }

    int getStoredCount() {
        return positions.size();
    }
}
