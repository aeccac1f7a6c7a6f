package parallax.formats.internal.parquet;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What pandas records about a data frame in a Parquet file's footer.
 *
 * @param indexFields the fields that store the index
 * @param rangeIndex a RangeIndex, which no field stores; empty if it has no name and counts from 0
 */
record PandasMetadata(List<String> indexFields, Optional<RangeIndex> rangeIndex, Set<String> categoricalFields) {
    record RangeIndex(String name, long start, long step) {}

    /** Parses the footer's entry; {@code rowCount} detects a range that was recorded before the rows were filtered. */
    static PandasMetadata parse(String json, long rowCount) throws IOException {
        Map<String, String> values = readScalars(json);
        List<String> indexFields = new ArrayList<>();
        for (String field; (field = values.get("/index_columns/" + indexFields.size())) != null; ) {
            indexFields.add(field);
        }
        Set<String> categoricalFields = new HashSet<>();
        values.forEach((pointer, value) -> {
            if (pointer.endsWith("/pandas_type") && value.equals("categorical")) {
                categoricalFields.add(values.getOrDefault(pointer.replace("pandas_type", "field_name"), ""));
            }
        });
        RangeIndex range = new RangeIndex(
                values.getOrDefault("/index_columns/0/name", ""),
                Long.parseLong(values.getOrDefault("/index_columns/0/start", "0")),
                Long.parseLong(values.getOrDefault("/index_columns/0/step", "1")));
        long stop = Long.parseLong(values.getOrDefault("/index_columns/0/stop", "0"));
        boolean isUsed =
                !range.equals(new RangeIndex("", 0, 1)) && -Math.floorDiv(range.start - stop, range.step) == rowCount;
        return new PandasMetadata(indexFields, isUsed ? Optional.of(range) : Optional.empty(), categoricalFields);
    }

    /** Returns each scalar but null by its JSON pointer. */
    private static Map<String, String> readScalars(String json) throws IOException {
        Map<String, String> values = new HashMap<>();
        try (JsonParser parser = new JsonFactory().createParser(json)) {
            for (JsonToken token; (token = parser.nextToken()) != null; ) {
                if (token.isScalarValue() && token != JsonToken.VALUE_NULL) {
                    values.put(parser.getParsingContext().pathAsPointer().toString(), parser.getText());
                }
            }
        }
        return values;
    }
}
