package parallax.formats.internal.matrix;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.BadInputException;
import parallax.tables.internal.format.BinaryFormat;
import parallax.tables.internal.format.Capacity;

/** Reads NumPy's .npy format, versions 1 to 3. The header is a Python literal, which is matched and never evaluated. */
public final class NpyReader {
    private static final int MAGIC_LENGTH = 6;
    private static final int MAX_HEADER_LENGTH = 1 << 20;
    private static final int BLOCK_LENGTH = 1 << 13;
    private static final Pattern DTYPE = Pattern.compile("([<>|=])([fiub])(\\d)");

    private NpyReader() {}

    /** Reads a matrix, or a vector as one column. */
    public static DMatrixRMaj read(Path path, boolean transposed) throws IOException {
        try (DataInputStream input = new DataInputStream(BinaryFormat.openDecompressed(path))) {
            String header = readHeader(input);
            String descr = findValue(header, "descr", "(?:['\"]|(?=\\[))([^'\"]*)");
            Matcher dtype = DTYPE.matcher(descr);
            if (!dtype.matches()) {
                throw createTypeError(descr);
            }
            NumberType type = NumberType.find(
                            dtype.group(2).replace('b', 'u').charAt(0), Integer.parseInt(dtype.group(3)))
                    .orElseThrow(() -> createTypeError(descr));
            long[] shape = Pattern.compile("\\d+")
                    .matcher(findValue(header, "shape", "\\(([^)]*)\\)"))
                    .results()
                    .mapToLong(size -> Long.parseLong(size.group()))
                    .toArray();
            if (shape.length != 1 && shape.length != 2) {
                throw new BadInputException("it is a NumPy array with " + shape.length
                        + " dimensions. Reshape it to two, with samples in rows.");
            }
            long columnCount = shape.length == 1 ? 1 : shape[1];
            boolean isColumnMajor =
                    findValue(header, "fortran_order", "(True|False)").equals("True");
            Capacity.requireDense(shape[0], columnCount, isColumnMajor == transposed ? 1 : 2);
            DMatrixRMaj stored = isColumnMajor
                    ? new DMatrixRMaj(Math.toIntExact(columnCount), (int) shape[0])
                    : new DMatrixRMaj((int) shape[0], Math.toIntExact(columnCount));
            readValues(
                    input, type, descr.startsWith(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN, stored.data);
            // Reaching the end also verifies the checksum of a gzipped file.
            if (input.read() >= 0) {
                throw new IOException(
                        "there are bytes after the array; several arrays may have been saved in one file");
            }
            return isColumnMajor == transposed ? stored : CommonOps_DDRM.transpose(stored, null);
        } catch (EOFException e) {
            throw new IOException("it ends before its last value", e);
        }
    }

    private static String readHeader(DataInputStream input) throws IOException {
        byte[] prefix = new byte[MAGIC_LENGTH + 2];
        input.readFully(prefix);
        int length = prefix[MAGIC_LENGTH] == 1
                ? Character.reverseBytes(input.readChar())
                : Integer.reverseBytes(input.readInt());
        if (length < 0 || length > MAX_HEADER_LENGTH) {
            throw new IOException("its header has the length " + length);
        }
        return new String(input.readNBytes(length), StandardCharsets.UTF_8);
    }

    private static String findValue(String header, String key, String valuePattern) throws IOException {
        Matcher entry =
                Pattern.compile("['\"]" + key + "['\"] *: *" + valuePattern).matcher(header);
        if (!entry.find()) {
            throw new IOException("its header lacks " + key);
        }
        return entry.group(1);
    }

    private static BadInputException createTypeError(String descr) {
        return new BadInputException("it is a NumPy array of "
                + (descr.startsWith("|O")
                        ? "pickled Python objects, which are never loaded"
                        : descr.startsWith("[") ? "records" : "the dtype \"" + descr + "\"")
                + ". Save an array of real numbers, as from astype(float).");
    }

    private static void readValues(DataInputStream input, NumberType type, ByteOrder order, double[] values)
            throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(BLOCK_LENGTH * type.size()).order(order);
        double[] block = new double[BLOCK_LENGTH];
        for (int start = 0, count; start < values.length; start += count) {
            count = Math.min(BLOCK_LENGTH, values.length - start);
            input.readFully(bytes.array(), 0, count * type.size());
            type.decode(bytes, 0, block, count);
            System.arraycopy(block, 0, values, start, count);
        }
    }
}
