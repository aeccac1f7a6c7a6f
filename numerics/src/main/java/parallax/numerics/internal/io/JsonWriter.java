package parallax.numerics.internal.io;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Writes maps, lists, strings, booleans and numbers as JSON, with null for a number that is not finite. Callers depend on jackson-core. */
public final class JsonWriter {
    private static final JsonFactory FACTORY = new JsonFactory();

    /** Replaces values of a caller's own types. */
    @FunctionalInterface
    public interface Encoder {
        /** Returns what to write for {@code value}; {@code pointer} supplies its JSON Pointer, such as /views/0/means. */
        Object encode(Object value, Supplier<String> pointer);
    }

    private JsonWriter() {}

    /** Returns {@code root} as indented text with a final line break. */
    public static String toText(Object root) {
        return new String(toBytes(root, true, (value, pointer) -> value), StandardCharsets.UTF_8) + "\n";
    }

    /** Returns {@code root} as UTF-8, after passing every value through {@code encoder}. */
    public static byte[] toBytes(Object root, boolean indented, Encoder encoder) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = FACTORY.createGenerator(bytes)) {
            write(root, indented ? json.useDefaultPrettyPrinter() : json, encoder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static void write(Object original, JsonGenerator json, Encoder encoder) throws IOException {
        Object value = encoder.encode(
                original, () -> json.getOutputContext().pathAsPointer().toString());
        if (value instanceof Map<?, ?> map) {
            json.writeStartObject();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                json.writeFieldName(String.valueOf(entry.getKey()));
                write(entry.getValue(), json, encoder);
            }
            json.writeEndObject();
        } else if (value instanceof List<?> list) {
            json.writeStartArray();
            for (Object item : list) {
                write(item, json, encoder);
            }
            json.writeEndArray();
        } else if (value instanceof Double number && !Double.isFinite(number)) {
            json.writeNull();
        } else {
            json.writeObject(value);
        }
    }
}
