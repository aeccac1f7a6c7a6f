package parallax.numerics.internal;

/**
 * The exponential by a table and a short series (Tang 1989), to about one unit in the last place. {@link Math#exp} is a
 * call, around which a loop saves all its registers and cannot overlap its rows; this the JIT inlines.
 */
public final class InlineExp {
    private static final int TABLE_BITS = 9;
    private static final int STEPS = 1 << TABLE_BITS;

    /** Log 2 in two parts, of which the first has so few digits that its multiples are exact. */
    private static final double LOG_TWO_HIGH = 0x1.62e42feep-1;

    private static final double LOG_TWO_LOW = 0x1.a39ef35793c76p-33;

    /** Adding this rounds a number to a whole one, and leaves that in the sum's lowest bits. */
    private static final double ROUNDING_CONSTANT = 0x1.8p52;

    /** Up to here the result is a normal number, whose exponent can be set directly. */
    private static final double MAX_MAGNITUDE = 700;

    private static final long MIN_ROUNDED_BITS = Double.doubleToRawLongBits(roundToSteps(-MAX_MAGNITUDE));

    /** The bits of 2^(j / STEPS). */
    private static final long[] POWERS = new long[STEPS];

    static {
        for (int j = 0; j < STEPS; j++) {
            POWERS[j] = Double.doubleToRawLongBits(Math.pow(2, (double) j / STEPS));
        }
    }

    private InlineExp() {}

    public static double of(double x) {
        return Math.abs(x) < MAX_MAGNITUDE
                ? refine(x, lookUpPower(Double.doubleToRawLongBits(roundToSteps(x))))
                : Math.exp(x);
    }

    /**
     * Fills {@code result}, which must not be {@code x}, with the exponentials, and with NaN where x is near {@code limit}, above it or
     * extreme. The table has a pass of its own, so that the JIT vectorises the others.
     *
     * @return whether all cells were in range
     */
    public static boolean fill(double[] x, double[] result, int length, double limit) {
        long upper = Double.doubleToRawLongBits(roundToSteps(Math.min(limit, MAX_MAGNITUDE)));
        roundAll(x, result, length);
        boolean isInRange = lookUpPowers(result, length, upper);
        refineAll(x, result, length);
        return isInRange;
    }

    private static void roundAll(double[] x, double[] rounded, int length) {
        for (int i = 0; i < length; i++) {
            rounded[i] = roundToSteps(x[i]);
        }
    }

    /** Replaces rounded arguments with their powers, and returns whether all were in range. */
    private static boolean lookUpPowers(double[] cells, int length, long upper) {
        boolean isInRange = true;
        for (int i = 0; i < length; i++) {
            long bits = Double.doubleToRawLongBits(cells[i]);
            if (bits > MIN_ROUNDED_BITS && bits < upper) {
                cells[i] = lookUpPower(bits);
            } else {
                cells[i] = Double.NaN;
                isInRange = false;
            }
        }
        return isInRange;
    }

    private static void refineAll(double[] x, double[] powers, int length) {
        for (int i = 0; i < length; i++) {
            powers[i] = refine(x[i], powers[i]);
        }
    }

    private static double roundToSteps(double x) {
        return x * (STEPS / (LOG_TWO_HIGH + LOG_TWO_LOW)) + ROUNDING_CONSTANT;
    }

    /** The power 2^(j / STEPS) for the bits of a rounded argument. */
    private static double lookUpPower(long bits) {
        return Double.longBitsToDouble(POWERS[(int) bits & (POWERS.length - 1)] + ((bits >> TABLE_BITS) << 52));
    }

    private static double refine(double x, double power) {
        double steps = roundToSteps(x) - ROUNDING_CONSTANT;
        double remainder = (x - steps * (LOG_TWO_HIGH / STEPS)) - steps * (LOG_TWO_LOW / STEPS);
        double square = remainder * remainder;
        return power + power * (remainder + square * (0.5 + remainder * (1.0 / 6) + square * (1.0 / 24)));
    }
}
