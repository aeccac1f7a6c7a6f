package parallax.inference.meanfield.internal.move;

import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.SurrogateFamily;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Svd;
import parallax.numerics.internal.statistics.Statistics;

/**
 * Proposes the affine map under which the scores, as they would be without their constraint, are independent and skewed to the right, with their
 * lower ends at 0. Coordinate updates cannot change a factor's sign, and take very long to rotate it.
 */
record NonNegativeRotationMove(BilinearProduct product) implements Move {

    /** The gains of trial sweeps fall slowly, while the scores settle against 0, so the trial before stopping is long. */
    private static final int LAST_TRIAL_HORIZON = 10;

    private static final int ITERATION_COUNT = 30;

    /** The share of a factor's unconstrained scores that start under 0. */
    private static final double NEGATIVE_SHARE = 0.03;

    /** Scores whose singular values differ by more than this ratio have too few rows, or a factor that has vanished. */
    private static final double MAX_CONDITION_NUMBER = 1e6;

    @Override
    public List<Proposal> propose(AscentState state, Status status) {
        Node scores = state.elbo().node(product.scores());
        int rowCount = scores.plates().size();
        int k = scores.block().size();
        if (k == 0 || rowCount <= k || !status.isBasisCheckDue()) {
            return List.of();
        }
        GaussianFactor free = (GaussianFactor) new GaussianFamily()
                .fit(
                        scores,
                        state.elbo().getMessages(scores, state.approximation()),
                        state.approximation().get(scores.id()));
        // The mean of a half-normal score is in proportion to its scale, which may differ between rows.
        DenseArray relativeScales = computeRelativeScales(scores, state);
        double[] sums = relativeScales
                .generate(cell -> relativeScales.cells[cell] * free.mean().cells[cell])
                .sumByIndex(1);
        DMatrixRMaj centred = free.mean()
                .generate(cell -> free.mean().cells[cell] - relativeScales.cells[cell] * sums[cell % k] / rowCount)
                .asMatrix(rowCount, k);
        if (!Double.isFinite(free.entropy())) {
            return List.of();
        }
        Svd svd = Svd.of(centred);
        if (svd.values().length < k || svd.values()[0] >= MAX_CONDITION_NUMBER * svd.values()[k - 1]) {
            return List.of();
        }
        double[] inverses = Arrays.stream(svd.values())
                .map(value -> Math.sqrt(rowCount) / value)
                .toArray();
        DMatrixRMaj whitening = Products.timesTranspose(Matrices.scaledColumns(svd.v(), inverses), svd.v());
        DMatrixRMaj map = Products.times(whitening, maximizeSkewness(Products.times(centred, whitening)));
        return List.of(Proposal.changeBasis(
                state,
                () -> transform(state, free, centred, map),
                status,
                status.stationary() ? LAST_TRIAL_HORIZON : 1));
    }

    /** The scale of each cell's prior, with a mean square of 1 in each factor. */
    private DenseArray computeRelativeScales(Node scores, AscentState state) {
        DenseArray variances = state.elbo()
                .only(product::isPrior)
                .computeCellPrecisions(scores, state.approximation())
                .map(precision -> 1 / precision);
        double[] sums = variances.sumByIndex(1);
        return variances.generate(
                cell -> Math.sqrt(variances.cells[cell] * scores.plates().size() / sums[cell % sums.length]));
    }

    /** The {@code centred} means of the {@code free} scores are multiplied by {@code rotation}, shifted, and scaled to a mean square of 1. */
    private VariationalPosterior transform(
            AscentState state, GaussianFactor free, DMatrixRMaj centred, DMatrixRMaj rotation) {
        DMatrixRMaj rotated = Products.times(centred, rotation);
        int k = rotated.numCols;
        DenseArray relativeScales = computeRelativeScales(free.node(), state);
        double[] shifts = new double[k];
        for (int factor = 0; factor < k; factor++) {
            double[] column = Matrices.column(rotated, factor);
            shifts[factor] = -Statistics.quantile(column, Statistics.order(column), NEGATIVE_SHARE)
                    / Vectors.maxAbs(Matrices.column(relativeScales.asMatrix(rotated.numRows, k), factor));
        }
        double[] scales =
                Arrays.stream(shifts).map(shift -> 1 / Math.hypot(1, shift)).toArray();
        DMatrixRMaj map = Matrices.scaledColumns(rotation, scales);
        DMatrixRMaj inverse = CommonOps_DDRM.transpose(map, null);
        CommonOps_DDRM.invert(inverse);

        Elbo elbo = state.elbo();
        DenseArray means = free.mean()
                .generate(cell ->
                        (rotated.data[cell] + shifts[cell % k] * relativeScales.cells[cell]) * scales[cell % k]);
        VariationalPosterior transformed =
                state.approximation().with(product.scores(), free.times(map).movedTo(means));
        for (int id : product.loadings()) {
            transformed = product.transform(id, inverse, transformed);
            transformed = elbo.assign(transformed.gaussian(id), transformed);
        }
        // The intercepts take up the shifts, and the precisions the scales.
        return elbo.update(
                elbo.schedule().stream()
                        .filter(node ->
                                !product.members().contains(node.id()) && !(node.family() instanceof SurrogateFamily))
                        .toList(),
                transformed);
    }

    /** The rotation of whitened columns with the largest sum of third moments, by the fixed-point iteration of FastICA (Hyvärinen 1999). */
    private static DMatrixRMaj maximizeSkewness(DMatrixRMaj white) {
        DMatrixRMaj rotation = CommonOps_DDRM.identity(white.numCols);
        for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
            DMatrixRMaj squares = Products.times(white, rotation);
            Arrays.setAll(squares.data, cell -> squares.data[cell] * squares.data[cell]);
            Svd gradient = Svd.of(Products.transposeTimes(white, squares));
            rotation = Products.timesTranspose(gradient.u(), gradient.v());
        }
        return rotation;
    }
}
