package parallax.report;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import parallax.numerics.internal.statistics.Curve;

/**
 * Layers drawn over two numeric axes. Layers with one name share a colour and an entry in the legend; an empty name gives
 * no entry. A value that is not finite leaves a gap.
 *
 * <pre>{@code
 * Chart.titled("Fit").axes("dose", "response").points("data", x, y).line("mean", grid, mean)
 * }</pre>
 */
public final class Chart extends Figure {
    private final Map<String, Object> options;
    private final List<Map<String, Object>> layers;

    private Chart(String title, Map<String, Object> options, List<Map<String, Object>> layers) {
        super(title);
        this.options = options;
        this.layers = layers;
    }

    /** A chart with no layers yet. */
    public static Chart titled(String title) {
        return new Chart(title, Map.of("type", "layers"), List.of());
    }

    /** Names the axes. */
    public Chart axes(String x, String y) {
        return with("xLabel", x).with("yLabel", y);
    }

    /** Makes the horizontal axis logarithmic. */
    public Chart logX() {
        return with("xLog", true);
    }

    /** Makes the vertical axis logarithmic. */
    public Chart logY() {
        return with("yLog", true);
    }

    /** Labels the horizontal positions 0, 1, 2 and so on with names. */
    public Chart ticks(List<String> names) {
        return with("ticks", List.copyOf(names));
    }

    /** Makes the chart about half as high, for when there are many. */
    public Chart small() {
        return with("small", true);
    }

    /** Adds a line through the points, in their order. */
    public Chart line(String name, double[] x, double[] y) {
        return layer("line", name, x, y, Map.of());
    }

    /** Adds a line through a series, numbered from 1. */
    public Chart line(String name, double[] y) {
        double[] x = new double[y.length];
        for (int i = 0; i < x.length; i++) {
            x[i] = i + 1;
        }
        return line(name, x, y);
    }

    /** Adds a pale line behind the others, as one of many. */
    public Chart faintLine(String name, double[] x, double[] y) {
        return layer("faint", name, x, y, Map.of());
    }

    /** Adds a scatter of points. */
    public Chart points(String name, double[] x, double[] y) {
        return layer("points", name, x, y, Map.of());
    }

    /** Adds a path with a dot at each step, a ring at its start and an arrow at its end. */
    public Chart trajectory(String name, double[] x, double[] y) {
        return layer("trajectory", name, x, y, Map.of());
    }

    /** Shades the area between two lines. */
    public Chart band(String name, double[] x, double[] low, double[] high) {
        return layer("band", name, x, low, Map.of("high", sized(high, x.length)));
    }

    /** Adds a histogram of the finite values, scaled to an area of 1 so that a density can be drawn over it. */
    public Chart histogram(String name, double[] values) {
        Curve outline = Curve.histogram(values);
        return layer("area", name, outline.x(), outline.y(), Map.of());
    }

    /** Adds a smooth estimate of the density of the finite values. */
    public Chart density(String name, double[] values) {
        Curve density = Curve.density(values, values);
        return line(name, density.x(), density.y());
    }

    /** Adds a dashed vertical line. */
    public Chart markX(String name, double x) {
        return layer("markX", name, new double[] {x}, new double[] {Double.NaN}, Map.of());
    }

    /** Adds a dashed horizontal line. */
    public Chart markY(String name, double y) {
        return layer("markY", name, new double[] {Double.NaN}, new double[] {y}, Map.of());
    }

    private Chart with(String option, Object value) {
        return new Chart(title, changed(options, option, value), layers);
    }

    private Chart layer(String kind, String name, double[] x, double[] y, Map<String, Object> more) {
        Map<String, Object> layer = new HashMap<>(more);
        layer.putAll(Map.of("kind", kind, "name", name, "x", x.clone(), "y", sized(y, x.length)));
        return new Chart(title, options, appended(layers, layer));
    }

    @Override
    void write(Html html) {
        html.chart(changed(options, "layers", layers));
    }
}
