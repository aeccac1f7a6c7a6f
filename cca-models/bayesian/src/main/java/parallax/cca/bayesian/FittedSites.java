package parallax.cca.bayesian;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.alignment.internal.FactorAlignment;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.internal.rows.RowData;
import parallax.internal.rows.RowTemplate;
import parallax.internal.rows.WorkingResponse;
import parallax.internal.rows.linear.GroupParameters;
import parallax.internal.rows.linear.LinearScores;
import parallax.internal.rows.linear.LinearTable;
import parallax.internal.rows.linear.RowVariation;
import parallax.internal.rows.linear.ScoreParameters;
import parallax.internal.structure.FactorStructure;
import parallax.internal.structure.LoadingStructure;
import parallax.numerics.internal.statistics.CentredRows;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** An aligned posterior as a linear factor model: exactly if its rows have a closed form, and otherwise by working responses. */
final class FittedSites {
    private final FactorAlignment alignment;
    private final boolean isAligned;
    private final FactorStructure structure;
    private final List<ViewSites> views = new ArrayList<>();

    /** Empty if the rows have a closed form. */
    private final List<WorkingResponse> responses = new ArrayList<>();

    private final Tensor scoreSds;
    private final @Nullable RowVariation variation;

    /** {@code linear} has the tables of {@code rows}, or is null if those have no closed form. {@code scorePrior} is null unless that form differs between rows. */
    FittedSites(
            FactorStructure structure,
            RowTemplate rows,
            @Nullable List<LinearTable> linear,
            @Nullable LinearScores scorePrior,
            List<TrainingView> training,
            FactorAlignment alignment,
            boolean isAligned) {
        this.structure = structure;
        this.alignment = alignment;
        this.isAligned = isAligned;
        Posterior posterior = alignment.posterior();
        UnaryOperator<Expr> bind =
                value -> rows.bindSites(List.of(value), posterior.trace()).get(0);
        List<GroupParameters> groups = new ArrayList<>();
        for (TrainingView view : training) {
            FactorStructure.Table product = structure.tables().get(views.size());
            LinearTable table;
            if (linear == null) {
                WorkingResponse response = WorkingResponse.estimate(posterior, structure, product);
                responses.add(response);
                table = LinearTable.createGaussian(product.loadings(), Expr.of(response.noise()));
            } else {
                table = linear.get(views.size()).map(bind);
            }
            if (scorePrior != null && !view.data().groups().isScalar()) {
                groups.add(readGroups(view, table));
                table = pool(view, table);
            }
            views.add(new ViewSites(view, structure.factor(), table.withLoadings(alignment.rotate(table.loadings()))));
        }
        variation = scorePrior == null
                ? null
                : new RowVariation(
                        readScores(scorePrior.map(bind), training.get(0).data()), groups);
        if (variation != null) {
            scoreSds = Tensor.of(variation.scores().computePooledSds(), structure.factor());
        } else if (structure.hasStandardScores(posterior.trace())) {
            scoreSds = Tensor.of(1).arranged(Shape.of(structure.factor()));
        } else {
            scoreSds =
                    WorkingResponse.estimateScoreSds(posterior, alignment.rotate(structure.scores()), structure.row());
        }
    }

    Posterior posterior() {
        return alignment.posterior();
    }

    FactorAlignment alignment() {
        return alignment;
    }

    FactorStructure structure() {
        return structure;
    }

    List<ViewSites> views() {
        return views;
    }

    /** The prior of the loadings of the view at {@code index}. */
    LoadingStructure analyzeLoadings(int index) {
        return structure.analyzeLoadings(posterior().trace(), structure.tables().get(index));
    }

    /** Whether the draws were aligned, so that their mean understates the loadings. */
    boolean needsDraws() {
        return isAligned;
    }

    boolean hasClosedForm() {
        return responses.isEmpty();
    }

    /** The sd of each factor's scores. */
    Tensor scoreSds() {
        return scoreSds;
    }

    /** How the parameters of a closed form differ between rows; null if they do not. */
    @Nullable
    RowVariation variation() {
        return variation;
    }

    /** A value with each site at its posterior mean. */
    Tensor evaluateAtMeans(Expr value) {
        Map<Expr, Expr> siteMeans = new HashMap<>();
        Graphs.variables(List.of(value))
                .forEach(site -> siteMeans.put(site, Expr.of(posterior().mean(site))));
        // A switch and its slab are dependent, so their product has a mean of its own.
        Graphs.inOrder(List.of(value)).stream()
                .filter(node -> node.is(Functions.MULTIPLY)
                        && LoadingStructure.of(posterior().trace(), node, structure.factor())
                                        .switches()
                                != null)
                .forEach(product -> siteMeans.put(product, Expr.of(posterior().mean(product))));
        return Graphs.substitute(value, siteMeans).value();
    }

    /** The working responses of the training rows, on the fitted scale. */
    RowData readResponses() {
        List<RowData.Cells> cells = new ArrayList<>();
        for (WorkingResponse response : responses) {
            ViewSchema schema = views.get(cells.size()).view().schema();
            DMatrixRMaj byFeature = schema.scatter(
                    response.cells().toMatrix(Shape.of(schema.feature())).copy(), schema.unit());
            cells.add(new RowData.Cells(
                    cells.size(),
                    CentredRows.of(CommonOps_DDRM.transpose(byFeature, null)),
                    response.cells().find(Double::isNaN) < 0));
        }
        return new RowData(structure.row().size(), cells, (kind, index) -> new DMatrixRMaj(0, 0));
    }

    private static LinearTable pool(TrainingView view, LinearTable byGroup) {
        Dim group = view.data().groups().get(0);
        Expr counts = view.countObservedByGroup();
        return byGroup.pool(counts.dividedBy(counts.sum(group)), group);
    }

    private GroupParameters readGroups(TrainingView view, LinearTable byGroup) {
        ViewSchema schema = view.schema();
        LinearTable pooled = pool(view, byGroup);
        Shape features = Shape.of(schema.feature());
        BiFunction<Tensor, Double, DMatrixRMaj> toMatrix = (cells, scale) ->
                schema.scatter(cells.arranged(features.with(schema.groups())).toMatrix(features), scale);
        return new GroupParameters(
                toMatrix.apply(evaluateAtMeans(byGroup.intercept().minus(pooled.intercept())), schema.unit()),
                toMatrix.apply(posterior().variance(byGroup.intercept()), schema.unit() * schema.unit()),
                toMatrix.apply(evaluateAtMeans(byGroup.noise().dividedBy(pooled.noise())), 1.0),
                toMatrix.apply(view.countObservedByGroup().value(), 1.0));
    }

    private ScoreParameters readScores(LinearScores prior, ViewData view) {
        DMatrixRMaj variances = evaluateAtMeans(prior.variances())
                .arranged(view.groups().with(structure.factor()))
                .toMatrix(view.groups());
        int[] groups = Arrays.stream(view.samples().groupIndices().value().toArray())
                .mapToInt(index -> (int) index)
                .toArray();
        ScoreParameters centred = ScoreParameters.withZeroMean(variances, groups, prior.isHalfNormal());
        return prior.coefficients() == null
                ? centred
                : centred.addMean(
                        posterior(),
                        prior.coefficients(),
                        structure.factor(),
                        view.findCoordinates().orElseThrow().basis().value().toMatrix(Shape.of(view.row())),
                        groups);
    }
}
