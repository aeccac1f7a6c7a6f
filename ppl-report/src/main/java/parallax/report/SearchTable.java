package parallax.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A table that the reader can search and sort. It shows one page of rows at a time, so it suits 100,000 of them.
 *
 * <pre>{@code
 * SearchTable.of("Genes", "symbol", symbols).column("p-value", pValues)
 * }</pre>
 */
public final class SearchTable extends Figure {
    private final int rowCount;
    private final List<Map<String, Object>> columns;
    private final List<Map<String, Object>> sheets;

    private SearchTable(
            String title, int rowCount, List<Map<String, Object>> columns, List<Map<String, Object>> sheets) {
        super(title);
        this.rowCount = rowCount;
        this.columns = columns;
        this.sheets = sheets;
    }

    /** A table with its first column of text. */
    public static SearchTable of(String title, String header, List<String> cells) {
        return new SearchTable(title, cells.size(), List.of(), List.of()).column(header, cells);
    }

    /** Adds a column of text, which a search looks in. */
    public SearchTable column(String header, List<String> cells) {
        return new SearchTable(title, rowCount, appended(columns, describeCategories(header, cells, rowCount)), sheets);
    }

    /** Adds a column of numbers, shown to 3 significant digits unless they are whole. */
    public SearchTable column(String header, double[] values) {
        return new SearchTable(title, rowCount, appended(columns, describeValues(header, values, rowCount)), sheets);
    }

    /**
     * Adds a sheet: an array for each of some columns in one unit, which follow the other columns. The reader sees one sheet at
     * a time. All its values are rounded to the decimal at which the largest has 3 or 4 digits.
     */
    public SearchTable sheet(String name, List<String> headers, double[][] values) {
        requireSize(values.length, headers.size());
        int decimals = RoundedSeries.chooseDecimals(values);
        List<Map<String, Object>> rounded = new ArrayList<>();
        for (int column = 0; column < values.length; column++) {
            requireSize(values[column].length, rowCount);
            rounded.add(Map.of("name", headers.get(column), "values", RoundedSeries.of(values[column], decimals)));
        }
        return new SearchTable(
                title,
                rowCount,
                columns,
                appended(sheets, Map.of("name", name, "decimals", decimals, "columns", rounded)));
    }

    @Override
    void write(Html html) {
        html.chart(Map.of("type", "table", "rowCount", rowCount, "columns", columns, "sheets", sheets));
    }
}
