package parallax.tables.internal.csv;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.tables.TableOptions;
import parallax.tables.internal.csv.DialectSniffer.Line;
import parallax.tables.internal.csv.NumberStyle.Kind;

/**
 * What each column of a table is for.
 *
 * @param firstRow the number of the first line under any title and header
 * @param roles one for each column of the file, up to the last that is used
 * @param names one for each column of values; none if there is no header
 * @param notes what was assumed, for the user to see
 * @param usesRowIndex whether the ids are a row index, for lack of any other
 */
public record TableSchema(
        long firstRow, List<Role> roles, List<String> names, List<String> notes, boolean usesRowIndex) {
    /** What a column holds. */
    public enum Role {
        ID,
        VALUE,
        /** Nothing, and it has no name. */
        SPACER,
        /** A row index beside the ids, or a column that the user drops. */
        IGNORED
    }

    private static final Pattern ONLY_ID = Pattern.compile("(?i)id|(sample|subject|patient)([ ._-]?id)?");

    public static TableSchema ofNumbers(DialectSniffer dialect, TableOptions options) {
        HeaderSearch search = new HeaderSearch(dialect);
        int start = search.startOfNumbers();
        if (options.ids().isEmpty()) {
            requireNoLoneDecimalComma(dialect);
        }
        boolean hasHeader = options.header().orElseGet(() -> options.idColumn().isPresent() || search.isHeader(start));
        return of(dialect, search, start, hasHeader, false, options);
    }

    /** A table of text has a header unless the format says otherwise. */
    static TableSchema ofText(DialectSniffer dialect, TableOptions options) {
        HeaderSearch search = new HeaderSearch(dialect);
        int start = search.startOfText();
        if (!options.ids().orElse(true)) {
            requireNoLoneDecimalComma(dialect);
        }
        if (options.header().isEmpty()) {
            search.requireTextHeader(start);
        }
        return of(dialect, search, start, options.header().orElse(true), true, options);
    }

    /** One column with decimal commas is like R's two, of which the first has no header cell. */
    private static void requireNoLoneDecimalComma(DialectSniffer dialect) {
        List<Line> lines = dialect.lines();
        if (dialect.separator() == ','
                && dialect.width() == 2
                && lines.get(0).size() == 1
                && lines.size() > 1
                && lines.stream()
                        .skip(1)
                        .allMatch(line ->
                                line.count(0, Kind.WHOLE) > 0 && line.count(0, Kind.FRACTION, Kind.TEXT) == 0)) {
            throw new BadInputException("line " + lines.get(1).number()
                    + " may hold two cells, or one with a decimal comma. Add a column of"
                    + " ids, with a cell above it.");
        }
    }

    public boolean hasIds() {
        return roles.contains(Role.ID);
    }

    public int values() {
        return Collections.frequency(roles, Role.VALUE);
    }

    /** Refuses a line that has ended after too few cells. */
    public BadInputException tooShort(CellCursor line) {
        return ragged(line.line(), line.column(), line.column() + 1);
    }

    /** Reads to the end of a line, and refuses anything but empty cells. */
    public void finish(CellCursor line) throws IOException {
        while (line.hasCell()) {
            if (!line.text().isEmpty()) {
                int column = line.column();
                throw ragged(line.line(), column + line.rest().size(), column);
            }
        }
    }

    public static BadInputException unnamed(CellCursor line, String cell) {
        return new BadInputException(line.describeLocation() + " holds " + Names.quoted(cell)
                + ", but the column has no name. Name every column.");
    }

    private BadInputException ragged(long line, int cells, int column) {
        return new BadInputException("line " + line + " has " + cells + (cells == 1 ? " cell" : " cells") + ", but the "
                + (names.isEmpty() ? "table" : "header") + " has " + roles.size() + ", so column " + column
                + (cells < roles.size()
                        ? " is absent. Write NA for a missing value, and remove any notes under the table."
                        : " is one too many. Put quotes around a cell that holds the separator."));
    }

    private static TableSchema of(
            DialectSniffer dialect,
            HeaderSearch search,
            int start,
            boolean hasHeader,
            boolean allowsText,
            TableOptions options) {
        List<Line> lines = dialect.lines();
        List<Line> rows = lines.subList(start + (hasHeader ? 1 : 0), lines.size());
        if (rows.isEmpty()) {
            throw new BadInputException("there are no rows under the header, which is line "
                    + lines.get(start).number() + ".");
        }
        int margin = search.margin();
        List<String> header = hasHeader ? headerCells(lines.get(start), rows, dialect, search) : List.of();
        List<ColumnProfile> columns = IntStream.range(0, hasHeader ? header.size() : search.extent())
                .mapToObj(j -> new ColumnProfile(j, hasHeader ? Names.unescaped(header.get(j)) : "", rows))
                .toList();
        ColumnRoles assignment = new ColumnRoles(columns, margin, hasHeader, allowsText, options);
        List<Role> roles = assignment.roles();
        if (!roles.contains(Role.VALUE)) {
            throw new BadInputException("line " + lines.get(start).number() + " has no column beside "
                    + Names.quoted(lines.get(start).cell(margin))
                    + ". Cells must be separated by commas, semicolons, tabs or spaces.");
        }
        List<String> notes = new ArrayList<>(assignment.notes());
        if (start > 0) {
            notes.add("what stands above line " + lines.get(start).number() + " was taken as a title.");
        }
        if (!hasHeader
                || (!roles.contains(Role.ID) && (!allowsText || options.ids().isEmpty()))) {
            notes.add("it has "
                    + (hasHeader
                            ? "no ids, so its rows"
                            : roles.contains(Role.ID)
                                    ? "no header, so its columns"
                                    : "no header and no ids, so its rows and columns")
                    + " count by position.");
        }
        return new TableSchema(
                rows.get(0).number(),
                roles,
                namesOf(header, roles, lines.get(start).number()),
                notes,
                assignment.usesRowIndex());
    }

    /** The header with a cell above every column. R's write.table leaves out the one above the ids. */
    private static List<String> headerCells(Line line, List<Line> rows, DialectSniffer dialect, HeaderSearch search) {
        List<String> cells = new ArrayList<>(line.cells().subList(0, line.extent()));
        int margin = search.margin();
        cells.set(margin, cells.get(margin).replaceFirst("^# ", ""));
        if (line.size() == dialect.width() - 1
                && line.extent() == search.extent() - 1
                && !cells.get(margin).isEmpty()
                && (!ONLY_ID.matcher(cells.get(margin)).matches() || new ColumnProfile(margin + 1, "", rows).isText())
                && rows.stream().noneMatch(row -> row.kind(margin) == Kind.FRACTION)) {
            cells.add(margin, "");
        }
        return cells;
    }

    private static List<String> namesOf(List<String> header, List<Role> roles, long line) {
        Map<String, Integer> columnOfName = new LinkedHashMap<>();
        for (int j = 0; j < header.size(); j++) {
            Integer earlier =
                    roles.get(j) == Role.VALUE ? columnOfName.putIfAbsent(Names.unescaped(header.get(j)), j + 1) : null;
            if (earlier != null) {
                throw new BadInputException("line " + line + ", column " + (j + 1) + " repeats the name "
                        + Names.quoted(header.get(j)) + " of column " + earlier + ".");
            }
        }
        return List.copyOf(columnOfName.keySet());
    }
}
