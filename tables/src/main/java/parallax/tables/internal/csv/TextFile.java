package parallax.tables.internal.csv;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.RandomAccessFile;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import parallax.BadInputException;
import parallax.numerics.internal.Heap;
import parallax.tables.internal.format.FileSignatures;

/** An open text file, plain or gzipped, whose start has been read so that its layout can be inferred. It may be a pipe. */
final class TextFile implements TableFile {
    /** Stands for a byte that could not be decoded. No text holds it, so the cell with it can be named. */
    static final char UNDECODABLE = '\uFFFF';

    static final int HEAD_LINES = 100;
    static final int MIN_LONG_LINES = 4;
    private static final int HEAD_CHARACTERS = 1 << 15;
    private static final int WINDOWS = 32;
    private static final int WINDOW_BYTES = 1 << 12;

    private final Path path;
    private final Charset encoding;
    private final Reader rest;
    private final boolean compressed;
    private final StringBuilder head = new StringBuilder();
    private boolean headIsAll;

    private TextFile(Path path, Charset encoding, InputStream bytes) throws IOException {
        this.path = path;
        this.encoding = encoding;
        PushbackInputStream start = withLookahead(bytes);
        compressed = peekStart(start).startsWith("\u001f\u008b");
        PushbackInputStream content = compressed ? withLookahead(new GZIPInputStream(start, 1 << 16)) : start;
        FileSignatures.requireTextTable(peekStart(content));
        rest = new InputStreamReader(
                content,
                encoding.newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith(String.valueOf(UNDECODABLE)));
        readHead();
        FileSignatures.requireTextTable(head);
    }

    private static PushbackInputStream withLookahead(InputStream bytes) {
        return new PushbackInputStream(bytes, FileSignatures.LENGTH) {
            /** Decoders ask after every block, which would cost system calls, and stop short on a pipe that says 0. */
            @Override
            public int available() {
                return 1;
            }
        };
    }

    /** Returns the first bytes as ISO 8859-1 text, and leaves them unread. */
    private static String peekStart(PushbackInputStream bytes) throws IOException {
        byte[] first = bytes.readNBytes(FileSignatures.LENGTH);
        bytes.unread(first);
        return new String(first, StandardCharsets.ISO_8859_1);
    }

    static TextFile open(Path path, Charset encoding) throws IOException {
        InputStream bytes = Files.newInputStream(path);
        try {
            return new TextFile(path, encoding, bytes);
        } catch (IOException | RuntimeException e) {
            bytes.close();
            throw e;
        }
    }

    /** The first lines; the last of them is incomplete unless they are the whole file. */
    String head() {
        return head.toString();
    }

    boolean headIsAll() {
        return headIsAll;
    }

    Charset encoding() {
        return encoding;
    }

    @Override
    public DialectSniffer sniff(boolean numbers) throws IOException {
        return DialectSniffer.of(this, numbers);
    }

    @Override
    public CellScanner scanner(char separator) {
        return new CellScanner(head(), rest, separator, encoding, problem -> {
            throw new BadInputException(problem);
        });
    }

    /** Estimates the number of cells from windows all through the file; 0 for a pipe or a compressed file. */
    @Override
    public long estimatedCells(char separator) throws IOException {
        if (compressed || !Files.isRegularFile(path)) {
            return 0;
        }
        long size = Files.size(path);
        byte[] window = new byte[WINDOW_BYTES];
        long ends = 0;
        long seen = 0;
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            for (long at = 0; at < size; at += Math.max(WINDOW_BYTES, size / WINDOWS)) {
                file.seek(at);
                int length = Math.max(0, file.read(window));
                seen += length;
                ends += cellEnds(window, length, separator);
            }
        }
        return (long) Math.ceil((double) ends / Math.max(1, seen) * size);
    }

    @Override
    public void close() throws IOException {
        rest.close();
    }

    private static int cellEnds(byte[] bytes, int length, char separator) {
        int ends = 0;
        for (int i = 1; i < length; i++) {
            boolean lineEnd = bytes[i] == '\n' || bytes[i] == '\r';
            boolean repeats = separator == ' '
                    ? (bytes[i - 1] & 0xff) <= ' '
                    : lineEnd && (bytes[i - 1] == '\n' || bytes[i - 1] == '\r');
            ends += (lineEnd || bytes[i] == separator) && !repeats ? 1 : 0;
        }
        return ends;
    }

    private void readHead() throws IOException {
        char[] piece = new char[4096];
        int lines = 0;
        int lateLines = 0;
        char previous = '\n';
        while (lines < HEAD_LINES && lateLines < MIN_LONG_LINES && !headIsAll) {
            int length = rest.read(piece);
            headIsAll = length < 0;
            for (int i = 0; i < length; previous = piece[i++]) {
                if (piece[i] == 0) {
                    throw new BadInputException(
                            "line " + (lines + 1) + " holds a zero byte, so this is not a text table in " + encoding
                                    + ". If it is \"Unicode text\", set `encoding` to UTF-16; otherwise save it as CSV.");
                }
                if ((piece[i] == '\n' || piece[i] == '\r') && previous != '\n' && previous != '\r') {
                    lines++;
                    lateLines += head.length() > HEAD_CHARACTERS ? 1 : 0;
                }
            }
            head.append(piece, 0, Math.max(0, length));
            Heap.require(8.0 * head.length(), "reading its first lines", "Is it a table?");
        }
        if (head.length() > 0 && head.charAt(0) == '\uFEFF') {
            head.deleteCharAt(0);
        }
    }
}
