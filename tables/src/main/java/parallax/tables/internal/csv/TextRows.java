package parallax.tables.internal.csv;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import parallax.tables.TableOptions;

/** Reads a table whose cells may be text, one row at a time. */
public final class TextRows {
    private final TableSchema layout;
    private final CellCursor scanner;
    private final int[] fileColumns;
    private final List<String> names;
    private final String[] cells;
    private String id = "";

    public TextRows(TableFile file, DialectSniffer dialect, TableOptions options) {
        layout = TableSchema.ofText(dialect, file.applyDefaults(options));
        scanner = file.scanner(dialect.separator());
        fileColumns = IntStream.range(0, layout.roles().size())
                .filter(j -> layout.roles().get(j) == TableSchema.Role.VALUE)
                .toArray();
        cells = new String[fileColumns.length];
        names = layout.names().isEmpty()
                ? IntStream.rangeClosed(1, cells.length).mapToObj(j -> "f" + j).toList()
                : layout.names();
    }

    public boolean hasIds() {
        return layout.hasIds();
    }

    public List<String> notes() {
        return layout.notes();
    }

    public List<String> names() {
        return names;
    }

    public long firstRow() {
        return layout.firstRow();
    }

    /** Moves to the next row that holds anything, and returns whether there is one. */
    public boolean next() throws IOException {
        while (scanner.nextLine()) {
            if (scanner.line() >= layout.firstRow() && read()) {
                return true;
            }
        }
        return false;
    }

    public String id() {
        return id;
    }

    public String cell(int column) {
        return cells[column];
    }

    public long line() {
        return scanner.line();
    }

    /** The index in the file of one of the named columns, from 0. */
    public int fileColumn(int column) {
        return fileColumns[column];
    }

    public boolean usesRowIndex() {
        return layout.usesRowIndex();
    }

    public int idColumn() {
        return layout.roles().indexOf(TableSchema.Role.ID) + 1;
    }

    public String describeLocation(long line, int column) {
        return "line " + line + ", column " + (fileColumns[column] + 1) + " (" + Names.quoted(names().get(column))
                + ")";
    }

    private boolean read() throws IOException {
        boolean empty = true;
        int slot = 0;
        for (TableSchema.Role role : layout.roles()) {
            if (!scanner.hasCell()) {
                if (empty) {
                    return false;
                }
                throw layout.tooShort(scanner);
            }
            String cell = scanner.text();
            empty &= cell.isEmpty();
            if (role == TableSchema.Role.VALUE) {
                cells[slot++] = Names.unescaped(cell);
            } else if (role == TableSchema.Role.ID) {
                id = Names.unescaped(cell);
            } else if (role == TableSchema.Role.SPACER && !cell.isEmpty()) {
                throw TableSchema.unnamed(scanner, cell);
            }
        }
        layout.finish(scanner);
        return !empty;
    }
}
