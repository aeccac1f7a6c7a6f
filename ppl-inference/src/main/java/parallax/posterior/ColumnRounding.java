package parallax.posterior;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import parallax.graph.Expr;
import parallax.tensor.Shape;

/**
 * Rounds draws to the decimals that matter: at least 4 significant digits, and a step of at most 1% of the column's interquartile
 * range. For a normal column, that adds under 2e-5 to the variance as a share of it.
 */
final class ColumnRounding {
    private static final int SAMPLE_SIZE = 40;
    private static final double MIN_STEPS_PER_RANGE = 100;
    private static final double MIN_STEPS_PER_VALUE = 1000;

    /** Larger powers of ten are not exact as doubles. */
    private static final double MAX_FACTOR = 1e22;

    /** The least power of ten by which each column is multiplied before rounding; infinite for a column that stays exact. */
    private final double[] minFactors;

    /** Takes the columns' ranges from evenly spaced draws. */
    ColumnRounding(Posterior posterior, List<Expr> values, List<Shape> layouts) {
        List<double[]> sample = new ArrayList<>();
        int stride = Math.max(1, posterior.drawCount() / SAMPLE_SIZE);
        posterior.forEachDraw(values, layouts, stride, (draw, cells) -> sample.add(cells.clone()));
        minFactors = new double[sample.get(0).length];
        Arrays.setAll(minFactors, column -> {
            double[] sorted =
                    sample.stream().mapToDouble(cells -> cells[column]).sorted().toArray();
            double range = sorted[3 * sorted.length / 4] - sorted[sorted.length / 4];
            return range > 0
                    ? Math.pow(10, Math.max(0, Math.ceil(Math.log10(MIN_STEPS_PER_RANGE / range))))
                    : Double.POSITIVE_INFINITY;
        });
    }

    /** Returns the double nearest to the rounded decimal, which therefore prints as that decimal. Integers stay exact. */
    double roundValue(int column, double value) {
        double factor = minFactors[column];
        while (factor <= MAX_FACTOR && Math.abs(value) * factor < MIN_STEPS_PER_VALUE) {
            factor *= 10;
        }
        return factor <= MAX_FACTOR && Math.abs(value) * factor < 0x1p53 ? Math.rint(value * factor) / factor : value;
    }
}
