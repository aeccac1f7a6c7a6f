package parallax.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import parallax.BadInputException;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Statistics;

/**
 * A matrix whose rows are standardised, and whose rows and columns are ordered by Ward's clustering, with dendrograms and
 * strips of annotations. The browser clusters it, so at most 1,000 rows and 1,000 columns are taken.
 *
 * <pre>{@code
 * ClusteredHeatMap.of("Markers", genes, tumours, expression).annotateColumns("subtype", subtypes)
 * }</pre>
 */
public final class ClusteredHeatMap extends Figure {
    private static final int MAX_SIZE = 1000;
    private static final int DECIMALS = 2;

    private final int rowCount;
    private final int columnCount;
    private final Map<String, Object> description;

    private ClusteredHeatMap(String title, int rowCount, int columnCount, Map<String, Object> description) {
        super(title);
        this.rowCount = rowCount;
        this.columnCount = columnCount;
        this.description = description;
    }

    /** A map of one array for each row, in which NaN is missing. */
    public static ClusteredHeatMap of(String title, List<String> rows, List<String> columns, double[][] values) {
        if (Math.min(rows.size(), columns.size()) < 1 || Math.max(rows.size(), columns.size()) > MAX_SIZE) {
            throw new BadInputException("Figure \"" + title + "\" has " + rows.size() + " rows and " + columns.size()
                    + " columns, but each count must be from 1 to " + MAX_SIZE + ".");
        }
        ClusteredHeatMap empty = new ClusteredHeatMap(
                title,
                rows.size(),
                columns.size(),
                Map.of("type", "clustered", "rows", List.copyOf(rows), "columns", List.copyOf(columns)));
        empty.requireSize(values.length, rows.size());
        List<RoundedSeries> scores = new ArrayList<>();
        for (double[] row : values) {
            scores.add(RoundedSeries.of(standardize(empty.sized(row, columns.size())), DECIMALS));
        }
        return empty.with("values", scores);
    }

    /** Says what the columns are. */
    public ClusteredHeatMap across(String label) {
        return with("xLabel", label);
    }

    /** Adds a strip above the columns for a category of each, in which the empty string is unknown. */
    public ClusteredHeatMap annotateColumns(String name, List<String> categories) {
        return append("columnAnnotations", describeCategories(name, categories, columnCount));
    }

    /** Adds a strip above the columns for a number of each, in which NaN is unknown. */
    public ClusteredHeatMap annotateColumns(String name, double[] values) {
        return append("columnAnnotations", describeValues(name, values, columnCount));
    }

    /** Adds a strip beside the rows for a category of each. */
    public ClusteredHeatMap annotateRows(String name, List<String> categories) {
        return append("rowAnnotations", describeCategories(name, categories, rowCount));
    }

    /** Offers the reader the rows at these indices alone. The first subset is shown at first; without any, all rows are. */
    public ClusteredHeatMap subset(String name, int... rows) {
        if (rows.length == 0 || Arrays.stream(rows).anyMatch(row -> row < 0 || row >= rowCount)) {
            throw new BadInputException("Figure \"" + title + "\" has " + rowCount
                    + " rows, so it cannot show the subset " + Arrays.toString(rows) + ".");
        }
        return append(
                "subsets",
                Map.of("name", name, "rows", Arrays.stream(rows).boxed().toList()));
    }

    /** A constant row becomes zeros. */
    private static double[] standardize(double[] row) {
        double[] known = Arrays.stream(row).filter(Double::isFinite).toArray();
        double mean = Statistics.mean(known);
        double sd = Math.sqrt(Statistics.variance(known));
        double scale = sd > 1e-12 * Vectors.maxAbs(known) ? 1 / sd : 0;
        Arrays.setAll(row, column -> (row[column] - mean) * scale);
        return row;
    }

    private ClusteredHeatMap append(String key, Object item) {
        return with(key, appendTo(description, key, item));
    }

    private ClusteredHeatMap with(String key, Object value) {
        return new ClusteredHeatMap(title, rowCount, columnCount, changed(description, key, value));
    }

    @Override
    void write(Html html) {
        html.chart(
                description.containsKey("subsets") ? description : subset("", Matrices.indices(rowCount)).description);
    }
}
