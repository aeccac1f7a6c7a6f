package parallax.numerics.internal;

/**
 * The logarithms of an array, to about two units in the last place. Each argument is rounded to a few bits, whose logarithm is in a table,
 * and a series in the remainder corrects that. The JIT vectorises all passes but the table's.
 */
public final class VectorLog {
    private static final int MANTISSA_BITS = 7;
    private static final int DROPPED_BITS = 52 - MANTISSA_BITS;

    /** Veltkamp's constant, by which floating-point arithmetic alone drops those bits. */
    private static final double SPLITTER = (1L << DROPPED_BITS) + 1;

    /** The table runs from 2^-MAX_EXPONENT to 2^MAX_EXPONENT. */
    private static final int MAX_EXPONENT = 32;

    private static final long FIRST_KEY = Double.doubleToRawLongBits(Math.scalb(1.0, -MAX_EXPONENT)) >> DROPPED_BITS;
    private static final double[] LOGS = new double[(2 * MAX_EXPONENT) << MANTISSA_BITS];

    static {
        for (int index = 0; index < LOGS.length; index++) {
            LOGS[index] = Math.log(Double.longBitsToDouble((FIRST_KEY + index) << DROPPED_BITS));
        }
    }

    private VectorLog() {}

    /**
     * Fills {@code result} with log(offset + x) for an offset of 0 or 1, and with NaN where that is outside the table. The three arrays must differ.
     *
     * @return whether all cells were inside the table
     */
    public static boolean fill(double offset, double[] x, double[] result, double[] scratch, int length) {
        roundAll(offset, x, scratch, length);
        boolean isInRange = lookUpLogs(scratch, result, length);
        refineAll(offset, x, scratch, result, length);
        return isInRange;
    }

    private static void roundAll(double offset, double[] x, double[] rounded, int length) {
        for (int i = 0; i < length; i++) {
            double argument = x[i] + offset;
            double scaled = argument * SPLITTER;
            rounded[i] = scaled - (scaled - argument);
        }
    }

    private static boolean lookUpLogs(double[] rounded, double[] logs, int length) {
        boolean isInRange = true;
        for (int i = 0; i < length; i++) {
            int index = (int) (Double.doubleToRawLongBits(rounded[i]) >> DROPPED_BITS) - (int) FIRST_KEY;
            if (index >= 0 && index < LOGS.length) {
                logs[i] = LOGS[index];
            } else {
                logs[i] = Double.NaN;
                isInRange = false;
            }
        }
        return isInRange;
    }

    private static void refineAll(double offset, double[] x, double[] rounded, double[] logs, int length) {
        for (int i = 0; i < length; i++) {
            // The numerator is exact, so the rounding of 1 + x does not enter.
            double r = (x[i] + (offset - rounded[i])) / rounded[i];
            logs[i] += r
                    * (1
                            - r
                                    * (1.0 / 2
                                            - r
                                                    * (1.0 / 3
                                                            - r
                                                                    * (1.0 / 4
                                                                            - r
                                                                                    * (1.0 / 5
                                                                                            - r
                                                                                                    * (1.0 / 6
                                                                                                            - r
                                                                                                                    * (1.0
                                                                                                                            / 7)))))));
        }
    }
}
