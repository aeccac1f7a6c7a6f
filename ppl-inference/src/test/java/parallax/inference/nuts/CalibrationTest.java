package parallax.inference.nuts;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.junit.jupiter.api.Test;
import parallax.distribution.Binomial;
import parallax.distribution.HalfNormal;
import parallax.distribution.LogNormal;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.graph.LinearAlgebra;
import parallax.model.Model;
import parallax.numerics.internal.Vectors;
import parallax.posterior.Draws;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Simulation-based calibration (Talts et al. 2018): a value drawn from the prior has a uniform rank among the posterior
 * draws for data simulated from it. Some 25 quantities are each tested at 0.0004, for a false alarm rate of 1%.
 */
class CalibrationTest {
    private static final int SIMULATIONS = 300;
    private static final int BINS = 10;
    private static final int THINNING = 8;

    @Test
    void aHierarchicalModelIsCalibrated() {
        Model counts = Model.of(m -> {
                    Dim group = m.dim("group", 5);
                    Expr mu = m.sample("mu", Normal.standard());
                    Expr tau = m.sample("tau", HalfNormal.scale(1));
                    Expr theta = m.sample("theta", Normal.meanSd(mu, tau), group);
                    m.deterministic("ranked", Expr.stack(m.dim("quantity", 3), mu, tau, theta.at(group, 0)));
                    m.sample("y", Binomial.trialsLogit(Expr.of(12), theta), group);
                })
                .nonCentre("theta");
        assertUniformRanks(counts, "y");
    }

    @Test
    void probabilisticCcaIsCalibratedThroughEveryRewrite() {
        Model pcca = Model.of(m -> {
            Dim row = m.dim("row", 25);
            Dim factor = m.dim("factor", 2);
            Expr z = m.sample("z", Normal.standard(), row, factor);
            List<Expr> loadings = new ArrayList<>();
            List<Expr> sds = new ArrayList<>();
            List<Shape> features = List.of(Shape.of(m.dim("a", 3)), Shape.of(m.dim("b", 2)));
            for (Shape view : features) {
                Dim feature = view.get(0);
                Expr w = m.sample("W" + feature.name(), Normal.standard(), feature, factor);
                Expr sd = m.sample("sd" + feature.name(), LogNormal.logMeanSd(0, 1), feature);
                m.sample("x" + feature.name(), Normal.meanSd(z.dot(w, factor), sd), row, feature);
                loadings.add(w);
                sds.add(sd);
            }
            Dim all = m.dim("all", 5);
            Expr signal = LinearAlgebra.gram(Indexing.join(all, loadings, features), all, factor);
            // The entries of W W' on and below the diagonal, with the noise in the cells above it.
            m.deterministic(
                    "ranked",
                    Expr.where(
                            Expr.index(all).atLeast(Expr.index(all.twin())),
                            signal,
                            Indexing.join(all, sds, features)
                                    .take(
                                            all,
                                            Expr.index(all)
                                                    .plus(Expr.index(all.twin()))
                                                    .minus(1)
                                                    .max(0)
                                                    .min(4))));
        });
        assertUniformRanks(pcca, "xa", "xb");
    }

    private static void assertUniformRanks(Model model, String... dataSites) {
        long[][] counts = new long[model.trace().site("ranked").shape().size()][BINS];
        List<int[]> ranks = IntStream.range(0, SIMULATIONS)
                .parallel()
                .mapToObj(seed -> ranks(model, seed, dataSites))
                .toList();
        for (int[] simulation : ranks) {
            for (int cell = 0; cell < counts.length; cell++) {
                counts[cell][simulation[cell] / 5]++;
            }
        }
        for (long[] histogram : counts) {
            assertThat(new ChiSquareTest().chiSquareTest(Vectors.filled(BINS, 1), histogram))
                    .as(Arrays.toString(histogram))
                    .isGreaterThan(0.0004);
        }
    }

    /** The rank of each true value among 49 thinned draws. */
    private static int[] ranks(Model model, int seed, String... dataSites) {
        Map<String, Tensor> truth = model.simulate(seed);
        Model conditioned = model;
        for (String site : dataSites) {
            conditioned = conditioned.condition(site, truth.get(site));
        }
        Draws draws = Nuts.defaults()
                .chains(1)
                .warmup(200)
                .draws(49 * THINNING)
                .seed(seed)
                .fit(conditioned)
                .draws("ranked");
        return IntStream.range(0, draws.shape().size())
                .map(cell -> {
                    double[] values = draws.cell(cell);
                    return (int) IntStream.range(0, 49)
                            .filter(i ->
                                    values[i * THINNING] < truth.get("ranked").cell(cell))
                            .count();
                })
                .toArray();
    }
}
