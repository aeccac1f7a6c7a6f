package parallax.internal.rows.linear;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.internal.rows.RowData;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.CentredRows;
import parallax.numerics.internal.statistics.Grouping;

/** Rows of data, grouped by which of their cells are observed and by their {@link Stratum}, since such rows share their posterior covariance. */
public final class MissingnessPatterns {
    private static final int CELLS_PER_BATCH = 1 << 16;
    private static final int MIN_ROWS_PER_BATCH = 32;

    private final int rows;
    private final List<Source> sources;
    private final boolean hasNormalPrior;
    private final List<Group> groups = new ArrayList<>();

    /**
     * One view of the data, with NaN in its missing cells.
     *
     * @param view its position in the model
     * @param usable the features that count
     * @param sharesCovariance false where the covariance of a row's factors depends on its values too
     */
    public record Source(
            int view,
            CentredRows values,
            boolean complete,
            BitSet usable,
            boolean sharesCovariance,
            ConfoundEffects.@Nullable Offsets offsets) {}

    /** Some rows with the same missing cells. It leaves out the views that they lack. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Batch(int[] rows, List<Cells> views, Stratum stratum) {
        public Batch(int[] rows, List<Cells> views) {
            this(rows, views, Stratum.ONLY);
        }
    }

    /**
     * The observed features of one view, and their values with a column for each.
     *
     * @param offsets what confounds add to f in each cell; null if nothing, or if Gaussian values are already free of it
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Cells(
            int view,
            int[] features,
            DMatrixRMaj values,
            @Nullable DMatrixRMaj offsets) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Group(int[] rows, Pattern pattern) {}

    private record Pattern(List<BitSet> observed, Stratum stratum) {}

    public MissingnessPatterns(List<Source> sources, int rows) {
        this(sources, rows, null, true);
    }

    /** {@code strata} gives the stratum of a row, and is null if there is only one. Without {@code hasNormalPrior}, no rows share a covariance. */
    private MissingnessPatterns(
            List<Source> sources, int rows, @Nullable IntFunction<Stratum> strata, boolean hasNormalPrior) {
        this.rows = rows;
        this.hasNormalPrior = hasNormalPrior;
        this.sources = sources;
        if (strata == null && sources.stream().allMatch(Source::complete)) {
            split(new Pattern(observedIn(0), Stratum.ONLY), Matrices.indices(rows));
            return;
        }
        List<Pattern> patterns = IntStream.range(0, rows)
                .mapToObj(row -> new Pattern(observedIn(row), strata == null ? Stratum.ONLY : strata.apply(row)))
                .toList();
        Grouping.groupByKey(rows, patterns::get).forEach(members -> split(patterns.get(members[0]), members));
    }

    /** New rows as a model sees them. */
    public static MissingnessPatterns of(RowData data, FactorModel model, ConfoundEffects effects) {
        List<Source> sources = new ArrayList<>();
        for (RowData.Cells cells : data.cells()) {
            ViewParameters parameters = model.views().get(cells.table());
            sources.add(new Source(
                    cells.table(),
                    cells.values(),
                    cells.isComplete(),
                    parameters.varying(),
                    parameters.likelihood() == CellLikelihood.GAUSSIAN,
                    effects.findOffsets(cells.table(), data.covariates())));
        }
        return new MissingnessPatterns(
                sources,
                data.rowCount(),
                model.variation() == null ? null : Stratum.read(data),
                !model.hasHalfNormalScores());
    }

    public int rows() {
        return rows;
    }

    /** Passes every row on, in batches and in parallel. Only the batches at work are in memory. */
    public void forEach(Consumer<Batch> action) {
        forEach(1, action);
    }

    /** Passes on one batch in every {@code stride}. */
    public void forEach(int stride, Consumer<Batch> action) {
        Parallel.forEach(
                (groups.size() + stride - 1) / stride, index -> action.accept(batchOf(groups.get(index * stride))));
    }

    /** The number of cells in the views that are not Gaussian, whose rows each take an iteration. */
    public double countIteratedCells() {
        return (double) rows
                * sources.stream()
                        .filter(source -> !source.sharesCovariance)
                        .mapToInt(source -> source.usable.cardinality())
                        .sum();
    }

    private List<BitSet> observedIn(int row) {
        List<BitSet> pattern = new ArrayList<>();
        for (Source source : sources) {
            BitSet observed = source.usable;
            if (!source.complete) {

                double[] cells = source.values.toMatrix(new LazyMatrix.Block(row, 1, 0, source.values.columns())).data;
                observed = Grouping.findPattern(cells.length, j -> !Double.isNaN(cells[j]));
                observed.and(source.usable);
            }
            pattern.add(observed);
        }
        return pattern;
    }

    private void split(Pattern pattern, int[] members) {
        List<BitSet> observed = pattern.observed;
        boolean together = hasNormalPrior
                && IntStream.range(0, sources.size())
                        .allMatch(i -> sources.get(i).sharesCovariance
                                || observed.get(i).isEmpty());
        int width = sources.stream().mapToInt(source -> source.values.columns()).sum();
        int size = together ? Math.max(MIN_ROWS_PER_BATCH, CELLS_PER_BATCH / Math.max(1, width)) : 1;
        for (int first = 0; first < members.length; first += size) {
            groups.add(new Group(Arrays.copyOfRange(members, first, Math.min(members.length, first + size)), pattern));
        }
    }

    private Batch batchOf(Group group) {
        int[] picked = group.rows;
        List<Cells> views = new ArrayList<>();
        for (int i = 0; i < sources.size(); i++) {
            int[] features = group.pattern.observed.get(i).stream().toArray();
            if (features.length > 0) {
                Source source = sources.get(i);
                DMatrixRMaj all = source.values.select(picked).toMatrix();
                DMatrixRMaj values = features.length == all.numCols ? all : Matrices.columns(all, features);
                DMatrixRMaj offsets = source.offsets == null ? null : source.offsets.select(picked, features);
                if (offsets != null && source.sharesCovariance) {
                    CommonOps_DDRM.subtractEquals(values, offsets);
                    offsets = null;
                }
                views.add(new Cells(source.view, features, values, offsets));
            }
        }
        return new Batch(picked, views, group.pattern.stratum);
    }
}
