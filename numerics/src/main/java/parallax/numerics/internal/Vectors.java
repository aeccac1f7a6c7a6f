package parallax.numerics.internal;

import java.util.Arrays;

/** Arithmetic on arrays and subranges of arrays. */
public final class Vectors {
    private Vectors() {}

    /** Returns x'y. */
    public static double dot(double[] x, double[] y) {
        return dot(x, 0, y, 0, x.length);
    }

    /** Returns the inner product of two subranges of {@code length} numbers. */
    public static double dot(double[] x, int xFrom, double[] y, int yFrom, int length) {
        // The JIT keeps the order of additions, so a single accumulator would form a serial dependency chain.
        double a = 0;
        double b = 0;
        double c = 0;
        double d = 0;
        int i = 0;
        for (; i < length - 3; i += 4) {
            a += x[xFrom + i] * y[yFrom + i];
            b += x[xFrom + i + 1] * y[yFrom + i + 1];
            c += x[xFrom + i + 2] * y[yFrom + i + 2];
            d += x[xFrom + i + 3] * y[yFrom + i + 3];
        }
        for (; i < length; i++) {
            a += x[xFrom + i] * y[yFrom + i];
        }
        return (a + b) + (c + d);
    }

    /** Returns the Euclidean length. */
    public static double norm(double[] x) {
        return Math.sqrt(dot(x, x));
    }

    /** Returns the Euclidean length of x - y. */
    public static double distance(double[] x, double[] y) {
        double sum = 0;
        for (int i = 0; i < x.length; i++) {
            sum += (x[i] - y[i]) * (x[i] - y[i]);
        }
        return Math.sqrt(sum);
    }

    /** Adds {@code factor} times x to y. */
    public static void addScaled(double factor, double[] x, double[] y) {
        for (int i = 0; i < y.length; i++) {
            y[i] += factor * x[i];
        }
    }

    /** Adds {@code factor} times a subrange of x to a subrange of y. */
    public static void addScaled(double factor, double[] x, int xFrom, double[] y, int yFrom, int length) {
        for (int i = 0; i < length; i++) {
            y[yFrom + i] += factor * x[xFrom + i];
        }
    }

    /** Multiplies x by {@code factor} in place, and returns it. */
    public static double[] scale(double factor, double[] x) {
        for (int i = 0; i < x.length; i++) {
            x[i] *= factor;
        }
        return x;
    }

    /** Returns the largest magnitude, or 0 for an empty array. */
    public static double maxAbs(double[] x) {
        return maxAbs(x, x.length);
    }

    public static double maxAbs(double[] x, int length) {
        // Magnitudes order as their bits do, with NaN on top, and comparing bits is several times faster.
        long largest = 0;
        for (int i = 0; i < length; i++) {
            largest = Math.max(largest, Double.doubleToRawLongBits(x[i]) & Long.MAX_VALUE);
        }
        return Double.longBitsToDouble(largest);
    }

    /** Returns an array that holds {@code value} {@code length} times. */
    public static double[] filled(int length, double value) {
        double[] x = new double[length];
        Arrays.fill(x, value);
        return x;
    }

    /** Returns x followed by y. */
    public static double[] concatenate(double[] x, double[] y) {
        double[] both = Arrays.copyOf(x, x.length + y.length);
        System.arraycopy(y, 0, both, x.length, y.length);
        return both;
    }

    /** Returns x - y. */
    public static double[] difference(double[] x, double[] y) {
        double[] difference = x.clone();
        addScaled(-1, y, difference);
        return difference;
    }

    /** Returns the products of matching entries. */
    public static double[] product(double[] x, double[] y) {
        double[] product = new double[x.length];
        for (int i = 0; i < product.length; i++) {
            product[i] = x[i] * y[i];
        }
        return product;
    }

    /** Scales x to unit length in place, unless it is zero, and returns it. */
    public static double[] normalize(double[] x) {
        double norm = norm(x);
        return norm > 0 ? scale(1 / norm, x) : x;
    }

    /** Returns the sum. */
    public static double sum(double[] x) {
        double sum = 0;
        for (double value : x) {
            sum += value;
        }
        return sum;
    }

    /** Returns the sum of a subrange, by four accumulators as in {@link #dot}. */
    public static double sum(double[] x, int from, int to) {
        double a = 0;
        double b = 0;
        double c = 0;
        double d = 0;
        int i = from;
        for (; i < to - 3; i += 4) {
            a += x[i];
            b += x[i + 1];
            c += x[i + 2];
            d += x[i + 3];
        }
        for (; i < to; i++) {
            a += x[i];
        }
        return (a + b) + (c + d);
    }

    /** Returns the log of the sum of the exponentials, without overflow. */
    public static double logSumExp(double[] x) {
        return logSumExp(x, 1);
    }

    /** Returns the log of the mean of the exponentials, without overflow. */
    public static double logMeanExp(double[] x) {
        return logSumExp(x, x.length);
    }

    /** Replaces x with its softmax, and returns its former {@link #logSumExp}. */
    public static double softmaxInPlace(double[] x) {
        double largest = max(x);
        for (int i = 0; i < x.length; i++) {
            x[i] = Math.exp(x[i] - largest);
        }
        double sum = sum(x);
        scale(1 / sum, x);
        return largest + Math.log(sum);
    }

    private static double logSumExp(double[] x, int divisor) {
        double largest = max(x);
        double sum = 0;
        for (double value : x) {
            sum += Math.exp(value - largest);
        }
        return Double.isFinite(largest) ? largest + Math.log(sum / divisor) : largest;
    }

    private static double max(double[] x) {
        double largest = Double.NEGATIVE_INFINITY;
        for (double value : x) {
            largest = Math.max(largest, value);
        }
        return largest;
    }
}
