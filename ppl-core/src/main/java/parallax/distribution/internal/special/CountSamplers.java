package parallax.distribution.internal.special;

import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.AhrensDieterMarsagliaTsangGammaSampler;
import org.apache.commons.rng.sampling.distribution.PoissonSampler;

/** Exact draws of counts of any size, by splitting at an order statistic (Knuth, TAOCP 3.4.1). */
public final class CountSamplers {
    private static final int MAX_DIRECT_TRIALS = 24;

    /** Commons RNG's Poisson sampler takes means up to 2^30. */
    private static final double MAX_MEAN = 1e9;

    private CountSamplers() {}

    public static double gamma(UniformRandomProvider random, double shape) {
        return shape > 0
                ? AhrensDieterMarsagliaTsangGammaSampler.of(random, shape, 1).sample()
                : Double.NaN;
    }

    public static double poisson(UniformRandomProvider random, double mean) {
        if (!(mean > 0 && mean < Double.POSITIVE_INFINITY)) {
            return mean >= 0 ? mean : Double.NaN;
        } else if (mean <= MAX_MEAN) {
            return PoissonSampler.of(random, mean).sample();
        }
        double events = Math.floor(mean);
        double arrival = gamma(random, events);
        return arrival <= mean
                ? events + poisson(random, mean - arrival)
                : binomial(random, events - 1, mean / arrival);
    }

    public static double binomial(UniformRandomProvider random, double trials, double probability) {
        if (trials == 0) {
            return 0;
        } else if (!(trials > 0 && Double.isFinite(trials) && probability >= 0 && probability <= 1)) {
            return Double.NaN;
        }
        double successes = 0;
        double remaining = trials;
        double p = probability;
        while (remaining > MAX_DIRECT_TRIALS && p > 0 && p < 1) {
            double rank = Math.floor(remaining / 2) + 1;
            double lower = gamma(random, rank);
            double median = lower / (lower + gamma(random, remaining + 1 - rank));
            if (median < p) {
                successes += rank;
                remaining -= rank;
                p = (p - median) / (1 - median);
            } else {
                remaining = rank - 1;
                p /= median;
            }
        }
        if (p == 0 || p == 1) {
            return successes + p * remaining;
        }
        for (int trial = 0; trial < remaining; trial++) {
            successes += random.nextDouble() < p ? 1 : 0;
        }
        return successes;
    }
}
