package parallax.inference.meanfield;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.math3.linear.LUDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.RandomMatrices_DDRM;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.internal.covariance.PackedCovariances;
import parallax.inference.internal.covariance.RowWeights;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.move.Initializer;
import parallax.model.Model;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Compares the updates of a factor model with scattered missing cells against sums over its cells. */
class PackedWeightsTest {
    private static final int Z = 0;
    private static final int W = 1;
    private static final int TAU = 2;

    @Property(tries = 20, seed = "1")
    void updatesEqualSumsOverObservedCells(@ForAll long seed) {
        Random random = new Random(seed);
        // Either side may have more rows, and some have several batches of lanes.
        Dim row = Dim.of("row", 4 + random.nextInt(30));
        Dim column = Dim.of("column", 4 + random.nextInt(random.nextInt(4) == 0 ? 600 : 30));
        Dim factor = Dim.of("factor", 3 + random.nextInt(3));
        double[] cells = new double[row.size() * column.size()];
        Arrays.setAll(cells, cell -> cell == 0 || random.nextDouble() < 0.3 ? Double.NaN : random.nextGaussian());
        Model model = Model.of(m -> {
            Expr z = m.sample("z", Normal.standard(), row, factor);
            Expr w = m.sample("W", Normal.standard(), column, factor);
            m.observe(
                    "y",
                    Normal.meanPrecision(z.dot(w, factor), m.sample("tau", Gamma.shapeRate(2, 1), column)),
                    Expr.of(Tensor.wrap(Shape.of(row, column), cells)));
        });
        Initializer.Start start = Examples.createStart(model, seed);
        VariationalPosterior swept = start.elbo().update(start.elbo().schedule(), start.approximation());
        int[] kept = random.nextBoolean() ? new int[] {0, 2} : new int[] {0, 1, 2};
        Elbo elbo = start.elbo().select(factor, kept);
        VariationalPosterior given = swept.with(Z, perturb(swept.gaussian(Z), kept, random))
                .with(W, perturb(swept.gaussian(W), kept, random));
        RealMatrix table = convert(DMatrixRMaj.wrap(row.size(), column.size(), cells));

        assertUpdate(elbo, Z, given, table);
        assertUpdate(elbo, W, given, table);
        assertThat(elbo.message(TAU, Statistic.VALUE, given).cells)
                .containsExactly(sumNoiseWeights(given, table), within(1e-8));
    }

    /** Drops factors, rotates and maybe shifts, and checks the covariances that result. */
    private static GaussianFactor perturb(GaussianFactor fitted, int[] kept, Random random) {
        assertThat(fitted.covariances()).isInstanceOf(PackedCovariances.class);
        DMatrixRMaj map = RandomMatrices_DDRM.rectangle(kept.length, kept.length, -1, 1, random);
        RealMatrix rotation = convert(map);
        GaussianFactor rotated = ((GaussianFactor) fitted.select(1, kept)).times(map);
        GaussianFactor moved =
                random.nextBoolean() ? rotated : rotated.movedTo(rotated.mean().map(mean -> mean + 1));
        RealMatrix before = getMatrix(fitted.covariance().select(1, kept).select(2, kept), 1);
        assertClose(
                getMatrix(moved.covariance(), 1),
                rotation.transpose().multiply(before).multiply(rotation));
        return moved;
    }

    private static void assertUpdate(Elbo elbo, int id, VariationalPosterior given, RealMatrix table) {
        Node node = elbo.node(id);
        int k = node.block().size();
        GaussianFactor other = given.gaussian(Z + W - id);
        DenseArray otherCovariances = other.covariance();
        double[] tau = given.get(TAU).expected(Statistic.VALUE).cells;
        GaussianFactor actual = elbo.update(List.of(node), given).gaussian(id);
        DenseArray covariances = actual.covariance();
        DenseArray denseWeights = elbo.message(id, Statistic.SQUARE, given);
        RowWeights weights = elbo.getMessages(node, given).findRowWeights().orElseThrow();
        DenseArray products = DenseArray.wrap(actual.mean().sizes, weights.multiply(actual.mean()));
        double[] diagonals = weights.extractDiagonals();
        double logDeterminants = 0;
        for (int own = 0; own < node.plates().size(); own++) {
            RealMatrix precision = MatrixUtils.createRealIdentityMatrix(k);
            RealMatrix linear = MatrixUtils.createRealMatrix(k, 1);
            for (int index = 0; index < other.node().plates().size(); index++) {
                double value = id == Z ? table.getEntry(own, index) : table.getEntry(index, own);
                double weight = tau[id == Z ? index : own];
                if (!Double.isNaN(value)) {
                    precision = precision.add(
                            computeSquare(other.mean(), otherCovariances, index).scalarMultiply(weight));
                    linear = linear.add(getVector(other.mean(), index).scalarMultiply(weight * value));
                }
            }
            assertClose(getMatrix(covariances, own), MatrixUtils.inverse(precision));
            assertClose(
                    getVector(actual.mean(), own),
                    MatrixUtils.inverse(precision).multiply(linear));
            assertClose(getMatrix(denseWeights, own), precision.scalarMultiply(-0.5));
            assertClose(getVector(products, own), linear.scalarMultiply(-0.5));
            for (int j = 0; j < k; j++) {
                assertThat(diagonals[own * k + j]).isCloseTo(-precision.getEntry(j, j) / 2, within(1e-8));
            }
            logDeterminants -= Math.log(new LUDecomposition(precision).getDeterminant());
        }
        assertThat(actual.entropy()).isCloseTo(GaussianFamily.computeEntropy(node, logDeterminants), within(1e-7));
    }

    /** Minus the rate of the prior and half of each column's expected squared residuals. */
    private static double[] sumNoiseWeights(VariationalPosterior given, RealMatrix table) {
        GaussianFactor z = given.gaussian(Z);
        GaussianFactor w = given.gaussian(W);
        DenseArray ofScores = z.covariance();
        DenseArray ofLoadings = w.covariance();
        double[] weights = new double[table.getColumnDimension()];
        for (int column = 0; column < weights.length; column++) {
            weights[column] = -1;
            for (int row = 0; row < table.getRowDimension(); row++) {
                double value = table.getEntry(row, column);
                double mean = getVector(z.mean(), row)
                        .transpose()
                        .multiply(getVector(w.mean(), column))
                        .getTrace();
                double square = computeSquare(z.mean(), ofScores, row)
                        .multiply(computeSquare(w.mean(), ofLoadings, column))
                        .getTrace();
                weights[column] -= Double.isNaN(value) ? 0 : (value * value - 2 * value * mean + square) / 2;
            }
        }
        return weights;
    }

    private static RealMatrix computeSquare(DenseArray means, DenseArray covariances, int row) {
        RealMatrix mean = getVector(means, row);
        return getMatrix(covariances, row).add(mean.multiply(mean.transpose()));
    }

    private static RealMatrix getVector(DenseArray vectors, int row) {
        return convert(vectors.select(0, new int[] {row}).asMatrix(vectors.sizes[1], 1));
    }

    private static RealMatrix getMatrix(DenseArray matrices, int row) {
        return convert(matrices.select(0, new int[] {row}).asMatrix(matrices.sizes[1], matrices.sizes[2]));
    }

    private static RealMatrix convert(DMatrixRMaj matrix) {
        return MatrixUtils.createRealMatrix(matrix.get2DData());
    }

    private static void assertClose(RealMatrix actual, RealMatrix expected) {
        assertThat(actual.subtract(expected).getFrobeniusNorm()).isLessThan(1e-8);
    }
}
