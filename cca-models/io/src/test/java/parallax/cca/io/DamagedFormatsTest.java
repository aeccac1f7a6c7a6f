package parallax.cca.io;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.BadInputException;

class DamagedFormatsTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({
        "cells.h5ad, an HDF5 file",
        "study.h5mu, an HDF5 file",
        "study.xlsx, a workbook",
        "protein.parquet, a Parquet file",
        "rna.mtx, a Matrix Market file",
        "rna.npy, a NumPy array"
    })
    void namesTheFormatOfATruncatedFile(String name, String format) throws IOException {
        byte[] bytes = readFixture(name);
        for (int length : new int[] {bytes.length / 3, bytes.length - 9}) {
            assertRefused(Arrays.copyOf(bytes, length), format, "cut off");
        }
    }

    @ParameterizedTest
    @CsvSource({"study.xlsx, xl/worksheets/sheet1.xml, 300", "protein.parquet, PAR1, 40"})
    void detectsAChangedByteByTheChecksum(String name, String marker, int offset) throws IOException {
        byte[] bytes = readFixture(name);
        bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf(marker) + offset] ^= 1;
        assertRefused(bytes, "damaged");
    }

    @ParameterizedTest
    @CsvSource({"cells.h5ad, an HDF5 file", "study.xlsx, a workbook", "protein.parquet, a Parquet file"})
    void namesAGzippedFormatThatNeedsRandomAccess(String name, String format) throws IOException {
        assertGzippedRefused(readFixture(name), format, "Decompress it");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "coordinate real general~900000 900000 90000000000~1 1 5 | reading 90000000000 nonzero values",
                "array real general~900000 900000~5 | reading about 900000 rows of 900000 values needs",
                "coordinate real general~2 2 1~3 1 5 | line 3, column 1 is not an index from 1 to 2",
                "coordinate real general~2 2 1~1 1 5~2 2 6 | line 4 is one entry more",
                "coordinate real general~2 2 2~1 1 5 | where an entry is expected",
                "coordinate complex general~2 2 1~1 1 5 6 | matrix coordinate complex general"
            })
    void refusesOversizedOrInconsistentMatrixMarketFile(String text, String message) throws IOException {
        byte[] bytes = ("%%MatrixMarket matrix " + text.replace('~', '\n')).getBytes(StandardCharsets.US_ASCII);
        assertRefused(bytes, message);
        assertGzippedRefused(bytes, message);
    }

    @Test
    void refusesOversizedNumPyArrayByItsHeader() throws IOException {
        String text = new String(readFixture("rna.npy"), StandardCharsets.ISO_8859_1);
        byte[] bytes =
                text.replace("(12, 5), }         ", "(1200000, 500000), }").getBytes(StandardCharsets.ISO_8859_1);
        assertGzippedRefused(bytes, "1200000 rows of 500000 values needs");
    }

    @Test
    void refusesSheetThatInflatesPastItsDeclaredSize() throws IOException {
        byte[] bytes = readFixture("study.xlsx");
        int nameOffset = new String(bytes, StandardCharsets.ISO_8859_1).lastIndexOf("xl/worksheets/sheet1.xml");
        // In the central directory, the uncompressed size precedes the name by 22 bytes.
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(nameOffset - 22, 100);
        assertRefused(bytes, "damaged", "sheet1.xml");
    }

    private static byte[] readFixture(String name) throws IOException {
        return Files.readAllBytes(FormatsTest.getFixture(name));
    }

    private void assertRefused(byte[] bytes, String... messages) throws IOException {
        assertRefused(Files.write(Files.createTempFile(directory, "", ""), bytes), messages);
    }

    private void assertGzippedRefused(byte[] bytes, String... messages) throws IOException {
        Path file = directory.resolve("data.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
            out.write(bytes);
        }
        assertRefused(file, messages);
    }

    private static void assertRefused(Path file, String... messages) {
        assertThatThrownBy(() -> ViewReader.read("rna", file, TableFormat.DEFAULT.withLayer("X")))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith(file + ": ")
                .hasMessageContainingAll(messages);
    }
}
