package parallax.cca.spark;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.spark.ml.attribute.Attribute;
import org.apache.spark.ml.attribute.AttributeGroup;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;

/** Reads views out of vector columns. */
final class VectorColumns {
    private static final StructType STORED = (StructType) ((UserDefinedType<?>) SQLDataTypes.VectorType()).sqlType();
    private static final int FIELDS = STORED.size();
    private static final int SIZE = STORED.fieldIndex("size");
    private static final int INDICES = STORED.fieldIndex("indices");
    private static final int VALUES = STORED.fieldIndex("values");

    private VectorColumns() {}

    static void requireVectorType(StructField field) {
        if (!field.dataType().equals(SQLDataTypes.VectorType())) {
            throw new BadInputException(
                    "Column \"" + field.name() + "\" holds " + field.dataType().simpleString()
                            + ", and a view must be a column of ML vectors. Make one with VectorAssembler or array_to_vector.");
        }
    }

    /** Returns the length that a column declares, as VectorAssembler's do; -1 if it declares none. */
    static int declaredWidth(StructField field) {
        return AttributeGroup.fromStructField(field).size();
    }

    /** Returns the names that a column declares for its features, without the quoting that VectorAssembler leaves in them; null unless each has one of its own. */
    static @Nullable List<String> declaredNames(StructField field) {
        AttributeGroup group = AttributeGroup.fromStructField(field);
        if (group.attributes().isEmpty()) {
            return null;
        }
        List<String> names = Arrays.stream(group.attributes().get())
                .map(Attribute::name)
                .filter(name -> name.isDefined())
                .map(name -> ColumnResolver.unquote(name.get()))
                .distinct()
                .toList();
        return names.size() == group.size() ? names : null;
    }

    static Vector vector(Row row, int position, String column) {
        requirePresent(!row.isNullAt(position), column);
        return row.getAs(position);
    }

    /** Writes a vector into {@code cells} from {@code start} on, after checking its length. */
    static void copy(Vector vector, String column, int width, double[] cells, int start) {
        requireLength(vector.size(), column, width);
        System.arraycopy(vector.toArray(), 0, cells, start, width);
    }

    /** Does the same from the struct that Spark stores a vector as, since making the vector would cost most of a pass. */
    static void copyStored(InternalRow row, int position, String column, int width, double[] cells, int start) {
        requirePresent(!row.isNullAt(position), column);
        InternalRow vector = row.getStruct(position, FIELDS);
        ArrayData values = vector.getArray(VALUES);
        if (vector.isNullAt(INDICES)) {
            requireLength(values.numElements(), column, width);
            for (int j = 0; j < width; j++) {
                cells[start + j] = values.getDouble(j);
            }
        } else {
            requireLength(vector.getInt(SIZE), column, width);
            ArrayData indices = vector.getArray(INDICES);
            Arrays.fill(cells, start, start + width, 0);
            for (int at = 0; at < indices.numElements(); at++) {
                cells[start + Objects.checkIndex(indices.getInt(at), width)] = values.getDouble(at);
            }
        }
    }

    private static void requirePresent(boolean present, String column) {
        if (!present) {
            throw new BadInputException(
                    "Column \"" + column + "\" holds a null. Drop such rows first, as with na().drop().");
        }
    }

    private static void requireLength(int length, String column, int width) {
        if (length != width) {
            throw new BadInputException(
                    "Column \"" + column + "\" holds a vector of length " + length + ", but the view has " + width
                            + " features. Every row needs the same features, in the same order.");
        }
    }
}
