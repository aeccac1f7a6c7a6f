package parallax.cca;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.BadInputException;
import parallax.cca.internal.data.Association;
import parallax.cca.internal.outcome.CrossFitting;
import parallax.cca.internal.outcome.OutcomeCoding;
import parallax.cca.internal.outcome.OutcomePredictor;
import parallax.cca.internal.outcome.SourcePredictions;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.CentredRows;

/**
 * The immutable result of a fit. Whatever depends on data takes them as an argument, prepares them as in training, finds
 * views and features by name, and allows views to be absent.
 */
public abstract class FittedModel {
    /** {@link #calibrateOutcome} replaces it once, before the fit is returned. */
    private volatile FitRecord record;

    /** Creates a model from {@link FitContext#finish}. */
    protected FittedModel(FitRecord record) {
        this.record = record;
    }

    /** Returns the number of components, which can be under the number asked for. */
    public abstract int components();

    /** Returns a view's weights in the data's units: a row for each feature, a column for each component. */
    public abstract Table weights(String view);

    /** Returns a new matrix of the scores from this one view. Rows of samples that lack it are ignored. */
    protected abstract DMatrixRMaj viewScores(View data);

    /**
     * Writes the mean and sd that the model expects of the cells of a view that {@code data} lack, on the fitted scale.
     * Both matrices start as zeros, and the other cells are ignored.
     */
    protected abstract void forecast(Views data, String view, DMatrixRMaj means, DMatrixRMaj sds);

    /** Writes the ends of the central intervals of the cells that {@link #forecast} does. By default they are those of a normal. */
    protected void computeInterval(Views data, String view, double level, DMatrixRMaj lower, DMatrixRMaj upper) {
        DMatrixRMaj sds = lower.createLike();
        forecast(data, view, lower, sds);
        scaling(view).refineForecasts(data, lower, sds);
        double halfWidth = Prediction.computeHalfWidth(level);
        CommonOps_DDRM.add(lower, halfWidth, sds, upper);
        CommonOps_DDRM.addEquals(lower, -halfWidth, sds);
    }

    /** Adds the "kind" of this model, and the values that its class restores it from; an override calls this first. */
    protected abstract void save(ModelState.Builder parameters);

    /** Adds the tables and figures that only this kind of model has; an override calls this first. */
    protected void addOutputs(Views data, Outputs.Builder outputs) {}

    /** Returns the method's name. */
    public final String method() {
        return record.method();
    }

    /** Returns the options that it was fitted with. */
    public final Options options() {
        return record.options();
    }

    /** Returns the seed that it was fitted with. */
    public final long seed() {
        return options().get(Options.SEED);
    }

    /** Returns the number of samples that it was fitted to. */
    public final long samples() {
        return record.samples();
    }

    /** Returns whether the fit met its stopping rule. */
    public final boolean converged() {
        return record.converged();
    }

    /** Returns what the user should know about the fit. */
    public final List<String> warnings() {
        return record.warnings();
    }

    /** Returns the names of the training views, which do not include an outcome. */
    public final List<String> viewNames() {
        return listFittedViews().subList(0, record.scalings().size() - (record.outcome() == null ? 0 : 1));
    }

    /** Returns the name of the {@linkplain Views#withOutcome outcome} that guided the fit, if one did. */
    public final Optional<String> outcome() {
        return Optional.ofNullable(record.outcome())
                .map(predictor -> predictor.coding().name());
    }

    /** Returns the classes of a categorical outcome that training had; otherwise none. */
    public final List<String> classes() {
        return outcome().isEmpty() ? List.of() : getPredictor().coding().classes();
    }

    /** Returns a view's training features, means and scales. */
    public final Scaling scaling(String view) {
        return record.scalings().get(indexOf(view));
    }

    /** Returns the names of the {@linkplain Views#withCoordinates coordinates} that new samples need. */
    public List<String> coordinateNames() {
        return List.of();
    }

    /** Returns the training views for samples that have no data at all. Add whatever else is known of them, such as their coordinates. */
    public final Views createEmptyViews(List<String> ids) {
        return Views.of(viewNames().stream()
                .map(view -> scaling(view).preparation().features().createEmptyView(view, ids))
                .toList());
    }

    /** Returns the scores of the samples, from each view that is given. */
    public Scores transform(Views data) {
        Map<String, Table> byView = new LinkedHashMap<>();
        for (View view : data) {
            Views.indexOf(view.name(), viewNames());
            byView.put(view.name(), scoresOf(view));
        }
        return new Scores(byView, null);
    }

    /** Returns, for each component, the correlation between the views' scores, averaged over all pairs of views. */
    public final double[] score(Views data) {
        return correlations(transform(data));
    }

    /** Returns what {@link #score} makes of the scores. */
    protected double[] correlations(Scores scores) {
        return scores.correlations();
    }

    /** Returns the correlation, in {@code data}, of each of a view's features with that view's scores. */
    public final Table loadings(Views data, String view) {
        return scaling(view).byFeature(association(data.get(view)).correlations());
    }

    /** Returns, for each component, the share of a view's variance on the fitted scale that its score explains. A Bayesian
     * model gives the shares that it implies, whatever the data. */
    public final double[] varianceExplained(Views data, String view) {
        return impliedShares(view).orElseGet(() -> association(data.get(view)).varianceExplained());
    }

    /** Returns the shares of variance that the model itself implies, if they are to stand for those in the data. */
    protected Optional<double[]> impliedShares(String view) {
        return Optional.empty();
    }

    /**
     * Predicts a view from the others, with the effects of its confounds. What {@code data} holds of it is ignored. The {@code target} may also be the
     * {@link #outcome}, which gets no effect of confounds. If that is categorical, the mean is a probability for each of the {@link #classes}.
     */
    public final Prediction predict(Views data, String target) {
        return expected(data.without(scaling(target).view()), target);
    }

    /** Returns each sample's most probable class of a categorical {@link #outcome}. */
    public final List<String> classify(Views data) {
        if (classes().isEmpty()) {
            throw new BadInputException("The model has no classes. Fit it with a categorical `outcome`.");
        }
        return predict(data, outcome().orElseThrow()).findMostProbable();
    }

    /** Fills the missing values of a view, which may be absent, from all that is given. Known cells keep their values, with sd 0. */
    public final Prediction impute(Views data, String view) {
        Prediction expected = expected(data, view);
        return new Prediction(
                fillMissing(data, view, expected.mean(), known -> known),
                fillMissing(data, view, expected.sd(), known -> 0));
    }

    /** Returns the intervals that hold the cells of {@link #predict} with probability {@code level}, such as 0.9. */
    public final Prediction.Interval predictInterval(Views data, String target, double level) {
        return findInterval(data.without(scaling(target).view()), target, level);
    }

    /** Returns the intervals that hold the cells of {@link #impute} with probability {@code level}. Both ends of a known cell are its value. */
    public final Prediction.Interval imputeInterval(Views data, String view, double level) {
        Prediction.Interval interval = findInterval(data, view, level);
        return new Prediction.Interval(
                fillMissing(data, view, interval.lower(), known -> known),
                fillMissing(data, view, interval.upper(), known -> known));
    }

    /** Returns what the user should know about applying the model to these views of {@code data}. */
    public final List<String> warningsFor(Views data, List<String> views) {
        return Stream.concat(
                        views.stream().flatMap(view -> scaling(view).confounds().warnings(data).stream()),
                        findWarnings(data).stream())
                .distinct()
                .toList();
    }

    /** Returns the warnings about {@code data} that only this kind of model has. */
    protected List<String> findWarnings(Views data) {
        return List.of();
    }

    /** Returns the model as plain values, from which a file format can save it. */
    public final ModelState state() {
        ModelState.Builder parameters = ModelState.builder();
        save(parameters);
        return record.state().part("parameters", parameters.build()).build();
    }

    /** Returns all tables and summary figures for {@code data}, which are normally the training views. */
    public final Outputs outputs(Views given) {
        List<View> prepared = new ArrayList<>();
        given.forEach(view -> prepared.add(scaling(view.name()).prepare(view)));
        Views data = given.replacing(prepared);
        Outputs.Builder outputs = new Outputs.Builder();
        Scores scores = transform(data);
        Map<String, double[]> explained = new LinkedHashMap<>();
        for (String view : data.names()) {
            Association association = scaling(view).associate(data.get(view), scores.view(view));
            outputs.table("weights_" + view, weights(view))
                    .table("loadings_" + view, scaling(view).byFeature(association.correlations()));
            explained.put(view, impliedShares(view).orElseGet(association::varianceExplained));
        }
        scores.tables().forEach(outputs::table);
        outputs.figure("method", method())
                .figure("options", options().toMap())
                .figure("seed", seed())
                .figure("samples", samples())
                .figure("components", components())
                .figure("converged", converged())
                .figure("warnings", warnings())
                .figure("correlations", correlations(scores))
                .figure("variance_explained", explained);
        addOutputs(data, outputs);
        return outputs.build();
    }

    /** Returns a view's rows on the fitted scale, for a model that needs all of a row's cells or none. */
    protected final CentredRows prepareWholeRows(View data) {
        Scaling scaling = scaling(data.name());
        if (!scaling.imputesCells()) {
            data.requireWholeRows("this fit of " + method());
        }
        return scaling.lazily(data);
    }

    /** Returns a view's position among the training views. An outcome follows the last. */
    protected final int indexOf(String view) {
        return Views.indexOf(view, listFittedViews());
    }

    /** Completes the predictor of the outcome from refits, which depend on what this fit chose. */
    final void calibrateOutcome(CrossFitting folds, CrossFitting.FoldPredictor foldPredictor) {
        List<String> warnings = new ArrayList<>(warnings());
        OutcomePredictor predictor = folds.calibrate(getPredictor().coding(), foldPredictor, warnings::add);
        record = new FitRecord(method(), options(), samples(), record.scalings(), converged(), warnings, predictor);
    }

    /** Returns the uncalibrated predictions of the coded outcome from each view of {@code data} alone, and from all together. */
    final SourcePredictions predictBySource(Views data) {
        List<String> names = viewNames();
        data.names().forEach(view -> Views.indexOf(view, names));
        OutcomeCoding coding = getPredictor().coding();
        List<DMatrixRMaj> bySource = new ArrayList<>();
        for (int[] source : SourcePredictions.listSources(names.size())) {
            List<String> needed = Arrays.stream(source).mapToObj(names::get).toList();
            DMatrixRMaj cells = allocateCells(data, coding.name());
            int[] rows = data.findRowsWith(needed);
            Arrays.fill(cells.data, Double.NaN);
            if (rows.length > 0) {
                Views given = data.replacing(needed.stream().map(data::get).toList());
                DMatrixRMaj means = cells.createLike();
                forecast(given, coding.name(), means, cells.createLike());
                Matrices.setRows(
                        cells, rows, Matrices.rows(scaling(coding.name()).restore(means), rows));
            }
            bySource.add(cells);
        }
        return new SourcePredictions(coding, bySource);
    }

    @Override
    public String toString() {
        return method() + " of " + viewNames() + ": " + components() + " components from " + samples() + " samples";
    }

    private List<String> listFittedViews() {
        return record.scalings().stream().map(Scaling::view).toList();
    }

    private OutcomePredictor getPredictor() {
        return Objects.requireNonNull(record.outcome());
    }

    private boolean isOutcome(String view) {
        return outcome().equals(Optional.of(view));
    }

    private Prediction predictOutcome(Views data) {
        OutcomePredictor.Moments moments = getPredictor().predict(predictBySource(data));
        List<String> columns = classes().isEmpty() ? List.of(outcome().orElseThrow()) : classes();
        return new Prediction(
                Table.of("id", data.ids(), columns, moments.means()),
                Table.of("id", data.ids(), columns, moments.sds()));
    }

    private Prediction expected(Views data, String view) {
        if (isOutcome(view)) {
            return predictOutcome(data);
        }
        DMatrixRMaj means = allocateCells(data, view);
        DMatrixRMaj sds = means.createLike();
        forecast(data, view, means, sds);
        scaling(view).refineForecasts(data, means, sds);
        CommonOps_DDRM.multCols(sds, scaling(view).scales());
        DMatrixRMaj restored = restoreScale(data, view, means);
        scaling(view).preparation().findLog().ifPresent(log -> log.invertMoments(restored, sds));
        return new Prediction(labelCells(data, view, restored), labelCells(data, view, sds));
    }

    private Prediction.Interval findInterval(Views data, String view, double level) {
        if (!(level > 0 && level < 1)) {
            throw new BadInputException(
                    "The level of an interval must be between 0 and 1, such as 0.9, not " + level + ".");
        }
        if (isOutcome(view)) {
            if (!classes().isEmpty()) {
                throw new BadInputException(
                        "Outcome \"" + view + "\" is categorical, so it has probabilities and no interval.");
            }
            return predictOutcome(data).toNormalInterval(level);
        }
        DMatrixRMaj lower = allocateCells(data, view);
        DMatrixRMaj upper = lower.createLike();
        computeInterval(data, view, level, lower, upper);
        return new Prediction.Interval(toDataUnits(data, view, lower), toDataUnits(data, view, upper));
    }

    private DMatrixRMaj allocateCells(Views data, String view) {
        int featureCount = scaling(view).featureNames().size();
        Heap.require(
                6.0 * data.samples() * featureCount,
                "Predicting view \"" + view + "\"",
                "Take fewer samples at a time.");
        return new DMatrixRMaj(data.samples(), featureCount);
    }

    private Table toDataUnits(Views data, String view, DMatrixRMaj quantiles) {
        DMatrixRMaj cells = restoreScale(data, view, quantiles);
        scaling(view).preparation().findLog().ifPresent(log -> log.invertQuantiles(cells));
        return labelCells(data, view, cells);
    }

    /** Undoes the scaling and the removal of confounds, but no logarithm. */
    private DMatrixRMaj restoreScale(Views data, String view, DMatrixRMaj fitted) {
        DMatrixRMaj cells = scaling(view).restore(fitted);
        scaling(view).preparation().addEffects(data, cells);
        return cells;
    }

    private Table labelCells(Views data, String view, DMatrixRMaj cells) {
        return Table.of("id", data.ids(), scaling(view).featureNames(), cells);
    }

    private Table scoresOf(View given) {
        View view = scaling(given.name()).prepare(given);
        DMatrixRMaj scores = viewScores(view);
        for (int i = 0; !view.isComplete() && i < scores.numRows; i++) {
            if (view.isAbsent(i)) {
                Arrays.fill(scores.data, i * scores.numCols, (i + 1) * scores.numCols, Double.NaN);
            }
        }
        return Table.ofComponents("id", view.ids(), scores);
    }

    private Association association(View view) {
        Scaling scaling = scaling(view.name());
        View prepared = scaling.prepare(view);
        return scaling.associate(prepared, scoresOf(prepared));
    }

    /** Keeps the view's shape. A feature that the model does not use keeps its missing values too. */
    private Table fillMissing(Views data, String name, Table expected, DoubleUnaryOperator mapKnown) {
        if (!data.names().contains(name)) {
            return expected;
        }
        View view = scaling(name).preparation().toPredictedUnits(data.get(name));
        int[] modelled = scaling(name).preparation().features().findIn(view);
        DMatrixRMaj cells = view.values();
        Arrays.setAll(
                cells.data,
                cell -> Double.isNaN(cells.data[cell]) ? Double.NaN : mapKnown.applyAsDouble(cells.data[cell]));
        for (int i = 0; i < cells.numRows; i++) {
            for (int j = 0; j < modelled.length; j++) {
                if (Double.isNaN(cells.get(i, modelled[j]))) {
                    cells.set(i, modelled[j], expected.get(i, j));
                }
            }
        }
        return Table.of("id", view.ids(), view.featureNames(), cells);
    }
}
