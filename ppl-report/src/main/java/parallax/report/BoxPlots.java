package parallax.report;

import java.util.List;
import java.util.Map;
import parallax.BadInputException;

/**
 * Box plots with every point drawn, whose variable and grouping the reader chooses.
 *
 * <pre>{@code
 * BoxPlots.of("Weights", mice).variable("weight", weights).groupedBy("diet", diets)
 * }</pre>
 */
public final class BoxPlots extends Figure {
    private final List<String> points;
    private final List<Map<String, Object>> variables;
    private final List<Map<String, Object>> groupings;
    private final List<List<Integer>> panels;

    private BoxPlots(
            String title,
            List<String> points,
            List<Map<String, Object>> variables,
            List<Map<String, Object>> groupings,
            List<List<Integer>> panels) {
        super(title);
        this.points = points;
        this.variables = variables;
        this.groupings = groupings;
        this.panels = panels;
    }

    /** Points with these names, and no variables or groupings yet. */
    public static BoxPlots of(String title, List<String> points) {
        return new BoxPlots(title, List.copyOf(points), List.of(), List.of(), List.of());
    }

    /** Adds a variable. A point is left out where it has NaN. */
    public BoxPlots variable(String name, double[] values) {
        return new BoxPlots(
                title, points, appended(variables, describeValues(name, values, points.size())), groupings, panels);
    }

    /** Adds a grouping, in which the empty string is unknown. Past the 64 commonest categories, the others share a box. */
    public BoxPlots groupedBy(String name, List<String> categories) {
        return new BoxPlots(
                title,
                points,
                variables,
                appended(groupings, describeCategories(name, categories, points.size())),
                panels);
    }

    /** Adds a plot that starts with the variable and the grouping at these indices, from 0 in the order of adding. */
    public BoxPlots panel(int variable, int grouping) {
        if (variable < 0 || variable >= variables.size() || grouping < 0 || grouping >= groupings.size()) {
            throw new BadInputException("Figure \"" + title + "\" has " + variables.size() + " variables and "
                    + groupings.size() + " groupings, so it cannot plot variable " + variable + " by grouping "
                    + grouping + ".");
        }
        return new BoxPlots(title, points, variables, groupings, appended(panels, List.of(variable, grouping)));
    }

    @Override
    void write(Html html) {
        List<List<Integer>> shown = panels.isEmpty() ? panel(0, 0).panels : panels;
        html.chart(Map.of(
                "type", "boxes", "points", points, "variables", variables, "groupings", groupings, "panels", shown));
    }
}
