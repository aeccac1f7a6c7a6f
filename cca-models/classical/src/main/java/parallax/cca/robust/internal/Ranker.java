package parallax.cca.robust.internal;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Mid-ranks by bucket sort, in linear time for anything like a smooth distribution. Reusable, but for one thread. */
public final class Ranker {
    private static final int SMALL = 24;
    private static final int BUCKETS_PER_VALUE = 3;

    private final int[] order;
    private final double[] sorted;
    private final int[] keys;
    private final int[] ends;
    private final double[] ranks;

    public Ranker(int size) {
        order = new int[size];
        sorted = new double[size];
        keys = new int[size];
        ends = new int[BUCKETS_PER_VALUE * size + 1];
        ranks = new double[size];
    }

    /** Returns the mid-ranks less their mean, in an array that the next call overwrites. */
    public double[] centredRanks(double[] values) {
        int n = values.length;
        sort(values, null, 0);
        for (int from = 0, to = 1; from < n; from = to++) {
            while (to < n && sorted[to] == sorted[from]) {
                to++;
            }
            double rank = (from + to - n) / 2.0;
            for (int at = from; at < to; at++) {
                ranks[order[at]] = rank;
            }
        }
        return ranks;
    }

    /** Sorts the values into place from {@code start} on; {@code indices} are their rows, if not their positions. */
    private void sort(double[] values, int @Nullable [] indices, int start) {
        int maxBucketSize = distribute(values, indices, start);
        int end = start + values.length;
        if (maxBucketSize > SMALL && maxBucketSize < values.length) {
            int[] bounds = Arrays.copyOf(ends, BUCKETS_PER_VALUE * values.length);
            for (int bucket = 0, from = start; bucket < bounds.length; from = start + bounds[bucket++]) {
                int to = start + bounds[bucket];
                if (to - from > SMALL) {
                    sort(Arrays.copyOfRange(sorted, from, to), Arrays.copyOfRange(order, from, to), from);
                }
            }
        }
        for (int at = start + 1; at < end; at++) {
            if (sorted[at] < sorted[at - 1]) {
                insert(at, start);
            }
        }
    }

    /** Deals the values into buckets of equal width, and returns the size of the fullest. */
    private int distribute(double[] values, int @Nullable [] indices, int start) {
        double min = values[0];
        double max = values[0];
        for (double value : values) {
            min = value < min ? value : min;
            max = value > max ? value : max;
        }
        int buckets = BUCKETS_PER_VALUE * values.length;
        double density = Math.min(Double.MAX_VALUE, (buckets - 1) / (max - min));
        Arrays.fill(ends, 0, buckets + 1, 0);
        for (int i = 0; i < values.length; i++) {
            keys[i] = (int) ((values[i] - min) * density);
            ends[keys[i]]++;
        }
        int maxBucketSize = 0;
        for (int bucket = 0, before = 0; bucket < buckets; bucket++) {
            int count = ends[bucket];
            maxBucketSize = Math.max(maxBucketSize, count);
            ends[bucket] = before;
            before += count;
        }
        for (int i = 0; i < values.length; i++) {
            int at = start + ends[keys[i]]++;
            sorted[at] = values[i];
            order[at] = indices == null ? i : indices[i];
        }
        return maxBucketSize;
    }

    private void insert(int from, int start) {
        double value = sorted[from];
        int index = order[from];
        int at = from;
        for (; at > start && sorted[at - 1] > value; at--) {
            sorted[at] = sorted[at - 1];
            order[at] = order[at - 1];
        }
        sorted[at] = value;
        order[at] = index;
    }
}
