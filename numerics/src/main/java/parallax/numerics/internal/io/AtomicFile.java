package parallax.numerics.internal.io;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import parallax.BadInputException;

/** Writes one file all or nothing: to a hidden sibling file, which is then renamed atomically. */
public final class AtomicFile {
    /** Writes what a file is to hold. */
    @FunctionalInterface
    public interface Content {
        /** Writes it to {@code file}. */
        void writeTo(Path file) throws IOException;
    }

    private AtomicFile() {}

    /** Writes the file, and its directory if need be. A device or a pipe is written to directly. */
    public static void write(Path file, Content content) throws IOException {
        if (Files.isDirectory(file)) {
            throw new BadInputException(file + " is a directory, and the name of a file is needed.");
        }
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            content.writeTo(file);
            return;
        }
        Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
        Path partial = target.resolveSibling(".parallax-" + Long.toHexString(System.nanoTime()) + "-"
                + ProcessHandle.current().pid());
        if (!Files.isDirectory(partial.resolveSibling(""))) {
            Files.createDirectories(partial.resolveSibling(""));
        }
        Files.createFile(partial);
        try {
            if (Files.exists(target)
                    && target.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(target));
            }
            content.writeTo(partial);
            Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }
}
