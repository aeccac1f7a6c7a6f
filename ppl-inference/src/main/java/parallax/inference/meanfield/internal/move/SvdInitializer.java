package parallax.inference.meanfield.internal.move;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.rng.UniformRandomProvider;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.Progress;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;

/**
 * Initialises a low-rank product at the truncated SVD of what the rest of the model leaves unexplained. It is found by
 * subspace iteration on the likelihood's own messages, so missing cells, weights, intercepts and bounds need no care of their own.
 */
final class SvdInitializer {
    private static final int ITERATIONS = 4;
    private static final int SPARE_FACTORS = 4;
    private static final double ROUNDING = 1e-12;

    /** Keeps the first estimate of the noise away from zero, however many factors there are. */
    private static final double SCORE_VARIANCE = 0.1;

    /** Keeps the loadings of a new factor away from zero, which is a fixed point. */
    private static final double MIN_SIGNAL_SHARE = 0.01;

    private final BilinearProduct product;
    private final Elbo likelihood;
    private final VariationalPosterior others;
    private final Map<Integer, DenseArray> curvatures = new HashMap<>();

    /** The variational factors, and the variance along each factor of the data in units of its noise, which is 1 along any direction of noise. */
    @SuppressWarnings("ArrayRecordComponent") // Never leaves the package, and is never compared.
    record Result(VariationalPosterior approximation, double[] eigenvalues) {}

    private SvdInitializer(BilinearProduct product, Elbo likelihood, VariationalPosterior others) {
        this.product = product;
        this.likelihood = likelihood;
        this.others = others;
        Elbo single = withFactors(1);
        Node scores = single.node(product.scores());
        VariationalPosterior unit = others.with(
                scores.id(), GaussianFactor.around(scores, DenseArray.zeros(scores.sizes(Statistic.VALUE)), 1));
        for (int id : product.loadings()) {
            curvatures.put(id, single.message(id, Statistic.SQUARE, unit).map(weight -> -2 * weight));
        }
    }

    /** The product's members at the SVD of what {@code others} leaves unexplained, where they are zero. */
    static Result of(BilinearProduct product, Elbo elbo, VariationalPosterior others, UniformRandomProvider random) {
        Result started = new SvdInitializer(product, product.likelihood(elbo), others).iterate(random);
        VariationalPosterior approximation = started.approximation;
        for (int id : product.members()) {
            approximation = elbo.assign(approximation.gaussian(id), approximation);
        }
        return new Result(approximation, started.eigenvalues);
    }

    /** The others' variational factors, with the product's members at the leading factor alone. Its loadings leave the noise its variance. */
    static VariationalPosterior ofOne(
            BilinearProduct product, Elbo likelihood, VariationalPosterior others, UniformRandomProvider random) {
        Result leading = new SvdInitializer(product, likelihood.select(product.factor(likelihood), new int[1]), others)
                .iterate(random);
        double shrinkage = Heuristic.BIRTH_SHRINKAGE.isEnabled()
                ? Math.sqrt(Math.max(MIN_SIGNAL_SHARE, 1 - 1 / leading.eigenvalues[0]))
                : 1;
        VariationalPosterior approximation = leading.approximation;
        for (int id : product.loadings()) {
            GaussianFactor loadings = approximation.gaussian(id);
            approximation =
                    approximation.with(id, loadings.movedTo(loadings.mean().map(mean -> shrinkage * mean)));
        }
        return approximation;
    }

    private Elbo withFactors(int count) {
        return likelihood.select(product.factor(likelihood), new int[count]);
    }

    private Result iterate(UniformRandomProvider random) {
        Node scores = likelihood.node(product.scores());
        int k = scores.block().size();
        Elbo wider = withFactors(k + SPARE_FACTORS);
        DMatrixRMaj image = new DMatrixRMaj(scores.plates().size(), k + SPARE_FACTORS);
        Arrays.setAll(image.data, cell -> random.nextDouble(-1, 1));
        DMatrixRMaj basis = image;
        for (int iteration = 0; iteration < ITERATIONS; iteration++) {
            Progress.stopIfInterrupted();
            basis = orthonormal(image);
            VariationalPosterior loaded = withLoadings(wider, basis, 0, Heuristic.SVD_TABLE_BALANCING.isEnabled());
            image = wider.message(scores.id(), Statistic.VALUE, loaded).asMatrix(basis.numRows, basis.numCols);
        }
        DMatrixRMaj projected = Products.transposeTimes(basis, image);
        Matrices.mirrorUpper(projected);
        DMatrixRMaj leading = orthonormal(
                Products.times(image, SymmetricEigen.top(projected, k).vectors()));
        CommonOps_DDRM.scale(Math.sqrt(scores.plates().cells()), leading);
        VariationalPosterior approximation = withLoadings(likelihood, leading, SCORE_VARIANCE, false);
        return new Result(approximation, computeEigenvalues(approximation, scores));
    }

    private double[] computeEigenvalues(VariationalPosterior approximation, Node scores) {
        double[] sums = new double[scores.block().size()];
        for (int id : product.loadings()) {
            double[] curvature = Objects.requireNonNull(curvatures.get(id)).cells;
            double[] loadings = approximation.gaussian(id).mean().cells;
            double weight =
                    likelihood.node(id).multiplicity() / (scores.plates().cells() * scores.multiplicity());
            for (int cell = 0; cell < loadings.length; cell++) {
                sums[cell % sums.length] += weight
                        * curvature[curvature.length == 1 ? 0 : cell / sums.length]
                        * loadings[cell]
                        * loadings[cell];
            }
        }
        return sums;
    }

    /**
     * These scores, with the loadings that fit them best. To be {@code balanced}, a table of D features is weighted by
     * 1 / sqrt(D), so that the noise of a wide one does not mask the factors of a narrow one.
     */
    private VariationalPosterior withLoadings(Elbo elbo, DMatrixRMaj scores, double variance, boolean balanced) {
        Node node = elbo.node(product.scores());
        VariationalPosterior approximation = others.with(
                node.id(),
                GaussianFactor.around(node, DenseArray.wrap(node.sizes(Statistic.VALUE), scores.data), variance));
        for (int id : product.loadings()) {
            DenseArray loadings = elbo.message(id, Statistic.VALUE, approximation);
            double[] curvature = Objects.requireNonNull(curvatures.get(id)).cells;
            int features = loadings.sizes[0];
            double weight = balanced ? 1 / Math.sqrt(features * elbo.node(id).multiplicity()) : 1;
            for (int feature = 0, cell = 0; feature < features; feature++) {
                double own = curvature[curvature.length == 1 ? 0 : feature];
                double factor = own > 0 ? weight / own : 0;
                for (int j = 0; j < scores.numCols; j++) {
                    loadings.cells[cell++] *= factor;
                }
            }
            approximation = approximation.with(id, GaussianFactor.around(elbo.node(id), loadings, 0));
        }
        return approximation;
    }

    /** Gram-Schmidt, run twice. A column beyond the rank becomes zero. */
    private static DMatrixRMaj orthonormal(DMatrixRMaj a) {
        double[][] columns = new double[a.numCols][];
        for (int j = 0; j < columns.length; j++) {
            double[] column = Matrices.column(a, j);
            double before = Vectors.norm(column);
            for (int i = 0; i < 2 * j; i++) {
                Vectors.addScaled(-Vectors.dot(columns[i % j], column), columns[i % j], column);
            }
            double length = Vectors.norm(column);
            columns[j] = Vectors.scale(length > ROUNDING * before ? 1 / length : 0, column);
        }
        return Matrices.ofColumns(a.numRows, columns);
    }
}
