package parallax.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A table of numbers shown by colour, and in figures too where they fit. With negative values, white is zero. */
public final class HeatMap extends Figure {
    private final Map<String, Object> description;

    private HeatMap(String title, Map<String, Object> description) {
        super(title);
        this.description = description;
    }

    /** A map of one array for each row. NaN leaves a cell blank. */
    public static HeatMap of(String title, List<String> rows, List<String> columns, double[][] values) {
        HeatMap empty =
                new HeatMap(title, Map.of("type", "heat", "rows", List.copyOf(rows), "columns", List.copyOf(columns)));
        empty.requireSize(values.length, rows.size());
        List<double[]> copies = new ArrayList<>();
        for (double[] row : values) {
            copies.add(empty.sized(row, columns.size()));
        }
        return empty.with("values", copies);
    }

    /** Says what the columns are. */
    public HeatMap across(String label) {
        return with("xLabel", label);
    }

    /** Says what the rows are. */
    public HeatMap down(String label) {
        return with("yLabel", label);
    }

    /** Shows the values, which are shares of 1, as percentages. */
    public HeatMap asPercentages() {
        return with("percent", true);
    }

    /** Draws each row as one strip, without figures or the columns' names, on a scale from 0 to 1. */
    public HeatMap asStrips() {
        return with("strips", true);
    }

    /** Lets the colours run to this distance from zero, and not only as far as the values do. */
    public HeatMap reaching(double limit) {
        return with("reach", new double[] {limit});
    }

    /** Greys out one cell, as one that does not count. */
    public HeatMap muting(int row, int column) {
        return with("muted", appendTo(description, "muted", row + " " + column));
    }

    private HeatMap with(String option, Object value) {
        return new HeatMap(title, changed(description, option, value));
    }

    @Override
    void write(Html html) {
        html.chart(description);
    }
}
