package parallax.formats.internal.matrix;

import io.jhdf.object.datatype.FloatingPoint;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Optional;

/** The binary encodings of a number, named as in NumPy: the kind (float, signed or unsigned) and the size in bytes. */
public enum NumberType {
    F2,
    F4,
    F8,
    I1,
    I2,
    I4,
    I8,
    U1,
    U2,
    U4,
    U8;

    private final int size = name().charAt(1) - '0';

    public static Optional<NumberType> find(char kind, int size) {
        String name = Character.toUpperCase(kind) + Integer.toString(size);
        return Arrays.stream(values()).filter(type -> type.name().equals(name)).findFirst();
    }

    public int size() {
        return size;
    }

    /** Decodes {@code count} elements of {@code bytes}, from the element at {@code start}, in the buffer's {@link ByteOrder}. */
    public void decode(ByteBuffer bytes, int start, double[] into, int count) {
        ByteBuffer source = bytes.slice(start * size, count * size).order(bytes.order());
        // The common types have loops of their own, without a branch.
        switch (this) {
            case F8 -> source.asDoubleBuffer().get(into, 0, count);
            case F4 -> {
                for (int i = 0; i < count; i++) {
                    into[i] = source.getFloat(Float.BYTES * i);
                }
            }
            case I4 -> {
                for (int i = 0; i < count; i++) {
                    into[i] = source.getInt(Integer.BYTES * i);
                }
            }
            default -> {
                for (int i = 0; i < count; i++) {
                    into[i] = decode(source, size * i);
                }
            }
        }
    }

    private double decode(ByteBuffer bytes, int offset) {
        return switch (this) {
            case F2 -> FloatingPoint.toFloat(bytes.getShort(offset));
            case F4 -> bytes.getFloat(offset);
            case F8 -> bytes.getDouble(offset);
            case I1 -> bytes.get(offset);
            case I2 -> bytes.getShort(offset);
            case I4 -> bytes.getInt(offset);
            case I8 -> (double) bytes.getLong(offset);
            case U1 -> Byte.toUnsignedInt(bytes.get(offset));
            case U2 -> bytes.getChar(offset);
            case U4 -> (double) Integer.toUnsignedLong(bytes.getInt(offset));
            case U8 -> (double) bytes.getLong(offset) + (bytes.getLong(offset) < 0 ? 0x1p64 : 0);
        };
    }
}
