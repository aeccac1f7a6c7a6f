package parallax.report;

import java.util.List;
import java.util.Map;
import parallax.numerics.internal.Vectors;

/**
 * A value for each of some named things, in one series or several.
 *
 * <pre>{@code
 * Bars.over("Slopes", names).series("mean", means, low, high).horizontal()
 * }</pre>
 */
public final class Bars extends Figure {
    private final List<String> names;
    private final Map<String, Object> options;
    private final List<Map<String, Object>> series;

    private Bars(String title, List<String> names, Map<String, Object> options, List<Map<String, Object>> series) {
        super(title);
        this.names = names;
        this.options = options;
        this.series = series;
    }

    /** Bars over these names, with no series yet. */
    public static Bars over(String title, List<String> names) {
        return new Bars(title, List.copyOf(names), Map.of("type", "bars"), List.of());
    }

    /** Adds a series, with a value for each name. NaN has no bar. */
    public Bars series(String name, double[] values) {
        return new Bars(
                title, names, options, appended(series, Map.of("name", name, "values", sized(values, names.size()))));
    }

    /** Adds a series with an interval for each value. */
    public Bars series(String name, double[] values, double[] low, double[] high) {
        int size = names.size();
        Map<String, Object> added =
                Map.of("name", name, "values", sized(values, size), "low", sized(low, size), "high", sized(high, size));
        return new Bars(title, names, options, appended(series, added));
    }

    /** Adds a series that has intervals and no bars. */
    public Bars range(String name, double[] low, double[] high) {
        return series(name, Vectors.filled(names.size(), Double.NaN), low, high);
    }

    /** Says what the names are, and what the values are. */
    public Bars axes(String ofNames, String ofValues) {
        return with("nameLabel", ofNames).with("valueLabel", ofValues);
    }

    /** Lists the names from top to bottom, which suits long ones. */
    public Bars horizontal() {
        return with("horizontal", true);
    }

    /** Draws dots in place of bars, so that the axis need not reach zero. */
    public Bars asDots() {
        return with("dots", true);
    }

    /** Piles the series on each other. */
    public Bars stacked() {
        return with("stacked", true);
    }

    /** Shows the values, which are shares of 1, as percentages. */
    public Bars asPercentages() {
        return with("percent", true);
    }

    /** Ends the axis of the values here, such as at 1 for correlations. */
    public Bars upTo(double limit) {
        return with("limit", new double[] {limit});
    }

    /** Gives the first series the colour that the series at this position, from 0, has in other figures. */
    public Bars coloured(int position) {
        return with("firstColour", Math.max(0, position));
    }

    private Bars with(String option, Object value) {
        return new Bars(title, names, changed(options, option, value), series);
    }

    @Override
    void write(Html html) {
        html.chart(changed(changed(options, "names", names), "bars", series));
    }
}
