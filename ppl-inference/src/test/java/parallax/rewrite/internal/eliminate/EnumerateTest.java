package parallax.rewrite.internal.eliminate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.rewrite.Fixtures.evaluate;
import static parallax.rewrite.Fixtures.noise;

import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import parallax.distribution.Bernoulli;
import parallax.distribution.Binomial;
import parallax.distribution.Categorical;
import parallax.distribution.Dirichlet;
import parallax.distribution.Distribution;
import parallax.distribution.Flat;
import parallax.distribution.Mixture;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.distribution.Truncated;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;

class EnumerateTest {
    private static final Dim ROW = Dim.of("row", 30);
    private static final Dim PART = Dim.of("part", 3);
    private static final Dim FEATURE = Dim.of("feature", 2);
    private static final Set<Rewrite> ALL = Set.of(Rewrite.values());

    @Test
    void aMixtureOfFactorModelsHasTheDensityOfItsMarginal() {
        Expr y = noise(new Random(1), ROW, FEATURE);
        BiConsumer<Boolean, ModelBuilder> modelFunction = (explicit, m) -> {
            Categorical mixing =
                    Categorical.probabilities(m.sample("weights", Dirichlet.concentration(Expr.of(2), PART)), PART);
            Expr mu = m.sample("mu", Normal.standard(), PART, FEATURE);
            Expr w = m.sample("w", Normal.standard(), PART, FEATURE);
            if (explicit) {
                Expr part = m.sample("member", mixing, ROW);
                Expr mean = mu.take(PART, part).plus(w.take(PART, part).times(m.sample("z", Normal.standard(), ROW)));
                m.observe("y", Normal.meanSd(mean, 1), y);
            } else {
                Expr covariance = w.times(w.rename(FEATURE, FEATURE.twin())).plus(LinearAlgebra.identity(FEATURE));
                m.observe("y", Mixture.of(mixing, MultivariateNormal.meanCovariance(mu, covariance, FEATURE)), y);
            }
        };
        assertThat(evaluate(Model.of(m -> modelFunction.accept(true, m)), ALL, Math::sin))
                .containsExactly(
                        evaluate(Model.of(m -> modelFunction.accept(false, m)), Set.of(), Math::sin), within(1e-9));
    }

    @Test
    void nestedDiscreteSitesAreSummedAndDrawnAfterwards() {
        Model model = Model.of(m -> {
            Expr outbreak = m.sample("outbreak", Bernoulli.probability(0.3));
            Expr ill = m.sample("ill", Bernoulli.probability(outbreak.times(0.6).plus(0.1)), FEATURE);
            m.observe("test", Bernoulli.probability(ill.times(0.7).plus(0.2)), new int[] {1, 0}, FEATURE);
        });
        // A test is positive with probability 0.69 in an outbreak, and 0.27 otherwise.
        double during = 0.3 * 0.69 * 0.31;
        double otherwise = 0.7 * 0.27 * 0.73;
        assertThat(evaluate(model, ALL, i -> 0)[0]).isCloseTo(Math.log(during + otherwise), within(1e-12));
        Posterior posterior = Nuts.defaults().draws(5000).fit(model);
        double error = 4 * 0.5 / Math.sqrt(20_000);
        assertThat(posterior.mean("outbreak").get()).isCloseTo(during / (during + otherwise), within(error));
        assertThat(posterior.mean("ill").get(0))
                .isCloseTo((during * 0.63 / 0.69 + otherwise * 0.09 / 0.27) / (during + otherwise), within(error));
    }

    @Test
    void aRangeThatDoesNotStartAtZeroIsSummedOverAlone() {
        Model model = Model.of(m ->
                m.observe("y", Normal.meanSd(m.sample("n", Truncated.between(Poisson.rate(2), 2, 3)), 1), 2));
        // 2 and 3 have the prior probabilities 0.6 and 0.4.
        assertThat(evaluate(model, ALL, i -> 0)[0])
                .isCloseTo(Math.log(0.6 + 0.4 * Math.exp(-0.5)) - Normal.LOG_TWO_PI / 2, within(1e-12));
        assertThat(Nuts.defaults().fit(model).draws("n").values()).containsOnly(2, 3);
    }

    @Test
    void cellsThatAreTiedTogetherAreRefused() {
        Model model = Model.of(m -> m.observe(
                "y",
                Normal.meanSd(m.sample("on", Bernoulli.probability(0.5), ROW).sum(), 1),
                3));
        assertThatThrownBy(() -> Nuts.defaults().fit(model))
                .hasMessageContainingAll("\"on\"", "tied together by sum", "MeanField");
    }

    @Property(tries = 4, seed = "1")
    void aScaledRowHasTheDensityOfTheScaledMixture(@ForAll boolean varying, @ForAll boolean asFactor) {
        Expr y = noise(new Random(2), ROW);
        Expr weight = varying ? Expr.index(ROW).dividedBy(10).floor() : Expr.of(4);
        BiConsumer<Boolean, ModelBuilder> modelFunction = (explicit, m) -> {
            Categorical mixing = Categorical.probabilities(m.sample("weights", Dirichlet.concentration(2, PART)), PART);
            Expr mu = m.sample("mu", Normal.standard(), PART);
            ModelBuilder rows = m.scale(weight);
            Distribution likelihood = explicit
                    ? Normal.meanSd(mu.take(PART, rows.sample("member", mixing, ROW)), 1)
                    : Mixture.of(mixing, Normal.meanSd(mu, 1));
            if (asFactor) {
                rows.factor("y", likelihood.logDensity(y));
            } else {
                rows.observe("y", likelihood, y);
            }
        };
        assertThat(evaluate(Model.of(m -> modelFunction.accept(true, m)), ALL, Math::sin))
                .containsExactly(
                        evaluate(Model.of(m -> modelFunction.accept(false, m)), Set.of(), Math::sin), within(1e-9));
    }

    @Test
    void aWeightOnTheDataAloneRepeatsItUnderOneLatent() {
        Model model = Model.of(m -> m.observe(
                "y",
                Bernoulli.probability(
                        m.sample("on", Bernoulli.probability(0.3)).times(0.6).plus(0.2)),
                1));
        assertThat(evaluate(model.scale("y", Expr.of(4)), ALL, i -> 0)[0])
                .isCloseTo(Math.log(0.3 * Math.pow(0.8, 4) + 0.7 * Math.pow(0.2, 4)), within(1e-12));
    }

    @Test
    void aSwitchMayZeroAProbabilityOrARate() {
        for (boolean isRate : new boolean[] {false, true}) {
            Model model = Model.of(m -> {
                Expr switched = m.sample("occupied", Bernoulli.probability(0.5), FEATURE)
                        .times(m.sample("p", Flat.real()));
                m.observe(
                        "y",
                        isRate ? Poisson.rate(switched) : Binomial.trialsProbability(1, switched),
                        new int[] {0, 1},
                        FEATURE);
            });
            double zero = isRate ? Math.exp(-0.4) : 0.6;
            double one = isRate ? 0.4 * zero : 0.4;
            double gradient = isRate ? -zero / (1 + zero) + 1 / 0.4 - 1 : -1 / (1 + zero) + 1 / 0.4;
            assertThat(evaluate(model, ALL, i -> 0.4))
                    .containsExactly(new double[] {Math.log((1 + zero) * one / 4), gradient}, within(1e-12));
        }
    }

    @Test
    void outcomesThatPutTheDataOutsideTheSupportDropOut() {
        Model model = Model.of(m -> m.observe(
                "y",
                Binomial.trialsProbability(
                        m.sample("n", Categorical.logits(Expr.of(0), PART)), m.sample("p", Flat.real())),
                2));
        assertThat(evaluate(model, ALL, i -> 0.4))
                .containsExactly(new double[] {Math.log(0.16 / 3), 2 / 0.4}, within(1e-12));
    }
}
