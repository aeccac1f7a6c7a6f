package parallax.numerics;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import parallax.BadInputException;
import parallax.Progress;

/**
 * A table of numbers in a temporary file, whose rows can be read in any order and by any thread. It takes no heap, and
 * its 8 bytes of disk per cell are freed once it is garbage-collected or the JVM exits.
 */
public final class DiskRows {
    private static final int SEGMENT_CELLS = 1 << 27;
    private static final int BUFFER_CELLS = 1 << 13;

    private final int columns;
    private final long rows;
    private final int segmentRows;
    private final List<DoubleBuffer> segments = new ArrayList<>();

    DiskRows(Path directory, int columns, Predicate<double[]> next, int segmentCells) throws IOException {
        if (columns < 1 || columns > segmentCells) {
            throw new BadInputException("A table on disk has 1 to " + segmentCells + " columns, not " + columns + ".");
        }
        this.columns = columns;
        segmentRows = segmentCells / columns;
        long rowBytes = (long) Double.BYTES * columns;
        // A mapping outlives its channel.
        try (FileChannel file =
                FileChannel.open(Files.createTempFile(directory, "parallax-", ".rows"), READ, WRITE, DELETE_ON_CLOSE)) {
            fill(file, next);
            rows = file.size() / rowBytes;
            for (long first = 0; first < rows; first += segmentRows) {
                segments.add(file.map(
                                FileChannel.MapMode.READ_ONLY,
                                first * rowBytes,
                                Math.min(segmentRows, rows - first) * rowBytes)
                        .order(ByteOrder.nativeOrder())
                        .asDoubleBuffer());
            }
        }
    }

    /**
     * Copies rows to a file in {@code directory}.
     *
     * @param next writes the next row into its argument, and returns whether there was one
     */
    public static DiskRows of(Path directory, int columns, Predicate<double[]> next) throws IOException {
        return new DiskRows(directory, columns, next, SEGMENT_CELLS);
    }

    /** Returns the number of rows. */
    public long rows() {
        return rows;
    }

    /** Returns the number of columns. */
    public int columns() {
        return columns;
    }

    /** Writes a row, counting from zero, into {@code out} from {@code start} on. */
    public void read(long row, double[] out, int start) {
        segments.get((int) (Objects.checkIndex(row, rows) / segmentRows))
                .get((int) (row % segmentRows) * columns, out, start, columns);
    }

    private void fill(FileChannel file, Predicate<double[]> next) throws IOException {
        double[] row = new double[columns];
        ByteBuffer bytes = ByteBuffer.allocate(Double.BYTES * Math.max(columns, BUFFER_CELLS))
                .order(ByteOrder.nativeOrder());
        DoubleBuffer cells = bytes.asDoubleBuffer();
        for (boolean more = true; more; ) {
            Progress.stopIfInterrupted();
            for (cells.clear(); more && cells.remaining() >= columns; ) {
                more = next.test(row);
                cells.put(row, 0, more ? columns : 0);
            }
            for (bytes.clear().limit(Double.BYTES * cells.position()); bytes.hasRemaining(); ) {
                file.write(bytes);
            }
        }
    }
}
