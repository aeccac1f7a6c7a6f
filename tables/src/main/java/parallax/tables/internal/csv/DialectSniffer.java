package parallax.tables.internal.csv;

import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.tables.internal.csv.NumberStyle.Kind;

/**
 * A file's first lines, cut into cells by the separator that suits them best.
 *
 * @param lines those that hold anything
 * @param width the modal number of cells in a line of the table
 */
public record DialectSniffer(char separator, List<Line> lines, int width) {
    private static final List<Character> SEPARATORS = List.of('\t', ';', ',', '|', ' ');
    /** Enough cells of a line to tell what kind of line it is. */
    private static final int MAX_SNIFFED_CELLS = 48;

    /**
     * One line.
     *
     * @param number its number in the file, from 1
     * @param kinds those of its first cells
     * @param problem what is wrong with it as text, if anything
     */
    public record Line(
            long number,
            List<String> cells,
            List<Kind> kinds,
            @Nullable String problem) {
        static Line of(long number, List<String> cells, @Nullable String problem) {
            List<Kind> kinds = new ArrayList<>();
            for (String cell : cells.subList(0, Math.min(MAX_SNIFFED_CELLS, cells.size()))) {
                kinds.add(NumberStyle.kindOf(cell));
            }
            return new Line(number, cells, kinds, problem);
        }

        public int size() {
            return cells.size();
        }

        /** The number of cells up to the last that holds anything. */
        int extent() {
            int extent = size();
            while (extent > 0 && cells.get(extent - 1).isEmpty()) {
                extent--;
            }
            return extent;
        }

        public String cell(int column) {
            return column < size() ? cells.get(column) : "";
        }

        Kind kind(int column) {
            return column < kinds.size() ? kinds.get(column) : NumberStyle.kindOf(cell(column));
        }

        /** How many of the first cells, from a column on, are of one of these kinds. */
        public int count(int from, Kind... expectedKinds) {
            int count = 0;
            for (Kind kind : expectedKinds) {
                count += Collections.frequency(kinds.subList(Math.min(from, kinds.size()), kinds.size()), kind);
            }
            return count;
        }

        int numbers(int from) {
            return count(from, Kind.WHOLE, Kind.FRACTION);
        }
    }

    /** Detects the separator. If {@code numbers} is true, its score also counts the cells that parse as numbers. */
    static DialectSniffer of(TextFile file, boolean numbers) throws IOException {
        String head = file.head();
        DialectSniffer best = null;
        for (char separator : SEPARATORS) {
            if (head.indexOf(separator) >= 0 || (best == null && separator == ' ')) {
                DialectSniffer candidate = splitLines(file, head, separator);
                best = best == null || candidate.score(numbers) > best.score(numbers) + 1e-9 ? candidate : best;
            }
        }
        for (Line line : Objects.requireNonNull(best).lines) {
            if (line.problem != null) {
                throw new BadInputException(line.problem);
            }
        }
        if (best.lines.isEmpty()) {
            throw new BadInputException("the file is empty.");
        }
        return best;
    }

    /** The share of lines that have the modal width, and of their cells that are numbers. */
    private double score(boolean numbers) {
        double score = 0;
        for (Line line : lines) {
            if (width > 1 && line.problem == null && Math.abs(line.size() - width) <= 1 && line.size() > 1) {
                double values = line.numbers(0) + line.count(1, Kind.MISSING, Kind.EMPTY);
                score += (line.size() == width ? 1 : 0.9) + (numbers ? 2 * values / line.kinds.size() : 0);
            }
        }
        return score / Math.max(1, lines.size());
    }

    private static DialectSniffer splitLines(TextFile file, String head, char separator) throws IOException {
        List<String> problems = new ArrayList<>();
        CellScanner scanner = new CellScanner(head, Reader.nullReader(), separator, file.encoding(), problems::add);
        List<Line> lines = new ArrayList<>();
        while (scanner.nextLine()) {
            List<String> cells = withoutHash(scanner.rest(), separator);
            lines.add(Line.of(scanner.line(), cells, problems.isEmpty() ? null : problems.get(0)));
            problems.clear();
        }
        if (!file.headIsAll() && lines.size() > 1 && !head.endsWith("\n") && !head.endsWith("\r")) {
            lines.remove(lines.size() - 1);
        }
        lines.removeIf(line -> line.extent() == 0);
        return new DialectSniffer(separator, lines, findModalWidth(lines));
    }

    /** NumPy starts its header with "# ", which must not count as a column. The hash is kept as the mark of a comment. */
    private static List<String> withoutHash(List<String> cells, char separator) {
        if (separator == ' ' && cells.size() > 1 && cells.get(0).equals("#")) {
            cells.remove(0);
            cells.set(0, "# " + cells.get(0));
        }
        return cells;
    }

    /** Lines with numbers count double, so that a long title does not outvote a short table. */
    private static int findModalWidth(List<Line> lines) {
        Map<Integer, Integer> votes = new TreeMap<>(Comparator.reverseOrder());
        for (Line line : lines) {
            boolean numbers = 2 * line.numbers(0) >= line.kinds.size();
            votes.merge(line.size(), line.size() == 1 && !numbers ? 0 : numbers ? 2 : 1, Integer::sum);
        }
        return votes.isEmpty()
                ? 0
                : Collections.max(votes.entrySet(), Map.Entry.comparingByValue())
                        .getKey();
    }
}
