package parallax.numerics.internal.io;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.zip.ZipException;
import parallax.BadInputException;

/** Reports the errors of reading a file as bad input. */
public final class FileErrors {
    /** Some work on a file. */
    public interface Reading<T> {
        T get() throws IOException;
    }

    private FileErrors() {}

    /** Does some work, and turns whatever goes wrong into one message that starts with the file. */
    public static <T> T withFileName(Path path, Reading<T> work) {
        try {
            return work.get();
        } catch (BadInputException e) {
            throw new BadInputException(path + ": " + e.getMessage(), e);
        } catch (NoSuchFileException e) {
            throw new BadInputException(path + ": there is no such file.", e);
        } catch (AccessDeniedException e) {
            throw new BadInputException(path + ": permission denied.", e);
        } catch (EOFException e) {
            throw new BadInputException(path + ": the file is cut off.", e);
        } catch (ZipException e) {
            throw new BadInputException(
                    path + ": it is a compressed file that is damaged (" + e.getMessage() + ").", e);
        } catch (IOException e) {
            throw new BadInputException(path + ": " + e.getMessage() + ".", e);
        }
    }
}
