package parallax.tables.internal.csv;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import parallax.tables.internal.csv.DialectSniffer.Line;
import parallax.tables.internal.csv.NumberStyle.Kind;

/**
 * One column of the first rows of a table, and the properties of its cells that distinguish ids from values.
 *
 * @param index its index in the file, from 0
 * @param name its header cell; empty if it has none
 */
record ColumnProfile(int index, String name, List<Line> rows) {
    /** Ids may have a few repeats, which are then reported as errors. */
    private static final double MIN_DISTINCT_SHARE = 0.9;

    private static final int MIN_CODE_LENGTH = 4;
    private static final Pattern DOTTED_CODE = Pattern.compile("\\d+\\.\\d");

    boolean isText() {
        return 2 * rows.stream().filter(row -> row.kind(index) == Kind.TEXT).count() > rows.size();
    }

    /** Whether every cell is a non-negative integer, in any notation: pandas writes 7.0, and R writes 1e+05. */
    boolean isInteger() {
        return cells().allMatch(ColumnProfile::isNonNegativeInteger);
    }

    /** Whether every cell is text or an unsigned integer in digits alone. */
    boolean isDigitsOrText() {
        return rows.stream()
                .allMatch(row -> (row.kind(index) == Kind.WHOLE || row.kind(index) == Kind.TEXT)
                        && !row.cell(index).startsWith("-"));
    }

    /** Whether the column is numeric, with a fractional or negative value. */
    boolean isMeasurement() {
        return !isText()
                && rows.stream()
                        .anyMatch(row -> (row.kind(index) == Kind.WHOLE || row.kind(index) == Kind.FRACTION)
                                && !isNonNegativeInteger(row.cell(index)));
    }

    /** Whether the cells are distinct codes of the form subject.visit, as in 1.1, 1.2, 2.1, 2.2. */
    boolean isDottedCode() {
        return isDistinct()
                && cells().allMatch(DOTTED_CODE.asMatchPredicate())
                && cells().map(cell -> cell.substring(0, cell.indexOf('.')))
                                .distinct()
                                .count()
                        < MIN_DISTINCT_SHARE * rows.size();
    }

    boolean isBinary() {
        return cells().mapToDouble(ColumnProfile::parseNumber).allMatch(value -> value == 0 || value == 1);
    }

    boolean isDistinct() {
        return countDistinct() == rows.size();
    }

    boolean isMostlyDistinct() {
        return countDistinct() >= MIN_DISTINCT_SHARE * rows.size();
    }

    long countDistinct() {
        return cells().distinct().count();
    }

    /** Whether the cells count the rows, from 0 or from 1. */
    boolean isCounter() {
        int start = rows.get(0).cell(index).equals("0") ? 0 : 1;
        return IntStream.range(0, rows.size())
                .allMatch(i -> rows.get(i).cell(index).equals(Integer.toString(start + i)));
    }

    /** Whether the cells are integers with one number of digits, at least {@link #MIN_CODE_LENGTH}, as serial numbers are. */
    boolean isFixedWidthCode() {
        return isInteger()
                && cells().allMatch(
                                cell -> parseNumber(cell) >= Math.pow(10, MIN_CODE_LENGTH - 1) || cell.startsWith("00"))
                && cells().map(String::length).distinct().count() == 1;
    }

    boolean isNonDecreasing() {
        return IntStream.range(1, rows.size())
                .allMatch(i -> parseNumber(rows.get(i - 1).cell(index))
                        <= parseNumber(rows.get(i).cell(index)));
    }

    boolean hasCellsOf(ColumnProfile other) {
        return rows.stream().allMatch(row -> row.cell(index).equals(row.cell(other.index)));
    }

    /** Returns the column's number and name, for a message. */
    String describe() {
        return "column " + (index + 1) + (name.isEmpty() ? "" : " (" + Names.quoted(name) + ")");
    }

    /** Returns the position of its first cell, for a message. */
    String describeStart() {
        return "line " + rows.get(0).number() + ", " + describe();
    }

    private Stream<String> cells() {
        return rows.stream().map(row -> row.cell(index));
    }

    private static boolean isNonNegativeInteger(String cell) {
        double value = parseNumber(cell);
        return value >= 0 && Double.isFinite(value) && value == Math.rint(value);
    }

    private static double parseNumber(String cell) {
        return new NumberStyle(',', Optional.empty()).parse(cell);
    }
}
