package parallax.tables.internal.format;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.ServiceLoader;
import parallax.BadInputException;
import parallax.tables.TableOptions;

/** The service of the optional module parallax-formats. Error messages leave the file's name to the caller. */
public interface FormatProvider {
    /** Returns the provider; {@code subject} starts the sentence that names the module if it is absent. */
    static FormatProvider load(String subject) {
        return ServiceLoader.load(FormatProvider.class, FormatProvider.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new BadInputException(subject + " needs the module io.parallax:parallax-formats."));
    }

    /**
     * Opens a table, or the sample annotations of a file that holds matrices.
     *
     * @param name the view's name, which selects a sheet if the options do not; otherwise empty
     */
    RowSource openRows(BinaryFormat format, Path path, String name, TableOptions options) throws IOException;

    /** Opens a file of a format that {@linkplain BinaryFormat#holdsMatrices holds matrices}. */
    MatrixFile openMatrices(BinaryFormat format, Path path, TableOptions options) throws IOException;

    /** Writes an HDF5 file that has each array or scalar of {@code datasets} at the path that is its key. */
    void writeHdf5(Path path, Map<String, Object> datasets) throws IOException;
}
