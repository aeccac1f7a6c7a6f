package parallax.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static parallax.graph.Numbers.assertClose;

import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.graph.Expr;
import parallax.graph.Numbers;
import parallax.model.Model;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Values and gradients where a probability or a rate is 0 or 1, or a parameter is huge. */
class BoundariesTest {
    private static final Dim TWO = Dim.of("two", 2);
    private static final Dim ROW = Dim.of("row", 3);
    private static final double IMPOSSIBLE = Double.NEGATIVE_INFINITY;

    private record Limit(
            String name,
            Function<Expr, Distribution> family,
            double parameter,
            double x,
            double value,
            double derivative) {
        @Override
        public String toString() {
            return name + "(" + parameter + ") at " + x;
        }
    }

    static Stream<Limit> limits() {
        Expr means = Expr.of(new double[] {0, 1}, TWO);
        double atMode = -Normal.LOG_TWO_PI / 2;
        Function<Expr, Distribution> rating = p -> OrderedLogistic.locationCutpoints(p, means, TWO);
        return Stream.of(
                new Limit("Poisson.rate", Poisson::rate, 0, 0, 0, -1),
                new Limit("Poisson.rate", Poisson::rate, 0, 2, IMPOSSIBLE, 0),
                new Limit("Poisson.logRate", Poisson::logRate, -800, 1, -800, 1),
                new Limit("Bernoulli.probability", Bernoulli::probability, 0, 0, 0, -1),
                new Limit("Bernoulli.probability", Bernoulli::probability, 1, 1, 0, 1),
                new Limit("Bernoulli.probability", Bernoulli::probability, 1, 0, IMPOSSIBLE, 0),
                new Limit("Bernoulli.logit", Bernoulli::logit, 800, 0, -800, -1),
                new Limit("Bernoulli.logit", Bernoulli::logit, -800, 1, -800, 1),
                new Limit("Bernoulli.logit", Bernoulli::logit, 800, 1, 0, 0),
                new Limit("Bernoulli.probit", Bernoulli::probit, 1e4, 0, atMode - 5e7 - Math.log(1e4), -1e4 - 1e-4),
                new Limit("Binomial", p -> Binomial.trialsProbability(5, p), 0, 0, 0, -5),
                new Limit("Binomial", p -> Binomial.trialsProbability(5, p), 1, 5, 0, 5),
                new Limit("Binomial without trials", p -> Binomial.trialsProbability(0, p), 1, 0, 0, 0),
                new Limit("Binomial.trialsLogit", p -> Binomial.trialsLogit(5, p), 800, 4, Math.log(5) - 800, -1),
                new Limit("Binomial.trialsLogit", p -> Binomial.trialsLogit(5, p), -800, 0, 0, 0),
                new Limit("Geometric", Geometric::probability, 1, 0, 0, 1),
                new Limit("Geometric.logit", Geometric::logit, 800, 2, -1600, -2),
                new Limit("NegativeBinomial by mean", p -> NegativeBinomial.meanShape(p, 2), 0, 0, 0, -1),
                new Limit(
                        "NegativeBinomial by probability",
                        p -> NegativeBinomial.successesProbability(2, p),
                        1,
                        0,
                        0,
                        2),
                new Limit(
                        "NegativeBinomial as Poisson",
                        p -> NegativeBinomial.logMeanShape(0, p),
                        1e15,
                        20,
                        -1 - Math.log(2432902008176640000.0),
                        0),
                new Limit(
                        "BetaBinomial as Binomial",
                        p -> BetaBinomial.trialsShapes(40, p, p),
                        1e15,
                        0,
                        40 * Math.log(0.5),
                        0),
                new Limit("StudentT as Normal", p -> StudentT.dfLocationScale(p, 0, 1), 1e15, 2, atMode - 2, 0),
                new Limit("Logistic", p -> Logistic.locationScale(p, 1), 800, 0, -800, -1),
                new Limit("Categorical", Table::weights, 0, 1, 0, -1),
                new Limit("Categorical", Table::weights, 0, 0, IMPOSSIBLE, 0),
                new Limit("Categorical.logits", p -> Categorical.logits(means.times(p), TWO), 800, 0, -800, -1),
                new Limit("OrderedLogistic", rating, 800, 1, Math.log(Math.E - 1) - 800, -1),
                new Limit("OrderedLogistic", rating, -800, 2, -801, 1),
                new Limit(
                        "Mixture",
                        p -> Mixture.of(Table.weights(p), Normal.meanSd(means, 1)),
                        0,
                        1,
                        atMode,
                        Math.exp(-0.5) - 1),
                new Limit("ZeroInflated", p -> ZeroInflated.probability(p, Poisson.rate(2)), 0, 0, -2, Math.exp(2) - 1),
                new Limit("ZeroInflated", p -> ZeroInflated.probability(p, Poisson.rate(2)), 0, 1, Math.log(2) - 2, -1),
                new Limit("ZeroInflated", p -> ZeroInflated.probability(p, Poisson.rate(2)), 1, 0, 0, 1 - Math.exp(-2)),
                new Limit("ZeroInflated by rate", p -> ZeroInflated.probability(0.25, Poisson.rate(p)), 0, 0, 0, -0.75),
                new Limit("ZeroInflated.logit", p -> ZeroInflated.logit(p, Poisson.rate(1)), 800, 1, -801, -1),
                new Limit("ZeroInflated.logit", p -> ZeroInflated.logit(p, Poisson.rate(2000)), -800, 0, -800, 1));
    }

    @ParameterizedTest
    @MethodSource("limits")
    void aKnownAndAnUnknownParameterReachTheLimit(Limit limit) {
        Expr data = Expr.fill(limit.x(), Shape.of(ROW));
        Expr known = logJoint(limit.family().apply(Expr.of(limit.parameter())), data);
        assertClose(known.value().get(), 3 * limit.value(), 1e-11);

        Expr unknown = Expr.variable("parameter", Shape.SCALAR);
        double[] result =
                Numbers.withGradient(logJoint(limit.family().apply(unknown), data), unknown, limit.parameter());
        assertClose(result[1], 3 * limit.value(), 1e-11);
        if (limit.value() != IMPOSSIBLE) {
            assertClose(result[0], 3 * limit.derivative(), 1e-11);
        }
    }

    @Test
    void sharedRateOfZeroHasTheCorrectGradient() {
        Expr rates = Expr.variable("rates", Shape.of(TWO));
        Expr counts = Expr.of(new double[][] {{0, 1}, {0, 0}, {0, 1}}, ROW, TWO);
        assertClose(
                Numbers.withGradient(logJoint(Poisson.rate(rates), counts), rates, 0, 1),
                new double[] {-3, -1, -3},
                1e-15);
    }

    @Test
    void zeroCountsMayHaveZeroProbability() {
        Expr probabilities = Expr.variable("p", Shape.of(TWO));
        Expr counts = Expr.of(new double[][] {{0, 4}, {0, 1}, {0, 0}}, ROW, TWO);
        Multinomial multinomial = Multinomial.trialsProbabilities(counts.sum(TWO), probabilities, TWO);
        assertClose(
                Numbers.withGradient(logJoint(multinomial, counts), probabilities, 0, 1),
                new double[] {0, 5, 0},
                1e-14);
        assertClose(
                logJoint(Dirichlet.concentration(1, TWO), Expr.index(TWO))
                        .value()
                        .get(),
                0,
                1e-15);
    }

    @Test
    void aLogitOfMinusInfinityRulesAnOutcomeOut() {
        Categorical sure = Categorical.logits(Expr.of(new double[] {IMPOSSIBLE, 3}, TWO), TWO);
        assertClose(logJoint(sure, Expr.of(1)).value().get(), 0, 0);
        assertThat(Model.of(m -> m.sample("x", sure, ROW)).simulate(1).get("x").toArray())
                .containsOnly(1);
    }

    @Test
    void anInvalidUnknownMakesOnlyItsOwnRowImpossible() {
        Expr upper = Expr.variable("upper", Shape.of(ROW));
        Expr density = Model.of(m -> m.observe("y", Uniform.between(0, upper), Expr.fill(2, Shape.of(ROW))))
                .trace()
                .site("y")
                .logDensity();
        assertClose(
                Numbers.evaluate(density, upper, 1, 2, 4),
                new double[] {IMPOSSIBLE, -Math.log(2), -Math.log(4)},
                1e-15);

        Expr weights = Expr.variable("weights", Shape.of(TWO));
        Expr picked = logJoint(Categorical.probabilities(weights, TWO), Expr.of(0));
        assertClose(Numbers.evaluate(picked, weights, 0.5, 0.7)[0], IMPOSSIBLE, 0);
    }

    private static Expr logJoint(Distribution distribution, Expr data) {
        return Model.of(m -> m.observe("y", distribution, data)).trace().logJoint();
    }
}
