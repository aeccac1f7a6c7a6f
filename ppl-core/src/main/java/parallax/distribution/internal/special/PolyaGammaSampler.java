package parallax.distribution.internal.special;

import org.apache.commons.numbers.gamma.Erfc;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import parallax.graph.Draw;

/**
 * Draws from PG(b, c) (Polson, Scott and Windle 2013), given b and c. A small whole b is a sum of exact draws. Any other takes the leading terms
 * of the defining series of Gamma variables, and one Gamma variable with the exact mean and variance of the remainder.
 */
public enum PolyaGammaSampler implements Draw.Sampler {
    INSTANCE;

    private static final int MAX_SUMMED_DRAWS = 8;

    /** The terms are alike up to index c / 2 pi. With this many more than c, the error of the third cumulant is under 1e-4 of it. */
    private static final int EXTRA_TERMS = 10;

    private static final int MAX_TERMS = 200;

    /** Where Devroye's proposal changes from an inverse Gaussian to an exponential. */
    private static final double CUT = 0.64;

    private static final double PI_SQUARED = Math.PI * Math.PI;

    @Override
    public double draw(UniformRandomProvider random, double[] parameters) {
        double count = parameters[0];
        double tilt = Math.abs(parameters[1]);
        if (count == 0 || !Double.isFinite(tilt)) {
            return count == 0 ? 0 : Double.NaN;
        } else if (count > MAX_SUMMED_DRAWS || count != Math.rint(count)) {
            return drawSeries(random, count, tilt);
        }
        double sum = 0;
        for (int trial = 0; trial < count; trial++) {
            sum += drawJacobi(random, tilt / 2) / 4;
        }
        return sum;
    }

    private static double drawSeries(UniformRandomProvider random, double count, double tilt) {
        double tanh = Math.tanh(tilt / 2);
        double square = tilt * tilt;
        boolean isSmall = tilt < 0.01;
        double mean = isSmall ? 0.25 - square / 48 + square * square / 480 : tanh / (2 * tilt);
        double variance = isSmall
                ? 1.0 / 24 - square / 120 + 17 * square * square / 13_440
                : (2 * tanh - tilt * (1 - tanh * tanh)) / (4 * tilt * square);
        double sum = 0;
        for (double index = 0.5; index < Math.min(EXTRA_TERMS + tilt, MAX_TERMS); index++) {
            double weight = 1 / (2 * PI_SQUARED * index * index + square / 2);
            sum += weight * CountSamplers.gamma(random, count);
            mean -= weight;
            variance -= weight * weight;
        }
        return sum + variance / mean * CountSamplers.gamma(random, count * mean * mean / variance);
    }

    /** The tilted Jacobi distribution J*(1, z), by Devroye's alternating series. */
    private static double drawJacobi(UniformRandomProvider random, double z) {
        ZigguratSampler.Exponential exponential = ZigguratSampler.Exponential.of(random);
        double rate = PI_SQUARED / 8 + z * z / 2;
        double root = Math.sqrt(2 * CUT);
        // Both masses are multiplied by exp(z), so that they do not underflow together.
        double upperMass = Math.PI / (2 * rate) * Math.exp(z - rate * CUT);
        double reflected = Erfc.value((1 + CUT * z) / root);
        double lowerMass = Erfc.value((1 - CUT * z) / root) + (reflected == 0 ? 0 : Math.exp(2 * z) * reflected);
        while (true) {
            double x = random.nextDouble() * (upperMass + lowerMass) < upperMass
                    ? CUT + exponential.sample() / rate
                    : drawTruncatedInverseGaussian(random, exponential, z);
            if (isAccepted(x, random.nextDouble())) {
                return x;
            }
        }
    }

    /** Compares {@code uniform} with the partial sums of the density over its first term, which bound it from each side in turn. */
    private static boolean isAccepted(double x, double uniform) {
        double decay = x > CUT ? PI_SQUARED * x / 2 : 2 / x;
        double sum = 1;
        for (int n = 1; ; n++) {
            boolean isLowerBound = n % 2 == 1;
            sum += (isLowerBound ? -1 : 1) * (2 * n + 1) * Math.exp(-n * (n + 1) * decay);
            if (isLowerBound == (uniform <= sum)) {
                return isLowerBound;
            }
        }
    }

    /** An inverse Gaussian with mean 1 / z and shape 1, below {@link #CUT}. */
    private static double drawTruncatedInverseGaussian(
            UniformRandomProvider random, ZigguratSampler.Exponential exponential, double z) {
        while (true) {
            if (z * CUT < 1) {
                double excess = exponential.sample();
                double x = CUT / ((1 + CUT * excess) * (1 + CUT * excess));
                if (excess * excess * CUT <= 2 * exponential.sample() && z * z * x / 2 <= exponential.sample()) {
                    return x;
                }
            } else {
                double normal = ZigguratSampler.NormalizedGaussian.of(random).sample();
                double half = normal * normal / (2 * z);
                double ratio = 1 + half + Math.sqrt(half * (2 + half));
                double x = (random.nextDouble() * (1 + ratio) < ratio ? 1 / ratio : ratio) / z;
                if (x < CUT) {
                    return x;
                }
            }
        }
    }
}
