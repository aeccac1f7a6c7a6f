package parallax.cca;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Everything that a fit has to show, in a form that a writer can handle without knowing the method.
 *
 * @param tables the tables by name, such as "weights_gene"
 * @param summary the figures by key: booleans, numbers (NaN where undefined), strings, and lists and maps of them
 */
public record Outputs(Map<String, Table> tables, Map<String, Object> summary) {
    /** Copies the maps, keeping their order. */
    public Outputs {
        tables = Collections.unmodifiableMap(new LinkedHashMap<>(tables));
        summary = Collections.unmodifiableMap(new LinkedHashMap<>(summary));
    }

    /** Returns these outputs with one more figure. */
    public Outputs with(String key, Object figure) {
        Map<String, Object> more = new LinkedHashMap<>(summary);
        more.put(key, plain(figure));
        return new Outputs(tables, more);
    }

    /** Returns a builder that starts with these outputs. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.tables.putAll(tables);
        builder.summary.putAll(summary);
        return builder;
    }

    private static Object plain(Object figure) {
        if (figure instanceof double[] numbers) {
            return Arrays.stream(numbers).boxed().toList();
        }
        if (figure instanceof Map<?, ?> map) {
            Map<Object, Object> copy = new LinkedHashMap<>();
            map.forEach((key, value) -> copy.put(key, plain(value)));
            return Collections.unmodifiableMap(copy);
        }
        return figure;
    }

    /** Collects a model's outputs. A later entry replaces an earlier one of the same name. */
    public static final class Builder {
        private final Map<String, Table> tables = new LinkedHashMap<>();
        private final Map<String, Object> summary = new LinkedHashMap<>();

        Builder() {}

        /** Adds a table. */
        public Builder table(String name, Table table) {
            tables.put(name, table);
            return this;
        }

        /** Adds a figure; an array of doubles becomes a list. */
        public Builder figure(String key, Object figure) {
            summary.put(key, plain(figure));
            return this;
        }

        /** Returns the outputs. */
        public Outputs build() {
            return new Outputs(tables, summary);
        }
    }
}
