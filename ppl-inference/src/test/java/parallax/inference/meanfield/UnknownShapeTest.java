package parallax.inference.meanfield;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.numerics.internal.Vectors;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;

/** Gamma distributions whose shape is a site. */
class UnknownShapeTest {
    /** With one unknown the approximation is exact, so a fine array gives its evidence and mean. */
    @ParameterizedTest
    @CsvSource({"3, false", "3, true", "400, false", "400, true"})
    void matchesQuadratureWhereTheShapeIsTheOnlyUnknown(int count, boolean shapeIsInRate) {
        Random random = new Random(count);
        Expr data = Examples.normal(random, Dim.of("row", count)).times(0.3).exp();
        Model model = Model.of(m -> {
            Expr shape = m.sample("shape", Gamma.shapeRate(0.5, 0.05));
            m.observe("y", Gamma.shapeRate(shape, shapeIsInRate ? shape : Expr.of(2)), data);
        });
        Dim grid = Dim.of("grid", 1200);
        Expr shapes = Expr.index(grid).times(0.01).minus(5).exp();
        Expr logMasses = Gamma.shapeRate(shapes, shapeIsInRate ? shapes : Expr.of(2))
                .logDensity(data)
                .sum(data.shape().get(0))
                .plus(Gamma.shapeRate(0.5, 0.05).logDensity(shapes))
                .plus(shapes.times(0.01).log());
        double logEvidence = logMasses.logSumExp(grid).value().get();

        Posterior posterior = MeanField.defaults().fit(model);

        assertThat(Examples.run(posterior).elbo()).isCloseTo(logEvidence, within(1e-6));
        assertThat(posterior.mean("shape").get())
                .isCloseTo(
                        logMasses
                                .minus(logEvidence)
                                .exp()
                                .dot(shapes, grid)
                                .value()
                                .get(),
                        withinPercentage(1e-3));
    }

    private static Model createPooledModel(Expr table) {
        return Model.of(m -> {
            Expr shape = m.sample("shape", Gamma.shapeRate(0.5, 0.005));
            Expr variance = m.sample("variance", Gamma.shapeRate(1e-3, 1e-3));
            m.observe(
                    "y",
                    Normal.meanPrecision(
                            0,
                            m.sample(
                                    "tau",
                                    Gamma.shapeRate(shape, shape.times(variance)),
                                    table.shape().get(1))),
                    table);
        });
    }

    @Test
    void learnsThePriorOfUnequalPrecisions() {
        Dim column = Dim.of("column", 2000);
        Expr precisions = Expr.of(Model.of(m -> m.sample("tau", Gamma.shapeRate(3, 3 * 5), column))
                .simulate(1)
                .get("tau"));
        Expr table = Examples.normal(new Random(1), Dim.of("row", 30), column).dividedBy(precisions.sqrt());

        Posterior posterior = MeanField.defaults().fit(createPooledModel(table));

        // Their standard errors are about 4% and 1.4%.
        assertThat(posterior.mean("shape").get()).isCloseTo(3, withinPercentage(15));
        assertThat(posterior.mean("variance").get()).isCloseTo(5, withinPercentage(6));
        Examples.assertNeverFalls(posterior);
    }

    /** Separate updates raise the shape by about 15 in the first sweep, and by ever less after that. */
    @Test
    void poolsEqualPrecisionsWithinFewSweeps() {
        Posterior posterior = MeanField.defaults()
                .fit(createPooledModel(Examples.normal(new Random(2), Dim.of("row", 30), Dim.of("column", 2000))));

        // Each column's own estimate has an sd of 0.26.
        assertThat(posterior.mean("tau").toArray()).containsExactly(Vectors.filled(2000, 1), within(0.1));
        assertThat(Examples.run(posterior).elboTrace().size()).isLessThan(30);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.7})
    void completePoolingServesEqualNoiseOnlyAndReachesTheSameBound(double logNoiseSd) {
        Random random = new Random(3);
        Dim row = Dim.of("row", 20);
        Dim column = Dim.of("column", 500);
        Dim truth = Dim.of("truth", 2);
        Expr table = Examples.table(random, Examples.normal(random, row, truth), truth, column, 0)
                .plus(Examples.normal(random, row, column)
                        .times(Examples.normal(random, column).times(logNoiseSd).exp()));
        Model model = Model.of(m -> {
            Expr z = m.sample("z", Normal.standard(), row, truth);
            Expr w = m.sample("W", Normal.meanSd(0, 1), column, truth);
            Expr shape = m.sample("shape", Gamma.shapeRate(0.5, 0.005));
            Expr tau = m.sample(
                    "tau", Gamma.shapeRate(shape, shape.times(m.sample("variance", Gamma.shapeRate(1, 1)))), column);
            m.observe("y", Normal.meanPrecision(z.dot(w, truth), tau), table);
        });
        MeanField engine = MeanField.defaults().tolerance(1e-7);

        Posterior pooled = engine.fit(model);

        assertThat(pooled.explain().applied(Rewrite.COMPRESS)).isEqualTo(logNoiseSd == 0);
        assertThat(Examples.run(pooled).elbo())
                .isCloseTo(
                        Examples.run(engine.without(Rewrite.COMPRESS).fit(model))
                                .elbo(),
                        within(0.05));
        Examples.assertNeverFalls(pooled);
    }
}
