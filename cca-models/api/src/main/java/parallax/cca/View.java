package parallax.cca;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.internal.data.ColumnSummary;
import parallax.cca.internal.data.LogTransform;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.labels.Labels;
import parallax.numerics.internal.linalg.Matrices;

/** One named, immutable table of measurements: samples in rows, features in columns, NaN where a value is missing. */
public final class View {
    /** How far a model has prepared the view. Each step must happen only once. */
    private enum Stage {
        GIVEN,
        /** Any logarithm is taken. */
        TRANSFORMED,
        /** Its features are picked and its confounds removed, too. */
        PREPARED
    }

    private final String name;
    private final List<String> ids;
    private final List<String> features;
    private final LazyMatrix values;
    private final ColumnSummary summary;
    private final boolean complete;
    private final @Nullable SampleTable confounds;
    private final Stage stage;

    private View(String name, List<String> ids, List<String> features, LazyMatrix values) {
        this(name, ids, features, values, summarize(values), null, Stage.GIVEN);
    }

    private View(
            String name,
            List<String> ids,
            List<String> features,
            LazyMatrix values,
            ColumnSummary summary,
            @Nullable SampleTable confounds,
            Stage stage) {
        this.name = name;
        this.ids = ids;
        this.features = features;
        this.values = values;
        this.summary = summary;
        this.confounds = confounds;
        this.stage = stage;
        complete = Vectors.sum(summary.counts()) == (double) values.rows() * values.columns();
    }

    /** Returns a view of a copy of the rows, without ids, and with features named f1, f2 and so on. */
    public static View of(String name, double[][] rows) {
        return of(name, null, null, rows);
    }

    /** Returns a view of a copy of the rows. Without ids, rows pair up with those of other views by position. */
    public static View of(String name, @Nullable List<String> ids, @Nullable List<String> features, double[][] rows) {
        DMatrixRMaj values = new DMatrixRMaj(rows.length, rows.length == 0 ? 0 : rows[0].length);
        for (int i = 0; i < rows.length; i++) {
            if (rows[i].length != values.numCols) {
                throw new BadInputException("View \"" + name + "\": row " + (i + 1) + " has " + rows[i].length
                        + " values, but row 1 has " + values.numCols + ".");
            }
            System.arraycopy(rows[i], 0, values.data, i * values.numCols, values.numCols);
        }
        return wrap(name, ids, features, values);
    }

    /** Returns a view of {@code values} without copying them; the caller must not change them afterwards. */
    public static View wrap(
            String name, @Nullable List<String> ids, @Nullable List<String> features, DMatrixRMaj values) {
        return create(name, ids, features, LazyMatrix.of(values));
    }

    /** Returns a view that keeps {@code values} sparse. A method that needs them dense expands a block of rows at a time, where it can. */
    public static View wrap(
            String name, @Nullable List<String> ids, @Nullable List<String> features, SparseRows values) {
        return create(name, ids, features, values);
    }

    private static View create(
            String name, @Nullable List<String> ids, @Nullable List<String> features, LazyMatrix values) {
        if (name.isBlank()) {
            throw new BadInputException("A view needs a name.");
        }
        if (values.rows() == 0 || values.columns() == 0) {
            throw new BadInputException(
                    "View \"" + name + "\" has " + values.rows() + " rows and " + values.columns() + " features.");
        }
        View view = new View(
                name,
                ids == null ? new Labels("", values.rows()) : distinct(name, "id", ids, values.rows()),
                features == null
                        ? new Labels("f", values.columns())
                        : distinct(name, "feature", features, values.columns()),
                values);
        view.requireFinite();
        return view;
    }

    /** Returns the view's name. */
    public String name() {
        return name;
    }

    /** Returns the same data under another name. */
    public View withName(String newName) {
        return create(newName, ids, features, values);
    }

    /** Returns the id of each row; row numbers from 1 if none were given. */
    public List<String> ids() {
        return ids;
    }

    /** Returns the name of each column. */
    public List<String> featureNames() {
        return features;
    }

    /** Returns the number of rows. */
    public int samples() {
        return values.rows();
    }

    /** Returns the number of columns. */
    public int features() {
        return values.columns();
    }

    /** Returns one cell, counting from zero. */
    public double get(int row, int column) {
        return values.get(row, column);
    }

    /** Returns a copy of the cells. */
    public DMatrixRMaj values() {
        return values.toMatrix();
    }

    /** Returns the cells, if they are stored as a sparse matrix. */
    public Optional<SparseRows> findSparseValues() {
        return values instanceof SparseRows sparse ? Optional.of(sparse) : Optional.empty();
    }

    /** Returns whether no cell is missing. */
    public boolean isComplete() {
        return complete;
    }

    /** Returns whether the sample in this row lacks the view, having no observed cell. */
    public boolean isAbsent(int row) {
        for (int j = 0; j < values.columns(); j++) {
            if (!Double.isNaN(values.get(row, j))) {
                return false;
            }
        }
        return true;
    }

    /** Returns whether some sample has part of the view, and not all of it. */
    public boolean hasPartlyMissingRows() {
        long present = complete
                ? samples()
                : IntStream.range(0, samples()).filter(row -> !isAbsent(row)).count();
        return Vectors.sum(summary.counts()) < (double) present * features();
    }

    /**
     * Checks that every sample has all of the view or none of it.
     *
     * @throws BadInputException naming the first missing cell otherwise
     */
    public void requireWholeRows(String method) {
        for (int i = 0; !complete && i < values.rows(); i++) {
            for (int j = isAbsent(i) ? values.columns() : 0; j < values.columns(); j++) {
                if (Double.isNaN(get(i, j))) {
                    throw new BadInputException(
                            cell(i, j) + " is missing, and " + method + " cannot use rows with missing values."
                                    + " Fill or remove them, or fit a ridge, sparse, kernel or Bayesian method, such as mcca, pmd, kcca or gfa, which takes them.");
                }
            }
        }
    }

    @Override
    public String toString() {
        return name + " (" + samples() + " x " + features() + ")";
    }

    /** Returns whether ids were given. Without them, rows pair up with those of other views by position. */
    public boolean hasIds() {
        return !(ids instanceof Labels);
    }

    /** Returns the {@linkplain Views#withCoordinates coordinates} of the samples, if this is one of views that have them. */
    public Optional<SampleTable> findCoordinates() {
        return Optional.ofNullable(confounds)
                .map(table -> table.select(table.listColumns(Views.Annotation.COORDINATES)))
                .filter(table -> !table.columns().isEmpty());
    }

    boolean hasFeatureNames() {
        return !(features instanceof Labels);
    }

    @Nullable
    SampleTable confounds() {
        return confounds;
    }

    boolean isPrepared() {
        return stage == Stage.PREPARED;
    }

    View asPrepared() {
        return new View(name, ids, features, values, summary, confounds, Stage.PREPARED);
    }

    /** Marks pseudo-rows that stand for transformed rows. */
    View asTransformed() {
        return stage == Stage.GIVEN
                ? new View(name, ids, features, values, summary, confounds, Stage.TRANSFORMED)
                : this;
    }

    View transform(LogTransform log) {
        return transform(log, 0);
    }

    /** {@code firstRow} is the index of this block's first row in a stream, for messages. */
    View transform(LogTransform log, long firstRow) {
        return stage == Stage.GIVEN
                ? derived(ids, features, log.apply(values, (row, column) -> cell(row, column, firstRow)))
                        .asTransformed()
                : this;
    }

    View withConfounds(@Nullable SampleTable table) {
        return new View(name, ids, features, values, summary, table, stage);
    }

    View withValues(DMatrixRMaj others) {
        return derived(ids, features, LazyMatrix.of(others));
    }

    ColumnSummary summary() {
        return summary;
    }

    LazyMatrix cells() {
        return values;
    }

    /** Returns the cells as a dense matrix, which the caller must not change. */
    DMatrixRMaj sharedValues() {
        return values.findStorage().orElseGet(values::toMatrix);
    }

    /** Returns the listed rows under new ids; -1 gives a row of missing values. */
    View rows(int[] rows, List<String> newIds) {
        if (Arrays.equals(rows, Matrices.indices(samples()))) {
            return Labels.same(ids, newIds)
                    ? this
                    : new View(name, newIds, features, values, summary, confounds, stage);
        }
        if (values instanceof SparseRows sparse) {
            return derived(newIds, features, sparse.selectRows(rows));
        }
        int p = values.columns();
        double[] cells = sharedValues().data;
        DMatrixRMaj picked = new DMatrixRMaj(rows.length, p);
        for (int i = 0; i < rows.length; i++) {
            if (rows[i] < 0) {
                Arrays.fill(picked.data, i * p, (i + 1) * p, Double.NaN);
            } else {
                System.arraycopy(cells, rows[i] * p, picked.data, i * p, p);
            }
        }
        return derived(newIds, features, LazyMatrix.of(picked));
    }

    /** Returns the listed columns under the given names. */
    View columns(int[] positions, List<String> names) {
        return Arrays.equals(positions, Matrices.indices(features()))
                ? this
                : new View(
                        name,
                        ids,
                        names,
                        values instanceof SparseRows sparse
                                ? sparse.selectColumns(positions)
                                : LazyMatrix.of(Matrices.columns(sharedValues(), positions)),
                        summary.select(positions),
                        confounds,
                        stage);
    }

    View withSummary(ColumnSummary other) {
        return new View(name, ids, features, values, other, confounds, stage);
    }

    private View derived(List<String> newIds, List<String> names, LazyMatrix cells) {
        return new View(name, newIds, names, cells, summarize(cells), confounds, stage);
    }

    private static ColumnSummary summarize(LazyMatrix cells) {
        return cells instanceof SparseRows sparse
                ? ColumnSummary.of(sparse)
                : ColumnSummary.of(cells.findStorage().orElseThrow());
    }

    private void requireFinite() {
        for (int j = 0; j < values.columns(); j++) {
            if (!Double.isFinite(summary.scatters()[j])) {
                int worst = 0;
                for (int i = 0; i < values.rows(); i++) {
                    worst = Math.abs(get(i, j)) > Math.abs(get(worst, j)) || Double.isNaN(get(worst, j)) ? i : worst;
                }
                throw new BadInputException(cell(worst, j) + " is " + get(worst, j)
                        + ". Values must be finite and small enough to square; correct it or mark it as missing.");
            }
        }
    }

    private String cell(int row, int column) {
        return cell(row, column, 0);
    }

    private String cell(int row, int column, long firstRow) {
        return "View \"" + name + "\": the value of "
                + (hasIds() ? "sample \"" + ids.get(row) + "\"" : "row " + (firstRow + row + 1)) + " in column "
                + (column + 1)
                + " (\"" + features.get(column) + "\")";
    }

    private static List<String> distinct(String view, String kind, List<String> labels, int expected) {
        if (labels.size() != expected) {
            throw new BadInputException(
                    "View \"" + view + "\" needs " + expected + " " + kind + " labels, not " + labels.size() + ".");
        }
        Map<String, Integer> positions = labels instanceof Labels ? Map.of() : Labels.positions(labels);
        for (int i = 0; i < expected && !positions.isEmpty(); i++) {
            int first = positions.getOrDefault(labels.get(i), i);
            if (first != i) {
                throw new BadInputException("View \"" + view + "\": " + kind + " " + (first + 1) + " and " + kind + " "
                        + (i + 1) + " are both \"" + labels.get(i) + "\". Each " + kind + " must be unique.");
            }
        }
        return Labels.copyOf(labels);
    }
}
