package parallax.inference.nuts.internal.adaptation;

import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.inference.internal.Heuristic;
import parallax.inference.nuts.internal.trajectory.Metric;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;

/**
 * Chooses a metric for a window of draws: its scales, and the directions of its {@link FisherCovarianceEstimator} whose
 * benefit exceeds their cost.
 */
enum MassMatrixAdaptation {
    /** NUTS lengthens its trajectories for what the metric leaves. */
    FOR_NUTS(1.25, 1.2),

    /** The energy error of a static trajectory, and its autocorrelation, grow with any variance other than 1. */
    FOR_STATIC_TRAJECTORIES(1.1, 1);

    /** A variance closer to 1 than this factor is mostly noise in the estimate. */
    private static final double CUTOFF = 1.5;

    /** From so many draws for each coordinate, every variance is precise. */
    private static final int DRAWS_FOR_ALL_DIRECTIONS = 3;

    /** A dense metric is worth this share of a gradient's cost to static trajectories. */
    private static final double DENSE_COST_SHARE = 0.1;

    /** A variance so close to 1 hardly lowers the acceptance of a static trajectory. */
    private static final double NEGLIGIBLE_ERROR = 0.02;

    private static final int MIN_WIDENING_DRAWS = 40;

    /** An sd within this factor of the metric's is not worth widening, and may be noise. */
    private final double minRelativeSd;

    private final double minWideningGain;

    MassMatrixAdaptation(double minRelativeSd, double minWideningGain) {
        this.minRelativeSd = minRelativeSd;
        this.minWideningGain = minWideningGain;
    }

    /** The metric that promises the most effective draws for the arithmetic, given the cost of one gradient. */
    Metric estimateMetric(AdaptationWindow window, Metric old, double gradientCost) {
        Metric metric = estimateFisherMetric(window, old, gradientCost);
        return window.getStoredCount() >= MIN_WIDENING_DRAWS && Heuristic.METRIC_WIDENING.isEnabled()
                ? widen(window, metric, gradientCost)
                : metric;
    }

    /**
     * The Fisher metric gives a coordinate that is far from normal, such as a global scale, less than its sd, so it mixes slowest. Among
     * many coordinates, a few can take their full sd at little cost in step size.
     */
    private Metric widen(AdaptationWindow window, Metric metric, double gradientCost) {
        double[] relativeSds = window.computeRelativeSds(metric);
        if (!(Vectors.maxAbs(relativeSds) > minWideningGain * minRelativeSd)) {
            return metric;
        }
        double[] scales = new double[relativeSds.length];
        Arrays.setAll(scales, i -> metric.scales[i] * Math.max(1, relativeSds[i] / minRelativeSd));
        Metric widened = new Metric(scales, metric.directions, metric.variances);
        double gain = DrawCost.measure(window, metric, gradientCost).getTotal()
                / DrawCost.measure(window, widened, gradientCost).getTotal();
        return gain > minWideningGain ? widened : metric;
    }

    private Metric estimateFisherMetric(AdaptationWindow window, Metric old, double gradientCost) {
        double[] scales = window.estimateScales(old.scales);
        if (window.getStoredCount() < 3 || scales.length < 2 || !Heuristic.CORRELATED_METRIC.isEnabled()) {
            return Metric.diagonal(scales);
        }
        Optional<SymmetricEigen> covariance = new FisherCovarianceEstimator(
                        window.getScaledPositions(scales), window.getScaledGradients(scales))
                .estimateCovariance();
        if (covariance.isEmpty()) {
            return Metric.diagonal(scales);
        }
        double[] variances = covariance.get().values();
        boolean isPrecise = this == FOR_STATIC_TRAJECTORIES
                && window.getStoredCount() > DRAWS_FOR_ALL_DIRECTIONS * scales.length
                && Metric.cost(scales.length, scales.length) < DENSE_COST_SHARE * gradientCost;
        int[] kept = isPrecise
                ? IntStream.range(0, variances.length)
                        .filter(k -> Math.abs(variances[k] - 1) > NEGLIGIBLE_ERROR)
                        .toArray()
                : selectDirections(variances, scales.length, gradientCost);
        DMatrixRMaj inRows =
                CommonOps_DDRM.transpose(Matrices.columns(covariance.get().vectors(), kept), null);
        double[][] rows = new double[kept.length][];
        Arrays.setAll(rows, k -> CommonOps_DDRM.extractRow(inRows, k, null).data);
        return new Metric(scales, orthonormalize(rows), Matrices.entries(variances, kept));
    }

    /**
     * Picks directions from both ends of the descending variances. The steps that a draw takes grow as the fourth root
     * of sum (widest / variance)^2 (Langmore et al. 2019), and each direction corrected adds to the cost of every step.
     */
    private static int[] selectDirections(double[] variances, int dimension, double gradientCost) {
        int count = variances.length;
        double[] stiffnessBefore = new double[count + 1];
        for (int i = 0; i < count; i++) {
            stiffnessBefore[i + 1] = stiffnessBefore[i] + 1 / (variances[i] * variances[i]);
        }
        double leastWork = Double.POSITIVE_INFINITY;
        int bestFrom = 0;
        int bestTo = count;
        for (int from = 0; from == 0 || (from <= count && variances[from - 1] > CUTOFF); from++) {
            for (int to = count; to == count || (to >= from && variances[to] < 1 / CUTOFF); to--) {
                double widest = from < to ? Math.max(variances[from], 1) : 1;
                double stiffness = stiffnessBefore[to] - stiffnessBefore[from] + dimension - (to - from);
                double stepCost = DrawCost.computeStepCost(gradientCost, dimension, count - (to - from));
                double work = Math.sqrt(widest * Math.sqrt(stiffness)) * stepCost;
                if (work < leastWork) {
                    leastWork = work;
                    bestFrom = from;
                    bestTo = to;
                }
            }
        }
        return IntStream.concat(IntStream.range(0, bestFrom), IntStream.range(bestTo, count))
                .toArray();
    }

    /** Removes the rounding that the basis leaves. Momenta have the right law only if the directions are orthonormal. */
    private static double[][] orthonormalize(double[][] rows) {
        for (int k = 0; k < rows.length; k++) {
            for (int earlier = 0; earlier < k; earlier++) {
                Vectors.addScaled(-Vectors.dot(rows[earlier], rows[k]), rows[earlier], rows[k]);
            }
            rows[k] = Vectors.scale(1 / Vectors.norm(rows[k]), rows[k]);
        }
        return rows;
    }
}
