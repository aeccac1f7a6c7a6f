package parallax.inference.internal.family;

import parallax.distribution.Normal;
import parallax.distribution.internal.special.NormalIntegral;

/**
 * A normal distribution that is truncated to positive values.
 *
 * @param location the mean before truncation
 * @param scale the sd before truncation
 */
public record PositiveNormal(double location, double scale, double mean, double variance) {
    /** Under this ratio of location to scale the exact moments cancel, and their expansions are accurate to 1e-6. */
    private static final double MIN_EXACT_RATIO = -100;

    /** Over this ratio the truncation changes no digit. */
    private static final double MAX_TRUNCATED_RATIO = 9;

    private static final int BISECTION_COUNT = 40;

    public static PositiveNormal of(double location, double scale) {
        double ratio = location / scale;
        if (ratio < MIN_EXACT_RATIO) {
            double inverse = 1 / (ratio * ratio);
            return new PositiveNormal(
                    location, scale, -scale / ratio * (1 - 2 * inverse), scale * scale * inverse * (1 - 6 * inverse));
        }
        double hazard = ratio > MAX_TRUNCATED_RATIO ? 0 : NormalIntegral.differentiateLogCdf(ratio);
        return new PositiveNormal(
                location, scale, scale * (ratio + hazard), scale * scale * (1 - hazard * (ratio + hazard)));
    }

    /** The member with these moments. If {@code mean} does not exceed the sd, it is the nearest one with that variance. */
    public static PositiveNormal matchMoments(double mean, double variance) {
        double target = mean / Math.sqrt(variance);
        if (target > MAX_TRUNCATED_RATIO) {
            return of(mean, Math.sqrt(variance));
        }
        double lower = MIN_EXACT_RATIO;
        double upper = MAX_TRUNCATED_RATIO;
        for (int step = 0; step < BISECTION_COUNT; step++) {
            PositiveNormal middle = of((lower + upper) / 2, 1);
            if (middle.mean < target * Math.sqrt(middle.variance)) {
                lower = middle.location;
            } else {
                upper = middle.location;
            }
        }
        double scale = Math.sqrt(variance / of(lower, 1).variance);
        return of(lower * scale, scale);
    }

    /** The log of the probability of a positive value before truncation. */
    public double computeLogMass() {
        return NormalIntegral.computeLogCdf(location / scale, Math::log1p);
    }

    public double computeEntropy() {
        double ratio = location / scale;
        // In the lower tail the log mass and the square of the ratio would cancel.
        double logNormalizer = ratio < 0
                ? -Math.log(NormalIntegral.differentiateLogCdf(ratio))
                : computeLogMass() + (ratio * ratio + Normal.LOG_TWO_PI) / 2;
        return Math.log(scale) + logNormalizer + (1 - ratio * mean / scale) / 2;
    }
}
