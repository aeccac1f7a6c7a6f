package parallax.cca.bayesian;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.ConfoundCoding;
import parallax.cca.FitRecord;
import parallax.cca.Scaling;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.bayesian.BayesianEstimator.ModelDefinition;
import parallax.cca.bayesian.internal.smooth.FourierBasis;
import parallax.cca.bayesian.internal.smooth.SampleInputs;
import parallax.cca.bayesian.submodel.ObservationModel;
import parallax.distribution.Distribution;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.internal.rows.IntegratedInference;
import parallax.internal.rows.ParameterDraws;
import parallax.internal.rows.RowData;
import parallax.internal.rows.RowInference;
import parallax.internal.rows.RowTemplate.Input;
import parallax.internal.rows.linear.ClosedFormInference;
import parallax.internal.rows.linear.ConfoundEffects;
import parallax.internal.rows.linear.Estimates;
import parallax.internal.rows.linear.SavedEstimates;
import parallax.model.Site;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.linalg.Matrices;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * All that a fit keeps in order to score, predict and impute new rows.
 *
 * @param estimates the linear parameters, which are the whole model if {@code integrated} is null
 * @param variant null for a built-in model whose rows have a closed form
 * @param integrated null if the rows have a closed form
 * @param basis null unless the model uses the samples' coordinates
 */
record RowPredictor(
        Estimates estimates,
        ConfoundEffects effects,
        @Nullable VariantModel variant,
        @Nullable Integrated integrated,
        @Nullable FourierBasis basis) {
    private static final String BASIS_KEY = "fourier_basis";

    /** The numbers with which a {@link VariantModel}'s rows are integrated, and the inference that holds them. */
    record Integrated(ParameterDraws parameters, DMatrixRMaj selection, IntegratedInference inference) {
        static Integrated of(VariantModel variant, ParameterDraws parameters, DMatrixRMaj selection) {
            List<int[]> columns =
                    variant.schemas().stream().map(ViewSchema::varying).toList();
            return new Integrated(
                    parameters, selection, new IntegratedInference(variant.rows(), parameters, columns, selection));
        }
    }

    /** Reads what {@link #save} wrote. {@code source} is the model of a variant, if that was supplied. */
    static RowPredictor restore(FitRecord record, ModelState state, @Nullable ModelDefinition source) {
        int[] featureCounts = record.scalings().stream()
                .mapToInt(scaling -> scaling.featureNames().size())
                .toArray();
        int[] covariateCounts = record.scalings().stream()
                .mapToInt(scaling -> scaling.confounds().width())
                .toArray();
        Estimates estimates = SavedEstimates.restore(state, featureCounts);
        FourierBasis basis = state.has(BASIS_KEY) ? FourierBasis.restore(state.part(BASIS_KEY)) : null;
        VariantModel variant = state.has(VariantModel.KEY)
                ? VariantModel.restore(record, state.part(VariantModel.KEY), source, basis)
                : null;
        Integrated integrated = variant != null && state.has("row_parameters")
                ? Integrated.of(
                        variant,
                        ParameterDraws.restore(state.part("row_parameters"), variant.rows()),
                        state.matrix(
                                "selection", ModelState.ANY, estimates.mean().factors()))
                : null;
        return new RowPredictor(
                estimates, ConfoundEffects.restore(state, featureCounts, covariateCounts), variant, integrated, basis);
    }

    /** The rows of some of the views that have these scalings, on the fitted scale. Without a basis, closed forms ignore the coordinates. */
    static RowData read(Views views, List<Scaling> scalings, @Nullable FourierBasis basis) {
        return read(views, scalings, basis, coding -> coding.design(views));
    }

    static RowData read(
            Iterable<View> views,
            List<Scaling> scalings,
            @Nullable FourierBasis basis,
            Function<ConfoundCoding, DMatrixRMaj> code) {
        List<String> names = scalings.stream().map(Scaling::view).toList();
        List<RowData.Cells> cells = new ArrayList<>();
        for (View view : views) {
            int index = names.indexOf(view.name());
            cells.add(new RowData.Cells(index, scalings.get(index).lazily(view), view.isComplete()));
        }
        cells.sort(Comparator.comparingInt(RowData.Cells::table));
        View any = views.iterator().next();
        return new RowData(
                any.samples(),
                cells,
                (kind, index) -> kind == Input.COVARIATES
                        ? code.apply(scalings.get(index).confounds())
                        : SampleInputs.readMatrix(kind, any, scalings.get(index).confounds(), basis));
    }

    void save(ModelState.Builder state) {
        SavedEstimates.save(estimates, state);
        effects.save(state);
        if (basis != null) {
            state.part(BASIS_KEY, basis.toState());
        }
        if (variant != null) {
            state.part(VariantModel.KEY, variant.toState());
        }
        if (integrated != null) {
            state.part("row_parameters", integrated.parameters.toState()).matrix("selection", integrated.selection);
        }
    }

    RowInference inference() {
        return integrated == null ? new ClosedFormInference(estimates, effects) : integrated.inference;
    }

    /** The kind of data in the view at {@code index}. */
    Likelihood getKind(int index) {
        return integrated == null
                ? Likelihood.of(ObservationModel.valueOf(
                        estimates.mean().views().get(index).likelihood().name()))
                : Likelihood.ofSupport(
                        integrated.inference.getSite(index).distribution().support());
    }

    /** Refuses cells of a view that its likelihood rules out, or cannot integrate over. */
    void check(int index, View view, Scaling scaling) {
        getKind(index).requireAllowed(view, scaling);
        if (integrated == null) {
            return;
        }
        Site.Observed site = integrated.inference.getSite(index);
        Distribution distribution = site.distribution();
        if (!distribution.eventShape().isScalar()) {
            if (view.hasPartlyMissingRows() && site.present().shape().rank() < 2) {
                throw new BadInputException("View \"" + view.name()
                        + "\" has rows with some missing cells, and in this model its likelihood, "
                        + distribution.name() + ", takes whole rows. Mark all of each such row as missing.");
            }
        } else if (!distribution.support().equals(Support.real())) {
            ViewSchema schema = Objects.requireNonNull(variant).schemas().get(index);
            Shape table = Shape.of(Dim.of("sample", view.ids()), schema.feature());
            Expr cells = Expr.of(Tensor.wrap(table, Matrices.columns(scaling.apply(view), schema.varying()).data));
            Expr isOutside = distribution
                    .support()
                    .withKnownBounds()
                    .contains(cells)
                    .complement()
                    .onlyWhere(cells.equalTo(cells));
            int cell = isOutside.value().arranged(table).find(flag -> flag != 0);
            if (cell >= 0) {
                throw new BadInputException("View \"" + view.name() + "\": the value at " + table.labelOf(cell) + " is "
                        + cells.value().cell(cell) + ", but under " + distribution.name() + " it must be "
                        + distribution.support().withKnownBounds() + ". Correct it, or mark it as missing.");
            }
        }
    }
}
