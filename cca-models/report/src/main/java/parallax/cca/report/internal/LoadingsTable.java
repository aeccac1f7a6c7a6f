package parallax.cca.report.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Statistics;
import parallax.report.NumberFormats;
import parallax.report.Page;
import parallax.report.SearchTable;

/** Every feature's loadings, weights and any inclusion probabilities, in one table to search and sort. */
final class LoadingsTable {
    private static final int MAX_FEATURES = 100_000;

    /** About 11 MB of the page. It allows 55,555 features with 24 components on 3 sheets. */
    private static final int MAX_VALUES = 4_000_000;

    private final Results results;
    private final List<String> ids = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    private final List<String> views = new ArrayList<>();

    LoadingsTable(Results results) {
        this.results = results;
        for (String view : results.views()) {
            List<String> features = results.fit().scaling(view).featureNames();
            ids.addAll(features);
            views.addAll(Collections.nCopies(features.size(), view));
            for (int feature = 0; feature < features.size(); feature++) {
                names.add(results.getDisplayName(view, feature));
            }
        }
    }

    Page addTo(Page page) {
        Map<String, Function<String, double[][]>> sheets = new LinkedHashMap<>();
        sheets.put("loadings", this::getLoadings);
        sheets.put("standardised weights", this::getWeights);
        if (results.views().stream()
                .anyMatch(view -> results.findTable("inclusion_" + view).isPresent())) {
            sheets.put("inclusion probabilities", this::getInclusionProbabilities);
        }
        int[] rows = selectRows(Math.min(MAX_FEATURES, MAX_VALUES / (results.shown() * sheets.size())));
        SearchTable table = SearchTable.of(
                rows.length == ids.size()
                        ? "All " + NumberFormats.count(rows.length, "feature")
                        : "The " + NumberFormats.count(rows.length) + " of "
                                + NumberFormats.count(ids.size(), "feature") + " with the largest loadings",
                "feature",
                selectCells(names, rows));
        table = names.equals(ids) ? table : table.column("id", selectCells(ids, rows));
        table = results.views().size() == 1 ? table : table.column("view", selectCells(views, rows));
        List<String> headers =
                IntStream.range(0, results.shown()).mapToObj(results::name).toList();
        for (Map.Entry<String, Function<String, double[][]>> sheet : sheets.entrySet()) {
            double[][] columns = stackViews(sheet.getValue());
            Arrays.setAll(columns, component -> Matrices.entries(columns[component], rows));
            table = table.sheet(sheet.getKey(), headers, columns);
        }
        return page.text("A loading is the correlation of a feature with its view's score"
                        + (results.isGenerative() ? ", and a dash marks a factor that is not active in the view." : ".")
                        + " Click a header to sort by magnitude, and again for descending and ascending order.")
                .row(table);
    }

    /** Returns the indices of all rows, or of the {@code maxCount} with the largest loadings. */
    private int[] selectRows(int maxCount) {
        if (ids.size() <= maxCount) {
            return Matrices.indices(ids.size());
        }
        double[] largest = new double[ids.size()];
        for (double[] column : stackViews(this::getLoadings)) {
            Arrays.setAll(largest, row -> Math.abs(column[row]) > largest[row] ? Math.abs(column[row]) : largest[row]);
        }
        return Arrays.stream(Statistics.order(largest), ids.size() - maxCount, ids.size())
                .sorted()
                .toArray();
    }

    private static List<String> selectCells(List<String> cells, int[] rows) {
        return Arrays.stream(rows).mapToObj(cells::get).toList();
    }

    /** Returns, for each component, the values of all views in turn. */
    private double[][] stackViews(Function<String, double[][]> columnsOfView) {
        double[][] stacked = new double[results.shown()][ids.size()];
        int start = 0;
        for (String view : results.views()) {
            double[][] columns = columnsOfView.apply(view);
            for (int component = 0; component < stacked.length; component++) {
                System.arraycopy(columns[component], 0, stacked[component], start, columns[component].length);
            }
            start += columns[0].length;
        }
        return stacked;
    }

    private double[][] getLoadings(String view) {
        double[][] columns = getColumns("loadings_", view);
        for (int component = 0; component < columns.length; component++) {
            if (!results.isActive(view, component)) {
                Arrays.fill(columns[component], Double.NaN);
            }
        }
        return columns;
    }

    private double[][] getWeights(String view) {
        double[] units = results.computeWeightUnits(view);
        return Arrays.stream(getColumns("weights_", view))
                .map(column -> Vectors.product(column, units))
                .toArray(double[][]::new);
    }

    private double[][] getInclusionProbabilities(String view) {
        return getColumns("inclusion_", view);
    }

    /** Returns the shown columns of a view's result table, which are NaN if it has no such table. */
    private double[][] getColumns(String prefix, String view) {
        int featureCount = results.fit().scaling(view).featureNames().size();
        double[][] columns = new double[results.shown()][];
        Arrays.setAll(
                columns,
                component -> results.findTable(prefix + view)
                        .map(table -> table.column(component))
                        .orElseGet(() -> Vectors.filled(featureCount, Double.NaN)));
        return columns;
    }
}
