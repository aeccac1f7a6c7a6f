package parallax.formats.internal.parquet;

import java.io.IOException;
import java.nio.ByteOrder;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;
import parallax.formats.internal.matrix.NumberType;

/** Converts the stored values of a column to cells: numbers where the logical type is numeric, and otherwise text. */
final class ValueDecoder {
    private static final long MAX_EXACT_INTEGER = 1L << 53;

    /** Cells as in a {@code RowSource.Row}; {@code texts} is null if the column's type has only numbers. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Cells(double[] numbers, @Nullable String @Nullable [] texts) {}

    private final ColumnDescriptor column;
    private final PrimitiveType type;
    /** Whether the physical value is the number itself. */
    private final boolean isPlainNumber;

    private final boolean isNumber;

    ValueDecoder(ColumnDescriptor column) {
        this.column = column;
        type = column.getPrimitiveType();
        LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
        PrimitiveTypeName physical = type.getPrimitiveTypeName();
        isPlainNumber = logical instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation integer
                ? integer.isSigned() || integer.getBitWidth() < Integer.SIZE
                : logical == null && physical.javaType.isPrimitive() && physical != PrimitiveTypeName.BOOLEAN;
        isNumber = isPlainNumber
                || logical instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation
                || logical instanceof LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
    }

    Cells allocate(int count) {
        boolean hasText = !isPlainNumber || type.getPrimitiveTypeName() == PrimitiveTypeName.INT64;
        return new Cells(new double[count], hasText ? new String[count] : null);
    }

    void setNull(Cells cells, int index) {
        cells.numbers[index] = Double.NaN;
        if (cells.texts != null && !isNumber) {
            cells.texts[index] = "";
        }
    }

    /** Decodes {@code count} values that are not null, in an encoding without a dictionary. */
    Cells decode(Encoding encoding, ByteBufferInputStream data, int count) throws IOException {
        Cells cells = allocate(count);
        if (encoding == Encoding.PLAIN && cells.texts == null) {
            NumberType numberType =
                    switch (type.getPrimitiveTypeName()) {
                        case DOUBLE -> NumberType.F8;
                        case FLOAT -> NumberType.F4;
                        default -> NumberType.I4;
                    };
            numberType.decode(
                    data.slice(count * numberType.size()).slice().order(ByteOrder.LITTLE_ENDIAN),
                    0,
                    cells.numbers,
                    count);
            return cells;
        }
        ValuesReader reader = encoding.getValuesReader(column, ValuesType.VALUES);
        reader.initFromPage(count, data);
        for (int i = 0; i < count; i++) {
            String text = isPlainNumber ? readNumber(reader, cells.numbers, i) : readText(reader);
            // A decimal without a fraction stays text, since it may be an id of more than 15 digits.
            if (text != null && isNumber && text.indexOf('.') >= 0) {
                cells.numbers[i] = Double.parseDouble(text);
            } else if (cells.texts != null) {
                cells.texts[i] = text;
            }
        }
        return cells;
    }

    /** Stores a number, and returns its digits if a double does not hold them. */
    private @Nullable String readNumber(ValuesReader reader, double[] numbers, int index) {
        switch (type.getPrimitiveTypeName()) {
            case DOUBLE -> numbers[index] = reader.readDouble();
            case FLOAT -> numbers[index] = reader.readFloat();
            case INT32 -> numbers[index] = reader.readInteger();
            default -> {
                long value = reader.readLong();
                numbers[index] = (double) value;
                return Math.abs(value) > MAX_EXACT_INTEGER ? Long.toString(value) : null;
            }
        }
        return null;
    }

    private String readText(ValuesReader reader) {
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> reader.readBoolean() ? "True" : "False";
            case INT32 -> type.stringifier().stringify(reader.readInteger());
            case INT64 -> type.stringifier().stringify(reader.readLong());
            default ->
                type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY && type.getLogicalTypeAnnotation() == null
                        ? reader.readBytes().toStringUsingUTF8()
                        : type.stringifier().stringify(reader.readBytes());
        };
    }
}
