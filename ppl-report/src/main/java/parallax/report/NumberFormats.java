package parallax.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** Formats numbers for display, identically in every locale. NaN is a dash. */
public final class NumberFormats {
    private NumberFormats() {}

    /** A number with so many significant digits, or more if it has more before its point. */
    public static String significant(double value, int digits) {
        return value == 0 ? "0" : beside(value, value, digits);
    }

    /** A number to the decimal position at which {@code error} has so many significant digits. */
    public static String beside(double value, double error, int digits) {
        if (value != 0 && !(Math.abs(error) > 1e-14 * Math.abs(value) && Double.isFinite(error))) {
            return Double.isFinite(value) ? significant(value, digits + 2) : fixed(value, 0);
        }
        int decimals =
                error == 0 || !Double.isFinite(error) ? 0 : digits - 1 - (int) Math.floor(Math.log10(Math.abs(error)));
        double size = Math.max(Math.abs(value), Math.abs(error));
        if (value != 0 && (size < 1e-4 || size >= 1e9)) {
            int kept = Math.max(1, decimals + 1 + (int) Math.floor(Math.log10(Math.abs(value))));
            BigDecimal rounded = new BigDecimal(value, new MathContext(kept));
            int exponent = rounded.precision() - rounded.scale() - 1;
            return rounded.movePointLeft(exponent).toPlainString() + "e" + exponent;
        }
        return fixed(value, Math.max(0, decimals));
    }

    /** A number with so many decimals. */
    public static String fixed(double value, int decimals) {
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "\u2013" : value > 0 ? "\u221e" : "-\u221e";
        }
        return new BigDecimal(value).setScale(decimals, RoundingMode.HALF_UP).toPlainString();
    }

    /** A share of 1 as a percentage, with a decimal if it is near either end. */
    public static String percent(double fraction) {
        boolean nearAnEnd = (fraction > 0 && fraction < 0.0995) || (fraction > 0.99 && fraction < 1);
        return fixed(100 * fraction, nearAnEnd ? 1 : 0) + (Double.isNaN(fraction) ? "" : "%");
    }

    /** A whole number with its thousands set apart. */
    public static String count(long count) {
        StringBuilder text = new StringBuilder(Long.toString(count));
        for (int at = text.length() - 3; at > (count < 0 ? 1 : 0); at -= 3) {
            text.insert(at, ',');
        }
        return text.toString();
    }

    /** A count and its noun, which takes an "s" unless there is one. */
    public static String count(long count, String noun) {
        return count(count) + " " + noun + (count == 1 ? "" : "s");
    }
}
