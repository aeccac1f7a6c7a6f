package parallax.cca;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.Views.Annotation;
import parallax.cca.internal.data.ColumnSummary;
import parallax.cca.internal.data.ConfoundRegression;
import parallax.cca.internal.data.SampleGroupChecks;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.labels.Labels;
import parallax.numerics.internal.labels.Levels;
import parallax.numerics.internal.linalg.Matrices;

/**
 * How a view's confounds become the columns of a regression, learnt from the training rows. A number is standardised. A
 * category gets an indicator for each level, centred. So a missing value or a new level is zero: the training mean.
 * Sample groups are one more category, but every sample must be in a group that training had.
 */
public final class ConfoundCoding {
    /** A numeric confound has no levels and one mean. */
    @SuppressWarnings("ArrayRecordComponent") // Private, and never compared.
    private record Term(String name, List<String> levels, double[] means, double scale, boolean isGroup) {}

    private final String view;
    private final List<Term> terms;

    private ConfoundCoding(String view, List<Term> terms) {
        this.view = view;
        this.terms = terms;
    }

    static ConfoundCoding learn(String view, @Nullable SampleTable table) {
        List<Term> terms = new ArrayList<>();
        if (table != null) {
            table.requireUnambiguous();
            for (String name : table.listColumns(null)) {
                terms.add(
                        table.isNumeric(name)
                                ? numeric(name, table.numbers(name))
                                : categorical(name, table.categories(name), false));
            }
            table.listColumns(Annotation.GROUP)
                    .forEach(name -> learnGroups(name, table).ifPresent(terms::add));
        }
        return new ConfoundCoding(view, terms);
    }

    /** Returns the names of the confounds; none if the view was fitted without. */
    public List<String> names() {
        return terms.stream().filter(term -> !term.isGroup).map(Term::name).toList();
    }

    /** Returns the name of the column that held the sample groups; empty if training had fewer than two. */
    public Optional<String> findGroupColumn() {
        return findGroupTerm().map(Term::name);
    }

    /** Returns the sample groups of training, sorted; none if it had fewer than two. */
    public List<String> groups() {
        return findGroupTerm().map(Term::levels).orElse(List.of());
    }

    /** Returns the index among the {@link #groups} of each sample of a view; zeros if there are none. */
    public int[] findGroupIndices(View data) {
        return findGroupTerm()
                .map(term -> readLevels(data.confounds(), term).stream()
                        .map(Labels.positions(term.levels)::get)
                        .mapToInt(Objects::requireNonNull)
                        .toArray())
                .orElseGet(() -> new int[data.samples()]);
    }

    /** Returns the names of those that are categories. */
    public List<String> categorical() {
        return terms.stream()
                .filter(term -> !term.levels.isEmpty() && !term.isGroup)
                .map(Term::name)
                .toList();
    }

    /** Returns the number of columns of the regression. */
    public int width() {
        return terms.stream().mapToInt(term -> term.means.length).sum();
    }

    /** Returns the name of each column of the regression: that of a number, or NAME=LEVEL. */
    public List<String> columnNames() {
        return terms.stream()
                .flatMap(term -> term.levels.isEmpty()
                        ? Stream.of(term.name)
                        : term.levels.stream().map(level -> term.name + "=" + level))
                .toList();
    }

    /** Returns the regression's columns for the samples of {@code data}. */
    public DMatrixRMaj design(Views data) {
        return design(data.confounds().of(view), data.samples());
    }

    /** Returns the regression's columns for the samples of a view. */
    public DMatrixRMaj design(View data) {
        return design(data.confounds(), data.samples());
    }

    /** Returns the matrix that takes a view's design to orthonormal columns, as many as its rank. Unless asked to, they leave out the sample groups. */
    DMatrixRMaj orthonormalize(View data, boolean includesGroups) {
        int count = width() - (includesGroups ? 0 : groups().size());
        // The groups' columns are the last.
        return count == 0
                ? new DMatrixRMaj(0, 0)
                : Matrices.scatteredRows(
                        ConfoundRegression.orthonormalize(Matrices.firstColumns(design(data), count)),
                        Matrices.indices(count),
                        width());
    }

    /** Returns a warning for each confound of which some samples are taken at the training mean. */
    List<String> warnings(Views data) {
        List<String> warnings = new ArrayList<>();
        for (Term term : terms) {
            List<String> cells = readLevels(data.confounds().of(view), term);
            Set<String> levels = Set.copyOf(term.levels);
            List<String> unknown = IntStream.range(0, cells.size())
                    .filter(i -> levels.isEmpty() ? cells.get(i).isEmpty() : !levels.contains(cells.get(i)))
                    .mapToObj(data.ids()::get)
                    .toList();
            if (!unknown.isEmpty()) {
                boolean anyNew =
                        !levels.isEmpty() && cells.stream().anyMatch(cell -> !cell.isEmpty() && !levels.contains(cell));
                warnings.add("Confound \"" + term.name + "\" is missing"
                        + (anyNew ? ", or has a level that training lacked," : "")
                        + " in " + unknown.size() + " of " + cells.size()
                        + " samples, where it counts as its training mean: "
                        + Labels.sample(unknown) + ".");
            }
        }
        return warnings;
    }

    List<ModelState> state() {
        return terms.stream()
                .map(term -> ModelState.builder()
                        .text("name", term.name)
                        .texts("levels", term.levels)
                        .vector("means", term.means)
                        .number("scale", term.scale)
                        .flag("sample_groups", term.isGroup)
                        .build())
                .toList();
    }

    static ConfoundCoding restore(String view, List<ModelState> states) {
        List<Term> terms = new ArrayList<>();
        for (ModelState state : states) {
            List<String> levels = state.texts("levels");
            terms.add(new Term(
                    state.text("name"),
                    levels,
                    state.vector("means", Math.max(1, levels.size())),
                    state.number("scale"),
                    state.has("sample_groups") && state.flag("sample_groups")));
        }
        return new ConfoundCoding(view, terms);
    }

    private DMatrixRMaj design(@Nullable SampleTable table, int rows) {
        Heap.require(
                4.0 * width() * (rows + width()),
                "Removing the confounds of view \"" + view + "\"",
                "Use confounds with fewer levels.");
        DMatrixRMaj design = new DMatrixRMaj(rows, width());
        int first = 0;
        for (Term term : terms) {
            if (term.levels.isEmpty()) {
                double[] values = require(table, term).numbers(term.name);
                for (int i = 0; i < rows; i++) {
                    design.set(i, first, Double.isNaN(values[i]) ? 0 : (values[i] - term.means[0]) / term.scale);
                }
            } else {
                fillIndicators(term, readLevels(table, term), design, first);
            }
            first += term.means.length;
        }
        return design;
    }

    private Optional<Term> findGroupTerm() {
        return terms.stream().filter(Term::isGroup).findFirst();
    }

    private List<String> readLevels(@Nullable SampleTable table, Term term) {
        if (!term.isGroup) {
            return Levels.matchSpelling(require(table, term).categories(term.name), term.levels);
        }
        if (table == null || table.listColumns(Annotation.GROUP).isEmpty()) {
            throw new BadInputException("The model was fitted with the sample groups of column \"" + term.name
                    + "\", so new samples need their group too. Give it as `sampleGroups`.");
        }
        List<String> cells = Levels.matchSpelling(
                table.categories(table.listColumns(Annotation.GROUP).get(0)), term.levels);
        SampleGroupChecks.requireKnown(table.ids(), cells, term.levels);
        return cells;
    }

    private static void fillIndicators(Term term, List<String> cells, DMatrixRMaj design, int first) {
        Map<String, Integer> positions = Labels.positions(term.levels);
        for (int i = 0; i < design.numRows; i++) {
            Integer level = positions.get(cells.get(i));
            if (level != null) {
                Vectors.addScaled(-1, term.means, 0, design.data, i * design.numCols + first, term.means.length);
                design.add(i, first + level, 1);
            }
        }
    }

    private SampleTable require(@Nullable SampleTable table, Term term) {
        if (table == null || !table.columns().contains(term.name)) {
            throw new BadInputException("View \"" + view + "\" was fitted with the confounds " + Labels.sample(names())
                    + ", so new rows need them too, but \"" + term.name + "\" is not a column of the `confounds`.");
        }
        return table;
    }

    private static Term numeric(String name, double[] values) {
        ColumnSummary summary = ColumnSummary.of(DMatrixRMaj.wrap(values.length, 1, values));
        if (summary.counts()[0] == 0) {
            throw empty(name);
        }
        double sd = Math.sqrt(summary.scatters()[0] / Math.max(1, summary.counts()[0] - 1));
        return new Term(name, List.of(), summary.means(), sd > 0 ? sd : 1, false);
    }

    /** A single group is the same as none. */
    private static Optional<Term> learnGroups(String name, SampleTable table) {
        List<String> cells = table.categories(name);
        SampleGroupChecks.requireFittable(table.ids(), cells);
        return Optional.of(categorical(name, cells, true)).filter(term -> term.levels.size() > 1);
    }

    private static Term categorical(String name, List<String> cells, boolean isGroup) {
        Map<String, Double> counts = new TreeMap<>();
        cells.stream().filter(cell -> !cell.isEmpty()).forEach(cell -> counts.merge(cell, 1.0, Double::sum));
        if (counts.isEmpty()) {
            throw empty(name);
        }
        double[] shares =
                counts.values().stream().mapToDouble(Double::doubleValue).toArray();
        if (shares.length > 2 && shares.length == Vectors.sum(shares)) {
            throw new BadInputException(
                    "Confound \"" + name + "\" has another level in every sample, so removing it would"
                            + " remove all of the data. Leave it out.");
        }
        return new Term(name, List.copyOf(counts.keySet()), Vectors.scale(1 / Vectors.sum(shares), shares), 1, isGroup);
    }

    private static BadInputException empty(String name) {
        return new BadInputException("Confound \"" + name + "\" is missing in every training sample.");
    }
}
