package parallax.inference.meanfield.internal.move;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.decomposition.lu.LUDecompositionAlt_DDRM;
import org.ejml.dense.row.linsol.lu.LinearSolverLu_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.GammaFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.PriorMean;
import parallax.inference.meanfield.internal.elbo.Term;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.optimization.Lbfgs;
import parallax.tensor.Shape;

/**
 * The loss of ELBO along the directions that leave a low-rank product unchanged, where alternating updates converge slowly
 * (Luttinen and Ilin 2010). Loadings become w R and scores z R^-T. A precision with one value per factor is refitted
 * within the objective, and any other is held. So is a {@link PriorMean} of the scores refitted, whose precisions are then held.
 */
final class RotationObjective implements Lbfgs.Objective {
    private static final int MAX_ITERATIONS = 20;
    private static final double TOLERANCE = 1e-3;

    /** Factors that are active in the same tables rotate almost freely; their curvature is taken to be this share. */
    private static final double MIN_CURVATURE = 1e-3;

    private final int k;
    private final List<Prior> priors = new ArrayList<>();
    private final Map<Integer, Precision> precisions = new TreeMap<>();

    /** What multiplies log |det R| in the entropies: the rows of the loadings less those of the scores. */
    private final double volume;

    private final double[] scales;
    private final double[] couplings;
    private final LUDecompositionAlt_DDRM decomposition = new LUDecompositionAlt_DDRM();
    private final LinearSolverLu_DDRM solver = new LinearSolverLu_DDRM(decomposition);
    private double offset;

    /** A term -r' Q r for each column r of a side's rotation, times a precision's value for that factor if it has one. */
    private record Prior(
            boolean ofScores, DenseArray squares, @Nullable Precision precision) {
        int start(int factor) {
            return squares.sizes[0] == 1 ? 0 : factor * squares.span(1, 3);
        }

        double diagonal(int factor, int i) {
            return squares.cells[start(factor) + i * (squares.sizes[1] + 1)];
        }

        double weight(int factor) {
            return precision == null ? 1 : precision.shape[factor] / precision.rate[factor];
        }
    }

    /** The best Gamma variational factor of a precision, whose rate follows R. */
    private static final class Precision {
        final double[] shape;
        final double[] otherRate;
        final double[] rate;

        Precision(double[] shape, double[] otherRate) {
            this.shape = shape;
            this.otherRate = otherRate;
            rate = otherRate.clone();
        }
    }

    private RotationObjective(BilinearProduct product, Elbo elbo, VariationalPosterior approximation) {
        Shape factor = Shape.of(product.factor(elbo));
        k = factor.size();
        Elbo rest = elbo.only(term -> !product.isPrior(term));
        PriorMean mean = product.findPriorMean(elbo).orElse(null);
        if (mean != null) {
            VariationalPosterior refitted = elbo.update(List.of(mean.coefficients()), approximation);
            priors.add(new Prior(true, mean.computeRefitGains(refitted).map(gain -> -gain), null));
        }
        double rows = 0;
        for (int id : product.members()) {
            Node member = elbo.node(id);
            rows += (id == product.scores() ? -1 : 1) * member.plates().cells() * member.multiplicity();
            for (int holder : product.listWithWindow(id)) {
                for (Term term : elbo.termsOf(holder)) {
                    if (product.isPrior(term)) {
                        boolean ofScores = id == product.scores();
                        priors.add(prior(
                                term,
                                ofScores,
                                !ofScores || mean == null,
                                term.positionOf(holder),
                                rest,
                                approximation));
                    }
                }
            }
        }
        volume = rows;
        scales = new double[k * k];
        couplings = new double[k * k];
        offset = loss(CommonOps_DDRM.identity(k), new DMatrixRMaj(k, k)) + 1;
        precondition();
    }

    static VariationalPosterior optimise(BilinearProduct product, Elbo elbo, VariationalPosterior approximation) {

        RotationObjective objective = new RotationObjective(product, elbo, approximation);
        double[] origin = new double[objective.k * objective.k];
        if (!Double.isFinite(objective.evaluate(origin, origin.clone()) + Vectors.sum(objective.scales))) {
            return approximation;
        }
        DMatrixRMaj rotation = objective.computeRotation(
                Lbfgs.minimize(objective, origin, MAX_ITERATIONS, TOLERANCE).point());
        VariationalPosterior rotated =
                product.transform(product.scores(), objective.inverseTranspose(rotation), approximation);
        for (int id : product.loadings()) {
            rotated = product.transform(id, rotation, rotated);
        }
        return elbo.update(
                objective.precisions.keySet().stream().map(elbo::node).toList(), rotated);
    }

    private Prior prior(
            Term term,
            boolean ofScores,
            boolean refitsPrecision,
            int square,
            Elbo rest,
            VariationalPosterior approximation) {
        List<Axis> alongFactors = List.of(term.uses().get(square).last());
        for (int i = 0; refitsPrecision && i < term.uses().size(); i++) {
            Use use = term.uses().get(i);
            if (use.is(Statistic.VALUE)
                    && use.axes().equals(alongFactors)
                    && rest.node(use.node()).family() instanceof GammaFamily) {
                Precision precision = precisions.computeIfAbsent(
                        use.node(),
                        id -> new Precision(
                                rest.message(id, Statistic.LOG, approximation).cells,
                                Vectors.scale(-1, rest.message(id, Statistic.VALUE, approximation).cells)));
                return new Prior(
                        ofScores, term.weightedSquares(square, i, approximation).map(q -> -q), precision);
            }
        }
        return new Prior(
                ofScores, term.weightedSquares(square, -1, approximation).map(q -> -q), null);
    }

    /** The loss of ELBO at R, up to a constant, and its gradient; infinite where R is singular or a reflection. */
    private double loss(DMatrixRMaj rotation, DMatrixRMaj gradient) {
        DMatrixRMaj inverse = inverseTranspose(rotation);
        double logDeterminant = Math.log(decomposition.computeDeterminant().real);
        if (!Double.isFinite(logDeterminant)) {
            return Double.POSITIVE_INFINITY;
        }
        double loss = -volume * logDeterminant;
        precisions.values().forEach(precision -> System.arraycopy(precision.otherRate, 0, precision.rate, 0, k));
        List<DMatrixRMaj> images = new ArrayList<>();
        for (Prior prior : priors) {
            DMatrixRMaj side = prior.ofScores ? inverse : rotation;
            DMatrixRMaj image = image(prior, side);
            images.add(image);
            double[] forms = CommonOps_DDRM.sumCols(CommonOps_DDRM.elementMult(image, side, null), null).data;
            if (prior.precision == null) {
                loss += Vectors.sum(forms);
            } else {
                Vectors.addScaled(1, forms, prior.precision.rate);
            }
        }
        for (Precision precision : precisions.values()) {
            for (int j = 0; j < k; j++) {
                loss += precision.shape[j] * Math.log(precision.rate[j]);
            }
        }
        DMatrixRMaj byInverse = new DMatrixRMaj(k, k);
        CommonOps_DDRM.scale(-volume, inverse, gradient);
        for (int p = 0; p < priors.size(); p++) {
            Prior prior = priors.get(p);
            double[] weights = new double[k];
            Arrays.setAll(weights, j -> 2 * prior.weight(j));
            CommonOps_DDRM.addEquals(
                    prior.ofScores ? byInverse : gradient, Matrices.scaledColumns(images.get(p), weights));
        }
        CommonOps_DDRM.multAdd(-1, Products.timesTranspose(inverse, byInverse), inverse, gradient);
        return loss;
    }

    /** Each column of a rotation times its own Q. */
    private DMatrixRMaj image(Prior prior, DMatrixRMaj side) {
        if (prior.squares.sizes[0] == 1) {
            return Products.times(prior.squares.asMatrix(k, k), side);
        }
        DMatrixRMaj image = new DMatrixRMaj(k, k);
        for (int j = 0; j < k; j++) {
            double[] column = Matrices.column(side, j);
            for (int i = 0; i < k; i++) {
                image.set(i, j, Vectors.dot(prior.squares.cells, prior.start(j) + i * k, column, 0, k));
            }
        }
        return image;
    }

    private DMatrixRMaj inverseTranspose(DMatrixRMaj rotation) {
        DMatrixRMaj inverse = new DMatrixRMaj(k, k);
        solver.setA(CommonOps_DDRM.transpose(rotation, null));
        solver.invert(inverse);
        return inverse;
    }

    /**
     * At R = I, the curvature mainly ties each entry to its mirror image, and differs by many orders of magnitude between
     * entries. The search runs in coordinates that whiten each such pair.
     */
    private void precondition() {
        double[] own = Vectors.filled(k * k, 1);
        double[] mirror = Vectors.filled(k * k, volume);
        for (Prior prior : priors) {
            for (int i = 0; i < k; i++) {
                for (int j = 0; j < k; j++) {
                    int factor = prior.ofScores ? i : j;
                    double curvature = 2 * prior.weight(factor) * prior.diagonal(factor, prior.ofScores ? j : i);
                    // A refitted precision takes up a change in its factor's scale.
                    own[i * k + j] += i != j ? curvature : prior.precision == null ? 2 * curvature : 0;
                    if (prior.ofScores) {
                        double stretch = 2 * prior.weight(i) * prior.diagonal(i, i);
                        mirror[i * k + j] += stretch;
                        mirror[j * k + i] += stretch;
                    }
                }
            }
        }
        Arrays.setAll(scales, cell -> 1 / Math.sqrt(own[cell]));
        Arrays.setAll(
                couplings,
                cell -> cell % (k + 1) == 0 || !Heuristic.ROTATION_PRECONDITIONING.isEnabled()
                        ? 0
                        : Math.max(
                                0, Math.min(1 - MIN_CURVATURE, mirror[cell] * scales[cell] * scales[mirrorOf(cell)])));
    }

    private int mirrorOf(int cell) {
        return cell % k * k + cell / k;
    }

    /** Multiplies each pair of entries by the inverse square root of their correlation matrix. */
    private void whiten(double[] from, double[] to) {
        for (int cell = 0; cell < to.length; cell++) {
            double other = from[mirrorOf(cell)];
            to[cell] = (from[cell] + other) / (2 * Math.sqrt(1 + couplings[cell]))
                    + (from[cell] - other) / (2 * Math.sqrt(1 - couplings[cell]));
        }
    }

    private DMatrixRMaj computeRotation(double[] point) {
        double[] step = new double[k * k];
        whiten(point, step);
        DMatrixRMaj rotation = CommonOps_DDRM.identity(k);
        Vectors.addScaled(1, Vectors.product(step, scales), rotation.data);
        return rotation;
    }

    /** The loss is -1 at the start, so that the tolerance is a share of the gain, or of one nat. */
    @Override
    public double evaluate(double[] point, double[] gradient) {
        DMatrixRMaj rotationGradient = new DMatrixRMaj(k, k);
        double loss = loss(computeRotation(point), rotationGradient);
        whiten(Vectors.product(rotationGradient.data, scales), gradient);
        return loss - offset;
    }
}
