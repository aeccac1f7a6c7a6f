package parallax.inference.meanfield;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import parallax.distribution.Gamma;
import parallax.distribution.LogNormal;
import parallax.distribution.NegativeBinomial;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.numerics.SparseRows;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Tensor;

class StreamedCountsTest {
    private static final String STREAMED = "a block of rows at a time";
    private static final Dim FACTOR = Dim.of("factor", 2);

    /** Poisson counts of two factors, with an intercept for each column, of which the first is all zero. */
    private static DMatrixRMaj simulateCounts(int rowCount, int columnCount, double meanLogRate) {
        Random random = new Random(1);
        double[][] loadings = new double[columnCount][];
        for (int column = 0; column < columnCount; column++) {
            loadings[column] = new double[] {random.nextGaussian(), random.nextGaussian(), random.nextGaussian()};
        }
        DMatrixRMaj counts = new DMatrixRMaj(rowCount, columnCount);
        for (int row = 0; row < rowCount; row++) {
            double first = 0.6 * random.nextGaussian();
            double second = 0.4 * random.nextGaussian();
            for (int column = 1; column < columnCount; column++) {
                double[] own = loadings[column];
                double remaining = Math.exp(meanLogRate + first * own[0] + second * own[1] + 0.5 * own[2]);
                while ((remaining -= random.nextExponential()) > 0) {
                    counts.add(row, column, 1);
                }
            }
        }
        return counts;
    }

    /** Without known {@code offsets}, each row and each column has an intercept. */
    private static Model createModel(Tensor counts, @Nullable Expr offsets, boolean isOverdispersed) {
        Dim row = counts.shape().get(0);
        Dim column = counts.shape().get(1);
        return Model.of(m -> {
            Expr alpha = m.sample("alpha", Gamma.shapeRate(1e-3, 1e-3), FACTOR);
            Expr predictor = m.sample("z", Normal.standard(), row, FACTOR)
                    .dot(m.sample("W", Normal.meanPrecision(0, alpha), column, FACTOR), FACTOR)
                    .plus(
                            offsets != null
                                    ? offsets
                                    : m.sample("mu", Normal.meanSd(0, 10), column)
                                            .plus(m.sample("size", Normal.meanSd(0, 0.3), row)));
            m.observe(
                    "y",
                    isOverdispersed
                            ? NegativeBinomial.logMeanShape(
                                    predictor, m.sample("shape", LogNormal.logMeanSd(2, 1), column))
                            : Poisson.logRate(predictor),
                    Expr.of(counts));
        });
    }

    private static Tensor toSparseTensor(SparseRows counts) {
        return Tensor.of(counts, Dim.of("row", counts.rows()), Dim.of("column", counts.columns()));
    }

    private static double getElbo(Posterior posterior) {
        return ((MeanFieldRun) posterior.run()).elbo();
    }

    @Test
    void sparseDataWithMissingCellsAndRowsGivesTheDenseFit() {
        DMatrixRMaj counts = simulateCounts(60, 25, -1);
        counts.set(3, 4, Double.NaN);
        int[] rows = IntStream.range(-1, counts.numRows).toArray();
        SparseRows matrix = SparseRows.of(counts).selectRows(rows);
        Tensor sparse = toSparseTensor(matrix);
        MeanField engine = MeanField.defaults().maxSweeps(10);

        Posterior expected = engine.fit(createModel(Tensor.wrap(sparse.shape(), matrix.toMatrix().data), null, true));
        Posterior actual = engine.fit(createModel(sparse, null, true));

        assertThat(getElbo(actual)).isCloseTo(getElbo(expected), within(1e-6));
        assertThat(actual.mean("shape").toArray())
                .containsExactly(expected.mean("shape").toArray(), within(1e-6));
    }

    /** At the optimum, each intercept's prior balances the difference between its observed and its expected total. */
    @Test
    void aFitFromSubsamplesConvergesAndMatchesTheTotals() {
        DMatrixRMaj counts = simulateCounts(3000, 200, -1.5);
        Posterior posterior = MeanField.defaults()
                .tolerance(1e-6)
                .fit(createModel(toSparseTensor(SparseRows.of(counts)), null, false));

        assertThat(posterior.explain().toString()).contains(STREAMED, "on 1000 of the 3000 rows");
        assertThat(posterior.warnings()).isEmpty();
        assertThat(((MeanFieldRun) posterior.run()).factorsKept().getOrDefault("factor", List.of(0, 1)))
                .hasSize(2);
        // Undamped, the column of zeros and the two intercepts take hundreds of sweeps.
        assertThat(((MeanFieldRun) posterior.run()).elboTrace().size()).isLessThan(40);
        Tensor scores = posterior.mean("z");
        Tensor scoreVariances = posterior.variance("z");
        Tensor loadings = posterior.mean("W");
        Tensor loadingVariances = posterior.variance("W");
        Tensor sizes = posterior.mean("size");
        Tensor sizeVariances = posterior.variance("size");
        for (int column = 1; column < 20; column++) {
            double intercept =
                    posterior.mean("mu").get(column) + posterior.variance("mu").get(column) / 2;
            double expected = 0;
            double observed = 0;
            for (int row = 0; row < counts.numRows; row++) {
                double logRate = intercept + sizes.get(row) + sizeVariances.get(row) / 2;
                for (int factor = 0; factor < FACTOR.size(); factor++) {
                    double z = scores.get(row, factor);
                    double w = loadings.get(column, factor);
                    double zVariance = scoreVariances.get(row, factor);
                    logRate += z * w
                            + (zVariance * w * w + (z * z + zVariance) * loadingVariances.get(column, factor)) / 2;
                }
                expected += Math.exp(logRate);
                observed += counts.get(row, column);
            }
            // The marginal variances leave out the small covariances between the factors.
            assertThat(expected / observed).isCloseTo(1, within(0.01));
        }
    }

    /** An offset for each cell makes the predictor's moments full-rank, so that its coefficients are stored. */
    @Test
    void streamedCoefficientsGiveTheFitOfStoredOnes() {
        Tensor counts = toSparseTensor(SparseRows.of(simulateCounts(1500, 140, -1)));
        Expr offsets = Expr.of(Tensor.generate(counts.shape(), cell -> -1 + 1e-15 * (cell % 11)));
        MeanField engine = MeanField.defaults().maxSweeps(3);

        Posterior streamed = engine.fit(createModel(counts, Expr.of(-1), false));
        Posterior stored = engine.fit(createModel(counts, offsets, false));

        assertThat(streamed.explain().toString()).contains(STREAMED);
        assertThat(stored.explain().toString()).doesNotContain(STREAMED);
        assertThat(getElbo(streamed)).isCloseTo(getElbo(stored), within(1e-3));
    }
}
