package parallax.cca.io;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.cca.View;
import parallax.cca.ViewLayout;
import parallax.tables.internal.csv.Names;

/** Reads one of some {@link ViewFiles}, a block of rows at a time. */
final class BlockReader implements AutoCloseable {
    /** Squares of smaller values add up without overflow over any number of rows. */
    private static final double LARGEST = 1e140;

    private final Path path;
    private final RowCursor cursor;
    private final long[] lines;
    private List<String> ids = List.of();
    private double[] cells = new double[0];

    BlockReader(ViewFiles.Source source, int blockRows) {
        path = source.path();
        lines = new long[blockRows];
        cursor = RowCursor.open(path, source.view(), source.format());
    }

    /** Reads the next block, which is empty after the last row. Earlier blocks stay as they are. */
    void read() {
        int width = cursor.columns();
        cells = new double[lines.length * width];
        ids = new ArrayList<>(lines.length);
        while (size() < lines.length && cursor.next(cells, size() * width)) {
            lines[size()] = cursor.line();
            ids.add(cursor.id());
        }
        for (int at = 0; at < size() * width; at++) {
            if (!(Math.abs(cells[at]) < LARGEST)) {
                throw unusable(at / width, at % width, cells[at]);
            }
        }
    }

    Path path() {
        return path;
    }

    boolean hasIds() {
        return cursor.hasIds();
    }

    int size() {
        return ids.size();
    }

    List<String> ids() {
        return ids;
    }

    /** Where a row of the block stands, for a message. */
    String describeLocation(int row) {
        return path + ": line " + lines[row];
    }

    View view(ViewLayout layout) {
        if (cursor.columns() != layout.width()
                || !cursor.names().equals(Objects.requireNonNullElse(layout.features(), List.of()))) {
            throw changed(path.toString());
        }
        return View.wrap(layout.name(), null, layout.features(), DMatrixRMaj.wrap(size(), layout.width(), cells));
    }

    static BadInputException changed(String what) {
        return new BadInputException(what + " changed between two passes. Fit files that nothing is writing to.");
    }

    @Override
    public void close() {
        cursor.close();
    }

    private BadInputException unusable(int row, int column, double value) {
        String feature = cursor.names().isEmpty()
                ? String.valueOf(column + 1)
                : Names.quoted(cursor.names().get(column));
        return new BadInputException(describeLocation(row)
                + (Double.isNaN(value)
                        ? " has no value for feature " + feature
                                + ", and streamed files must be complete. Fill or remove"
                                + " such rows, or give Java the memory to hold the files."
                        : " has " + value + " for feature " + feature + ", which is too large to square. Correct it."));
    }
}
