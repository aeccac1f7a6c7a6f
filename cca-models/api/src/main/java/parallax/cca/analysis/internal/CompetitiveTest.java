package parallax.cca.analysis.internal;

import java.util.Arrays;
import org.apache.commons.numbers.gamma.RegularizedBeta;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Statistics;

/**
 * CAMERA (Wu and Smyth 2012) for one component: a two-sample t-test of a set's feature statistics against the others, whose
 * variance is inflated by the correlation of the set's residuals.
 */
public final class CompetitiveTest {
    /** A residual with a smaller share of its feature's sum of squares is rounding error. */
    private static final double MIN_RESIDUAL_SHARE = 1e-20;

    /** The outcome for one set; {@code correlation} is the mean over its pairs of residuals. */
    public record Outcome(double correlation, double statistic, double pValue) {}

    private final double[] statistics;
    private final double mean;
    private final double variance;
    private final int sampleCount;

    /** By feature: of norm 1, or empty if the feature has no residual variance or no values. */
    private final double[][] residuals;

    /**
     * @param statistics one for each feature
     * @param columns each feature's values, with NaN where one is missing; may be empty for a feature that is in no set
     * @param scores the component's scores in the same samples
     */
    public CompetitiveTest(double[] statistics, double[][] columns, double[] scores) {
        this.statistics = statistics;
        mean = Statistics.mean(statistics);
        variance = Statistics.variance(statistics);
        sampleCount = scores.length;
        residuals = Arrays.stream(columns)
                .map(column -> computeUnitResidual(column, scores))
                .toArray(double[][]::new);
    }

    /** Tests the features at the indices {@code members}, which must leave at least one other. */
    public Outcome test(int[] members) {
        double featureCount = statistics.length;
        double inside = members.length;
        double outside = featureCount - inside;
        double correlation = computeMeanCorrelation(members);
        double inflation = 1 + (inside - 1) * Math.max(0, correlation);
        double difference = (Statistics.mean(Matrices.entries(statistics, members)) - mean) * featureCount / outside;
        double pooledVariance =
                ((featureCount - 1) * variance - difference * difference * inside * outside / featureCount)
                        / (featureCount - 2);
        double t = pooledVariance > 0 ? difference / Math.sqrt(pooledVariance * (inflation / inside + 1 / outside)) : 0;
        double degreesOfFreedom = Math.min(sampleCount, featureCount) - 2;
        return new Outcome(
                correlation,
                t,
                RegularizedBeta.value(degreesOfFreedom / (degreesOfFreedom + t * t), degreesOfFreedom / 2, 0.5));
    }

    /** The squared norm of a sum of unit vectors holds all their correlations, so no matrix of them is formed. */
    private double computeMeanCorrelation(int[] members) {
        double[] sum = new double[sampleCount];
        double count = 0;
        for (int feature : members) {
            if (residuals[feature].length > 0) {
                Vectors.addScaled(1, residuals[feature], sum);
                count++;
            }
        }
        return count < 2 ? 0 : (Vectors.dot(sum, sum) - count) / (count * (count - 1));
    }

    /** Regresses {@code column} on an intercept and {@code scores}, over its observed cells. A missing cell gets 0. */
    private static double[] computeUnitResidual(double[] column, double[] scores) {
        double[] residual = centerObserved(column, column);
        double[] predictor = centerObserved(scores, column);
        double total = Vectors.dot(residual, residual);
        double predictorTotal = Vectors.dot(predictor, predictor);
        if (predictorTotal > 0) {
            Vectors.addScaled(-Vectors.dot(residual, predictor) / predictorTotal, predictor, residual);
        }
        return Vectors.dot(residual, residual) > MIN_RESIDUAL_SHARE * total
                ? Vectors.normalize(residual)
                : new double[0];
    }

    /** Returns {@code values} centred over the indices at which {@code mask} is not NaN, and 0 at the others. */
    private static double[] centerObserved(double[] values, double[] mask) {
        // A running mean is exact for constant values.
        double mean = 0;
        for (int i = 0, count = 0; i < mask.length; i++) {
            mean += Double.isNaN(mask[i]) ? 0 : (values[i] - mean) / ++count;
        }
        double[] centered = new double[mask.length];
        for (int i = 0; i < mask.length; i++) {
            centered[i] = Double.isNaN(mask[i]) ? 0 : values[i] - mean;
        }
        return centered;
    }
}
