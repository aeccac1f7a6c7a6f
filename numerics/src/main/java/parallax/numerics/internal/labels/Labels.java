package parallax.numerics.internal.labels;

import java.util.AbstractList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.stream.IntStream;

/** Numbered labels, made on demand so that unnamed rows and columns cost nothing. */
public final class Labels extends AbstractList<String> implements RandomAccess {
    private final String prefix;
    private final int size;

    public Labels(String prefix, int size) {
        this.prefix = prefix;
        this.size = size;
    }

    public static List<String> copyOf(List<String> labels) {
        return labels instanceof Labels || labels instanceof RowIndex ? labels : List.copyOf(labels);
    }

    /** Compares without making numbered labels. */
    public static boolean same(List<String> a, List<String> b) {
        return (a instanceof Labels x && b instanceof Labels y)
                ? (x.size == y.size && x.prefix.equals(y.prefix))
                : a.equals(b);
    }

    public static Map<String, Integer> positions(List<String> labels) {
        Map<String, Integer> positions = new HashMap<>(2 * labels.size());
        for (int i = 0; i < labels.size(); i++) {
            positions.putIfAbsent(labels.get(i), i);
        }
        return positions;
    }

    /** Returns whether the ids count the rows from {@code start}. */
    public static boolean isCounter(List<String> ids, int start) {
        return IntStream.range(0, ids.size()).allMatch(i -> ids.get(i).equals(Integer.toString(start + i)));
    }

    /** Quotes the first few labels for a message. */
    public static String sample(List<String> labels) {
        int shown = Math.min(labels.size(), 5);
        String first = "\"" + String.join("\", \"", labels.subList(0, shown)) + "\"";
        return shown == labels.size() ? first : first + " and " + (labels.size() - shown) + " more";
    }

    @Override
    public String get(int index) {
        return prefix + (Objects.checkIndex(index, size) + 1);
    }

    @Override
    public int size() {
        return size;
    }
}
