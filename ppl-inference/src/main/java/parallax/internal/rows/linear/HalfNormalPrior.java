package parallax.internal.rows.linear;

import org.ejml.data.DMatrixRMaj;
import parallax.inference.internal.family.PositiveNormal;
import parallax.internal.rows.linear.FactorModel.Conditional;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/**
 * Replaces the standard normal prior of a row's scores by the half-normal one with the same mean and variance. The ratio of the two
 * priors is a function of each score alone, so expectation propagation (Minka 2001) gives the moments and the integral.
 */
final class HalfNormalPrior {
    /** The mean of a half-normal variable over its sd, so that a standardised one is at least minus this. */
    static final double OFFSET = Math.sqrt(2 / (Math.PI - 2));

    /** That of the normal variable whose absolute value has variance 1. */
    private static final double PRECISION = 1 - 2 / Math.PI;

    private static final int MAX_PASSES = 50;
    private static final double TOLERANCE = 1e-8;

    private HalfNormalPrior() {}

    /** The distribution of the one row of {@code normal}, if its first {@code count} scores are half-normal. */
    static Conditional apply(Conditional normal, int count) {
        double[] means = normal.means().data.clone();
        DMatrixRMaj covariance = normal.covariance().copy();
        double[] sitePrecisions = new double[count];
        double[] siteShifts = new double[count];
        double[] siteLogScales = new double[count];
        double logDensity = normal.logDensities()[0];
        double change = 1;
        for (int pass = 0; pass < MAX_PASSES && change > TOLERANCE; pass++) {
            change = 0;
            for (int j = 0; j < count; j++) {
                double mean = means[j];
                double variance = covariance.get(j, j);
                // The cavity times the ratio of the priors, before truncation.
                double precision = 1 / variance - sitePrecisions[j] + PRECISION - 1;
                double shift = mean / variance - siteShifts[j] - OFFSET * PRECISION;
                PositiveNormal tilted = PositiveNormal.of(shift / precision + OFFSET, 1 / Math.sqrt(precision));
                double tiltedMean = tilted.mean() - OFFSET;
                double logPartition = computeLogPartition(tiltedMean, tilted.variance());

                sitePrecisions[j] += 1 / tilted.variance() - 1 / variance;
                siteShifts[j] += tiltedMean / tilted.variance() - mean / variance;
                siteLogScales[j] =
                        computeLogPartition(shift / precision, 1 / precision) + tilted.computeLogMass() - logPartition;
                logDensity += logPartition - computeLogPartition(mean, variance);
                change = Math.max(change, Math.abs(tiltedMean - mean));
                setMarginal(j, tiltedMean, tilted.variance(), means, covariance);
            }
        }
        logDensity += Vectors.sum(siteLogScales) + count * (Math.log(4 * PRECISION) - OFFSET * OFFSET * PRECISION) / 2;
        for (int j = 0; j < count; j++) {
            means[j] = Math.max(means[j], -OFFSET);
        }
        return new Conditional(DMatrixRMaj.wrap(1, means.length, means), covariance, new double[] {logDensity});
    }

    private static double computeLogPartition(double mean, double variance) {
        return (mean * mean / variance + Math.log(variance)) / 2;
    }

    /** Changes the marginal of the score at {@code index}, and keeps the distribution of the others given that score. */
    private static void setMarginal(int index, double mean, double variance, double[] means, DMatrixRMaj covariance) {
        double before = covariance.get(index, index);
        double[] slopes = Vectors.scale(1 / before, Matrices.column(covariance, index));
        Vectors.addScaled(mean - means[index], slopes, means);
        for (int row = 0; row < slopes.length; row++) {
            Vectors.addScaled(
                    (variance - before) * slopes[row], slopes, 0, covariance.data, row * slopes.length, slopes.length);
        }
    }
}
