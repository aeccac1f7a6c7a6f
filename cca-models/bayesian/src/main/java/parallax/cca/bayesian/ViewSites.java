package parallax.cca.bayesian;

import java.nio.DoubleBuffer;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.cca.bayesian.internal.summary.CanonicalCorrelations;
import parallax.distribution.MultivariateNormal;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.internal.rows.linear.LinearTable;
import parallax.internal.rows.linear.ViewParameters;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * One view's linear parameters as expressions over a posterior's sites, on the model's scale. A view with another likelihood has those
 * of its {@link WorkingResponse}.
 */
record ViewSites(TrainingView view, Dim factor, LinearTable table) {
    Dim feature() {
        return view.schema().feature();
    }

    /** Whether the loadings are computed from several sites, so that no site's summary shows them. */
    boolean hasDerivedLoadings() {
        return !table.loadings().args().isEmpty();
    }

    /** The name under which a posterior reports derived loadings. */
    String nameLoadings() {
        return "loadings(" + view.schema().name() + ")";
    }

    /** The loadings in the data's units. */
    Expr computeWeights() {
        return table.loadings().times(SiteUnits.findScales(view.schema()));
    }

    private boolean hasCorrelatedNoise() {
        return table.noise().shape().contains(feature().twin());
    }

    /** The canonical correlations with another view, where the scores have these sds. */
    Expr correlateWith(ViewSites other, Expr scoreSds) {
        int count = Math.min(
                factor.size(), Math.min(feature().size(), other.feature().size()));
        return CanonicalCorrelations.between(
                computeInformation(scoreSds), other.computeInformation(scoreSds), factor, count);
    }

    /** W' Psi^-1 W: what one row of the view says about its factors. */
    private Expr computeInformation(Expr scoreSds) {
        Expr loadings = table.loadings().times(scoreSds);
        Expr white = hasCorrelatedNoise()
                ? MultivariateNormal.meanCovariance(0, table.noise(), feature()).whiten(loadings)
                : loadings.dividedBy(table.noise().sqrt());
        return LinearAlgebra.gram(white, factor, feature());
    }

    /** The precision that the data gives each loading, where the scores have these sds. */
    Expr computeLoadingInformation(Expr scoreSds) {
        Expr variances = hasCorrelatedNoise() ? LinearAlgebra.diagonal(table.noise(), feature()) : table.noise();
        return view.schema()
                .byFeature(view.count().degreesOfFreedom())
                .dividedBy(variances)
                .times(scoreSds.square());
    }

    /** The values that {@link #read} takes. */
    List<Expr> values() {
        return List.of(table.loadings(), table.intercept(), table.noise(), table.shape(), table.rowEffectSd());
    }

    /** The layout of each of the {@link #values}. */
    List<Shape> layouts() {
        Shape feature = Shape.of(feature());
        return List.of(
                feature.with(factor),
                feature,
                hasCorrelatedNoise() ? feature.with(feature().twin()) : feature,
                feature,
                Shape.SCALAR);
    }

    /** Takes this view's {@link #values} from a buffer, and puts them on the fitted scale. */
    ViewParameters read(DoubleBuffer values, @Nullable DoubleBuffer variances) {
        double unit = view.schema().unit();
        DMatrixRMaj w = next(values, factor.size(), unit);
        double[] mean = view.levels().clone();
        for (int feature : view.schema().varying()) {
            mean[feature] = unit * values.get();
        }
        DMatrixRMaj noise = next(values, hasCorrelatedNoise() ? feature().size() : 1, unit * unit);
        if (noise.numCols > 1) {
            noise = view.schema().scatter(CommonOps_DDRM.transpose(noise, null), 1);
        }
        double[] shapes = next(values, 1, 1).data;
        double rowEffectSd = unit * values.get();
        DMatrixRMaj uncertainty = null;
        if (variances != null) {
            uncertainty = new DMatrixRMaj(mean.length, factor.size() + 1);
            CommonOps_DDRM.insert(next(variances, factor.size(), unit * unit), uncertainty, 0, 0);
            CommonOps_DDRM.insert(next(variances, 1, unit * unit), uncertainty, 0, factor.size());
            variances.position(values.position());
        }
        return new ViewParameters(
                table.likelihood(),
                w,
                mean,
                noise,
                uncertainty,
                table.likelihood().hasShape() ? shapes : null,
                rowEffectSd);
    }

    /** A matrix with a row for every feature, of which the buffer holds those that vary. */
    private DMatrixRMaj next(DoubleBuffer values, int columns, double scale) {
        DMatrixRMaj matrix = new DMatrixRMaj(feature().size(), columns);
        values.get(matrix.data);
        return view.schema().scatter(matrix, scale);
    }
}
