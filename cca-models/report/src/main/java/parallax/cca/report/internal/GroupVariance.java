package parallax.cca.report.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import parallax.cca.Table;
import parallax.report.HeatMap;
import parallax.report.Page;

/** The variance that each factor explains in each sample group. */
final class GroupVariance {
    /** More factors than this need the page's width for their figures. */
    private static final int MAX_FACTORS_IN_TWO_COLUMNS = 8;

    private GroupVariance() {}

    static Page addTo(Page page, Results results) {
        return results.findTable("variance_explained_by_group")
                .map(table -> page.text("The same within each sample group, on one colour scale for all views.")
                        .grid(
                                results.views().size() > 1 && results.shown() <= MAX_FACTORS_IN_TWO_COLUMNS ? 2 : 1,
                                createHeatMaps(table, results)))
                .orElse(page);
    }

    /** The rows of {@code table} are by group, and then by view. */
    private static List<HeatMap> createHeatMaps(Table table, Results results) {
        List<String> views = results.views();
        List<String> groups = results.getGroups();
        double largest = Arrays.stream(table.toMatrix().data)
                .filter(Double::isFinite)
                .max()
                .orElse(0);
        List<HeatMap> maps = new ArrayList<>();
        for (int view = 0; view < views.size(); view++) {
            double[][] shares = new double[groups.size()][results.shown()];
            for (int group = 0; group < shares.length; group++) {
                int row = group * views.size() + view;
                Arrays.setAll(shares[group], component -> table.get(row, component));
            }
            maps.add(HeatMap.of("Variance explained by group: " + views.get(view), groups, results.numbers(), shares)
                    .across(results.noun())
                    .down(results.getGroupColumn())
                    .reaching(largest)
                    .asPercentages());
        }
        return maps;
    }
}
