package parallax.numerics.internal.labels;

import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** The spelling and order of a categorical variable's levels. The empty string is a missing value. */
public final class Levels {
    private static final Pattern INTEGER = Pattern.compile("^0*(\\d+)([.,]0+)?$");
    private static final Pattern DECIMAL = Pattern.compile("[-+]?\\d+([.,]\\d+)?");

    private Levels() {}

    /** Returns a level in Unicode form NFC. */
    public static String normalize(String level) {
        return Normalizer.normalize(level, Normalizer.Form.NFC);
    }

    /** Returns the distinct levels: in numeric order if all are numbers, and otherwise in lexicographic order. */
    public static List<String> sort(List<String> cells) {
        List<String> levels = cells.stream()
                .distinct()
                .filter(cell -> !cell.isEmpty())
                .sorted()
                .toList();
        return levels.stream().allMatch(DECIMAL.asMatchPredicate())
                ? levels.stream()
                        .sorted(Comparator.comparing(level -> new BigDecimal(level.replace(',', '.'))))
                        .toList()
                : levels;
    }

    /** Returns each cell as {@code levels} spells it, if it is one of them: another file may write the code 1 as 1.0 or 01. */
    public static List<String> matchSpelling(List<String> cells, List<String> levels) {
        if (levels.isEmpty() || Set.copyOf(levels).containsAll(cells)) {
            return cells;
        }
        Map<String, String> spellings = new HashMap<>();
        levels.forEach(level -> spellings.putIfAbsent(toKey(level), level));
        levels.forEach(level -> spellings.put(level, level));
        return cells.stream()
                .map(cell ->
                        spellings.computeIfAbsent(cell, unknown -> spellings.getOrDefault(toKey(unknown), unknown)))
                .toList();
    }

    private static String toKey(String level) {
        return INTEGER.matcher(normalize(level)).replaceFirst("$1");
    }
}
