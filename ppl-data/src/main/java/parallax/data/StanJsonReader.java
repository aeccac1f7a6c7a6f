package parallax.data;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.tables.internal.csv.Names;

/**
 * Reads the JSON format of CmdStan: one object of scalars and rectangular arrays in row-major order. Slot 1 of a tuple {@code t}
 * becomes the variable {@code t.1}, whose leading axes are those of any array that holds the tuple.
 */
final class StanJsonReader {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .build();

    /** What has been read of one variable, or of one slot of a tuple. */
    private static final class Node {
        final String name;
        final Map<Integer, Integer> sizesByDepth = new TreeMap<>();
        final Map<String, Node> slots = new LinkedHashMap<>();
        final DoubleStream.Builder values = DoubleStream.builder();
        int rank = -1;

        Node(String name) {
            this.name = name;
        }
    }

    private final Path file;
    private final JsonParser parser;
    private final Map<String, Variable> variables = new LinkedHashMap<>();

    private StanJsonReader(Path file, JsonParser parser) {
        this.file = file;
        this.parser = parser;
    }

    /** Returns the variables by name, in the file's order. */
    static Map<String, Variable> read(Path file) throws IOException {
        try (InputStream bytes = Files.newInputStream(file);
                JsonParser parser = FACTORY.createParser(bytes)) {
            return new StanJsonReader(file, parser).readDocument();
        } catch (JsonProcessingException e) {
            // Jackson's parentheses and backticks refer to its own settings.
            String reason = String.valueOf(e.getOriginalMessage())
                    .replaceFirst(
                            "(?s)(: enable `| \\((start marker|for \\w+ starting|consider enabling|not recognized)|: was expecting \\().*",
                            "");
            throw new BadInputException(describeLocation(e.getLocation()) + " is not valid JSON: " + reason + ".", e);
        }
    }

    private Map<String, Variable> readDocument() throws IOException {
        if (parser.nextToken() != JsonToken.START_OBJECT) {
            throw new BadInputException(
                    "it does not start with a JSON object. Stan's format is like {\"N\": 2, \"y\": [0, 1]}.");
        }
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            Node node = new Node(parser.currentName());
            parser.nextToken();
            readValue(node, 0);
            addVariables(node, List.of());
        }
        if (parser.nextToken() != null) {
            throw new BadInputException(
                    describeLocation(parser.currentTokenLocation()) + " follows the end of the object.");
        }
        return variables;
    }

    private void readValue(Node node, int depth) throws IOException {
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            int size = 0;
            for (; parser.nextToken() != JsonToken.END_ARRAY; size++) {
                readValue(node, depth + 1);
            }
            int expected = Objects.requireNonNullElse(node.sizesByDepth.putIfAbsent(depth, size), size);
            if (size != expected) {
                throw refuse(
                        node,
                        "has an array of " + size + " elements after one of " + expected + ". Pad it with \"NaN\".");
            }
            return;
        }
        if (node.rank >= 0 && node.rank != depth) {
            throw refuse(node, "mixes arrays and numbers at one depth.");
        }
        node.rank = depth;
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            node.values.add(readNumber(node));
            return;
        }
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            Node slot = node.slots.computeIfAbsent(parser.currentName(), key -> new Node(node.name + "." + key));
            parser.nextToken();
            readValue(slot, 0);
        }
    }

    private double readNumber(Node node) throws IOException {
        if (parser.currentToken().isNumeric()) {
            return parser.getDoubleValue();
        }
        return switch (parser.getText().toLowerCase(Locale.ROOT)) {
            case "nan", "na", "null" -> Double.NaN;
            case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
            case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
            case "true" -> 1;
            case "false" -> 0;
            default ->
                throw refuse(
                        node,
                        "holds the string " + Names.quoted(parser.getText())
                                + ". Stan's format has only numbers, \"NaN\", \"Inf\" and \"-Inf\".");
        };
    }

    private void addVariables(Node node, List<Integer> outerSizes) {
        List<Integer> sizes = new ArrayList<>(outerSizes);
        sizes.addAll(node.sizesByDepth.values());
        double[] values = node.values.build().toArray();
        double expectedCount =
                node.slots.isEmpty() ? sizes.stream().mapToDouble(size -> size).reduce(1, (a, b) -> a * b) : 0;
        if (values.length != expectedCount) {
            throw refuse(node, "is not rectangular: its elements differ in structure.");
        }
        if (node.slots.isEmpty()
                && variables.put(node.name, new JsonVariable(file, node.name, List.copyOf(sizes), values)) != null) {
            throw refuse(node, "is given twice.");
        }
        node.slots.values().forEach(slot -> addVariables(slot, sizes));
    }

    private BadInputException refuse(Node node, String reason) {
        return new BadInputException(describeLocation(parser.currentTokenLocation()) + ": variable "
                + Names.quoted(node.name) + " " + reason);
    }

    private static String describeLocation(@Nullable JsonLocation location) {
        return location == null ? "it" : "line " + location.getLineNr() + ", column " + location.getColumnNr();
    }
}
