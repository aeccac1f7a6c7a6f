package parallax.cca.io;

import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.tables.TableOptions;
import parallax.tables.internal.csv.DialectSniffer;
import parallax.tables.internal.csv.Names;
import parallax.tables.internal.csv.NumberStyle;
import parallax.tables.internal.csv.TableFile;
import parallax.tables.internal.csv.TextRows;
import parallax.tables.internal.format.Capacity;

/** Reads MOFA's long format: a row for each value, with columns sample, feature, value and perhaps view and group, in any order. */
final class LongTable {
    private static final List<String> NEEDED = List.of("sample", "feature", "value");

    /** The values of one view so far, with a row for each sample that grows as features appear. */
    private static final class Cells {
        /** Tells a cell that no line has given from one that is given as missing. No value is infinite. */
        private static final double UNSEEN = Double.POSITIVE_INFINITY;

        private final Map<String, double[]> rows = new LinkedHashMap<>();
        private final Map<String, Integer> features = new LinkedHashMap<>();

        /** Returns false if the cell has a value already. */
        boolean put(String sample, String feature, double value) {
            int column = features.computeIfAbsent(feature, first -> features.size());
            double[] row = rows.getOrDefault(sample, new double[0]);
            if (column >= row.length) {
                Capacity.requireDense(Math.max(1, rows.size()), features.size(), 3);
                int known = row.length;
                row = Arrays.copyOf(row, Math.max(features.size(), 2 * known));
                Arrays.fill(row, known, row.length, UNSEEN);
                rows.put(sample, row);
            }
            boolean first = row[column] == UNSEEN;
            row[column] = value;
            return first;
        }

        View toView(String name) {
            DMatrixRMaj values = new DMatrixRMaj(rows.size(), features.size());
            int cell = 0;
            for (double[] row : rows.values()) {
                for (int j = 0; j < values.numCols; j++) {
                    values.data[cell++] = j < row.length && row[j] != UNSEEN ? row[j] : Double.NaN;
                }
            }
            return View.wrap(name, List.copyOf(rows.keySet()), List.copyOf(features.keySet()), values);
        }
    }

    private LongTable() {}

    static boolean isLong(DialectSniffer dialect) {
        return dialect.lines().stream()
                .anyMatch(line -> line.size() >= NEEDED.size()
                        && line.count(0, NumberStyle.Kind.TEXT) >= NEEDED.size()
                        && lowerCase(line.cells()).containsAll(NEEDED));
    }

    /** Returns the views in order of first appearance; without a column for them, one with the given name. */
    static ViewReader.Contents read(String name, TableFile file, DialectSniffer dialect, TableFormat format)
            throws IOException {
        if (format.options().transposed()) {
            throw new BadInputException("it is a long table, with a row for each value, so it cannot be transposed.");
        }
        TextRows rows = new TextRows(
                file,
                dialect,
                TableOptions.DEFAULT
                        .withHeader(true)
                        .withIds(false)
                        .withDropColumns(format.options().dropColumns()));
        List<String> names = lowerCase(rows.names());
        if (!names.containsAll(NEEDED)) {
            throw new BadInputException(
                    "line " + (rows.firstRow() - 1) + " must name the columns " + NEEDED + " of a long table.");
        }
        int sample = names.indexOf("sample");
        int feature = names.indexOf("feature");
        int value = names.indexOf("value");
        int view = names.indexOf("view");
        int group = names.indexOf("group");
        Map<String, String> groups = new LinkedHashMap<>();
        NumberStyle style =
                new NumberStyle(dialect.separator(), format.options().decimalMark());
        dialect.lines().forEach(line -> style.learn(line.cell(rows.fileColumn(value))));
        Map<String, Cells> views = new LinkedHashMap<>();
        while (rows.next()) {
            double number = style.parse(rows.cell(value));
            if (Double.isInfinite(number)) {
                throw new BadInputException(
                        rows.describeLocation(rows.line(), value) + " " + style.describeParseError(rows.cell(value)));
            }
            String earlier = group < 0 ? null : groups.putIfAbsent(key(rows, sample), rows.cell(group));
            if (earlier != null && !earlier.equals(rows.cell(group))) {
                throw new BadInputException(
                        rows.describeLocation(rows.line(), group) + " puts the sample "
                                + Names.quoted(rows.cell(sample))
                                + " in group " + Names.quoted(rows.cell(group)) + ", but an earlier line has "
                                + Names.quoted(earlier)
                                + ". Give the samples of different groups different ids. If the column is no sample group, remove it with `dropColumns`.");
            }
            Cells cells = views.computeIfAbsent(view < 0 ? name : key(rows, view), first -> new Cells());
            if (!cells.put(key(rows, sample), key(rows, feature), number)) {
                throw new BadInputException(rows.describeLocation(rows.line(), sample) + " repeats the sample "
                        + Names.quoted(rows.cell(sample)) + " for the feature " + Names.quoted(rows.cell(feature))
                        + ". Each pair can have one value in a view.");
            }
        }
        return new ViewReader.Contents(
                views.entrySet().stream()
                        .map(entry -> entry.getValue().toView(entry.getKey()))
                        .toList(),
                List.of(),
                view >= 0,
                group < 0
                        ? Optional.empty()
                        : Optional.of(SampleTable.of(List.copyOf(groups.keySet()))
                                .withCategories("group", List.copyOf(groups.values()))));
    }

    private static String key(TextRows rows, int column) {
        if (rows.cell(column).isEmpty()) {
            throw new BadInputException(rows.describeLocation(rows.line(), column) + " is empty.");
        }
        return rows.cell(column);
    }

    private static List<String> lowerCase(List<String> cells) {
        return cells.stream().map(cell -> cell.toLowerCase(Locale.ROOT)).toList();
    }
}
