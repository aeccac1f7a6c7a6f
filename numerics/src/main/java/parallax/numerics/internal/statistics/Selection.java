package parallax.numerics.internal.statistics;

import java.util.Arrays;

/** Order statistics in linear time. No argument is changed. */
public final class Selection {
    /** Makes the median absolute deviation of a normal sample its standard deviation. */
    private static final double MAD_TO_SD = 1.482602218505602;

    private Selection() {}

    /** Returns the value that has {@code rank} values before it in ascending order. */
    public static double orderStatistic(double[] values, int rank) {
        return select(values.clone(), rank);
    }

    /** Returns the median. */
    public static double median(double[] values) {
        double[] work = values.clone();
        int middle = work.length / 2;
        double upper = select(work, middle);
        return work.length % 2 == 1 ? upper : (upper + select(work, middle - 1)) / 2;
    }

    /** Returns the median absolute deviation on the scale of a standard deviation; if that is 0, the latter. */
    public static double spread(double[] values, double median) {
        double[] deviations = new double[values.length];
        Arrays.setAll(deviations, i -> Math.abs(values[i] - median));
        double mad = median(deviations);
        if (mad > 0) {
            return MAD_TO_SD * mad;
        }
        return Math.sqrt(Statistics.variance(values));
    }

    /** Returns the indices of the {@code count} smallest values, ascending by index; ties go to the lower index. */
    public static int[] smallest(double[] values, int count) {
        double limit = orderStatistic(values, count - 1);
        int ties = count;
        for (double value : values) {
            ties -= value == limit ? 0 : countIfBelow(value, limit);
        }
        int[] indices = new int[count];
        for (int i = 0, found = 0; found < count; i++) {
            indices[found] = i;
            found += values[i] == limit ? (ties-- > 0 ? 1 : 0) : countIfBelow(values[i], limit);
        }
        return indices;
    }

    /** Returns the indices of the {@code count} largest magnitudes, as {@link #smallest} does. */
    public static int[] largestMagnitudes(double[] values, int count) {
        double[] keys = new double[values.length];
        for (int j = 0; j < keys.length; j++) {
            keys[j] = -Math.abs(values[j]);
        }
        return smallest(keys, count);
    }

    /** Quickselect with partitions that do not branch on the data, whose order no processor could predict. */
    private static double select(double[] work, int rank) {
        int from = 0;
        int to = work.length;
        for (long random = 1; to - from > 1; random = random * 6364136223846793005L + 1442695040888963407L) {
            double pivot = work[from + (int) ((random >>> 33) % (to - from))];
            int below = partition(work, from, to, pivot);
            if (rank < below) {
                to = below;
            } else if (below > from) {
                from = below;
            } else { // The pivot is the least value: step past all its copies.
                from = partition(work, from, to, Math.nextUp(pivot));
                if (rank < from || from == below) {
                    return pivot;
                }
            }
        }
        return work[from];
    }

    /** Moves the values under {@code limit} to the front, and returns where the rest start. */
    private static int partition(double[] work, int from, int to, double limit) {
        int below = from;
        for (int i = from; i < to; i++) {
            double value = work[i];
            work[i] = work[below];
            work[below] = value;
            below += countIfBelow(value, limit);
        }
        return below;
    }

    /** Returns 1 if {@code value < limit} and otherwise 0, without a branch. */
    private static int countIfBelow(double value, double limit) {
        return (int) (Double.doubleToRawLongBits(value - limit + 0.0) >>> 63);
    }
}
