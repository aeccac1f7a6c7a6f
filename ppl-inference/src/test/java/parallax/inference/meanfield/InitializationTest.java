package parallax.inference.meanfield;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.inference.meanfield.Examples.normal;
import static parallax.inference.meanfield.Examples.run;

import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.BadInputException;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Categorical;
import parallax.distribution.Dirichlet;
import parallax.distribution.Gamma;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.Wishart;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.inference.InitStrategy;
import parallax.model.Model;
import parallax.numerics.internal.Vectors;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Where a fit starts, and what {@code explain()} says of it. */
class InitializationTest {
    private static final Dim ROW = Dim.of("row", 60);
    private static final Dim COLUMN = Dim.of("column", 6);
    private static final Dim FACTOR = Dim.of("factor", 1);
    private static final Dim CLUSTER = Dim.of("cluster", 2);

    private final Random random = new Random(1);
    private final Expr scores = normal(random, ROW, FACTOR);
    private final Expr table =
            scores.sum(FACTOR).plus(normal(random, ROW, COLUMN).times(0.3));
    private final Expr labels = Expr.index(ROW).lessThan(30);

    private Model createMixture() {
        Expr y = labels.times(10).plus(normal(random, ROW));
        return Model.of(m -> {
            Expr c = m.sample(
                    "c", Categorical.probabilities(m.sample("p", Dirichlet.concentration(1, CLUSTER)), CLUSTER), ROW);
            m.observe(
                    "y",
                    Normal.meanSd(m.sample("mu", Normal.meanSd(0, 20), CLUSTER).take(CLUSTER, c), 1),
                    y);
        });
    }

    @ParameterizedTest
    @CsvSource({"z, 1", "z, -1", "W, 1", "W, -1"})
    void eitherSideOfAProductChoosesTheSignOfAFactor(String site, double sign) {
        Tensor value = site.equals("z") ? scores.times(sign).value() : Tensor.of(sign);
        Posterior posterior =
                MeanField.defaults().startingAt(Map.of(site, value)).fit(Examples.pca(table, 1, 1e-3));
        // The scores' sample sd has a standard error of 0.09.
        assertThat(posterior.mean("W").toArray()).containsExactly(Vectors.filled(COLUMN.size(), sign), within(0.3));
        assertThat(posterior.explain().toString())
                .contains("given [" + site + "]")
                .doesNotContain("SVD");
        assertThat(posterior.explain().applied(Rewrite.COMPRESS)).isEqualTo(site.equals("W"));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void meansOrLabelsChooseTheOrderOfComponents(int high) {
        Expr means = Expr.index(CLUSTER).equalTo(high).times(10);
        Model model = createMixture();
        for (Map<String, Tensor> values : List.of(
                Map.of("mu", means.value()), Map.of("c", labels.equalTo(high).value()))) {
            // A mean has a standard error of 0.18.
            assertThat(MeanField.defaults()
                            .startingAt(values)
                            .fit(model)
                            .mean("mu")
                            .toArray())
                    .containsExactly(means.value().toArray(), within(0.7));
        }
    }

    @Test
    void everyStrategyReachesTheOptimumOfAnEasyModel() {
        Model model = Model.of(m -> {
            Expr on = m.sample("on", Bernoulli.probability(m.sample("p", Beta.shapes(2, 2))), FACTOR);
            Expr precision = m.sample("P", Wishart.dfScale(8, LinearAlgebra.identity(COLUMN), COLUMN));
            Expr shape = m.sample("shape", Gamma.shapeRate(2, 1));
            m.observe("y", MultivariateNormal.meanPrecision(scores.dot(on, FACTOR), precision, COLUMN), table);
            m.observe("size", Gamma.shapeRate(shape, m.sample("rate", Gamma.shapeRate(2, 1))), scores.exp());
        });
        for (Model each : List.of(model, Examples.pca(table, 1, 2))) {
            double expected = run(MeanField.defaults().fit(each)).elbo();
            for (InitStrategy strategy : List.of(InitStrategy.uniform(), InitStrategy.fromPrior())) {
                MeanField engine = MeanField.defaults().initStrategy(strategy);
                assertThat(run(engine.fit(each)).elbo()).isCloseTo(expected, within(1e-3));
                assertThat(run(engine.maxSweeps(1).fit(each)).elbo())
                        .isNotEqualTo(run(engine.maxSweeps(1).seed(1).fit(each)).elbo());
            }
        }
    }

    @Test
    void explainsTheStartAndEachOverride() {
        assertThat(MeanField.defaults()
                        .restarts(2)
                        .fit(createMixture())
                        .explain()
                        .toString())
                .contains("initialisation: pilot; k-means++ for \"c\"; the highest ELBO of 3 starts");
        Expr twoFactors = table.plus(Examples.table(random, normal(random, ROW, FACTOR), FACTOR, COLUMN, 0)
                .times(2));
        Expr someRows = Examples.withMissingCells(Expr.fill(0, Shape.of(ROW)), 0.2, random);
        assertThat(MeanField.defaults()
                        .fit(Examples.pca(twoFactors.plus(someRows), 3, 1e-3))
                        .explain()
                        .toString())
                .contains("a truncated SVD for \"z\"")
                .doesNotContain("restarts");
        // Each row has one of the two tables, so no complete row can show that the factors are distinct.
        Model disjointTables = Model.of(m -> {
            Dim factor = m.dim("factor", 3);
            Expr z = m.sample("z", Normal.standard(), ROW, factor);
            for (int index = 0; index < 2; index++) {
                int parity = index;
                Expr mask = Expr.of(Tensor.generate(Shape.of(ROW), row -> row % 2 == parity ? Double.NaN : 0));
                Expr alpha = m.sample("alpha" + index, Gamma.shapeRate(1e-3, 1e-3), factor);
                Expr w = m.sample("W" + index, Normal.meanPrecision(0, alpha), COLUMN, factor);
                m.observe("y" + index, Normal.meanSd(z.dot(w, factor), 0.5), twoFactors.plus(mask));
            }
        });
        assertThat(MeanField.defaults().fit(disjointTables).explain().toString())
                .contains("restarts: added a start from one factor");
    }

    @Test
    void refusesAnInvalidStart() {
        Model model = Examples.pca(table, 1, 1e-14);
        Map.of(
                        "\"tau\" cannot start at its given value",
                                InitStrategy.fromValues(Map.of("tau", Tensor.of(-1))),
                        "\"mu\" cannot start at its given value",
                                InitStrategy.fromValues(Map.of("mu", Tensor.of(Double.NaN))),
                        "cannot be laid out", InitStrategy.fromValues(Map.of("tau", scores.value())),
                        "\"typo\"", InitStrategy.fromValues(Map.of("typo", Tensor.of(1))),
                        "\"alpha\" cannot start at its drawn value", InitStrategy.fromPrior())
                .forEach((cause, strategy) -> assertThatThrownBy(() ->
                                MeanField.defaults().initStrategy(strategy).fit(model))
                        .isInstanceOf(BadInputException.class)
                        .hasMessageContaining(cause));
    }
}
