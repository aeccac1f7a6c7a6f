package parallax.tables.internal.format;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** An open file of one or more matrices, which are read on demand. */
public interface MatrixFile extends Closeable {
    /** Returns the names of the matrices; none if the file has a single one without a name. */
    default List<String> listNames() {
        return List.of();
    }

    /** Reads a matrix with samples in rows, and passes what was inferred to {@code notes}, in words that follow the file's name. */
    LabeledMatrix read(String name, Consumer<String> notes) throws IOException;

    @Override
    default void close() throws IOException {}
}
