package parallax.cca;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.cca.internal.data.Association;
import parallax.cca.internal.data.ColumnSummary;
import parallax.cca.internal.data.LogTransform;
import parallax.cca.internal.imputation.Imputer;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.CentredRows;

/**
 * How one view is transformed, filtered, freed of confounds, centred and scaled: learnt from the observed training cells, and applied to any rows. The
 * <em>fitted scale</em> is (x - mean) / scale, where means are 0 without centring and scales 1 without standardising.
 */
public final class Scaling {
    private final String view;
    private final Preparation preparation;
    private final double[] means;
    private final double[] scales;
    private final double[] variances;
    private final @Nullable Imputer imputer;

    private Scaling(String view, Preparation preparation, double[] means, double[] scales, double[] variances) {
        this(view, preparation, means, scales, variances, null);
    }

    private Scaling(
            String view,
            Preparation preparation,
            double[] means,
            double[] scales,
            double[] variances,
            @Nullable Imputer imputer) {
        this.imputer = imputer;
        this.view = view;
        this.preparation = preparation;
        this.means = means;
        this.scales = scales;
        this.variances = variances;
    }

    /** Learns from {@code view}. Deviations have divisor n - 1 and are about zero without centring; 0 counts as 1. */
    public static Scaling of(View view, boolean center, boolean standardize) {
        return of(view, 1, center, standardize);
    }

    /** Learns from rows that each count {@code rowWeight} times. */
    public static Scaling of(View view, double rowWeight, boolean center, boolean standardize) {
        return of(Preparation.none(view), view, rowWeight, center, standardize);
    }

    static Scaling of(Preparation preparation, View view, double rowWeight, boolean center, boolean standardize) {
        ColumnSummary summary = view.summary();
        int p = view.features();
        double[] scales = Vectors.filled(p, 1);
        double[] variances = new double[p];
        for (int j = 0; j < p; j++) {
            double offset = center ? 0 : summary.means()[j];
            double count = summary.counts()[j];
            variances[j] =
                    rowWeight * (summary.scatters()[j] + count * offset * offset) / Math.max(1, rowWeight * count - 1);
            if (standardize && variances[j] > 0) {
                scales[j] = Math.sqrt(variances[j]);
                variances[j] = 1;
            }
        }
        return new Scaling(view.name(), preparation, center ? summary.means() : new double[p], scales, variances);
    }

    /** Returns this scaling about other means, such as those of a robust fit. */
    public Scaling withMeans(double[] newMeans) {
        return new Scaling(view, preparation, newMeans.clone(), scales, variances, imputer);
    }

    /** Returns the scaling that prepares a view in the same way, and then neither centres nor scales it. */
    public Scaling unscaled() {
        int p = means.length;
        return new Scaling(
                view,
                preparation,
                new double[p],
                Vectors.filled(p, 1),
                Vectors.product(variances, Vectors.product(scales, scales)));
    }

    /** Returns this scaling with the confounds of {@code training} coded as covariates. Nothing is subtracted for them. */
    public Scaling withCovariates(View training) {
        return new Scaling(
                view,
                new Preparation(
                        preparation.features(),
                        ConfoundCoding.learn(view, training.confounds()),
                        null,
                        preparation.transform()),
                means,
                scales,
                variances);
    }

    /** Returns the name of the view. */
    public String view() {
        return view;
    }

    /** Returns the training features, in the order of every array here. */
    public List<String> featureNames() {
        return preparation.features().names();
    }

    /** Returns whether the logarithm of the view is fitted. Means, scales and weights then refer to that, or to its log-ratios. */
    public boolean isLogarithmic() {
        return preparation.findLog().isPresent();
    }

    /** Returns whether the view is fitted, and predicted, as centred log-ratios. */
    public boolean isLogRatio() {
        return preparation.findLog().filter(LogTransform::isCentred).isPresent();
    }

    /** Returns the view's confounds, which may be none. */
    public ConfoundCoding confounds() {
        return preparation.coding();
    }

    /** Returns what is subtracted from each feature. */
    public double[] means() {
        return means.clone();
    }

    /** Returns what each feature is divided by. */
    public double[] scales() {
        return scales.clone();
    }

    /** Returns each feature's training variance on the fitted scale: exactly 0 for a constant. */
    public double[] variances() {
        return variances.clone();
    }

    /** Returns the training features of {@code data}, found by name, on the fitted scale. Missing cells stay NaN, unless it {@link #imputesCells}. */
    public DMatrixRMaj apply(View data) {
        return lazily(data).toMatrix();
    }

    /** Returns what {@link #apply} does, without making a copy. */
    public CentredRows lazily(View data) {
        View prepared = prepare(data);
        return CentredRows.of(
                imputer != null && data.hasPartlyMissingRows()
                        ? LazyMatrix.of(imputer.fill(prepared.cells()))
                        : prepared.cells(),
                means,
                inverseScales());
    }

    /** Returns whether the missing cells of a partly observed row are filled from the rest of that row. */
    public boolean imputesCells() {
        return imputer != null;
    }

    /** Returns what {@link #apply} does as a sparse matrix, if {@code data} is sparse and this scaling neither centres nor scales. */
    public Optional<SparseRows> findSparseValues(View data) {
        return Vectors.maxAbs(means) == 0 && Arrays.stream(scales).allMatch(scale -> scale == 1)
                ? data.findSparseValues().flatMap(stored -> prepare(data).findSparseValues())
                : Optional.empty();
    }

    /** Returns the number of cells that {@code data} has of each training feature. */
    public double[] countObserved(View data) {
        ColumnSummary summary = data.summary();
        return Arrays.stream(
                        data.isPrepared()
                                ? Matrices.indices(data.features())
                                : preparation.features().findIn(data))
                .mapToDouble(j -> summary.counts()[j])
                .toArray();
    }

    /** Returns rows on the fitted scale in the data's units, without any effect of confounds. */
    public DMatrixRMaj restore(DMatrixRMaj rows) {
        DMatrixRMaj restored = Matrices.scaledColumns(rows, scales);
        for (int i = 0; i < rows.numRows; i++) {
            Vectors.addScaled(1, means, 0, restored.data, i * means.length, means.length);
        }
        return restored;
    }

    /** Returns, in the data's units and labelled, weights w that give scores as x w on the fitted scale. */
    public Table projectionInDataUnits(DMatrixRMaj weights) {
        return byFeature(Matrices.scaledRows(inverseScales(), weights));
    }

    /** Returns, in the data's units and labelled, a matrix W that gives rows as W z on the fitted scale. */
    public Table generatorInDataUnits(DMatrixRMaj w) {
        return byFeature(Matrices.scaledRows(scales, w));
    }

    /** Returns the correlation, in {@code data}, of each training feature with each column of its scores. */
    public Table loadings(View data, Table scores) {
        return byFeature(associate(data, scores).correlations());
    }

    /** Labels a matrix that has a row for each feature and a column for each component. */
    public Table byFeature(DMatrixRMaj values) {
        return Table.ofComponents("feature", featureNames(), values);
    }

    /** Returns the training features of {@code data}, with the effects of confounds removed. */
    View prepare(View data) {
        return preparation.apply(data);
    }

    Association associate(View data, Table scores) {
        View prepared = prepare(data);
        return new Association(prepared.cells(), prepared.summary(), scales, scores.toMatrix());
    }

    /** Returns this scaling for a training view that {@code learnt} has {@code filled}. The scales stay those of the observed cells. */
    Scaling withImputer(Imputer learnt, View observed, View filled, boolean center) {
        if (observed.isComplete()) {
            return new Scaling(view, preparation, means, scales, variances, learnt);
        }
        Scaling unit = of(preparation, filled, 1, center, false);
        double[] inverses = inverseScales();
        return new Scaling(
                view,
                preparation,
                unit.means,
                scales,
                Vectors.product(unit.variances, Vectors.product(inverses, inverses)),
                learnt.withSummaries(observed.summary(), filled.summary()));
    }

    /** Corrects a view's forecasts from the other views, on the fitted scale, for filled training cells and for its own cells in {@code data}. */
    void refineForecasts(Views data, DMatrixRMaj forecasts, DMatrixRMaj sds) {
        if (imputer != null) {
            imputer.addLostVariances(sds, scales);
            if (data.names().contains(view) && data.get(view).hasPartlyMissingRows()) {
                imputer.refineForecasts(prepare(data.get(view)).cells(), means, scales, forecasts, sds);
            }
        }
    }

    Preparation preparation() {
        return preparation;
    }

    Scaling dividedAsAWhole(ViewScale scale) {
        if (scale == ViewScale.NONE) {
            return this;
        }
        long varying = Arrays.stream(variances).filter(variance -> variance > 0).count();
        return dividedBy(Vectors.sum(variances) / (scale == ViewScale.MEAN ? varying : 1));
    }

    /** Returns the scaling under which every variance is divided by {@code unit}. */
    Scaling dividedBy(double unit) {
        return new Scaling(
                view,
                preparation,
                means,
                Vectors.scale(Math.sqrt(unit), scales()),
                Vectors.scale(1 / unit, variances()),
                imputer);
    }

    ModelState state() {
        ModelState.Builder state = ModelState.builder().text("name", view);
        preparation.save(state);
        if (imputer != null) {
            state.part("imputer", imputer.toState());
        }
        return state.vector("means", means)
                .vector("scales", scales)
                .vector("variances", variances)
                .build();
    }

    static Scaling restore(ModelState state) {
        String view = state.text("name");
        Preparation preparation = Preparation.restore(view, state);
        int p = preparation.features().names().size();
        return new Scaling(
                view,
                preparation,
                state.vector("means", p),
                state.vector("scales", p),
                state.vector("variances", p),
                state.has("imputer") ? Imputer.restore(state.part("imputer"), p) : null);
    }

    private double[] inverseScales() {
        double[] inverses = new double[scales.length];
        for (int j = 0; j < inverses.length; j++) {
            inverses[j] = 1 / scales[j];
        }
        return inverses;
    }
}
