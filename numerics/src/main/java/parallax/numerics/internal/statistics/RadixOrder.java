package parallax.numerics.internal.statistics;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A stable bucket sort of positions. It first cuts the range of values evenly, which suits a smooth distribution, and then cuts the range of bit
 * patterns in each crowded bucket, which bounds the time for any values.
 */
final class RadixOrder {
    /** Buckets up to this size are left to one insertion sort at the end. */
    private static final int MAX_UNSORTED = 16;

    private final double[] values;
    private final int[] order;

    /** Integers that order as the values do, and move with {@link #order}. */
    private final long[] keys;

    private RadixOrder(double[] values) {
        this.values = values;
        keys = new long[values.length];
        order = new int[values.length];
    }

    static int[] of(double[] values) {
        RadixOrder sort = new RadixOrder(values);
        sort.distributeByValue();
        sort.insert();
        return sort.order;
    }

    private void distributeByValue() {
        double min = Double.MAX_VALUE;
        double max = -Double.MAX_VALUE;
        for (double value : values) {
            min = value < min ? value : min;
            max = value > max ? value : max;
        }
        int last = values.length;
        double density = Math.min(Double.MAX_VALUE, last / (max - min));
        int[] buckets = new int[values.length];
        for (int i = 0; i < buckets.length; i++) {
            buckets[i] = Double.isNaN(values[i]) ? last : (int) ((values[i] - min) * density);
        }
        distribute(0, null, buckets, last + 1);
    }

    private void distributeByBits(int from, int to) {
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        for (int i = from; i < to; i++) {
            min = Math.min(min, keys[i]);
            max = Math.max(max, keys[i]);
        }
        if (min == max) {
            return;
        }
        int shift = Math.max(0, Long.numberOfLeadingZeros(to - from) - Long.numberOfLeadingZeros(max - min));
        int[] buckets = new int[to - from];
        for (int i = from; i < to; i++) {
            buckets[i - from] = (int) ((keys[i] - min) >>> shift);
        }
        distribute(from, Arrays.copyOfRange(order, from, to), buckets, (int) ((max - min) >>> shift) + 1);
    }

    /** Writes {@code positions}, or all of them if that is null, from {@code start} on in the order of their {@code buckets}. */
    private void distribute(int start, int @Nullable [] positions, int[] buckets, int bucketCount) {
        int[] ends = new int[bucketCount];
        for (int bucket : buckets) {
            ends[bucket]++;
        }
        int maxCount = 0;
        for (int bucket = 0, next = start; bucket < bucketCount; bucket++) {
            int count = ends[bucket];
            maxCount = Math.max(maxCount, count);
            ends[bucket] = next;
            next += count;
        }
        for (int i = 0; i < buckets.length; i++) {
            int position = positions == null ? i : positions[i];
            int slot = ends[buckets[i]]++;
            // Adding 0 makes -0 equal to 0.
            long bits = Double.doubleToLongBits(values[position] + 0.0);
            keys[slot] = bits ^ ((bits >> 63) >>> 1);
            order[slot] = position;
        }
        for (int bucket = 0, from = start; maxCount > MAX_UNSORTED && bucket < bucketCount; from = ends[bucket++]) {
            if (ends[bucket] - from > MAX_UNSORTED) {
                distributeByBits(from, ends[bucket]);
            }
        }
    }

    private void insert() {
        for (int i = 1; i < order.length; i++) {
            int position = order[i];
            long key = keys[i];
            int slot = i;
            for (; slot > 0 && keys[slot - 1] > key; slot--) {
                order[slot] = order[slot - 1];
                keys[slot] = keys[slot - 1];
            }
            order[slot] = position;
            keys[slot] = key;
        }
    }
}
