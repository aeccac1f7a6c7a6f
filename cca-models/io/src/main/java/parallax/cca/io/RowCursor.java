package parallax.cca.io;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.numerics.internal.io.FileErrors;
import parallax.tables.internal.csv.CellCursor;
import parallax.tables.internal.csv.DialectSniffer;
import parallax.tables.internal.csv.Names;
import parallax.tables.internal.csv.NumberStyle;
import parallax.tables.internal.csv.TableFile;
import parallax.tables.internal.csv.TableSchema;
import parallax.tables.internal.format.BinaryFormat;

/**
 * Reads a table of numbers one row at a time, in constant memory. It does not look for repeated ids. Every fault of the file
 * is a {@link BadInputException} that names the file, the line and the column.
 *
 * <pre>{@code
 * try (RowCursor rows = RowCursor.open(file, TableFormat.DEFAULT)) {
 *     double[] row = new double[rows.columns()];
 *     while (rows.next(row, 0)) {
 *         use(rows.id(), row);
 *     }
 * }
 * }</pre>
 */
public final class RowCursor implements AutoCloseable {
    private final Path path;
    private final TableFile file;
    private final char separator;
    private final TableSchema layout;
    private final NumberStyle style;
    private final CellCursor scanner;
    private final int columns;
    private final boolean hasIds;
    private final boolean rejectsTotalRows;
    /** For each column of the file, how many columns of values follow in a row, itself included. */
    private final int[] runs;

    private String id = "";
    private long rows;
    private long emptyLine;

    RowCursor(Path path, TableFile file, DialectSniffer dialect, TableFormat format) {
        this.path = path;
        this.file = file;
        separator = dialect.separator();
        layout = TableSchema.ofNumbers(dialect, file.applyDefaults(format.options()));
        columns = layout.values();
        hasIds = layout.hasIds();
        rejectsTotalRows = !format.options().transposed() && !format.options().totalsAsSamples();
        if (format.options().transposed() && !format.options().totalsAsSamples()) {
            layout.names().stream().filter(Names::isTotal).findFirst().ifPresent(name -> {
                throw new BadInputException(
                        "its header has " + Names.quoted(name) + " among the samples, so that column may sum"
                                + " up the others. Omit it with `dropColumns`; or if it is a sample, set `totalsAsSamples`.");
            });
        }
        runs = new int[layout.roles().size() + 1];
        for (int j = runs.length - 2; j >= 0; j--) {
            runs[j] = layout.roles().get(j) == TableSchema.Role.VALUE ? runs[j + 1] + 1 : 0;
        }
        style = new NumberStyle(separator, format.options().decimalMark());
        for (DialectSniffer.Line line : dialect.lines()) {
            for (int j = 0; line.number() >= layout.firstRow() && j < Math.min(line.size(), runs.length); j++) {
                style.learn(runs[j] > 0 ? line.cell(j) : "");
            }
        }
        scanner = file.scanner(separator);
    }

    /**
     * Opens a file that has samples in rows.
     *
     * @throws BadInputException also if it has features in rows or is a long table, whose samples cannot be read in turn
     */
    public static RowCursor open(Path path, TableFormat format) {
        return open(path, "", format);
    }

    /** Does the same for the view {@code name}, which may select a sheet. */
    static RowCursor open(Path path, String name, TableFormat format) {
        return FileErrors.withFileName(path, () -> {
            Optional<BinaryFormat> binary = BinaryFormat.detect(path);
            if (binary.filter(BinaryFormat::holdsMatrices).isPresent()) {
                throw new BadInputException(
                        "it is " + binary.get().describe() + ", which cannot be read a row at a time.");
            }
            TableFile file = TableFile.open(path, binary, name, format.options());
            try {
                DialectSniffer dialect = file.sniff(true);
                if (format.options().transposed() || LongTable.isLong(dialect)) {
                    throw new BadInputException("it must have one row for each sample to be read a row at a time.");
                }
                return new RowCursor(path, file, dialect, format);
            } catch (IOException | RuntimeException e) {
                file.close();
                throw e;
            }
        });
    }

    /** Returns the number of values in a row. */
    public int columns() {
        return columns;
    }

    /** Returns their names; none if the file has no header. */
    public List<String> names() {
        return layout.names();
    }

    /** Returns whether a column holds ids. */
    public boolean hasIds() {
        return hasIds;
    }

    /** Returns what was assumed about the file, in words that follow its name. */
    public List<String> notes() {
        return Stream.concat(file.getNotes().stream(), layout.notes().stream()).toList();
    }

    /** Estimates the number of rows without reading them; 0 for a pipe or a compressed file. */
    public long estimatedRows() {
        return FileErrors.withFileName(
                path, () -> file.estimatedCells(separator) / layout.roles().size());
    }

    /** Writes the next row's values from {@code offset} on, with NaN for a missing one, and returns whether there was a row. */
    public boolean next(double[] into, int offset) {
        Objects.checkFromIndexSize(offset, columns, into.length);
        return FileErrors.withFileName(path, () -> advance(into, offset));
    }

    /** Returns the id of the row that was read last; its number from 1 if the file has no ids. */
    public String id() {
        return hasIds ? id : Long.toString(rows);
    }

    /** Returns the line on which that row starts. */
    public long line() {
        return scanner.line();
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean usesRowIndex() {
        return layout.usesRowIndex();
    }

    int idColumn() {
        return layout.roles().indexOf(TableSchema.Role.ID) + 1;
    }

    /** As {@link #next}, with messages that leave the file's name to the caller. */
    boolean advance(double[] into, int offset) throws IOException {
        while (scanner.nextLine()) {
            if (scanner.line() >= layout.firstRow() && readRow(into, offset)) {
                if (emptyLine > 0) {
                    throw new BadInputException(
                            "line " + emptyLine + " has only empty cells, and in a table without ids that may be a"
                                    + " sample. Remove the line, or write NA in its cells.");
                }
                rows++;
                return true;
            }
        }
        return false;
    }

    /** Returns false for a line that holds nothing. */
    private boolean readRow(double[] into, int offset) throws IOException {
        boolean empty = true;
        int slot = offset;
        id = "";
        while (slot < offset + columns || scanner.column() < runs.length - 1) {
            int plain = scanner.numbers(into, slot, runs[scanner.column()], style.mark());
            slot += plain;
            if (plain > 0) {
                empty = false;
            } else if (scanner.hasCell()) {
                TableSchema.Role role = layout.roles().get(scanner.column());
                String cell = scanner.text();
                empty &= cell.isEmpty();
                if (role == TableSchema.Role.VALUE) {
                    into[slot] = value(cell, slot++ - offset);
                } else if (role == TableSchema.Role.ID) {
                    id = Names.unescaped(cell);
                } else if (role == TableSchema.Role.SPACER && !cell.isEmpty()) {
                    throw TableSchema.unnamed(scanner, cell);
                }
            } else if (empty) {
                return false;
            } else {
                throw layout.tooShort(scanner);
            }
        }
        layout.finish(scanner);
        if (empty && !hasIds && columns > 1 && emptyLine == 0) {
            emptyLine = scanner.line();
        }
        if (!empty && hasIds && id.isEmpty()) {
            throw new BadInputException(
                    "line " + scanner.line() + ", column " + idColumn() + " is empty. Every row needs an id.");
        }
        if (rejectsTotalRows && Names.isTotal(id)) {
            throw new BadInputException(
                    "line " + scanner.line() + ", column " + idColumn() + " holds " + Names.quoted(id)
                            + ", so the line may sum up the others. Remove it; or if it is a sample, set `totalsAsSamples`.");
        }
        return !empty;
    }

    private double value(String cell, int column) throws IOException {
        double value = style.parse(cell);
        if (Double.isInfinite(value)) {
            throw new BadInputException(scanner.describeLocation()
                    + (names().isEmpty() ? " " : " (" + Names.quoted(names().get(column)) + ") ")
                    + style.describeParseError(cell)
                    + (names().isEmpty() || NumberStyle.kindOf(cell) != NumberStyle.Kind.TEXT
                            ? ""
                            : " If the column is not a feature, set `dropColumns` or `idColumn`."));
        }
        return value;
    }
}
