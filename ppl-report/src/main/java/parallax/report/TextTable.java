package parallax.report;

import java.util.List;

/** A table of text. Its first column names the rows, and a column that holds only numbers is set flush right. */
public final class TextTable extends Figure {
    private record Row(List<String> cells, boolean flagged) {}

    private final List<String> header;
    private final List<Row> rows;

    private TextTable(String title, List<String> header, List<Row> rows) {
        super(title);
        this.header = header;
        this.rows = rows;
    }

    /** A table with these columns and no rows yet. */
    public static TextTable of(String title, List<String> header) {
        return new TextTable(title, List.copyOf(header), List.of());
    }

    /** Adds a row. */
    public TextTable row(List<String> cells) {
        return row(cells, false);
    }

    /** Adds a row, which stands out if it is flagged. */
    public TextTable row(List<String> cells, boolean flagged) {
        requireSize(cells.size(), header.size());
        return new TextTable(title, header, appended(rows, new Row(List.copyOf(cells), flagged)));
    }

    @Override
    void write(Html html) {
        boolean[] words = new boolean[header.size()];
        for (Row row : rows) {
            for (int column = 0; column < words.length; column++) {
                String cell = row.cells.get(column);
                words[column] |= column == 0 || (!cell.isEmpty() && Character.isLetter(cell.charAt(0)));
            }
        }
        html.markup("<div class=\"scroll\"><table><thead><tr>");
        write(html, "th", header, words);
        html.markup("</thead><tbody>");
        for (Row row : rows) {
            write(html.markup(row.flagged ? "<tr class=\"flagged\">" : "<tr>"), "td", row.cells, words);
        }
        html.markup("</tbody></table></div>\n");
    }

    private static void write(Html html, String tag, List<String> cells, boolean[] words) {
        for (int column = 0; column < words.length; column++) {
            html.markup("<" + tag + (words[column] ? " class=\"words\">" : ">"))
                    .text(cells.get(column))
                    .markup("</" + tag + ">");
        }
        html.markup("</tr>\n");
    }
}
