package parallax.inference.meanfield.internal.move;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.MatrixFeatures_DDRM;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.structured.SpikeAndSlabFamily;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Statistics;

/**
 * Proposes the linear maps of the factors under which spike-and-slab loadings are sparsest. Coordinate updates keep whichever basis they
 * start in, since a zero loading can only appear if a whole column of scores moves with it.
 */
public record SparseRotationMove(BilinearProduct product, List<ScaleMove> rescalings) implements Move {

    /** The gains of trial sweeps about halve, so all later ones add up to the latest. */
    private static final int TRIAL_HORIZON = 1;

    private static final int PASSES = 3;

    /** The angles that are tried for each pair of factors, within a right angle. */
    private static final int ANGLE_COUNT = 16;

    /** After a map, a loading starts switched on if it has this many standard errors. */
    private static final double MIN_SCORE = 3;

    /** A map whose entries are all this close to those of the identity is not proposed. */
    private static final double MIN_CHANGE = 0.02;

    /** Two maps whose entries are all this close lead to the same state. */
    private static final double MIN_DIFFERENCE = 0.2;

    /** Proposes plane rotations followed by shears, and then shears alone. */
    @Override
    public List<Proposal> propose(AscentState state, Status status) {
        int k = product.factor(state.elbo()).size();
        if (k < 2 || !status.isBasisCheckDue()) {
            return List.of();
        }
        Loadings loadings = stackLoadings(state, k);
        DMatrixRMaj identity = CommonOps_DDRM.identity(k);

        DMatrixRMaj sheared = addShears(loadings, identity);
        DMatrixRMaj rotation = findRotation(loadings.estimates);
        DMatrixRMaj rotated = differsFromIdentity(rotation) ? addShears(loadings, rotation) : sheared;
        return (MatrixFeatures_DDRM.isEquals(rotated, sheared, MIN_DIFFERENCE)
                        ? Stream.of(rotated)
                        : Stream.of(rotated, sheared))
                .filter(SparseRotationMove::differsFromIdentity)
                .map(map -> Proposal.changeBasis(state, () -> transform(state, map), status, TRIAL_HORIZON))
                .toList();
    }

    /**
     * The rows of all sparse members, each in units of its standard error, so that tables weigh alike.
     *
     * @param estimates each loading by least squares given the others, which no switch has shrunk to zero
     */
    private record Loadings(DMatrixRMaj means, DMatrixRMaj estimates) {}

    private Loadings stackLoadings(AscentState state, int k) {
        double[] means = {};
        double[] estimates = {};
        for (Node node : listSparseMembers(state.elbo())) {
            DenseArray mean = state.approximation().gaussian(node.id()).mean();
            DenseArray weights = state.elbo().message(node.id(), Statistic.SQUARE, state.approximation());
            double[] gradient = state.elbo().message(node.id(), Statistic.VALUE, state.approximation()).cells;
            Vectors.addScaled(2, GaussianFactor.times(node, weights, mean).cells, gradient);
            double[] precisions = state.elbo().computeCellPrecisions(node, state.approximation()).cells;
            double[] units = mean.generate(cell -> Math.sqrt(Math.max(0, precisions[cell - cell % k]))).cells;
            DenseArray estimate = mean.generate(
                    cell -> precisions[cell] > 0 ? mean.cells[cell] + gradient[cell] / precisions[cell] : 0);
            means = Vectors.concatenate(means, Vectors.product(mean.cells, units));
            estimates = Vectors.concatenate(estimates, Vectors.product(estimate.cells, units));
        }
        return new Loadings(
                DMatrixRMaj.wrap(means.length / k, k, means), DMatrixRMaj.wrap(means.length / k, k, estimates));
    }

    /** Rotates each pair of columns in turn to their least sum of square roots. Varimax would follow the largest loadings, and not the zeros. */
    private static DMatrixRMaj findRotation(DMatrixRMaj estimates) {
        int k = estimates.numCols;
        DMatrixRMaj rotation = CommonOps_DDRM.identity(k);
        DMatrixRMaj rotated = estimates.copy();
        for (int pair = 0; pair < PASSES * k * k; pair++) {
            int first = pair / k % k;
            int second = pair % k;
            double angle =
                    first < second ? findAngle(Matrices.column(rotated, first), Matrices.column(rotated, second)) : 0;
            for (DMatrixRMaj matrix : angle == 0 ? List.<DMatrixRMaj>of() : List.of(rotation, rotated)) {
                for (int row = 0; row < matrix.numRows; row++) {
                    double x = matrix.get(row, first);
                    double y = matrix.get(row, second);
                    matrix.set(row, first, Math.cos(angle) * x + Math.sin(angle) * y);
                    matrix.set(row, second, Math.cos(angle) * y - Math.sin(angle) * x);
                }
            }
        }
        return rotation;
    }

    private static double findAngle(double[] x, double[] y) {
        double best = 0;
        double least = Double.POSITIVE_INFINITY;
        for (int index = 0; index < ANGLE_COUNT; index++) {
            double angle = Math.PI / 2 * (index < ANGLE_COUNT / 2 ? index : index - ANGLE_COUNT) / ANGLE_COUNT;
            double cosine = Math.cos(angle);
            double sine = Math.sin(angle);
            double sum = 0;
            for (int row = 0; row < x.length; row++) {
                sum += Math.sqrt(Math.abs(cosine * x[row] + sine * y[row]))
                        + Math.sqrt(Math.abs(cosine * y[row] - sine * x[row]));
            }
            best = sum < least ? angle : best;
            least = Math.min(least, sum);
        }
        return best;
    }

    /** Subtracts from each column the multiple of each other column that leaves it the least absolute sum. */
    private static DMatrixRMaj addShears(Loadings loadings, DMatrixRMaj start) {
        int k = start.numCols;
        DMatrixRMaj map = start.copy();
        DMatrixRMaj means = Products.times(loadings.means, start);
        DMatrixRMaj estimates = Products.times(loadings.estimates, start);
        for (int pair = 0; pair < PASSES * k * k; pair++) {
            int source = pair % k;
            int target = pair / k % k;
            double slope = source == target
                    ? 0
                    : computeMedianSlope(Matrices.column(means, source), Matrices.column(estimates, target));
            for (DMatrixRMaj matrix : List.of(map, means, estimates)) {
                for (int first = 0; first < matrix.getNumElements(); first += k) {
                    matrix.data[first + target] -= slope * matrix.data[first + source];
                }
            }
        }
        return map;
    }

    /** The least absolute deviations slope of {@code y} on those cells of {@code x} that exceed their standard error. */
    private static double computeMedianSlope(double[] x, double[] y) {
        double[] slopes = new double[x.length];
        double[] weights = new double[x.length];
        int count = 0;
        for (int row = 0; row < x.length; row++) {
            if (Math.abs(x[row]) > 1) {
                slopes[count] = y[row] / x[row];
                weights[count++] = Math.abs(x[row]);
            }
        }
        double remaining = Vectors.sum(weights) / 2;
        for (int index : Statistics.order(Arrays.copyOf(slopes, count))) {
            remaining -= weights[index];
            if (remaining <= 0) {
                return slopes[index];
            }
        }
        return 0;
    }

    /** If both sides are sparse, the loadings decide. */
    private boolean isOnSparseSide(int member, Elbo elbo) {
        boolean areLoadingsSparse =
                product.loadings().stream().anyMatch(id -> elbo.node(id).family() instanceof SpikeAndSlabFamily);
        return product.loadings().contains(member) == areLoadingsSparse;
    }

    private static boolean differsFromIdentity(DMatrixRMaj map) {
        return !MatrixFeatures_DDRM.isIdentity(map, MIN_CHANGE);
    }

    /** The sparse side is multiplied by {@code map}, and the other by its inverse transpose. */
    private VariationalPosterior transform(AscentState state, DMatrixRMaj map) {
        DMatrixRMaj inverse = CommonOps_DDRM.transpose(map, null);
        CommonOps_DDRM.invert(inverse);

        VariationalPosterior transformed = state.approximation();
        for (int id : product.members()) {

            transformed = product.transform(id, isOnSparseSide(id, state.elbo()) ? map : inverse, transformed);
        }
        for (Node node : listSparseMembers(state.elbo())) {
            transformed = state.elbo().assign(transformed.gaussian(node.id()), transformed);
            DenseArray mean = transformed.gaussian(node.id()).mean();
            DenseArray precisions = state.elbo().computeCellPrecisions(node, transformed);
            DenseArray inclusion = mean.generate(cell ->
                    mean.cells[cell] * mean.cells[cell] * precisions.cells[cell] > MIN_SCORE * MIN_SCORE ? 1 : 0);
            transformed =
                    ((SpikeAndSlabFamily) node.family()).assignSwitches(node, inclusion, state.elbo(), transformed);
        }
        for (ScaleMove rescaling : rescalings) {
            transformed = rescaling.rescale(state.elbo(), transformed);
        }
        return transformed;
    }

    private List<Node> listSparseMembers(Elbo elbo) {
        return product.members().stream()
                .map(elbo::node)
                .filter(node -> node.family() instanceof SpikeAndSlabFamily && isOnSparseSide(node.id(), elbo))
                .toList();
    }
}
