package parallax.inference.gibbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Categorical;
import parallax.distribution.Dirichlet;
import parallax.distribution.Gamma;
import parallax.distribution.HalfNormal;
import parallax.distribution.LogNormal;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.Wishart;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.inference.InitStrategy;
import parallax.inference.Prior;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;

/**
 * Geweke's (2004) joint-distribution test. With its data left unobserved, a chain alternates between the parameters given the data and the data
 * given the parameters, so it must reproduce the prior, which is also drawn directly. Some 80 means are each tested at 4 standard errors, for a
 * false alarm rate of 0.5%.
 */
class GewekeTest {
    private static final int DRAWS = 6000;
    private static final Dim ROW = Dim.of("row", 4);
    private static final Dim FEATURE = Dim.of("feature", 3);
    private static final Dim FACTOR = Dim.of("factor", 2);

    static Stream<Arguments> listModels() {
        return Stream.of(
                Arguments.of("shears and rotations", Model.of(m -> {
                    Expr z = m.sample("z", Normal.standard(), ROW, FACTOR);
                    Expr alpha = m.sample(
                            "alpha", Gamma.shapeRate(Expr.index(FACTOR).times(3).plus(2), 3), FACTOR);
                    Expr w = m.sample("W", Normal.meanPrecision(0, alpha), FEATURE, FACTOR);
                    Expr mu = m.sample("mu", Normal.meanSd(1, 0.7), FEATURE);
                    Expr y = m.sample(
                            "y",
                            Normal.meanSd(z.dot(w, FACTOR).plus(mu), m.sample("sd", LogNormal.logMeanSd(0.5, 0.3))));
                    check(
                            m,
                            z.at(ROW, 0).at(FACTOR, 0),
                            w.at(FEATURE, 0).at(FACTOR, 1),
                            alpha.at(FACTOR, 0),
                            mu.at(FEATURE, 0),
                            z.mean(ROW).at(FACTOR, 1),
                            z.at(FACTOR, 0).dot(z.at(FACTOR, 1), ROW),
                            y.sum().dividedBy(12));
                })),
                Arguments.of("integrated out", Model.of(m -> {
                    Expr z = m.sample("z", Normal.standard(), ROW, FACTOR);
                    Expr theta = m.sample("theta", Beta.shapes(2, 1), FACTOR);
                    Expr included = m.sample("included", Bernoulli.probability(theta), FEATURE, FACTOR);
                    Expr scale = m.sample("scale", HalfNormal.scale(1));
                    Expr slab = m.sample("slab", Normal.meanSd(0, scale), FEATURE, FACTOR);
                    Expr y = m.sample("y", Normal.meanSd(z.dot(included.times(slab), FACTOR), 1));
                    check(
                            m,
                            z.at(ROW, 0).at(FACTOR, 0),
                            theta.at(FACTOR, 0),
                            included.sum().dividedBy(3),
                            scale,
                            slab.at(FEATURE, 0).at(FACTOR, 0),
                            y.at(ROW, 0).at(FEATURE, 0));
                })),
                Arguments.of("Categorical conditional", Model.of(m -> {
                    Expr weights = m.sample(
                            "weights",
                            Dirichlet.concentration(Expr.index(FEATURE).plus(1), FEATURE));
                    Expr member = m.sample("member", Categorical.probabilities(weights, FEATURE), ROW);
                    Expr mean = m.sample("mean", Normal.standard(), FEATURE, FACTOR);
                    Expr precision = m.sample(
                            "precision",
                            Wishart.dfScale(5, LinearAlgebra.identity(FACTOR).times(0.2), FACTOR));
                    Expr y = m.sample(
                            "y", MultivariateNormal.meanPrecision(mean.take(FEATURE, member), precision, FACTOR), ROW);
                    check(
                            m,
                            weights.at(FEATURE, 0),
                            member.at(ROW, 0),
                            mean.at(FEATURE, 2).at(FACTOR, 0),
                            precision.sum(),
                            y.at(ROW, 0).at(FACTOR, 1));
                })),
                Arguments.of("Bernoulli conditional", Model.of(m -> {
                    Expr probability = m.sample("probability", Beta.shapes(2, 3));
                    Expr on = m.sample("on", Bernoulli.probability(probability), FEATURE);
                    Expr y = m.sample(
                            "y", Normal.meanSd(on.dot(Expr.index(FEATURE).plus(1), FEATURE), 1.5));
                    check(m, probability, on.at(FEATURE, 0), on.sum(), y, y.times(on.at(FEATURE, 2)));
                })));
    }

    /** Bounded functions, whose means have a central limit whatever the tails are. */
    private static void check(ModelBuilder m, Expr... quantities) {
        Expr values = Expr.stack(m.dim("quantity", quantities.length), quantities);
        m.deterministic(
                "checked",
                Expr.stack(m.dim("power", 2), values.atan(), values.square().atan()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("listModels")
    void aChainOnTheJointDistributionReproducesThePrior(String expectedUpdate, Model model) {
        Posterior chain = Gibbs.defaults()
                .chains(1)
                .initStrategy(InitStrategy.fromPrior())
                .warmup(200)
                .draws(DRAWS)
                .fit(model);
        assertThat(chain.explain().toString()).contains(expectedUpdate);
        Draws actual = chain.draws("checked");
        Draws expected = Prior.defaults().draws(DRAWS).fit(model).draws("checked");
        for (int cell = 0; cell < actual.shape().size(); cell++) {
            double error = Math.hypot(
                    actual.convergence(cell).mcseMean(),
                    expected.convergence(cell).mcseMean());
            assertThat(actual.mean().cell(cell))
                    .as(actual.shape().labelOf(cell))
                    .isCloseTo(expected.mean().cell(cell), within(4 * error));
            assertThat(actual.convergence(cell).bulkEss()).isGreaterThan(200);
        }
    }
}
