package parallax.inference.meanfield;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static parallax.inference.meanfield.Examples.assertNeverFalls;
import static parallax.inference.meanfield.Examples.normal;
import static parallax.inference.meanfield.Examples.run;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.BadInputException;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Categorical;
import parallax.distribution.Dirichlet;
import parallax.distribution.Flat;
import parallax.distribution.Gamma;
import parallax.distribution.Geometric;
import parallax.distribution.HalfCauchy;
import parallax.distribution.Mixture;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.Pareto;
import parallax.distribution.Poisson;
import parallax.distribution.Wishart;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.inference.Engine;
import parallax.inference.nuts.Nuts;
import parallax.inference.svi.Guide;
import parallax.inference.svi.Svi;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.numerics.internal.Vectors;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Models that the engine was not written for, and its guards. */
class MeanFieldTest {
    private static final Dim ROW = Dim.of("row", 300);
    private static final Dim COLUMN = Dim.of("column", 6);

    private final Random random = new Random(5);
    private final Expr x = normal(random, ROW, COLUMN);
    private final Expr slopes = Expr.of(new double[] {2, 0, -1, 0, 0, 0}, COLUMN);
    private final Expr y = x.dot(slopes, COLUMN).plus(normal(random, ROW).times(0.5));

    @Test
    void regressionWithArdSwitchesOffWhatIsIrrelevant() {
        Posterior posterior = MeanField.defaults().fit(Model.of(m -> {
            Expr alpha = m.sample("alpha", Gamma.shapeRate(1e-6, 1e-6), COLUMN);
            Expr b = m.sample("b", Normal.meanPrecision(0, alpha), COLUMN);
            m.observe("y", Normal.meanPrecision(x.dot(b, COLUMN), m.sample("tau", Gamma.shapeRate(1e-6, 1e-6))), y);
        }));
        // A slope has a standard error of 0.5 / sqrt(300), or 0.03.
        assertThat(posterior.mean("b").toArray()).containsExactly(slopes.value().toArray(), within(0.1));
        assertThat(Expr.of(posterior.mean("alpha")).greaterThan(50).value())
                .isEqualTo(slopes.equalTo(0).value());
        assertThat(posterior.explain().applied(Rewrite.COMPRESS)).isTrue();
        assertThat(run(posterior).converged()).isTrue();
    }

    @Test
    void switchesFindWhichEffectsArePresent() {
        Posterior posterior = MeanField.defaults().fit(Model.of(m -> {
            Expr on = m.sample("on", Bernoulli.probability(m.sample("p", Beta.shapes(1, 1))), COLUMN);
            Expr b = Expr.of(new double[] {2, 1, -1, 1, 0.5, -3}, COLUMN);
            m.observe("y", Normal.meanSd(x.dot(on.times(b), COLUMN), 0.5), y);
        }));
        assertThat(posterior.mean("on").toArray()).containsExactly(new double[] {1, 0, 1, 0, 0, 0}, within(1e-6));
        assertNeverFalls(posterior);
    }

    @Test
    void threeEnginesAgreeOnAConjugateRegression() {
        Expr correlated = x.plus(normal(random, ROW)).plus(1);
        Model model = Model.of(m -> {
            Expr mean = correlated
                    .dot(m.sample("b", Normal.meanSd(0, 3), COLUMN), COLUMN)
                    .plus(m.sample("a", Normal.meanSd(0, 3)));
            m.observe("y", Normal.meanPrecision(mean, m.sample("tau", Gamma.shapeRate(1, 1))), y);
        });
        Posterior sampled = Nuts.defaults().draws(2000).fit(model);
        for (Engine engine : List.of(
                MeanField.defaults(), Svi.defaults().guide(Guide.fullRank()).draws(10_000))) {
            Posterior posterior = engine.fit(model);
            for (String site : List.of("a", "b", "tau")) {
                Expr difference = Expr.of(posterior.mean(site)).minus(Expr.of(sampled.mean(site)));
                assertThat(Vectors.maxAbs(difference
                                .dividedBy(Expr.of(sampled.variance(site)).sqrt())
                                .value()
                                .toArray()))
                        .isLessThan(0.1);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aGaussianMixtureFindsItsClusters(boolean explicit) {
        Dim cluster = Dim.of("cluster", 3);
        Dim axis = Dim.of("axis", 2);
        Expr centres = Expr.of(new double[] {-8, 0, 0, 7, 9, -2}, cluster, axis);
        Expr points = centres.take(cluster, Expr.of(Tensor.generate(Shape.of(ROW), i -> i % 3)))
                .plus(normal(random, ROW, axis));
        Model model = Model.of(m -> {
            Categorical mixing = Categorical.probabilities(m.sample("p", Dirichlet.concentration(1, cluster)), cluster);
            Expr precision = m.sample(
                    "P", Wishart.dfScale(3, LinearAlgebra.identity(axis).times(0.3), axis), cluster);
            Expr mu =
                    m.sample("mu", MultivariateNormal.meanPrecision(Expr.of(0), precision.times(0.01), axis), cluster);
            if (explicit) {
                Expr c = m.sample("c", mixing, ROW);
                m.observe(
                        "y",
                        MultivariateNormal.meanPrecision(mu.take(cluster, c), precision.take(cluster, c), axis),
                        points);
            } else {
                m.observe("y", Mixture.of(mixing, MultivariateNormal.meanPrecision(mu, precision, axis)), points);
            }
        });
        for (int seed = 0; seed < 10; seed++) {
            Posterior posterior = MeanField.defaults().seed(seed).fit(model);
            double[] found = posterior.mean("mu").at(axis, 0).toArray();
            Arrays.sort(found);
            // A centre has a standard error of 0.1.
            assertThat(found).containsExactly(new double[] {-8, 0, 9}, within(0.35));
            assertThat(posterior.mean("p").toArray()).containsExactly(Vectors.filled(3, 1 / 3.0), within(0.01));
            assertNeverFalls(posterior);
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {1, 1e4})
    void bayesianPcaKeepsTheTrueRank(double unit) {
        Dim truth = Dim.of("truth", 3);
        Expr table = Examples.table(random, normal(random, ROW, truth), truth, Dim.of("column", 15), 0.5);
        Posterior posterior = MeanField.defaults()
                .fit(Examples.pca(Examples.withMissingCells(table, 0.2, random).times(unit), 8, 1e-3));
        List<Integer> kept = Objects.requireNonNull(run(posterior).factorsKept().get("factor"));
        assertThat(kept).hasSize(3);
        assertThat(posterior.mean("tau").get() * unit * unit).isCloseTo(4, withinPercentage(10));
        int removed =
                IntStream.range(0, 8).filter(j -> !kept.contains(j)).findFirst().orElseThrow();
        assertThat(posterior.draws("W").values(0, removed)).containsOnly(0);
        assertThat(posterior.mean("alpha").get(removed)).isEqualTo(MeanFieldRun.PRECISION_OF_REMOVED);
        assertThat(posterior.draws("z").sd().get(0, removed)).isCloseTo(1, within(0.1));
        assertThat(posterior.draws("W").mean().toArray())
                .containsExactly(posterior.mean("W").toArray(), within(0.01 * unit));
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.2})
    void aFeatureMajorTableGivesTheSameFit(double missingShare) {
        Dim truth = Dim.of("truth", 2);
        Dim feature = Dim.of("feature", 12);
        Expr table = Examples.withMissingCells(
                Examples.table(random, normal(random, ROW, truth), truth, feature, 0.5), missingShare, random);
        Function<Shape, Posterior> fit = layout -> MeanField.defaults().fit(Model.of(m -> {
            Dim factor = m.dim("factor", 5);
            Expr w = m.sample(
                    "W",
                    Normal.meanPrecision(0, m.sample("alpha", Gamma.shapeRate(1e-3, 1e-3), factor)),
                    feature,
                    factor);
            Expr z = m.sample("z", Normal.standard(), ROW, factor);
            Expr mean = z.dot(w, factor).plus(m.sample("mu", Normal.standard(), feature));
            m.observe(
                    "y",
                    Normal.meanPrecision(mean, m.sample("tau", Gamma.shapeRate(1, 1), feature)),
                    Expr.of(table.value().arranged(layout)));
        }));
        Posterior expected = fit.apply(Shape.of(ROW, feature));
        Posterior transposed = fit.apply(Shape.of(feature, ROW));
        assertThat(run(transposed).factorsKept()).isEqualTo(Map.of("factor", List.of(0, 1)));
        assertThat(transposed.explain()).isEqualTo(expected.explain());
        assertThat(run(transposed).elbo()).isCloseTo(run(expected).elbo(), within(1e-4));
        assertThat(transposed.mean("z").toArray())
                .containsExactly(expected.mean("z").toArray(), within(1e-3));
        assertThat(transposed.variance("z").toArray())
                .containsExactly(expected.variance("z").toArray(), within(1e-4));
    }

    @Test
    void pureNoiseLeavesNoFactorAndSaysSo() {
        Posterior posterior = MeanField.defaults().fit(Examples.pca(x, 4, 1e-14));
        assertThat(run(posterior).factorsKept().get("factor")).isEmpty();
        assertThat(posterior.warnings()).singleElement().asString().contains("No factor is left");
        assertThat(posterior.draws("W").mean().toArray()).containsOnly(0);
    }

    @Test
    void restartsKeepTheBestAndASeedRepeats() {
        Model model = Examples.pca(x.times(x.at(COLUMN, 0)), 3, 1);
        MeanField engine = MeanField.defaults().maxSweeps(3).seed(4);
        assertThat(run(engine.restarts(5).fit(model)).elbo())
                .isGreaterThanOrEqualTo(run(engine.fit(model)).elbo());
        assertThat(engine.fit(model).draws("W").get(7))
                .isEqualTo(engine.fit(model).draws("W").get(7));
    }

    @Test
    void aFitThatReachesItsCapIsFlagged() {
        Posterior posterior = MeanField.defaults().maxSweeps(3).fit(Examples.pca(x, 4, 1e-3));
        assertThat(run(posterior).converged()).isFalse();
        assertThat(run(posterior).elboTrace().size()).isEqualTo(3);
        assertThat(posterior.warnings()).singleElement().asString().contains("Not converged after 3 sweeps");
    }

    @Test
    void aModelThatIsNotConjugateIsRefusedWithTheSiteAndTheWayOut() {
        Map<String, Consumer<ModelBuilder>> modelFunctions = Map.of(
                "\"sd\": a HalfCauchy prior",
                m -> m.observe("y", Normal.meanSd(0, m.sample("sd", HalfCauchy.scale(1))), y),
                "\"y\": it needs the power -2.0 of sd",
                m -> m.observe("y", Normal.meanSd(0, m.sample("sd", Gamma.shapeRate(1, 1))), y),
                "\"y\": it multiplies \"mu\" by itself",
                m -> m.observe("y", Normal.meanSd(m.sample("mu", Gamma.shapeRate(1, 1)), 1), y),
                "\"y\": the support of its Pareto depends on an unknown",
                m -> m.observe("y", Pareto.minimumShape(m.sample("min", Gamma.shapeRate(1, 1)), 2), 3),
                "\"n\": a Geometric prior",
                m -> m.sample("n", Geometric.probability(0.5)),
                "\"y\": it needs the logarithm of b",
                m -> m.observe("y", Poisson.rate(m.sample("b", Normal.standard())), 3),
                "\"y\": it needs the log gamma function",
                m -> m.observe(
                        "y",
                        Gamma.shapeRate(m.sample("a", Gamma.shapeRate(1, 1)).plus(1), 1),
                        3));
        modelFunctions.forEach((cause, modelFunction) -> assertThatThrownBy(
                        () -> MeanField.defaults().fit(Model.of(modelFunction)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause)
                .hasMessageContaining("Fit with `Svi` or `Nuts`."));
    }

    @Test
    void anObjectiveThatIsNotFiniteStopsTheFitAndSaysWhere() {
        Model improper = Model.of(m -> {
            m.sample("loose", Flat.real());
            m.observe("y", Normal.meanSd(m.sample("mu", Normal.standard()), 1), y);
        });
        assertThatThrownBy(() -> MeanField.defaults().fit(improper)).hasMessageContaining("not finite at \"loose\"");
        Model enormous =
                Model.of(m -> m.observe("y", Normal.meanSd(m.sample("mu", Normal.standard()), 1), y.times(1e200)));
        assertThatThrownBy(() -> MeanField.defaults().fit(enormous)).hasMessageContaining("not finite at \"y\"");
    }
}
