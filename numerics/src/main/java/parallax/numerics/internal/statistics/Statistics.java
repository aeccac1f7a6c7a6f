package parallax.numerics.internal.statistics;

import java.util.function.IntToDoubleFunction;
import parallax.BadInputException;
import parallax.numerics.internal.Vectors;

/** Summaries of one sample. */
public final class Statistics {
    private Statistics() {}

    /** The mean. */
    public static double mean(double[] values) {
        return Vectors.sum(values) / values.length;
    }

    /** The variance, with divisor n - 1. */
    public static double variance(double[] values) {
        double mean = mean(values);
        double sum = 0;
        for (double value : values) {
            sum += (value - mean) * (value - mean);
        }
        return sum / (values.length - 1);
    }

    /** A quantile of sorted values, by linear interpolation (R's type 7). */
    public static double quantile(double[] sorted, double probability) {
        return interpolate(rank -> sorted[rank], sorted.length, probability);
    }

    /** The same of values with this {@link #order}. */
    public static double quantile(double[] values, int[] order, double probability) {
        return interpolate(rank -> values[order[rank]], order.length, probability);
    }

    private static double interpolate(IntToDoubleFunction byRank, int count, double probability) {
        if (!(probability >= 0 && probability <= 1)) {
            throw new BadInputException("A quantile's probability must be from 0 to 1, not " + probability + ".");
        }
        double position = probability * (count - 1);
        double below = byRank.applyAsDouble((int) position);
        double above = byRank.applyAsDouble((int) Math.ceil(position));
        return below == above ? below : below + (position - (int) position) * (above - below);
    }

    /** The positions of the values, from the smallest value to the largest. Equal values keep their order. */
    public static int[] order(double[] values) {
        return RadixOrder.of(values);
    }
}
