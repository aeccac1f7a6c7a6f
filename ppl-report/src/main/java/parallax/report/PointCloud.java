package parallax.report;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import parallax.BadInputException;

/** Named points with many coordinates, in scatter plots whose axes, colours, shapes, labels and ellipses the reader chooses. */
public final class PointCloud extends Figure {
    private final List<String> points;
    private final List<Map<String, Object>> axes;
    private final List<Map<String, Object>> colourings;
    private final List<List<Integer>> panels;
    private final boolean isCircle;

    private PointCloud(
            String title,
            List<String> points,
            List<Map<String, Object>> axes,
            List<Map<String, Object>> colourings,
            List<List<Integer>> panels,
            boolean isCircle) {
        super(title);
        this.points = points;
        this.axes = axes;
        this.colourings = colourings;
        this.panels = panels;
        this.isCircle = isCircle;
    }

    /** Points with these names, and no coordinates yet. */
    public static PointCloud of(String title, List<String> points) {
        return new PointCloud(title, List.copyOf(points), List.of(), List.of(), List.of(), false);
    }

    /** Adds a coordinate. A point is left out of a plot in which it has NaN. */
    public PointCloud axis(String name, double[] values) {
        return new PointCloud(
                title,
                points,
                appended(axes, describeValues(name, values, points.size())),
                colourings,
                panels,
                isCircle);
    }

    /** Offers to colour or shape the points by a category, in which the empty string is unknown. The first offer is taken at first. */
    public PointCloud colouredBy(String name, List<String> categories) {
        return colouredBy(describeCategories(name, categories, points.size()));
    }

    /** Offers to colour the points by a number, in which NaN is unknown. */
    public PointCloud colouredBy(String name, double[] values) {
        return colouredBy(describeValues(name, values, points.size()));
    }

    private PointCloud colouredBy(Map<String, Object> colouring) {
        return new PointCloud(title, points, axes, appended(colourings, colouring), panels, isCircle);
    }

    /** Adds a plot that starts with the coordinates at these positions, counted from 0 in the order of adding. */
    public PointCloud panel(int x, int y) {
        if (Math.min(x, y) < 0 || Math.max(x, y) >= axes.size()) {
            throw new BadInputException("Figure \"" + title + "\" has " + axes.size()
                    + " coordinates, so it cannot plot " + y + " against " + x + ".");
        }
        return new PointCloud(title, points, axes, colourings, appended(panels, List.of(x, y)), isCircle);
    }

    /** Draws the coordinates, which are correlations, inside the unit circle, and labels the outermost points. */
    public PointCloud asCorrelationCircle() {
        return new PointCloud(title, points, axes, colourings, panels, true);
    }

    private static Map<String, Object> roundAxis(Map<String, Object> axis) {
        double[] values = (double[]) Objects.requireNonNull(axis.get("values"));
        return changed(axis, "values", RoundedSeries.of(values, RoundedSeries.chooseDecimals(values)));
    }

    @Override
    void write(Html html) {
        List<List<Integer>> shown = panels.isEmpty() ? panel(0, Math.min(1, axes.size() - 1)).panels : panels;
        html.chart(Map.of(
                "type",
                "cloud",
                "points",
                points,
                "axes",
                isCircle ? axes.stream().map(PointCloud::roundAxis).toList() : axes,
                "colourings",
                colourings,
                "panels",
                shown,
                "circle",
                isCircle));
    }
}
