package parallax.diagnostics;

import org.apache.commons.math3.transform.DftNormalization;
import org.apache.commons.math3.transform.FastFourierTransformer;
import org.apache.commons.math3.transform.TransformType;
import org.jspecify.annotations.Nullable;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.statistics.Statistics;

/** The effective sample size of chains of equal length, by Geyer's initial monotone sequence (Vehtari et al. 2021). */
final class Autocorrelation {
    /** Well-mixed chains need only a few lags. Past this many, one Fourier transform gives them all more cheaply. */
    private static final int DIRECT_LAGS = 128;

    private final double[] centred;
    private final int chainCount;
    private final int length;
    private final double withinVariance;
    private final double totalVariance;
    private double @Nullable [] allLags;

    /** The draws lie chain after chain. Each chain is centred in place, and the array must not change while this is in use. */
    Autocorrelation(double[] draws, int chains) {
        centred = draws;
        chainCount = chains;
        length = draws.length / chains;
        double[] means = new double[chains];
        for (int chain = 0; chain < chains; chain++) {
            means[chain] = centre(draws, chain * length, (chain + 1) * length);
        }
        double variance = autocovariance(0);
        withinVariance = variance * length / (length - 1);
        totalVariance = variance + (chains > 1 ? Statistics.variance(means) : 0);
    }

    /** Subtracts the mean from a range, and returns it. */
    private static double centre(double[] values, int from, int to) {
        double mean = Vectors.sum(values, from, to) / (to - from);
        for (int i = from; i < to; i++) {
            values[i] -= mean;
        }
        return mean;
    }

    /** The potential scale reduction. */
    double rhat() {
        return Math.sqrt(totalVariance / withinVariance);
    }

    double effectiveSize() {
        if (length < 3 || !(totalVariance > 0)) {
            return Double.NaN;
        }
        double even = 1;
        double pair = even + correlation(1);
        double smallestPair = Double.POSITIVE_INFINITY;
        double time = -1;
        int lag = 0;
        while (lag < length - 5 && pair > 0) {
            smallestPair = Math.min(smallestPair, pair);
            time += 2 * smallestPair;
            lag += 2;
            even = correlation(lag);
            pair = even + correlation(lag + 1);
        }
        // Half of the pair that ends the sum is kept, which steadies the estimate for antithetic chains.
        time += even > 0 || pair >= 0 ? even : 0;
        double draws = (double) chainCount * length;
        return draws / Math.max(lag == 0 ? 2 : time, 1 / Math.log10(draws));
    }

    private double correlation(int lag) {
        return 1 - (withinVariance - autocovariance(lag)) / totalVariance;
    }

    private double autocovariance(int lag) {
        double sum = 0;
        if (lag < DIRECT_LAGS) {
            for (int start = 0; start < chainCount * length; start += length) {
                sum += Vectors.dot(centred, start, centred, start + lag, length - lag);
            }
        } else {
            allLags = allLags == null ? laggedProducts() : allLags;
            sum = allLags[lag];
        }
        return sum / length / chainCount;
    }

    private double[] laggedProducts() {
        int padded = 4 * Integer.highestOneBit(length);
        double[][] power = new double[2][padded];
        for (int chain = 0; chain < chainCount; chain++) {
            double[][] spectrum = new double[2][padded];
            System.arraycopy(centred, chain * length, spectrum[0], 0, length);
            FastFourierTransformer.transformInPlace(spectrum, DftNormalization.STANDARD, TransformType.FORWARD);
            for (int i = 0; i < padded; i++) {
                power[0][i] += spectrum[0][i] * spectrum[0][i] + spectrum[1][i] * spectrum[1][i];
            }
        }
        FastFourierTransformer.transformInPlace(power, DftNormalization.STANDARD, TransformType.INVERSE);
        return power[0];
    }
}
