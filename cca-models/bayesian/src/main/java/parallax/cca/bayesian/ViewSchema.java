package parallax.cca.bayesian;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.cca.ConfoundCoding;
import parallax.cca.Scaling;
import parallax.cca.bayesian.internal.smooth.FourierBasis;
import parallax.cca.bayesian.submodel.ObservationModel;
import parallax.graph.Expr;
import parallax.model.Units;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.linalg.Matrices;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** What training decides about a view, and a model of any other rows then keeps: its features, its scale and its nuisance effects. */
final class ViewSchema {
    /**
     * The part of the view's mean and confounds that the model samples.
     *
     * @param hasIntercept whether the means are a site
     * @param basis takes the coded confounds to orthogonal columns of unit mean square, whose coefficients are a site
     * @param hasSizeFactors whether each row has a log size factor, which is a site
     * @param hasGroupMeans whether the site of the means spans the sample groups, which {@code basis} then leaves out
     */
    record Nuisance(boolean hasIntercept, DMatrixRMaj basis, boolean hasSizeFactors, boolean hasGroupMeans) {
        /** The means alone, which suits any model. */
        static final Nuisance INTERCEPT = new Nuisance(true, new DMatrixRMaj(0, 0), false, false);

        static final Nuisance NONE = new Nuisance(false, INTERCEPT.basis, false, false);

        Nuisance withSizeFactors(boolean isSampled) {
            return new Nuisance(hasIntercept, basis, isSampled, hasGroupMeans);
        }

        int coefficientCount() {
            return (hasIntercept ? 1 : 0) + basis.numCols;
        }
    }

    private final Scaling scaling;
    private final ObservationModel likelihood;
    private final boolean isScaled;
    private final double unit;
    private final Nuisance nuisance;
    private final @Nullable FourierBasis fourierBasis;
    private final int[] varying;
    private final Dim feature;

    /**
     * @param scaling gives the fitted scale
     * @param isScaled whether the view holds real numbers, which {@code scaling} may centre and scale
     * @param unit what 1 in the model stands for on the fitted scale
     * @param fourierBasis null unless the model uses the samples' coordinates
     */
    ViewSchema(
            Scaling scaling,
            ObservationModel likelihood,
            boolean isScaled,
            double unit,
            Nuisance nuisance,
            @Nullable FourierBasis fourierBasis) {
        this.fourierBasis = fourierBasis;
        this.scaling = scaling;
        this.likelihood = likelihood;
        this.isScaled = isScaled;
        this.unit = unit;
        this.nuisance = nuisance;
        double[] variances = scaling.variances();
        // A constant would have no noise at all, and no posterior to speak of.
        varying = IntStream.range(0, variances.length)
                .filter(j -> variances[j] > 0)
                .toArray();
        feature = Dim.of(
                name() + " feature",
                Arrays.stream(varying).mapToObj(scaling.featureNames()::get).toList());
    }

    static ViewSchema restore(Scaling scaling, ModelState state, @Nullable FourierBasis fourierBasis) {
        DMatrixRMaj basis = state.matrix("basis", ModelState.ANY, ModelState.ANY);
        return new ViewSchema(
                scaling,
                ObservationModel.valueOf(state.text("likelihood").toUpperCase(Locale.ROOT)),
                state.flag("scaled"),
                state.number("unit"),
                new Nuisance(
                        state.flag("intercept"),
                        basis,
                        state.has("size_factors") && state.flag("size_factors"),
                        state.has("group_means") && state.flag("group_means")),
                fourierBasis);
    }

    ModelState toState() {
        return ModelState.builder()
                .text("likelihood", likelihood.name().toLowerCase(Locale.ROOT))
                .flag("scaled", isScaled)
                .number("unit", unit)
                .flag("intercept", nuisance.hasIntercept)
                .flag("size_factors", nuisance.hasSizeFactors)
                .flag("group_means", nuisance.hasGroupMeans)
                .matrix("basis", nuisance.basis)
                .build();
    }

    String name() {
        return scaling.view();
    }

    /** The name of the site that observes the view. */
    String site() {
        return "x_" + name();
    }

    Scaling scaling() {
        return scaling;
    }

    ObservationModel likelihood() {
        return likelihood;
    }

    boolean isScaled() {
        return isScaled;
    }

    double unit() {
        return unit;
    }

    Nuisance nuisance() {
        return nuisance;
    }

    /** The indices, among all of the view's features, of those that the model sees. */
    int[] varying() {
        return varying.clone();
    }

    Dim feature() {
        return feature;
    }

    /** The dimension of the sample groups, if there are any. */
    Shape groups() {
        List<String> names = scaling.confounds().groups();
        return names.isEmpty() ? Shape.SCALAR : Shape.of(Dim.of("sample group", names));
    }

    @Nullable
    FourierBasis fourierBasis() {
        return fourierBasis;
    }

    /** The degrees of freedom that the sampled means and effects take from each feature. */
    int countCoefficients() {
        return nuisance.coefficientCount() + (nuisance.hasGroupMeans ? groups().size() - 1 : 0);
    }

    /** The columns of the coded confounds; null if there are none. */
    @Nullable
    Dim findCovariate() {
        ConfoundCoding coding = scaling.confounds();
        return coding.width() == 0 ? null : Dim.of(name() + " covariate", coding.columnNames());
    }

    /** From the model's scale to the data's units. */
    Units units() {
        return new Units(byFeature(scaling.means()), byFeature(scaling.scales()).times(unit));
    }

    Expr byFeature(double[] forEveryFeature) {
        return Expr.of(Matrices.entries(forEveryFeature, varying), feature);
    }

    /** A matrix on the fitted scale with a row for every feature, from one with a row for each that varies. */
    DMatrixRMaj scatter(DMatrixRMaj rows, double scale) {
        Vectors.scale(scale, rows.data);
        return Matrices.scatteredRows(rows, varying, scaling.featureNames().size());
    }
}
