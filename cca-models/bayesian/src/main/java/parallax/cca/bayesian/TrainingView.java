package parallax.cca.bayesian;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.MatrixFeatures_DDRM;
import parallax.BadInputException;
import parallax.cca.FitContext;
import parallax.cca.Options;
import parallax.cca.Scaling;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.bayesian.BayesianEstimator.ModelDefinition;
import parallax.cca.bayesian.ViewSchema.Nuisance;
import parallax.cca.bayesian.internal.selection.ViewCounts;
import parallax.cca.bayesian.internal.smooth.FourierBasis;
import parallax.graph.Expr;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.tensor.Shape;

/**
 * A view of the training rows, as an estimator prepares it.
 *
 * @param levels the mean of each feature's observed cells on the fitted scale, which is the value of a constant feature
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record TrainingView(ViewData data, double[] levels, boolean isOutcome) {
    /**
     * Prepares the views for a model.
     *
     * <p>The least-squares estimates of a view's mean and confounds were subtracted from its data. Ignoring the degrees of freedom that this
     * took would leave directions without any variance, and factors would be found in the rest. So they are sites, or are integrated out
     * by the restricted likelihood, which needs complete views with the same confounds, and a linear Gaussian model.
     */
    static List<TrainingView> prepare(
            FitContext context, ModelProbe probe, ModelDefinition definition, InferenceEngine engine) {
        Views views = context.views();
        double[] weights = context.options().declares(ModelOptions.VIEW_WEIGHTS)
                ? context.perView(ModelOptions.VIEW_WEIGHTS, 1)
                : Vectors.filled(views.size(), 1);
        List<Nuisance> nuisances = IntStream.range(0, views.size())
                .mapToObj(index -> findNuisance(context, index, probe.views().get(index), probe.usesGroups()))
                .toList();
        // The other engines do not collapse a weighted likelihood.
        boolean isRestricted = probe.isLinearGaussian()
                && (engine == InferenceEngine.MEAN_FIELD
                        || Arrays.stream(weights).allMatch(weight -> weight == 1))
                && areCompleteWithSameDesign(context, nuisances);
        FourierBasis basis = probe.usesCoordinates() ? learnBasis(context) : null;
        List<ViewSchema> schemas = new ArrayList<>();
        for (ModelProbe.ViewUse view : probe.views()) {
            int index = schemas.size();
            Scaling learnt = context.scaling(index);
            requireTwoValues(views.get(index), learnt);
            view.kind().requireAllowed(views.get(index), learnt.unscaled());
            double unit = view.isReal() && (definition.scalesWholeViews() || context.isOutcome(index))
                    ? Math.sqrt(Arrays.stream(learnt.variances())
                            .filter(variance -> variance > 0)
                            .average()
                            .orElseThrow())
                    : 1;
            schemas.add(new ViewSchema(
                    view.isReal() ? learnt : learnt.unscaled(),
                    view.declared(),
                    view.isReal(),
                    unit,
                    isRestricted ? Nuisance.NONE : nuisances.get(index),
                    basis));
        }
        int removed = isRestricted ? nuisances.get(0).coefficientCount() : 0;
        OptionalDouble total = context.hasPseudoRows() ? OptionalDouble.of(context.count()) : OptionalDouble.empty();
        List<ViewData> data =
                ViewData.read(views, schemas, index -> new ViewData.Weighting(weights[index], removed, total));
        return IntStream.range(0, data.size())
                .mapToObj(index -> new TrainingView(
                        data.get(index),
                        Vectors.difference(
                                context.scaling(index).means(),
                                schemas.get(index).scaling().means()),
                        context.isOutcome(index)))
                .toList();
    }

    /** A feature with fewer would pass for a constant, and its missing cells would be filled with a guess that claims to be certain. */
    static void requireTwoValues(View view, Scaling scaling) {
        if (view.isComplete()) {
            return;
        }
        double[] variances = scaling.variances();
        LazyMatrix cells = scaling.lazily(view);
        List<String> unknown = IntStream.range(0, variances.length)
                .filter(j -> variances[j] == 0
                        && Arrays.stream(cells.toMatrix(new LazyMatrix.Block(0, cells.rows(), j, 1)).data)
                                        .filter(Double::isFinite)
                                        .count()
                                < 2)
                .mapToObj(scaling.featureNames()::get)
                .toList();
        if (!unknown.isEmpty()) {
            throw new BadInputException("View \"" + view.name()
                    + "\" has features with fewer than two known values, from which nothing can be learnt: "
                    + String.join(", ", unknown.subList(0, Math.min(unknown.size(), 5)))
                    + (unknown.size() > 5 ? " and " + (unknown.size() - 5) + " more" : "") + ". Remove them.");
        }
    }

    ViewSchema schema() {
        return data.schema();
    }

    ViewCounts count() {
        int coefficientCount = data.weighting().removedDegreesOfFreedom() + schema().countCoefficients();
        double[] observed = countObserved().value().toArray();
        double[] degreesOfFreedom = new double[levels.length];
        int[] varying = schema().varying();
        for (int j = 0; j < varying.length; j++) {
            degreesOfFreedom[varying[j]] = Math.max(0, observed[j] - coefficientCount);
        }
        return new ViewCounts(
                data.weighting().total().orElse(data.row().size()),
                coefficientCount,
                varying.length,
                degreesOfFreedom,
                isOutcome);
    }

    /** What turns the log-likelihood of the cells that the model sees into that in the data's units. */
    double computeLogJacobian() {
        Expr cells = countObserved().minus(data.weighting().removedDegreesOfFreedom());
        return -data.weighting().weight()
                * cells.dot(schema().units().scale().log(), data.feature())
                        .value()
                        .get();
    }

    private Expr countObserved() {
        Expr counts = data.present().isAll(1)
                ? Expr.of(data.weighting().total().orElse(data.row().size()))
                : data.present().sum(data.row());
        return counts.expand(Shape.of(data.feature()));
    }

    /** The number of observed cells, over the features and the sample groups. */
    Expr countObservedByGroup() {
        Expr present = data.present().expand(Shape.of(data.row()));
        return present.sumByGroup(data.groups().get(0), data.samples().groupIndices())
                .expand(Shape.of(data.feature()));
    }

    private static FourierBasis learnBasis(FitContext context) {
        context.useCoordinates();
        OptionalInt size = context.options().find(ModelOptions.BASIS_SIZE).stream()
                .mapToInt(Integer::intValue)
                .findFirst();
        return FourierBasis.learn(context.views().get(0), size).orElseThrow();
    }

    /** A model that has no other parameters by sample group takes the groups as any confound, which the restricted likelihood can integrate out. */
    private static Nuisance findNuisance(FitContext context, int index, ModelProbe.ViewUse view, boolean usesGroups) {
        boolean hasGroupMeans = usesGroups && context.get(Options.CENTER) && !view.usesCovariates();
        DMatrixRMaj basis =
                view.usesCovariates() ? Nuisance.NONE.basis() : context.confoundBasis(index, !hasGroupMeans);
        Vectors.scale(Math.sqrt(context.views().samples()), basis.data);
        return new Nuisance(
                context.get(Options.CENTER),
                basis,
                Likelihoods.usesSizeFactors(view.declared(), context.options()),
                hasGroupMeans);
    }

    private static boolean areCompleteWithSameDesign(FitContext context, List<Nuisance> nuisances) {
        IntFunction<DMatrixRMaj> design = index -> nuisances.get(index).basis().numCols == 0
                ? Nuisance.NONE.basis()
                : Products.times(
                        context.scaling(index).confounds().design(context.views()),
                        nuisances.get(index).basis());
        DMatrixRMaj first = design.apply(0);
        return IntStream.range(0, nuisances.size())
                .allMatch(index -> context.views().get(index).isComplete()
                        && MatrixFeatures_DDRM.isEquals(design.apply(index), first));
    }
}
