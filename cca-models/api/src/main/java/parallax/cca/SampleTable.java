package parallax.cca;

import java.text.Normalizer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.internal.outcome.OutcomeValues;
import parallax.numerics.internal.labels.Labels;
import parallax.numerics.internal.labels.RowIndex;
import parallax.numerics.internal.statistics.Grouping;

/** What is known about samples beside their views: numeric and categorical columns, found by id. Immutable. */
public final class SampleTable {
    /** A numeric column has numbers, and a categorical one only text. Any ambiguity is in words that follow its name. */
    @SuppressWarnings("ArrayRecordComponent") // Private, and never compared.
    private record Column(
            List<String> text,
            double @Nullable [] numbers,
            @Nullable String ambiguity,
            Views.@Nullable Annotation annotation) {
        Column rows(int[] rows) {
            double[] all = numbers;
            return all == null
                    ? new Column(
                            Arrays.stream(rows)
                                    .mapToObj(i -> i < 0 ? "" : text.get(i))
                                    .toList(),
                            null,
                            ambiguity,
                            annotation)
                    : new Column(
                            text,
                            Arrays.stream(rows)
                                    .mapToDouble(i -> i < 0 ? Double.NaN : all[i])
                                    .toArray(),
                            ambiguity,
                            annotation);
        }
    }

    private final List<String> ids;
    private final boolean hasIds;
    private final Map<String, Column> columns;

    private SampleTable(List<String> ids, boolean hasIds, Map<String, Column> columns) {
        this.ids = ids;
        this.hasIds = hasIds;
        this.columns = columns;
    }

    /** Returns a table of these samples that has no columns yet. */
    public static SampleTable of(List<String> ids) {
        Set<String> seen = new HashSet<>();
        for (String id : ids) {
            if (!seen.add(id)) {
                throw new BadInputException("The id \"" + id + "\" is repeated. Each sample needs its own.");
            }
        }
        return new SampleTable(Labels.copyOf(ids), true, Map.of());
    }

    /** Returns a table without ids or columns. Its rows pair up by position with those of views that have no ids. */
    public static SampleTable withoutIds(int rowCount) {
        return new SampleTable(new Labels("", rowCount), false, Map.of());
    }

    /** Returns this table with a numeric column, in which NaN is missing. */
    public SampleTable withNumbers(String name, double... values) {
        if (Arrays.stream(values).anyMatch(Double::isInfinite)) {
            throw new BadInputException("Column \"" + name + "\" has an infinite value.");
        }
        return with(name, new Column(List.of(), values.clone(), null, null), values.length);
    }

    /** Returns this table with a categorical column, in which the empty string is missing. Levels are put in Unicode form NFC. */
    public SampleTable withCategories(String name, List<String> values) {
        List<String> levels = values.stream()
                .map(level -> Normalizer.normalize(level, Normalizer.Form.NFC))
                .toList();
        return with(name, new Column(levels, null, null, null), values.size());
    }

    /**
     * Returns this table with a column marked as readable in two ways. The column can still be read and plotted, but it is
     * refused as a confound to fit and as a grouping.
     *
     * @param reason the cause and its remedy, in words that follow the column's name
     */
    public SampleTable withAmbiguity(String name, String reason) {
        Column column = column(name);
        Map<String, Column> marked = new LinkedHashMap<>(columns);
        marked.put(name, new Column(column.text, column.numbers, reason, column.annotation));
        return new SampleTable(ids, hasIds, marked);
    }

    /** Returns a message for each column that is marked as ambiguous. */
    public List<String> ambiguities() {
        return columns.entrySet().stream()
                .filter(entry -> entry.getValue().ambiguity != null)
                .map(entry -> "Column \"" + entry.getKey() + "\" " + entry.getValue().ambiguity)
                .toList();
    }

    /** Throws a {@link BadInputException} with the {@link #ambiguities}, if there are any. */
    public void requireUnambiguous() {
        if (!ambiguities().isEmpty()) {
            throw new BadInputException(String.join(" ", ambiguities()));
        }
    }

    /** Returns the id of each row; row numbers from 1 if the table has no ids. */
    public List<String> ids() {
        return ids;
    }

    /** Returns the names of the columns. */
    public List<String> columns() {
        return List.copyOf(columns.keySet());
    }

    /** Returns whether a column holds numbers rather than categories. */
    public boolean isNumeric(String column) {
        return column(column).numbers != null;
    }

    /** Returns a numeric column, with NaN where a value is missing. */
    public double[] numbers(String column) {
        double[] numbers = column(column).numbers;
        if (numbers == null) {
            throw new BadInputException("Column \"" + column + "\" holds categories, where numbers are needed.");
        }
        return numbers.clone();
    }

    /** Returns any column as text, with the empty string where a value is missing. */
    public List<String> categories(String column) {
        Column found = column(column);
        return found.numbers == null
                ? found.text
                : Arrays.stream(found.numbers)
                        .mapToObj(x -> Double.isNaN(x) ? "" : Option.text(x))
                        .toList();
    }

    /** Returns only the named columns. */
    public SampleTable select(List<String> names) {
        Map<String, Column> picked = new LinkedHashMap<>();
        names.forEach(name -> picked.put(name, column(name)));
        return new SampleTable(ids, hasIds, picked);
    }

    /**
     * Returns a row for each of these samples, in their order. One that the table lacks has missing values.
     *
     * @throws BadInputException if it lacks them all, or if one side has no ids and the rows cannot be paired by position
     */
    public SampleTable forSamples(List<String> samples) {
        boolean samplesHaveIds = !(samples instanceof Labels);
        if (!hasIds && samplesHaveIds) {
            throw new BadInputException("The table of " + Labels.sample(columns())
                    + " has no ids, so its rows cannot be matched" + " with the samples " + Labels.sample(samples)
                    + ". Add a column \"id\", or name the id column with `idColumn`.");
        }
        if (!samplesHaveIds && (!hasIds || Labels.isCounter(ids, 0))) {
            if (ids.size() != samples.size()) {
                throw new BadInputException(
                        "The table of " + Labels.sample(columns()) + " has " + ids.size() + " rows, and the views have "
                                + samples.size() + " rows and no ids. Give both ids, so that rows can be joined.");
            }
            return rows(IntStream.range(0, ids.size()).toArray(), samples);
        }
        if (!samplesHaveIds && !Set.copyOf(samples).containsAll(ids)) {
            throw new BadInputException("The views have no ids, so the table of " + Labels.sample(columns())
                    + " cannot be joined by its ids " + Labels.sample(ids)
                    + ". Give the views ids, or set `no-ids` for the table to pair rows by position.");
        }
        RowIndex.requireJoinable("The table of " + Labels.sample(columns()) + " and the views", ids, samples);
        Map<String, Integer> positions = Labels.positions(ids);
        int[] rows =
                samples.stream().mapToInt(id -> positions.getOrDefault(id, -1)).toArray();
        if (Arrays.stream(rows).allMatch(row -> row < 0)) {
            throw new BadInputException(
                    "The table of " + Labels.sample(columns()) + " shares no id with the views. Its ids are "
                            + Labels.sample(ids) + "; theirs are " + Labels.sample(samples)
                            + ". If another column holds its ids, set `idColumn`, or `ids` for the first.");
        }
        return rows(rows, samples);
    }

    /**
     * Returns the positions in {@code samples} of the members of each group. A group's samples agree in every column.
     *
     * @throws BadInputException if a sample lacks a value, or a column is ambiguous
     */
    public List<int[]> groups(List<String> samples) {
        requireUnambiguous();
        SampleTable own = forSamples(samples);
        List<List<String>> cells = columns().stream().map(own::categories).toList();
        return Grouping.groupByKey(samples.size(), row -> {
            List<String> key = cells.stream().map(column -> column.get(row)).toList();
            if (key.contains("")) {
                throw new BadInputException("Sample \"" + samples.get(row) + "\" has no value in column \""
                        + columns().get(key.indexOf("")) + "\", so its group is not known.");
            }
            return key;
        });
    }

    /** Returns the only column as an outcome. For the analyses' use. */
    public OutcomeValues toOutcome() {
        if (columns.size() != 1) {
            throw new BadInputException("The outcome must be one column, but the table has " + Labels.sample(columns())
                    + ". Name one with `outcomeColumn`.");
        }
        requireUnambiguous();
        String name = columns().get(0);
        return isNumeric(name)
                ? OutcomeValues.ofNumbers(name, numbers(name))
                : OutcomeValues.ofClasses(name, categories(name));
    }

    @Override
    public String toString() {
        return columns() + " of " + ids.size() + " samples";
    }

    /** Returns this table of one column as sample groups, in which a number is only a name. */
    SampleTable asGroups() {
        if (columns.size() != 1) {
            throw new BadInputException("The sample groups must be one column, but the table has "
                    + Labels.sample(columns()) + ". Name one with `sampleGroupColumn`.");
        }
        requireUnambiguous();
        String name = columns().get(0);
        return new SampleTable(
                ids, hasIds, Map.of(name, new Column(categories(name), null, null, Views.Annotation.GROUP)));
    }

    /** Returns this table of numbers as coordinates. */
    SampleTable asCoordinates() {
        if (columns.isEmpty()) {
            throw new BadInputException("The table of coordinates has no columns.");
        }
        requireUnambiguous();
        Map<String, Column> marked = new LinkedHashMap<>();
        columns()
                .forEach(name ->
                        marked.put(name, new Column(List.of(), numbers(name), null, Views.Annotation.COORDINATES)));
        return new SampleTable(ids, hasIds, marked);
    }

    /** Returns the columns that {@link #asGroups} or {@link #asCoordinates} marked as this annotation, or for null the others. */
    List<String> listColumns(Views.@Nullable Annotation annotation) {
        return columns().stream()
                .filter(name -> column(name).annotation == annotation)
                .toList();
    }

    /** Returns the listed rows under new ids; -1 gives a row of missing values. */
    SampleTable rows(int[] rows, List<String> newIds) {
        Map<String, Column> picked = new LinkedHashMap<>();
        columns.forEach((name, column) -> picked.put(name, column.rows(rows)));
        return new SampleTable(newIds, true, picked);
    }

    /** Returns these columns and those of a table of the same rows. */
    SampleTable beside(SampleTable other) {
        SampleTable both = this;
        for (String name : other.columns()) {
            both = both.with(name, other.column(name), other.ids.size());
        }
        return both;
    }

    private SampleTable with(String name, Column column, int length) {
        if (length != ids.size()) {
            throw new BadInputException(
                    "Column \"" + name + "\" has " + length + " values for " + ids.size() + " samples.");
        }
        Map<String, Column> more = new LinkedHashMap<>(columns);
        if (more.put(name, column) != null) {
            throw new BadInputException("The column \"" + name + "\" is given twice.");
        }
        return new SampleTable(ids, hasIds, more);
    }

    private Column column(String name) {
        Column column = columns.get(name);
        if (column == null) {
            throw new BadInputException("There is no column \"" + name + "\" among " + Labels.sample(columns()) + ".");
        }
        return column;
    }
}
