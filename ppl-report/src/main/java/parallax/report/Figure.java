package parallax.report;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import parallax.BadInputException;

/** Something immutable to show on a {@link Page}, under a title. */
public abstract sealed class Figure
        permits Chart,
                Bars,
                HeatMap,
                ClusteredHeatMap,
                PointCloud,
                BoxPlots,
                TextTable,
                SearchTable,
                ModelDiagram,
                Listing {
    final String title;

    Figure(String title) {
        this.title = title;
    }

    abstract void write(Html html);

    static <T> List<T> appended(List<T> list, T last) {
        List<T> longer = new ArrayList<>(list);
        longer.add(last);
        return List.copyOf(longer);
    }

    static Map<String, Object> changed(Map<String, Object> map, String key, Object value) {
        Map<String, Object> changed = new HashMap<>(map);
        changed.put(key, value);
        return changed;
    }

    /** Returns the list that {@code map} has under {@code key}, if any, followed by {@code last}. */
    static List<Object> appendTo(Map<String, Object> map, String key, Object last) {
        return appended(List.<Object>copyOf((List<?>) map.getOrDefault(key, List.of())), last);
    }

    /** Describes a numeric variable of {@code size} items for the page's script. */
    final Map<String, Object> describeValues(String name, double[] values, int size) {
        return Map.of("name", name, "values", sized(values, size));
    }

    /** Describes a categorical variable of {@code size} items for the page's script. */
    final Map<String, Object> describeCategories(String name, List<String> categories, int size) {
        requireSize(categories.size(), size);
        return Map.of("name", name, "categories", List.copyOf(categories));
    }

    /** A copy of values of which there must be so many. */
    final double[] sized(double[] values, int size) {
        requireSize(values.length, size);
        return values.clone();
    }

    final void requireSize(int given, int needed) {
        if (given != needed) {
            throw new BadInputException(
                    "Figure \"" + title + "\" was given " + given + " values where it needs " + needed + ".");
        }
    }
}
