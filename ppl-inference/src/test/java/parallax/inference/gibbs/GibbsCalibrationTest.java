package parallax.inference.gibbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.distribution.Bernoulli;
import parallax.distribution.Binomial;
import parallax.distribution.Gamma;
import parallax.distribution.LogNormal;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.numerics.internal.Vectors;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Tensor;

/**
 * Simulation-based calibration (Talts et al. 2018), with the simulations side by side along a plate so that one fit serves them all. Some 10
 * quantities are each tested at 0.001, for a false alarm rate of 1%.
 */
class GibbsCalibrationTest {
    private static final Dim SIMULATION = Dim.of("simulation", 300);
    private static final Dim ROW = Dim.of("row", 6);
    private static final Dim PREDICTOR = Dim.of("predictor", 3);
    private static final int BINS = 10;
    private static final Expr DESIGN = Expr.index(ROW)
            .times(Expr.index(PREDICTOR).times(0.3).plus(1))
            .sin()
            .times(1.5);

    static Stream<Arguments> listModels() {
        return Stream.of(
                Arguments.of("Polya-gamma", Model.of(m -> {
                    Expr slopes = m.sample("slopes", Normal.meanSd(0, 1.5), SIMULATION, PREDICTOR);
                    Expr intercept = m.sample("intercept", Normal.meanSd(-1, 1), SIMULATION);
                    m.sample(
                            "y",
                            Binomial.trialsLogit(
                                    Expr.index(ROW).times(2).plus(1),
                                    DESIGN.dot(slopes, PREDICTOR).plus(intercept)));
                    rank(m, intercept, slopes.at(PREDICTOR, 0), slopes.square().sum(PREDICTOR));
                })),
                Arguments.of("each cell of \"sd\"", Model.of(m -> {
                    Expr included = m.sample("included", Bernoulli.probability(0.4), SIMULATION, PREDICTOR);
                    Expr precision = m.sample("precision", Gamma.shapeRate(3, 4), SIMULATION);
                    Expr slab = m.sample("slab", Normal.meanPrecision(0.5, precision), SIMULATION, PREDICTOR);
                    Expr sd = m.sample("sd", LogNormal.logMeanSd(0, 0.7), SIMULATION);
                    m.sample("y", Normal.meanSd(DESIGN.dot(included.times(slab), PREDICTOR), sd));
                    rank(
                            m,
                            sd,
                            precision,
                            slab.at(PREDICTOR, 1),
                            included.times(slab).sum(PREDICTOR).plus(sd.times(0.01)));
                })));
    }

    private static void rank(ModelBuilder m, Expr... quantities) {
        m.deterministic("ranked", Expr.stack(m.dim("quantity", quantities.length), quantities));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("listModels")
    void trueValuesHaveUniformRanks(String expectedUpdate, Model model) {
        Map<String, Tensor> truth = model.simulate(1);
        Posterior posterior = Gibbs.defaults()
                .chains(1)
                .warmup(50)
                .draws(BINS - 1)
                .thinning(15)
                .fit(model.condition("y", truth.get("y")));
        assertThat(posterior.explain().toString()).contains(expectedUpdate);
        Dim quantity = truth.get("ranked").shape().without(SIMULATION).get(0);
        Tensor ranks = posterior.mean(posterior.site("ranked").lessThan(Expr.of(truth.get("ranked"))));
        for (int index = 0; index < quantity.size(); index++) {
            long[] histogram = new long[BINS];
            for (double share : ranks.at(quantity, index).toArray()) {
                histogram[(int) Math.round(share * (BINS - 1))]++;
            }
            assertThat(new ChiSquareTest().chiSquareTest(Vectors.filled(BINS, 1), histogram))
                    .as(Arrays.toString(histogram))
                    .isGreaterThan(0.001);
        }
    }
}
