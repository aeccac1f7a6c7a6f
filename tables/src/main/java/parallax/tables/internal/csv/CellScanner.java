package parallax.tables.internal.csv;

import com.fasterxml.jackson.core.io.NumberInput;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.Charset;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;

/**
 * Cuts text into lines and cells. It takes any line end, and quotes as spreadsheets and R write them; a separator of ' '
 * stands for any run of blanks. Plain numbers are converted in the same pass, which is where reading spends its time.
 */
public final class CellScanner implements CellCursor {
    private static final int BUFFER = 1 << 17;
    private static final int LONGEST_CELL = 1 << 15;
    private static final int END = -1;
    /** Every one of these, and every whole number of up to 15 digits, is exact, so one product or quotient rounds correctly. */
    private static final double[] POWERS_OF_TEN =
            DoubleStream.iterate(1, power -> 10 * power).limit(23).toArray();

    private static final int EXACT_DIGITS = 15;

    private final Reader source;
    private final char separator;
    private final Charset encoding;
    private final Consumer<String> onProblem;
    private final StringBuilder cell = new StringBuilder();
    /** A zero follows the text in it, so the number loop needs no test for the end. */
    private final char[] buffer;

    private int position;
    private int limit;
    private long lineEnds;
    private long line;
    private int column;
    private boolean inLine;

    /** Scans {@code start} and then {@code source}. If {@code onProblem} returns, scanning goes on as well as it can. */
    public CellScanner(String start, Reader source, char separator, Charset encoding, Consumer<String> onProblem) {
        this.source = source;
        this.separator = separator;
        this.encoding = encoding;
        this.onProblem = onProblem;
        limit = start.length();
        buffer = new char[Math.max(BUFFER, limit) + 1];
        start.getChars(0, limit, buffer, 0);
    }

    @Override
    public boolean nextLine() throws IOException {
        while (hasCell()) {
            text();
        }
        line = lineEnds + 1;
        column = 0;
        inLine = peek() != END;
        return inLine;
    }

    @Override
    public long line() {
        return line;
    }

    @Override
    public int column() {
        return column;
    }

    @Override
    public boolean hasCell() throws IOException {
        if (inLine && separator == ' ') {
            skipBlanks();
            if (isLineEnd(peek())) {
                endCell();
            }
        }
        return inLine;
    }

    @Override
    public String text() throws IOException {
        column++;
        cell.setLength(0);
        skipBlanks();
        if (peek() == '"') {
            position++;
            readQuoted();
        }
        for (int c = peek(); !endsCell(c); c = peek()) {
            take();
        }
        endCell();
        return stripBlanks(cell.toString());
    }

    static String stripBlanks(String cell) {
        int from = 0;
        int to = cell.length();
        while (from < to && isBlank(cell.charAt(from))) {
            from++;
        }
        while (from < to && isBlank(cell.charAt(to - 1))) {
            to--;
        }
        return cell.substring(from, to);
    }

    /** Takes quoted numbers too, and stops at a number at the buffer's edge. */
    @Override
    public int numbers(double[] into, int offset, int maxCount, char decimalMark) throws IOException {
        int count = 0;
        while (count < maxCount && inLine && number(into, offset + count, decimalMark)) {
            count++;
            if (buffer[position] == separator) {
                position++;
            } else {
                endCell();
            }
        }
        column += count;
        return count;
    }

    private boolean number(double[] into, int slot, char decimalMark) {
        char[] text = buffer;
        int at = position;
        while (text[at] == ' ') {
            at++;
        }
        boolean quoted = text[at] == '"';
        at += quoted ? 1 : 0;
        int start = at;
        // Without a branch, since the signs of data cannot be predicted.
        int negative = ((text[at] ^ '-') - 1) >>> 31;
        at += negative;
        long digits = 0;
        for (char digit; (digit = (char) (text[at] - '0')) < 10; at++) {
            digits = 10 * digits + digit;
        }
        int count = at - start - negative;
        int exponent = 0;
        if (text[at] == decimalMark && (quoted || decimalMark != separator)) {
            int fraction = ++at;
            for (char digit; (digit = (char) (text[at] - '0')) < 10; at++) {
                digits = 10 * digits + digit;
            }
            exponent = fraction - at;
            count -= exponent;
        }
        if ((text[at] | ' ') == 'e') {
            int sign = text[++at] == '-' ? -1 : 1;
            at += text[at] == '-' || text[at] == '+' ? 1 : 0;
            int power = 0;
            int first = at;
            for (char digit; (digit = (char) (text[at] - '0')) < 10 && power < 100; at++) {
                power = 10 * power + digit;
            }
            exponent += sign * power;
            count = at == first ? 0 : count;
        }
        int end = at;
        if (quoted && text[at++] != '"') {
            return false;
        }
        if (count == 0 || (text[at] != separator && text[at] != '\n' && text[at] != '\r')) {
            return false;
        }
        if (count <= EXACT_DIGITS && Math.abs(exponent) < POWERS_OF_TEN.length) {
            into[slot] = (1 - 2 * negative)
                    * (exponent < 0 ? digits / POWERS_OF_TEN[-exponent] : digits * POWERS_OF_TEN[exponent]);
        } else if (!longNumber(start, end, into, slot, decimalMark)) {
            return false;
        }
        position = at;
        return true;
    }

    private boolean longNumber(int from, int to, double[] into, int slot, char decimalMark) {
        into[slot] = decimalMark == ','
                ? NumberInput.parseDouble(new String(buffer, from, to - from).replace(',', '.'), true)
                : NumberInput.parseDouble(buffer, from, to - from, true);
        return Double.isFinite(into[slot]);
    }

    private void readQuoted() throws IOException {
        for (int c = peek(); c != END; c = peek()) {
            if (c == '"') {
                position++;
                if (peek() != '"') {
                    return;
                }
            } else if (c == '\\' && separator <= ' ') {
                // R's write.table puts a backslash before a quote.
                take();
                if (peek() != '"') {
                    continue;
                }
                cell.setLength(cell.length() - 1);
            } else if (c == '\r' || (c == '\n' && (cell.length() == 0 || cell.charAt(cell.length() - 1) != '\r'))) {
                lineEnds++;
            }
            take();
        }
        onProblem.accept(describeLocation() + " opens a quote that is never closed.");
    }

    private void take() {
        char c = buffer[position++];
        if (c == TextFile.UNDECODABLE) {
            onProblem.accept(describeLocation() + " holds a byte that is not " + encoding
                    + " text. Save the file in UTF-8, or set `encoding` to the one that it has, such as windows-1252.");
        }
        if (cell.append(c).length() == LONGEST_CELL) {
            onProblem.accept(describeLocation() + " runs on for " + LONGEST_CELL
                    + " characters, the most that a cell can have. Is a quote not closed?");
        }
    }

    private void endCell() throws IOException {
        int c = peek();
        position += c == END ? 0 : 1;
        if (isLineEnd(c)) {
            if (c == '\r' && peek() == '\n') {
                position++;
            }
            lineEnds++;
            inLine = false;
        }
    }

    private void skipBlanks() throws IOException {
        for (int c = peek(); c == ' ' || (c == '\t' && separator != '\t'); c = peek()) {
            position++;
        }
    }

    private boolean endsCell(int c) {
        return c == separator || isLineEnd(c) || (c == '\t' && separator == ' ');
    }

    private static boolean isLineEnd(int c) {
        return c == '\n' || c == '\r' || c == END;
    }

    /** A file that ends in the old end-of-file mark has that as a blank too. */
    private static boolean isBlank(char c) {
        return c <= ' ' || c == '\u00a0' || c == '\u202f' || c == '\u200b' || c == '\uFEFF';
    }

    private int peek() throws IOException {
        if (position == limit) {
            position = 0;
            limit = Math.max(0, source.read(buffer, 0, buffer.length - 1));
            buffer[limit] = 0;
        }
        return limit == 0 ? END : buffer[position];
    }
}
