package parallax.numerics.internal.statistics;

import java.util.Arrays;

/** The outline of a sample's distribution, as points to draw a line through. Values that are not finite are ignored. */
public final class Curve {
    private static final int GRID = 96;
    private static final int MAX_BINS = 80;

    /** Values further than this many interquartile ranges from the quartiles are left out of the axis range. */
    private static final double OUTLIER_IQR_MULTIPLE = 5;

    private final double[] x;
    private final double[] y;

    private Curve(double[] x, double[] y) {
        this.x = x;
        this.y = y;
    }

    /** The horizontal positions. */
    public double[] x() {
        return x.clone();
    }

    /** The heights, as a density. */
    public double[] y() {
        return y.clone();
    }

    /**
     * A Gaussian kernel estimate with Silverman's bandwidth, over the span of {@code reference} less its far outliers. It is
     * reflected at an end where the values stop, so that a bound such as zero keeps its mass.
     */
    public static Curve density(double[] values, double[] reference) {
        double[] sorted = sortedFinite(values);
        double[] span = span(sortedFinite(reference));
        double step = (span[1] - span[0]) / GRID;
        if (sorted.length < 2 || !(step > 0)) {
            return histogram(values);
        }
        double sd = Math.sqrt(Statistics.variance(sorted));
        double spread = interquartileRange(sorted) > 0 ? Math.min(sd, interquartileRange(sorted) / 1.34) : sd;
        double width = Math.max(0.7, 0.9 * spread * Math.pow(sorted.length, -0.2) / step);
        double[] kernel = new double[(int) Math.min(GRID, 4 * width + 1)];
        double total = -1;
        for (int i = 0; i < kernel.length; i++) {
            kernel[i] = Math.exp(-i * i / (2 * width * width));
            total += 2 * kernel[i];
        }
        double[] fractions = computeBinFractions(sorted, span[0], step, GRID);
        double[] x = new double[GRID];
        double[] y = new double[GRID];
        for (int i = 0; i < GRID; i++) {
            x[i] = span[0] + (i + 0.5) * step;
            for (int j = i - kernel.length + 1; j < i + kernel.length; j++) {
                y[i] += fractions[j < 0 ? -j - 1 : j < GRID ? j : 2 * GRID - 1 - j]
                        * kernel[Math.abs(i - j)]
                        / (total * step);
            }
        }
        return new Curve(x, y);
    }

    /** Bins by Freedman and Diaconis's rule. Whole numbers get bins of a whole width, centred on them. */
    public static Curve histogram(double[] values) {
        double[] sorted = sortedFinite(values);
        if (sorted.length == 0) {
            return new Curve(sorted, sorted);
        }
        double start = sorted[0];
        double range = sorted[sorted.length - 1] - start;
        double targetWidth = 2 * interquartileRange(sorted) / Math.cbrt(sorted.length);
        int bins =
                (int) Math.min(MAX_BINS, Math.ceil(targetWidth > 0 ? range / targetWidth : Math.sqrt(sorted.length)));
        double width = range / bins;
        if (range == 0 || areWhole(sorted)) {
            width = Math.max(1, Math.floor(range / Math.max(bins, 20)));
            bins = (int) (range / width) + 1;
            start -= 0.5;
        }
        double[] fractions = computeBinFractions(sorted, start, width, bins);
        double[] x = new double[2 * bins + 2];
        double[] y = new double[x.length];
        for (int edge = 0; edge <= bins; edge++) {
            x[2 * edge] = start + edge * width;
            x[2 * edge + 1] = x[2 * edge];
            y[2 * edge] = edge == 0 ? 0 : fractions[edge - 1] / width;
            y[2 * edge + 1] = edge == bins ? 0 : fractions[edge] / width;
        }
        return new Curve(x, y);
    }

    /** Whether every value is a whole number. */
    public static boolean areWhole(double[] values) {
        for (double value : values) {
            if (value != Math.rint(value)) {
                return false;
            }
        }
        return true;
    }

    private static double[] computeBinFractions(double[] values, double start, double width, int bins) {
        double[] fractions = new double[bins];
        for (double value : values) {
            double position = (value - start) / width;
            if (position >= 0 && position <= bins + 1e-9) {
                fractions[Math.min((int) position, bins - 1)] += 1.0 / values.length;
            }
        }
        return fractions;
    }

    private static double[] span(double[] sorted) {
        if (sorted.length == 0) {
            return new double[2];
        }
        double margin = interquartileRange(sorted) > 0
                ? OUTLIER_IQR_MULTIPLE * interquartileRange(sorted)
                : Double.POSITIVE_INFINITY;
        return new double[] {
            Math.max(sorted[0], Statistics.quantile(sorted, 0.25) - margin),
            Math.min(sorted[sorted.length - 1], Statistics.quantile(sorted, 0.75) + margin)
        };
    }

    private static double interquartileRange(double[] sorted) {
        return Statistics.quantile(sorted, 0.75) - Statistics.quantile(sorted, 0.25);
    }

    private static double[] sortedFinite(double[] values) {
        double[] finite = new double[values.length];
        int count = 0;
        for (double value : values) {
            if (Double.isFinite(value)) {
                finite[count++] = value;
            }
        }
        Arrays.sort(finite, 0, count);
        return Arrays.copyOf(finite, count);
    }
}
