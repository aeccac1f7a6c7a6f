package parallax.tables.internal.csv;

import java.text.Normalizer;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds why a column of a sample table cannot be typed from its cells alone. Each reason ends with the option that settles it. */
public final class ColumnAmbiguities {
    /** Repeated integers with at most this many distinct values may be category codes. */
    private static final int MAX_CODE_COUNT = 30;
    /** More distinct values that start with a digit are probably numbers with units, or dates. */
    private static final int MAX_NUMERIC_LEVEL_COUNT = 10;

    private static final Pattern DIGITS = Pattern.compile("\\d+");
    private static final Pattern ZERO_PADDED = Pattern.compile("0\\d+");
    private static final Pattern NUMERIC_START = Pattern.compile("[-+<>~\\p{Sc} ]*\\d");
    private static final Pattern ACCENTS = Pattern.compile("[\\u0300-\\u036f]");
    private static final Pattern WORD_SEPARATORS = Pattern.compile("[\\s_]+|(?<=\\p{L})-(?=\\p{L})");
    private static final Pattern FINAL_PUNCTUATION = Pattern.compile("(?<=\\p{L})[.,;:]+$");
    private static final Pattern INTEGER_PADDING = Pattern.compile("^0*(\\d+)([.,]0+)?$");

    private ColumnAmbiguities() {}

    public static boolean areIntegers(double[] values) {
        return Arrays.stream(values).allMatch(value -> Double.isNaN(value) || value == Math.rint(value));
    }

    /** Returns the distinct values that are not missing, in ascending order. */
    public static double[] findDistinct(double[] values) {
        return Arrays.stream(values)
                .filter(value -> !Double.isNaN(value))
                .distinct()
                .sorted()
                .toArray();
    }

    /** Returns why numbers may be category codes. With two distinct values, both readings give the same regression. */
    public static Optional<String> findCodeAmbiguity(String name, List<String> cells, double[] values) {
        double[] levels = areIntegers(values) ? findDistinct(values) : new double[0];
        if (levels.length <= 2) {
            return Optional.empty();
        }
        long valueCount =
                Arrays.stream(values).filter(value -> !Double.isNaN(value)).count();
        double last = levels[levels.length - 1];
        boolean isEnumeration = levels.length < valueCount
                && (levels[0] == 0 || levels[0] == 1)
                && last - levels[0] == levels.length - 1
                && (levels.length <= MAX_CODE_COUNT || cells.stream().anyMatch(DIGITS.asMatchPredicate()));
        boolean hasFewLevels = levels.length <= Math.min(MAX_CODE_COUNT, valueCount / 2);
        if (isEnumeration
                || (hasFewLevels && !ColumnNames.isQuantity(name))
                || ColumnNames.suggestsCodes(name)
                || cells.stream().anyMatch(ZERO_PADDED.asMatchPredicate())) {
            return Optional.of(
                    "holds " + levels.length + " distinct whole numbers from " + (long) levels[0] + " to " + (long) last
                            + ", which may be category codes or a quantity. For an effect per level, list it in `categorical`; for a"
                            + " linear effect, list it in `numeric`.");
        }
        return Optional.empty();
    }

    /** Returns why text may not be categories, where {@code levels} has the empty string for a missing value. */
    public static Optional<String> findTextAmbiguity(List<String> levels) {
        List<String> present = levels.stream().filter(level -> !level.isEmpty()).toList();
        List<String> numeric = present.stream()
                .distinct()
                .filter(level -> NUMERIC_START.matcher(level).lookingAt())
                .toList();
        if (numeric.size() > MAX_NUMERIC_LEVEL_COUNT
                && 2L * numeric.size() > present.stream().distinct().count()) {
            return Optional.of(
                    "holds text with " + numeric.size() + " distinct values such as " + Names.quoted(numeric.get(0))
                            + ", which may be categories, or numbers with units, or dates. For a linear effect, write plain numbers; for an"
                            + " effect per level, list it in `categorical`.");
        }
        return Optional.empty();
    }

    /** Returns the first two levels that differ only in case, accents, word separators, final punctuation or the padding of an integer. */
    public static Optional<String> findSpellingConflict(List<String> levels, IntFunction<Long> lineOfRow) {
        Map<String, Integer> firstRows = new HashMap<>();
        Map<String, String> keys = new HashMap<>();
        for (int row = 0; row < levels.size(); row++) {
            Integer earlier =
                    firstRows.putIfAbsent(keys.computeIfAbsent(levels.get(row), ColumnAmbiguities::foldSpelling), row);
            if (earlier != null && !levels.get(earlier).equals(levels.get(row))) {
                return Optional.of(
                        "holds " + Names.quoted(levels.get(earlier)) + " on line " + lineOfRow.apply(earlier) + " and "
                                + Names.quoted(levels.get(row)) + " on line " + lineOfRow.apply(row)
                                + ", which may be one level or two. If one, spell them alike; if two, list the column in `exactLevels`.");
            }
        }
        return Optional.empty();
    }

    /** Returns the first row whose level occurs once, if most levels repeat: it may be a typing error. */
    public static OptionalInt findSingletonLevel(List<String> levels) {
        Map<String, Integer> counts = new HashMap<>();
        levels.stream().filter(level -> !level.isEmpty()).forEach(level -> counts.merge(level, 1, Integer::sum));
        return 2 * Collections.frequency(counts.values(), 1) > counts.size()
                ? OptionalInt.empty()
                : IntStream.range(0, levels.size())
                        .filter(row -> counts.getOrDefault(levels.get(row), 0) == 1)
                        .findFirst();
    }

    private static String foldSpelling(String level) {
        String unaccented = ACCENTS.matcher(Normalizer.normalize(level, Normalizer.Form.NFKD))
                .replaceAll("");
        String words =
                WORD_SEPARATORS.matcher(unaccented.toLowerCase(Locale.ROOT)).replaceAll(" ");
        return INTEGER_PADDING
                .matcher(FINAL_PUNCTUATION.matcher(words).replaceFirst(""))
                .replaceFirst("$1");
    }
}
