package parallax.tables.internal.csv;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Iterates over the lines of a table, and over the cells of each. */
public interface CellCursor {
    /** Moves to the next line, past whatever is left of this one, and returns whether there is one. */
    boolean nextLine() throws IOException;

    /** The line of the file on which this row starts, from 1. */
    long line();

    /** The number of this line's cells that have been read, which is the column of the last one. */
    int column();

    boolean hasCell() throws IOException;

    /** Reads a cell, without its quotes and the blanks around it. */
    String text() throws IOException;

    /** Reads up to {@code maxCount} cells for as long as they are plain numbers, and returns how many. The next is left for {@link #text}. */
    int numbers(double[] into, int offset, int maxCount, char decimalMark) throws IOException;

    /** Returns the location of the cell that was read last. */
    default String describeLocation() {
        return "line " + line() + ", column " + column();
    }

    /** Reads the cells that are left in this line. */
    default List<String> rest() throws IOException {
        List<String> cells = new ArrayList<>();
        while (hasCell()) {
            cells.add(text());
        }
        return cells;
    }
}
