package parallax.numerics.internal;

import parallax.BadInputException;

/** Rejects a computation that exceeds the maximum heap size, before it allocates. */
public final class Heap {
    private static final double BYTES_PER_MEGABYTE = 1 << 20;

    private Heap() {}

    /**
     * Checks that the heap could hold this many numbers.
     *
     * @param what the work, as the subject of a sentence
     * @param remedy a sentence on how to need less
     */
    public static void require(double numbers, String what, String remedy) {
        double needed = numbers * Double.BYTES;
        long limit = Runtime.getRuntime().maxMemory();
        if (needed > limit) {
            throw new BadInputException(what + " needs " + (long) Math.ceil(needed / BYTES_PER_MEGABYTE)
                    + " MB, and the heap" + " is limited to " + (long) (limit / BYTES_PER_MEGABYTE) + " MB. " + remedy
                    + " Or raise the limit with `-Xmx`.");
        }
    }
}
