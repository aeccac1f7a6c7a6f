package parallax.tables.internal.format;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import parallax.BadInputException;
import parallax.numerics.internal.io.FileErrors;

/** The formats that a {@link FormatProvider} reads. They are detected by content, whatever the file's extension. */
public enum BinaryFormat {
    WORKBOOK("a workbook or a ZIP archive", "PK\\x03\\x04"),
    PARQUET("a Parquet file", "PAR1[\\x15\\x00-\\x08]"),
    HDF5("an HDF5 file", "\\x89HDF\\r\\n|MuData \\(format-version"),
    NUMPY("a NumPy array", "\\x93NUMPY"),
    MATRIX_MARKET("a Matrix Market file", FileSignatures.TEXT + "(?i)%+ ?MatrixMarket"),
    DIRECTORY("a directory", "(?!)");

    private static final int BUFFER_BYTES = 1 << 16;

    private final String description;
    private final Pattern signature;

    BinaryFormat(String description, String signature) {
        this.description = description;
        this.signature = Pattern.compile(signature);
    }

    /** Returns the format of a file or directory. A pipe has none, since its first bytes can be read only once. */
    public static Optional<BinaryFormat> detect(Path path) throws IOException {
        if (!Files.isRegularFile(path)) {
            return Files.isDirectory(path) ? Optional.of(DIRECTORY) : Optional.empty();
        }
        try (InputStream content = openDecompressed(path)) {
            Optional<BinaryFormat> format =
                    match(new String(content.readNBytes(FileSignatures.LENGTH), StandardCharsets.ISO_8859_1));
            return format.filter(found -> found.isSequential() || !(content instanceof GZIPInputStream));
        }
    }

    /** Opens a regular file, and decompresses it if it is gzipped. */
    public static InputStream openDecompressed(Path path) throws IOException {
        boolean isGzipped;
        try (InputStream start = Files.newInputStream(path)) {
            isGzipped = start.read() == 0x1f && start.read() == 0x8b;
        }
        InputStream bytes = Files.newInputStream(path);
        try {
            return isGzipped ? new GZIPInputStream(bytes, BUFFER_BYTES) : bytes;
        } catch (IOException e) {
            bytes.close();
            throw e;
        }
    }

    static Optional<BinaryFormat> match(CharSequence start) {
        return Arrays.stream(values())
                .filter(format -> format.signature.matcher(start).lookingAt())
                .findFirst();
    }

    /** Returns the format's name with its article, for a message. */
    public String describe() {
        return description;
    }

    /** Returns whether views come from a {@link MatrixFile}, and not from a {@link RowSource}. */
    public boolean holdsMatrices() {
        return this != WORKBOOK && this != PARQUET;
    }

    private boolean isSequential() {
        return this == NUMPY || this == MATRIX_MARKET;
    }

    /** Returns the provider, or refuses a file of this format with the name of the absent module. */
    public FormatProvider getProvider() {
        return FormatProvider.load("it is " + description + ", not a text table. Reading it");
    }

    /** Calls a library that decodes this format, and reports any failure as a damaged file. */
    public <T> T decode(FileErrors.Reading<T> work) throws IOException {
        try {
            return work.get();
        } catch (BadInputException | CancellationException | AccessDeniedException e) {
            throw e;
        } catch (OutOfMemoryError e) {
            throw new BadInputException(
                    "it is " + description
                            + " that is damaged, or too large for the heap. If it is intact, raise the limit with `-Xmx`.",
                    e);
        } catch (IOException | RuntimeException | StackOverflowError e) {
            String detail = e.getClass().getSimpleName();
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                detail = Objects.requireNonNullElse(cause.getMessage(), detail);
            }
            throw new BadInputException(
                    "it is " + description + " that is damaged, cut off or uses an unsupported feature ("
                            + detail.lines().findFirst().orElse("").replaceFirst("(?<=.{160}).+", "...")
                            + "). Copy or save it again.",
                    e);
        }
    }
}
