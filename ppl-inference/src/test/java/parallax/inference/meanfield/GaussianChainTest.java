package parallax.inference.meanfield;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.inference.meanfield.Examples.assertClose;
import static parallax.inference.meanfield.Examples.assertNeverFalls;
import static parallax.inference.meanfield.Examples.normal;
import static parallax.inference.meanfield.Examples.run;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.distribution.Autoregression;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.graph.States;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

class GaussianChainTest {
    private static final Dim TIME = Dim.of("time", 8);
    private static final Dim SERIES = Dim.of("series", 2);

    private final Random random = new Random(1);

    /** With known parameters the posterior is in the family. */
    @ParameterizedTest
    @ValueSource(strings = {"walk", "cumulative sum", "scan", "innovations", "second order"})
    void matchesDenseAlgebra(String form) {
        Expr y = Examples.withMissingCells(normal(random, TIME, SERIES).times(2), 0.25, random);
        Posterior posterior = MeanField.defaults()
                .draws(4000)
                .fit(Model.of(m -> m.observe("y", Normal.meanSd(m.deterministic("x", declareStates(form, m)), 1), y)));
        assertThat(posterior.explain().toString())
                .contains("as a Markov chain of order " + (form.equals("second order") ? 2 : 1));

        double[] response = new double[TIME.size()];
        Arrays.setAll(
                response,
                lag -> lag == 0 || !form.equals("second order")
                        ? 0.5
                        : 1.2 * response[lag - 1] - (lag > 1 ? 0.4 * response[lag - 2] : 0));
        Dim shock = TIME.named("shock");
        Expr lags = Expr.index(TIME).minus(Expr.index(shock));
        Expr root =
                Expr.of(response, TIME.twin()).take(TIME.twin(), lags.max(0)).onlyWhere(lags.atLeast(0));
        Expr prior = root.dot(root.rename(TIME, TIME.twin()), shock);
        Expr present = y.equalTo(y);
        Expr precision = LinearAlgebra.inverse(prior, TIME)
                .plus(LinearAlgebra.identity(TIME).times(present));
        Expr covariance = LinearAlgebra.inverse(precision, TIME);
        Expr data = y.onlyWhere(present);
        Expr mean = LinearAlgebra.multiply(covariance, data, TIME);
        Expr evidence = data.times(mean.minus(data))
                .minus(present.times(Normal.LOG_TWO_PI))
                .sum(TIME)
                .minus(LinearAlgebra.logDeterminant(precision, TIME))
                .minus(LinearAlgebra.logDeterminant(prior, TIME))
                .times(0.5);
        assertThat(run(posterior).elbo()).isCloseTo(evidence.sum().value().get(), within(1e-8));
        // Each sd is under 1, so four standard errors are under 0.065. That of a sum depends on the covariances.
        assertClose(posterior.draws("x").mean(), mean, 0.065);
        assertClose(
                posterior.draws("x").sd(),
                LinearAlgebra.diagonal(covariance, TIME).sqrt(),
                0.045);
        assertClose(
                posterior.draws(posterior.site("x").mean(TIME)).sd(),
                covariance.mean(TIME).mean(TIME.twin()).sqrt(),
                0.025);
    }

    private static Expr declareStates(String form, ModelBuilder m) {
        Expr zero = Expr.fill(0, Shape.of(SERIES));
        return switch (form) {
            case "walk" -> m.sample("state", Autoregression.walk(Expr.of(0.5), TIME), SERIES);
            case "cumulative sum" ->
                m.sample("step", Normal.standard(), TIME, SERIES).times(0.5).cumulativeSum(TIME);
            case "scan" ->
                States.scan(TIME, zero, last -> m.sample("state", Normal.meanSd(last, 0.5)))
                        .after();
            case "innovations" ->
                States.scan(TIME, zero, last -> last.plus(m.sample("step", Normal.meanSd(0, 0.5), SERIES)))
                        .after();
            default ->
                States.scan(
                                TIME,
                                List.of(zero, zero),
                                last -> List.of(
                                        m.sample(
                                                "state",
                                                Normal.meanSd(
                                                        last.get(0)
                                                                .times(1.2)
                                                                .minus(last.get(1)
                                                                        .times(0.4)),
                                                        0.5)),
                                        last.get(0)))
                        .get(0)
                        .after();
        };
    }

    /** A dense covariance of this length would take 1e11 operations in each sweep. */
    @Test
    void learnsBothPrecisionsOfALongSeries() {
        Dim time = Dim.of("time", 6000);
        Expr y = normal(random, time)
                .times(0.2)
                .cumulativeSum(time)
                .plus(normal(random, time).times(0.5));
        Posterior posterior = MeanField.defaults().tolerance(1e-6).fit(Model.of(m -> {
            Expr level = m.sample("step", Normal.standard(), time)
                    .dividedBy(
                            m.sample("stepPrecision", Gamma.shapeRate(1, 0.01)).sqrt())
                    .cumulativeSum(time);
            m.observe("y", Normal.meanPrecision(level, m.sample("tau", Gamma.shapeRate(1, 0.01))), y);
        }));
        // The standard errors are 1.4 and 0.09.
        assertThat(posterior.mean("stepPrecision").get()).isCloseTo(25, within(5.0));
        assertThat(posterior.mean("tau").get()).isCloseTo(4, within(0.35));
    }

    @Test
    void keepsADenseCovarianceWhereASumTiesAllSteps() {
        Posterior posterior = MeanField.defaults()
                .fit(Model.of(m -> m.observe(
                        "y",
                        Normal.meanSd(
                                m.sample("x", Autoregression.walk(Expr.of(1), TIME))
                                        .sum(),
                                1),
                        3)));
        // The sum weights the steps by 8, 7 and so on, whose squares add up to 204.
        assertThat(run(posterior).elbo())
                .isCloseTo(
                        Normal.meanVariance(0, 205)
                                .logDensity(Expr.of(3))
                                .value()
                                .get(),
                        within(1e-8));
    }

    @Test
    void prunesFactorsInTime() {
        Dim time = Dim.of("time", 150);
        Dim planted = Dim.of("planted", 2);
        Dim factor = Dim.of("factor", 4);
        Dim feature = Dim.of("feature", 12);
        Expr scores = Autoregression.memoryShockSd(Expr.of(0.8), 1, time).fromStandard(normal(random, time, planted));
        Expr y = Examples.withMissingCells(
                scores.dot(normal(random, feature, planted), planted).plus(normal(random, time, feature)), 0.1, random);
        Posterior posterior = MeanField.defaults().fit(Model.of(m -> {
            Expr z = m.sample(
                    "z",
                    Autoregression.memoryShockSd(m.param("memory", Support.interval(-1, 1), 0), 1, time),
                    time,
                    factor);
            Expr w = m.sample(
                    "W",
                    Normal.meanPrecision(0, m.sample("alpha", Gamma.shapeRate(1e-3, 1e-3), factor)),
                    feature,
                    factor);
            m.observe("y", Normal.meanPrecision(z.dot(w, factor), m.sample("tau", Gamma.shapeRate(1e-3, 1e-3))), y);
        }));
        assertThat(run(posterior).factorsKept().get("factor")).hasSize(2);
        // 300 steps give the memory a standard error of 0.035.
        assertThat(posterior.mean("memory").get()).isCloseTo(0.8, within(0.12));
        assertNeverFalls(posterior);
    }
}
