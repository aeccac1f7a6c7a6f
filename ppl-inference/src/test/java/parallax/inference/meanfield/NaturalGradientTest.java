package parallax.inference.meanfield;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.inference.meanfield.Examples.assertClose;
import static parallax.inference.meanfield.Examples.assertNeverFalls;
import static parallax.inference.meanfield.Examples.normal;
import static parallax.inference.meanfield.Examples.run;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.distribution.Bernoulli;
import parallax.distribution.Distribution;
import parallax.distribution.Flat;
import parallax.distribution.Gamma;
import parallax.distribution.NegativeBinomial;
import parallax.distribution.Noise;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.distribution.StudentT;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.internal.structure.UnsupportedModelException;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.numerics.Randomness;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

class NaturalGradientTest {
    private static final Dim ROW = Dim.of("row", 100);
    private static final Map<String, Function<Expr, Distribution>> LIKELIHOODS = Map.of(
            "Poisson", Poisson::logRate,
            "large counts", f -> Poisson.logRate(f.plus(10)),
            "negative binomial", f -> NegativeBinomial.logMeanShape(f, 2),
            "Student-t", f -> StudentT.dfLocationScale(3, f.times(1e3), 1e3),
            "log-linear sd", f -> Normal.meanSd(0, f.exp()));

    private final Random random = new Random(1);

    /** With 90 rows the posterior of one slope is all but normal, so the bound is within a few hundredths of the evidence. */
    @ParameterizedTest
    @ValueSource(strings = {"Poisson", "large counts", "negative binomial", "Student-t", "log-linear sd"})
    void matchesAGridForOneSlope(String name) {
        Function<Expr, Distribution> likelihood = Objects.requireNonNull(LIKELIHOODS.get(name));
        Expr x = normal(random, ROW);
        Expr isMissing = Examples.withMissingCells(Expr.fill(0, Shape.of(ROW)), 0.1, random);
        Expr y = draw(likelihood.apply(x.times(0.7)), ROW).plus(isMissing);
        Model model = Model.of(m ->
                m.observe("y", likelihood.apply(x.plus(isMissing).times(m.sample("b", Normal.standard()))), y));
        Posterior posterior = MeanField.defaults().fit(model);

        double sd = Math.sqrt(posterior.variance("b").get());
        Dim grid = Dim.of("grid", 49);
        Expr b = Expr.index(grid)
                .minus(24)
                .times(sd / 4)
                .plus(posterior.mean("b").get());
        Expr logJoint = likelihood
                .apply(x.times(b))
                .logDensity(Expr.where(y.equalTo(y), y, Expr.of(1)))
                .onlyWhere(y.equalTo(y))
                .sum(ROW)
                .plus(Normal.standard().logDensity(b));
        Expr mean = logJoint.softmax(grid).dot(b, grid);
        double evidence = logJoint.logSumExp(grid).value().get() + Math.log(sd / 4);
        assertThat(run(posterior).elbo()).isBetween(evidence - 0.02, evidence + 1e-4);
        assertClose(posterior.mean("b"), mean, 0.02 * sd);
        assertClose(
                posterior.variance("b"),
                logJoint.softmax(grid).dot(b.minus(mean).square(), grid),
                0.03 * sd * sd);
    }

    @Test
    void integratesAnUnknownDispersionThatIsIndexedByGroup() {
        Dim group = Dim.of("group", 2);
        Expr label = Expr.of(Tensor.generate(Shape.of(ROW), index -> index % 2));
        Expr y = draw(
                NegativeBinomial.logMeanShape(
                        2, Expr.of(new double[] {1, 4}, group).take(group, label)),
                ROW);
        Gamma prior = Gamma.shapeRate(2, 0.5);
        // The intercept is all but known, so that a grid over each shape gives its posterior.
        Posterior posterior = MeanField.defaults()
                .fit(Model.of(m -> m.observe(
                        "y",
                        NegativeBinomial.logMeanShape(
                                m.sample("level", Normal.meanSd(2, 1e-3)),
                                m.sample("shape", prior, group).take(group, label)),
                        y)));
        Dim grid = Dim.of("grid", 200);
        Expr shape = Expr.index(grid).plus(1).times(0.1);
        Expr weights = NegativeBinomial.logMeanShape(2, shape)
                .logDensity(y)
                .dot(label.equalTo(Expr.index(group)), ROW)
                .plus(prior.logDensity(shape))
                .softmax(grid);
        Expr mean = weights.dot(shape, grid);
        assertClose(posterior.mean("shape"), mean, 0.03);
        assertClose(
                posterior.variance("shape").map(Math::sqrt),
                weights.dot(shape.minus(mean).square(), grid).sqrt(),
                0.05);
        // The larger sd is about 1, so four standard errors of 1000 draws are 0.13.
        assertClose(posterior.draws("shape").mean(), mean, 0.15);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void findsTheRankOfOverdispersedCountsWithSizeFactors(int rank) {
        Dim feature = Dim.of("feature", 25);
        Dim planted = Dim.of("planted", 2);
        Dim factor = Dim.of("factor", 5);
        Expr logSize = normal(random, ROW).times(0.5);
        Expr signal = normal(random, ROW, planted)
                .dot(normal(random, feature, planted), planted)
                .times(0.3 * rank);
        Expr y = draw(NegativeBinomial.logMeanShape(signal.plus(logSize).plus(1), 3), ROW, feature);
        Posterior posterior = MeanField.defaults().tolerance(1e-6).fit(Model.of(m -> {
            Expr w = m.sample(
                    "W",
                    Normal.meanPrecision(0, m.sample("alpha", Gamma.shapeRate(1e-3, 1e-3), factor)),
                    feature,
                    factor);
            Expr logMean = m.sample("z", Normal.standard(), ROW, factor)
                    .dot(w, factor)
                    .plus(m.sample("mu", Normal.meanSd(0, 5), feature));
            m.observe(
                    "y",
                    NegativeBinomial.logMeanShape(logMean.plus(logSize), m.param("shape", Support.positive(), 1)),
                    y);
        }));
        assertThat(run(posterior).factorsKept().get("factor")).hasSize(rank);
        // 2,500 counts give the shape a standard error of 0.2.
        assertThat(posterior.mean("shape").get()).isCloseTo(3, within(0.7));
        assertNeverFalls(posterior);
    }

    /** More rows than a tile holds, and than the fine rule takes. Given the mean, E exp(b) = exp(mean + variance / 2) fixes the optimum. */
    @Test
    void sumsOverSeveralTiles() {
        Dim row = Dim.of("row", 21_001);
        Expr y = draw(Poisson.logRate(0.5), row);
        Posterior posterior = MeanField.defaults()
                .tolerance(1e-13)
                .fit(Model.of(m -> m.observe("y", Poisson.logRate(m.sample("b", Flat.real())), y)));
        double total = y.sum().value().get();
        assertThat(posterior.variance("b").get() * total).isCloseTo(1, within(1e-4));
        assertThat(posterior.mean("b").get()).isCloseTo(Math.log(total / row.size()) - 0.5 / total, within(1e-6));
    }

    @Test
    void refusesAPredictorThatIsNotNearlyNormal() {
        Dim outcome = Dim.of("outcome", 3);
        Map<String, Consumer<ModelBuilder>> modelFunctions = Map.of(
                "it depends on the discrete site \"on\"",
                m -> m.observe(
                        "y",
                        Poisson.logRate(
                                m.sample("b", Normal.standard()).plus(m.sample("on", Bernoulli.probability(0.5)))),
                        3),
                "it is no cellwise function",
                m -> m.observe(
                        "y",
                        Poisson.rate(
                                m.sample("b", Normal.standard(), outcome).exp().sum()),
                        3));
        modelFunctions.forEach((cause, modelFunction) -> assertThatThrownBy(
                        () -> MeanField.defaults().fit(Model.of(modelFunction)))
                .isInstanceOf(UnsupportedModelException.class)
                .hasMessageContainingAll("\"y\"", cause, "Fit with `Svi` or `Nuts`."));
    }

    private Expr draw(Distribution distribution, Dim... dims) {
        return Expr.of(Graphs.evaluate(
                        List.of(distribution.draw(Noise.of("data", Shape.of(dims)))),
                        Map.of(),
                        new Randomness(random.nextLong()))
                .get(0));
    }
}
