package parallax.report;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Numbers that are only displayed, as 16-bit counts of their last decimal: a quarter of the size of doubles. */
final class RoundedSeries {
    /** The page's script reads this as NaN. */
    private static final short MISSING = Short.MIN_VALUE;

    final byte[] bytes;
    final int decimals;

    private RoundedSeries(byte[] bytes, int decimals) {
        this.bytes = bytes;
        this.decimals = decimals;
    }

    /** Each finite value must be under 32,767 units of the last of {@code decimals} in magnitude. */
    static RoundedSeries of(double[] values, int decimals) {
        ByteBuffer buffer = ByteBuffer.allocate(Short.BYTES * values.length).order(ByteOrder.LITTLE_ENDIAN);
        double scale = Math.pow(10, decimals);
        for (double value : values) {
            buffer.putShort(Double.isFinite(value) ? (short) Math.round(value * scale) : MISSING);
        }
        return new RoundedSeries(buffer.array(), decimals);
    }

    /** Returns the number of decimals that gives the largest finite magnitude 3 or 4 digits. */
    static int chooseDecimals(double[]... columns) {
        double largest = 0;
        for (double[] column : columns) {
            for (double value : column) {
                largest = Double.isFinite(value) ? Math.max(largest, Math.abs(value)) : largest;
            }
        }
        return largest > 0 ? (int) Math.floor(Math.log10(3000) - Math.log10(largest)) : 0;
    }
}
