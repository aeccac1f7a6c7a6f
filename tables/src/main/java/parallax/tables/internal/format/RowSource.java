package parallax.tables.internal.format;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import parallax.tables.TableOptions;

/** The rows of a table whose cells have types, including any title and header. */
public interface RowSource extends Closeable {
    /**
     * One row. A cell is text where {@code texts} is not null, and otherwise a number, with NaN for a missing one.
     *
     * @param number its row number, from 1
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Row(long number, double[] numbers, @Nullable String[] texts) {
        public static Row allocate(long number, int cellCount) {
            return new Row(number, new double[cellCount], new String[cellCount]);
        }

        public static Row ofHeader(List<String> names) {
            return new Row(1, new double[names.size()], names.toArray(String[]::new));
        }
    }

    /** Returns the next row, or null after the last. */
    @Nullable
    Row readRow() throws IOException;

    /** Returns about how many cells the table has, without reading them. */
    long estimateCellCount();

    /** Returns {@code options}, completed by what the file states about its header and ids. */
    default TableOptions applyDefaults(TableOptions options) {
        return options;
    }

    /** Returns whether the file declares that a column holds categories. */
    default boolean isCategorical(String column) {
        return false;
    }

    /** Returns what was inferred about the file, in words that follow its name. */
    default List<String> getNotes() {
        return List.of();
    }
}
