package parallax.cca.cli.internal.arguments;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import parallax.BadInputException;
import parallax.cca.SampleTable;
import parallax.cca.Views;
import parallax.cca.io.ViewReader;

/** The sample groups that the column "group" of long tables gives. */
public final class LongTableGroups {
    /** It is not "group", which the same column may have as a confound. */
    private static final String COLUMN = "sample_group";

    private LongTableGroups() {}

    /** Returns the views with the groups of all the files. A single group means none, unless the samples are new to a model. */
    public static Views attach(
            Views views, List<ViewReader.Contents> files, boolean areNewSamples, Consumer<String> notes) {
        Map<String, String> groups = new LinkedHashMap<>();
        files.stream().flatMap(file -> file.sampleGroups().stream()).forEach(table -> add(table, groups));
        int count = Set.copyOf(groups.values()).size();
        if (count < (areNewSamples ? 1 : 2)) {
            return views;
        } else if (!areNewSamples) {
            notes.accept("The column \"group\" gives " + count + " sample groups. To ignore it, set `dropColumns`.");
        }
        return views.withSampleGroups(
                SampleTable.of(List.copyOf(groups.keySet())).withCategories(COLUMN, List.copyOf(groups.values())));
    }

    private static void add(SampleTable table, Map<String, String> groups) {
        List<String> cells = table.categories(table.columns().get(0));
        for (int row = 0; row < cells.size(); row++) {
            String id = table.ids().get(row);
            String earlier = groups.putIfAbsent(id, cells.get(row));
            if (earlier != null && !earlier.equals(cells.get(row))) {
                throw new BadInputException(
                        "Sample \"" + id + "\" is in group \"" + earlier + "\" in one long table, and in group \""
                                + cells.get(row) + "\" in another. Correct one of them.");
            }
        }
    }
}
