package parallax.cca.io;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.analysis.DisplayNames;
import parallax.numerics.internal.io.FileErrors;
import parallax.tables.internal.csv.CellCursor;
import parallax.tables.internal.csv.Names;
import parallax.tables.internal.csv.TableFile;
import parallax.tables.internal.csv.TextColumn;

/**
 * Reads a table that maps feature ids to names. The ids are in the column that has most of a view's features. The names
 * are in the first column with a header such as "name" or "gene_symbol", or else in the column after the ids. Rows of other
 * ids are ignored, so a header is optional. A feature without a name keeps its id.
 */
public final class DisplayNameReader {
    private static final Pattern NAME_HEADER =
            Pattern.compile("(?i)((external|display|gene|feature|protein|hgnc|mgi)[ ._-]?)*(name|symbol|label)s?");

    /** The header may follow a title and comments. */
    private static final int MAX_HEADER_ROWS = 10;

    private record Row(long lineNumber, List<String> cells) {
        String getCell(int column) {
            return column < cells.size() ? cells.get(column) : "";
        }
    }

    private DisplayNameReader() {}

    /** Returns the names that a UTF-8 file has for the features of {@code views}. */
    public static DisplayNames read(Path file, Views views) {
        return read(file, TableFormat.DEFAULT, views);
    }

    /** Does the same in the encoding of {@code format}. */
    public static DisplayNames read(Path file, TableFormat format, Views views) {
        return FileErrors.withFileName(file, () -> {
            List<Row> rows = readRows(file, format);
            DisplayNames names = DisplayNames.NONE;
            int nameCount = 0;
            StringJoiner examples = new StringJoiner("; ");
            for (View view : views) {
                Map<String, String> namesById = findNames(rows, Set.copyOf(view.featureNames()));
                names = names.and(DisplayNames.of(view.name(), namesById));
                nameCount += namesById.size();
                examples.add(view.name() + " has " + Names.quoteFirst(view.featureNames()));
            }
            if (nameCount == 0) {
                Row last = rows.get(rows.size() - 1);
                throw new BadInputException("no row has a feature's id followed by a name. Line " + last.lineNumber
                        + " has " + Names.quoteFirst(last.cells) + "; " + examples
                        + ". Use a table with the columns id and name.");
            }
            return names;
        });
    }

    private static List<Row> readRows(Path file, TableFormat format) throws IOException {
        try (TableFile text = TableFile.open(file, "", format.options())) {
            CellCursor scanner = text.scanner(text.sniff(false).separator());
            List<Row> rows = new ArrayList<>();
            while (scanner.nextLine()) {
                List<String> cells =
                        scanner.rest().stream().map(Names::unescaped).toList();
                if (!cells.stream().allMatch(String::isEmpty)) {
                    rows.add(new Row(scanner.line(), cells));
                }
            }
            return rows;
        }
    }

    private static Map<String, String> findNames(List<Row> rows, Set<String> featureIds) {
        int idColumn = findIdColumn(rows, featureIds);
        Map<String, String> names = new HashMap<>();
        Map<String, Long> lineNumbers = new HashMap<>();
        int nameColumn = findNameColumn(rows, idColumn);
        for (Row row : rows) {
            String id = row.getCell(idColumn);
            String name = row.getCell(nameColumn);
            if (featureIds.contains(id) && !TextColumn.isMissingLevel(name)) {
                String earlier = names.putIfAbsent(id, name);
                lineNumbers.putIfAbsent(id, row.lineNumber);
                if (earlier != null && !earlier.equals(name)) {
                    throw new BadInputException("line " + row.lineNumber + " names the feature " + Names.quoted(id)
                            + " " + Names.quoted(name) + ", but line " + lineNumbers.get(id) + " names it "
                            + Names.quoted(earlier) + ". Keep one of them.");
                }
            }
        }
        return names;
    }

    /** Returns the first of the columns that have most of {@code featureIds}. */
    private static int findIdColumn(List<Row> rows, Set<String> featureIds) {
        int[] counts =
                new int[rows.stream().mapToInt(row -> row.cells.size()).max().orElseThrow()];
        for (Row row : rows) {
            for (int column = 0; column < row.cells.size(); column++) {
                counts[column] += featureIds.contains(row.cells.get(column)) ? 1 : 0;
            }
        }
        return IntStream.range(0, counts.length)
                .boxed()
                .max(Comparator.<Integer>comparingInt(column -> counts[column]).thenComparingInt(column -> -column))
                .orElseThrow();
    }

    private static int findNameColumn(List<Row> rows, int idColumn) {
        for (int index = 0; index + 1 < Math.min(rows.size(), MAX_HEADER_ROWS); index++) {
            List<String> cells = rows.get(index).cells;
            // R's write.table has no header cell over the row names.
            int offset = rows.get(index + 1).cells.size() == cells.size() + 1 ? 1 : 0;
            for (int column = 0; cells.size() + offset > 1 && column < cells.size(); column++) {
                if (column + offset != idColumn
                        && NAME_HEADER.matcher(cells.get(column)).matches()) {
                    return column + offset;
                }
            }
        }
        return idColumn + 1;
    }
}
