package parallax.report;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import parallax.numerics.internal.io.JsonWriter;

/** A page's body while it is written. Whatever a user may have named passes through {@link #text} or {@link #chart}. */
final class Html {
    private final StringBuilder body = new StringBuilder();

    /** The index of each distinct series of numbers, by its Base64, as charts often share one. */
    private final Map<String, Integer> series = new LinkedHashMap<>();

    /** Adds markup of our own. */
    Html markup(String markup) {
        body.append(markup);
        return this;
    }

    Html text(String text) {
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            switch (character) {
                case '&' -> body.append("&amp;");
                case '<' -> body.append("&lt;");
                case '>' -> body.append("&gt;");
                case '"' -> body.append("&quot;");
                default -> body.append(character);
            }
        }
        return this;
    }

    /** Adds an element that holds text, unless that is empty. The tag may be followed by attributes. */
    Html element(String tag, String text) {
        int space = tag.indexOf(' ');
        return text.isEmpty()
                ? this
                : markup("<" + tag + ">").text(text).markup("</" + (space < 0 ? tag : tag.substring(0, space)) + ">\n");
    }

    /** Adds a container for the page's script to draw in. */
    void chart(Map<String, ?> description) {
        body.append("<div class=\"chart\"><script type=\"application/json\">");
        // JSON has "<" only inside strings, where it could end the element.
        body.append(new String(
                        JsonWriter.toBytes(description, false, (value, pointer) -> encode(value)),
                        StandardCharsets.UTF_8)
                .replace("<", "\\u003c"));
        body.append("</script></div>\n");
    }

    /** The body, which ends with the numbers of its charts. */
    String finish() {
        body.append("<script type=\"text/plain\" id=\"series\">");
        for (String numbers : series.keySet()) {
            body.append(numbers).append('\n');
        }
        return body.append("</script>\n").toString();
    }

    /** An array becomes a reference to its bytes in Base64, which keeps NaN and spares a cold JVM the formatting of decimals. */
    private Object encode(Object value) {
        if (value instanceof double[] numbers) {
            ByteBuffer bytes =
                    ByteBuffer.allocate(Double.BYTES * numbers.length).order(ByteOrder.LITTLE_ENDIAN);
            bytes.asDoubleBuffer().put(numbers);
            return Map.of("series", addSeries(bytes.array()));
        }
        if (value instanceof RoundedSeries rounded) {
            return new TreeMap<>(Map.of("series", addSeries(rounded.bytes), "decimals", rounded.decimals));
        }
        // Sorted keys make the same page the same file.
        return value instanceof Map<?, ?> map ? new TreeMap<>(map) : value;
    }

    private int addSeries(byte[] bytes) {
        return series.computeIfAbsent(Base64.getEncoder().encodeToString(bytes), text -> series.size());
    }
}
