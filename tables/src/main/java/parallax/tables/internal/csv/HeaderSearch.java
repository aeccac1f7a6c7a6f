package parallax.tables.internal.csv;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.tables.internal.csv.DialectSniffer.Line;
import parallax.tables.internal.csv.NumberStyle.Kind;

/** Finds where a table starts under any title, and whether its first line names the columns. */
final class HeaderSearch {
    /** A header cell that shows its column to hold ids, and its line to be the header, even among numbers. */
    static final Pattern ID_NAME = Pattern.compile(
            "(?i)(# ?)?((.*[ ._-])?id|(sample|subject|patient|feature|row|gene)s?([ ._-]?(id|name|no|number)s?)?|index|name|unnamed: 0)");

    private final DialectSniffer dialect;
    private final List<Line> lines;
    /** The empty columns to the left of the table. */
    private final int margin;
    /** Where the table's lines end, but for empty cells. */
    private final int extent;

    HeaderSearch(DialectSniffer dialect) {
        this.dialect = dialect;
        lines = dialect.lines();
        int empty = 0;
        while (isEmptyColumn(empty)) {
            empty++;
        }
        margin = empty;
        extent = lines.stream()
                .filter(line -> line.size() == dialect.width())
                .mapToInt(Line::extent)
                .max()
                .orElse(0);
    }

    int margin() {
        return margin;
    }

    int extent() {
        return extent;
    }

    /** Returns the position among the lines of the first that belongs to a table of numbers. */
    int startOfNumbers() {
        for (int at = 0; at < lines.size(); at++) {
            Line line = lines.get(at);
            if (isNames(line) && line.extent() >= extent - 1 && !isTitleAbove(at)) {
                return at;
            }
            if (!isNames(line)
                    && line.size() >= dialect.width() - 1
                    && filled(line) >= extent - margin
                    && !isComment(line)) {
                break;
            }
        }
        for (int at = 0; at < lines.size(); at++) {
            Line line = lines.get(at);
            boolean fills = 2 * filled(line) > extent - margin && !(isNames(line) && isTitleAbove(at));
            if (!isComment(line)
                    && (fills
                            || line.kind(margin) != Kind.TEXT
                            || (line.size() == dialect.width() && line.numbers(margin + 1) > 0))) {
                return at;
            }
        }
        return 0;
    }

    /** Returns the position of the header of a table whose cells may be text. */
    int startOfText() {
        for (int at = 0; at + 1 < lines.size(); at++) {
            Line line = lines.get(at);
            Line next = lines.get(at + 1);
            boolean shortHeader = line.size() == dialect.width() - 1
                    && next.number() == line.number() + 1
                    && !next.cell(margin).isEmpty()
                    && !ID_NAME.matcher(next.cell(margin)).matches();
            if (line.extent() >= extent || (line.extent() == extent - 1 && shortHeader)) {
                return at;
            }
        }
        return 0;
    }

    /** Refuses a table of text whose first line starts like the ids under it, or has a fraction above fractions. */
    void requireTextHeader(int start) {
        if (start + 1 == lines.size()) {
            return;
        }
        Line first = lines.get(start);
        Line next = lines.get(start + 1);
        String corner = first.cell(margin);
        boolean startsWithId = corner.chars().anyMatch(Character::isDigit)
                && first.size() == next.size()
                && pattern(corner).equals(pattern(next.cell(margin)));
        boolean hasFraction = !corner.isEmpty()
                && !ID_NAME.matcher(corner).matches()
                && IntStream.range(margin, first.kinds().size())
                        .anyMatch(j -> first.kind(j) == Kind.FRACTION && next.kind(j) == Kind.FRACTION);
        if (startsWithId || hasFraction) {
            throw new BadInputException(
                    "line " + first.number() + " is like the rows under it, so it may be a sample and not"
                            + " a header. If it is a sample, add a header or set `no-header`; if not, set `header`.");
        }
    }

    /**
     * Returns whether the first line of a table of numbers is its header.
     *
     * @throws BadInputException if its numbers could as well be names as values
     */
    boolean isHeader(int start) {
        Line first = lines.get(start);
        List<Line> below = lines.subList(start + 1, lines.size());
        String corner = first.cell(margin);
        boolean labelled = !below.isEmpty() && below.stream().allMatch(line -> line.kind(margin) == Kind.TEXT);
        boolean numbered = !below.isEmpty() && below.stream().allMatch(line -> line.kind(margin) == Kind.WHOLE);
        if (isNames(first) || ID_NAME.matcher(corner).matches()) {
            return true;
        }
        if ((corner.isEmpty() && (labelled || (numbered && first.count(margin + 1, Kind.EMPTY, Kind.MISSING) == 0)))
                || (labelled && first.size() == dialect.width() - 1 && first.kind(margin) != Kind.TEXT)) {
            return true;
        }
        if (labelled && pattern(corner).equals(pattern(below.get(0).cell(margin)))) {
            return false;
        }
        int from = first.kind(margin) == Kind.TEXT ? margin + 1 : margin;
        boolean onlyWholeLine = first.count(from, Kind.FRACTION) == 0
                && first.numbers(from) > 1
                && !below.isEmpty()
                && below.stream().allMatch(line -> line.count(from, Kind.FRACTION) > 0);
        if (from == margin && countsUp(first) && onlyWholeLine) {
            return true; // pandas numbers the columns that have no names.
        }
        boolean onlyOrderedLine = first.numbers(from) > 2
                && isOrdered(first, from)
                && 2 * below.stream().filter(line -> isOrdered(line, from)).count() < below.size();
        if (onlyOrderedLine
                || (onlyWholeLine && (from > margin || first.numbers(from) > 3))
                || (from > margin && numbered)) {
            throw new BadInputException(
                    "line " + first.number() + " holds numbers, but unlike those under it, so it may be a header."
                            + " If it is, name its first cell \"id\" or set `header`; if not, set `no-header`.");
        }
        return false;
    }

    /** Whether a line of words is followed by a better header: a whole one, where this is not or stands apart. */
    private boolean isTitleAbove(int at) {
        Line line = lines.get(at);
        if (at + 1 == lines.size()) {
            return false;
        }
        Line next = lines.get(at + 1);
        boolean whole = line.extent() == extent && filled(line) >= extent - margin;
        if (isNames(next)
                || (!whole && ID_NAME.matcher(next.cell(margin)).matches())
                || (!whole && next.cell(margin).isEmpty() && filled(next) == extent - margin)) {
            return !whole || isComment(line) || next.number() > line.number() + 1 || extent == 1;
        }
        return isComment(line) && Math.abs(line.extent() - extent) > 0;
    }

    /** Whether a line is mostly words, its first cell aside if that could be an id. */
    private boolean isNames(Line line) {
        int from = line.extent() > margin + 1
                ? margin + 1
                : line.size() < dialect.width() || extent == margin + 1 ? margin : margin + 1;
        return line.count(from, Kind.TEXT) > line.count(from, Kind.WHOLE, Kind.FRACTION, Kind.MISSING);
    }

    private boolean isComment(Line line) {
        return line.cell(margin).startsWith("# ") || line.cell(margin).startsWith("##");
    }

    /** The first cell counts even if it is empty, as that of a header often is. */
    private int filled(Line line) {
        return 1
                + (int) line.cells().stream()
                        .skip(margin + 1L)
                        .filter(cell -> !cell.isEmpty())
                        .count();
    }

    private boolean isEmptyColumn(int column) {
        return lines.stream().allMatch(line -> line.cell(column).isEmpty());
    }

    private boolean countsUp(Line line) {
        int first = line.cell(margin).equals("1") ? 1 : 0;
        return IntStream.range(margin, line.extent())
                .allMatch(j -> line.cell(j).equals(Integer.toString(first + j - margin)));
    }

    /** Whether a line's numbers rise or fall in even steps, as years and wavelengths do, or for many cells on end. */
    private static boolean isOrdered(Line line, int from) {
        NumberStyle style = new NumberStyle(',', Optional.empty());
        double[] values = IntStream.range(
                        from, Math.min(line.extent(), line.kinds().size()))
                .mapToDouble(j -> style.parse(line.cell(j)))
                .toArray();
        double[] steps = IntStream.range(1, values.length)
                .mapToDouble(j -> values[j] - values[j - 1])
                .toArray();
        return steps.length > 0
                && Arrays.stream(steps)
                        .allMatch(step ->
                                step * steps[0] > 0 && (steps.length >= 7 || Math.abs(step / steps[0] - 1) < 1e-6));
    }

    /** An id with its digits blanked, so that s1 and s12 are alike. */
    private static String pattern(String id) {
        return id.replaceAll("\\d+", "0");
    }
}
