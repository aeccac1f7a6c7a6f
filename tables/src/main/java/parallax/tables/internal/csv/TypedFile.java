package parallax.tables.internal.csv;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.tables.TableOptions;
import parallax.tables.internal.csv.DialectSniffer.Line;
import parallax.tables.internal.format.BinaryFormat;
import parallax.tables.internal.format.RowSource;
import parallax.tables.internal.format.RowSource.Row;

/** Presents a {@link RowSource} as the text table that exporting it would give. A view's numbers are copied, and never formatted. */
final class TypedFile implements TableFile, CellCursor {
    /** Corresponds to the length of a {@link TextFile}'s head. */
    private static final int HEAD_CELLS = 1 << 12;

    private static final double MAX_EXACT_INTEGER = 0x1p53;

    private final BinaryFormat format;
    private final RowSource source;
    private final char decimalMark;
    /** The rows that were read for {@link #sniff}, and that the cursor has not reached. */
    private final Deque<Row> head = new ArrayDeque<>();

    /** Shorter rows are padded with empty cells to this length. */
    private int width;

    private Row row = Row.allocate(0, 0);
    private int column;

    private TypedFile(BinaryFormat format, RowSource source, char decimalMark) {
        this.format = format;
        this.source = source;
        this.decimalMark = decimalMark;
    }

    static TypedFile open(Path path, BinaryFormat format, String name, TableOptions options) throws IOException {
        return new TypedFile(
                format,
                format.decode(() -> format.getProvider().openRows(format, path, name, options)),
                options.decimalMark().orElse('.'));
    }

    @Override
    public DialectSniffer sniff(boolean numbers) throws IOException {
        int lateRowCount = 0;
        while (head.size() < TextFile.HEAD_LINES && lateRowCount < TextFile.MIN_LONG_LINES && bufferRow()) {
            width = Math.max(width, head.getLast().numbers().length);
            lateRowCount += (long) head.size() * width > HEAD_CELLS ? 1 : 0;
        }
        List<Line> lines = new ArrayList<>();
        for (Row buffered : head) {
            List<String> cells = IntStream.range(0, width)
                    .mapToObj(j -> formatCell(buffered, j))
                    .toList();
            lines.add(Line.of(buffered.number(), cells, null));
        }
        lines.removeIf(line -> line.extent() == 0);
        if (lines.isEmpty()) {
            throw new BadInputException("the table is empty.");
        }
        return new DialectSniffer('\t', lines, width);
    }

    private boolean bufferRow() throws IOException {
        return format.decode(() -> {
            Row next = source.readRow();
            return next != null && head.add(next);
        });
    }

    @Override
    public CellCursor scanner(char separator) {
        return this;
    }

    @Override
    public long estimatedCells(char separator) {
        return source.estimateCellCount();
    }

    @Override
    public TableOptions applyDefaults(TableOptions options) {
        return source.applyDefaults(options);
    }

    @Override
    public boolean isCategorical(String name) {
        return source.isCategorical(name);
    }

    @Override
    public List<String> getNotes() {
        return source.getNotes();
    }

    @Override
    public boolean nextLine() throws IOException {
        if (head.isEmpty() && !bufferRow()) {
            return false;
        }
        row = head.removeFirst();
        column = 0;
        return true;
    }

    @Override
    public long line() {
        return row.number();
    }

    @Override
    public int column() {
        return column;
    }

    @Override
    public boolean hasCell() {
        return column < Math.max(width, row.numbers().length);
    }

    @Override
    public String text() {
        return formatCell(row, column++);
    }

    @Override
    public int numbers(double[] into, int offset, int maxCount, char textDecimalMark) {
        double[] numbers = row.numbers();
        int start = column;
        int end = Math.min(start + maxCount, numbers.length);
        for (; column < end && row.texts()[column] == null && !Double.isInfinite(numbers[column]); column++) {
            into[offset + column - start] = numbers[column];
        }
        return column - start;
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    private String formatCell(Row cells, int index) {
        String text = index < cells.numbers().length ? cells.texts()[index] : "";
        if (text != null) {
            return CellScanner.stripBlanks(text);
        }
        double value = cells.numbers()[index];
        if (value == Math.rint(value) && Math.abs(value) <= MAX_EXACT_INTEGER) {
            return Long.toString((long) value);
        }
        return Double.isNaN(value) ? "NA" : NumberOutput.toString(value, true).replace('.', decimalMark);
    }
}
