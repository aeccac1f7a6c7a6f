package parallax.tables.internal.csv;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import parallax.tables.TableOptions;
import parallax.tables.internal.format.BinaryFormat;
import parallax.tables.internal.format.RowSource;

/** An open table of any format, whose first lines have been read so that its schema can be inferred. */
public interface TableFile extends Closeable {
    /** Opens a table; {@code name} is that of its view, or empty. */
    static TableFile open(Path path, String name, TableOptions options) throws IOException {
        return open(path, BinaryFormat.detect(path), name, options);
    }

    /** Does the same for a file whose format has been detected. */
    static TableFile open(Path path, Optional<BinaryFormat> format, String name, TableOptions options)
            throws IOException {
        return format.isEmpty()
                ? TextFile.open(path, options.encoding())
                : TypedFile.open(path, format.get(), name, options);
    }

    /** Returns the first lines as cells. If {@code numbers} is true, most cells are expected to be numbers. */
    DialectSniffer sniff(boolean numbers) throws IOException;

    /** Scans the file from its start. Only one scanner can. */
    CellCursor scanner(char separator);

    /** Estimates the number of cells; 0 if that is not known. */
    long estimatedCells(char separator) throws IOException;

    /** See {@link RowSource#applyDefaults}. */
    default TableOptions applyDefaults(TableOptions options) {
        return options;
    }

    /** See {@link RowSource#isCategorical}. */
    default boolean isCategorical(String column) {
        return false;
    }

    /** See {@link RowSource#getNotes}. */
    default List<String> getNotes() {
        return List.of();
    }
}
