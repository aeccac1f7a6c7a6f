package parallax.tables.internal.csv;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import parallax.BadInputException;
import parallax.numerics.internal.labels.Levels;
import parallax.tables.internal.csv.NumberStyle.Kind;

/**
 * One column of a {@link TextTable}, which can be parsed as numbers or as categories.
 *
 * @param number its number in the file, from 1
 * @param lines the line number of each cell
 * @param isDeclaredCategorical whether the file states that the cells are categories
 */
public record TextColumn(
        String name,
        int number,
        List<String> cells,
        List<Long> lines,
        char separator,
        Optional<Character> decimalMark,
        boolean isDeclaredCategorical) {
    /** The remedy for text among numbers, where the type is inferred. */
    public static final String CATEGORICAL_REMEDY = " If the column holds categories, list it in `categorical`.";

    /** "None" and the like may well be levels, so fewer spellings are missing than among numbers. */
    private static final Set<String> MISSING_LEVEL =
            Set.of("", "NA", "N/A", "n/a", "NaN", "nan", "#N/A", "<NA>", "NULL");

    /** Returns whether the cells are categories. A typing error among numbers must not turn them into as many levels. */
    public boolean isText() {
        int textCount = 0;
        int numberCount = 0;
        for (String cell : cells) {
            Kind kind = NumberStyle.kindOf(cell);
            textCount += kind == Kind.TEXT ? 1 : 0;
            numberCount += kind == Kind.WHOLE || kind == Kind.FRACTION ? 1 : 0;
        }
        return isDeclaredCategorical || (textCount > 0 && (textCount >= numberCount || ColumnNames.isBatch(name)));
    }

    /**
     * Returns the numbers, with NaN where one is missing.
     *
     * @param remedy what to append to the message about a cell that is not a number
     */
    public double[] parseNumbers(String remedy) {
        NumberStyle style = new NumberStyle(separator, decimalMark);
        cells.forEach(style::learn);
        double[] numbers = cells.stream().mapToDouble(style::parse).toArray();
        for (int row = 0; row < numbers.length; row++) {
            if (Double.isInfinite(numbers[row])) {
                throw new BadInputException(
                        describeCell(row) + " " + style.describeParseError(cells.get(row)) + remedy);
            }
        }
        return numbers;
    }

    /** Returns the cells of a column of text, with the empty string where one is missing. */
    public List<String> parseLevels() {
        return blankOut(TextColumn::isMissingLevel);
    }

    /** Returns whether a cell in a column of text stands for a missing value. */
    public static boolean isMissingLevel(String cell) {
        return MISSING_LEVEL.contains(cell);
    }

    /** Does the same for numeric category codes, among which every spelling of a missing number is missing. */
    public List<String> parseCodes() {
        return blankOut(cell -> NumberStyle.kindOf(cell) == Kind.MISSING);
    }

    /** Returns the column's number and name, for a message. */
    public String describe() {
        return "column " + number + " (" + Names.quoted(name) + ")";
    }

    /** Returns the location of a cell, for a message. */
    public String describeCell(int row) {
        return "line " + lines.get(row) + ", " + describe();
    }

    private List<String> blankOut(Predicate<String> isMissing) {
        return cells.stream()
                .map(cell -> isMissing.test(cell) ? "" : Levels.normalize(cell))
                .toList();
    }
}
