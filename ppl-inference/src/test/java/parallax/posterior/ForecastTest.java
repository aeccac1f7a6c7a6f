package parallax.posterior;

import static java.lang.Double.NaN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.distribution.Autoregression;
import parallax.distribution.GaussianStateSpace;
import parallax.distribution.MarkovChain;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.graph.States;
import parallax.inference.Engine;
import parallax.inference.Prior;
import parallax.inference.mode.LaplaceApproximation;
import parallax.io.PosteriorFile;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Forecasts of series whose answers have closed forms. Their posteriors are normal, so Laplace's approximation is exact. */
class ForecastTest {
    private static final int DRAWS = 2000;
    private static final Engine ENGINE = LaplaceApproximation.defaults().draws(DRAWS);
    private static final List<String> DAYS = List.of("mon", "tue", "wed", "thu", "fri", "sat");
    private static final double NOISE_SD = 1e-3;

    /** Declares a random walk with steps of sd 1, whose values are the data "y" up to a negligible noise. */
    private interface Walk {
        void declare(ModelBuilder m, Dim time, Expr y);
    }

    private static void observe(ModelBuilder m, Expr level, Expr y) {
        m.observe("y", Normal.meanSd(level, NOISE_SD), y);
    }

    /** 1, which the graph does not know. */
    private static Expr sampleOne(ModelBuilder m) {
        return m.sample("one", Normal.meanSd(1, 1e-6));
    }

    static Stream<Named<Walk>> listWalks() {
        Expr zero = Expr.of(0);
        return Stream.of(
                Named.of(
                        "Autoregression",
                        (m, time, y) -> observe(m, m.sample("x", Autoregression.walk(Expr.of(1), time)), y)),
                Named.of(
                        "cumulative sum",
                        (m, time, y) -> observe(
                                m, m.sample("x", Normal.standard(), time).cumulativeSum(time), y)),
                Named.of(
                        "sampled state",
                        (m, time, y) -> observe(
                                m,
                                States.scan(time, zero, previous -> m.sample("x", Normal.meanSd(previous, 1)))
                                        .after(),
                                y)),
                Named.of(
                        "two sites that depend on each other",
                        (m, time, y) -> observe(
                                m,
                                States.scan(time, zero, previous -> {
                                            Expr half = m.sample("half", Normal.meanVariance(previous, 0.5));
                                            return m.sample("x", Normal.meanVariance(half, 0.5));
                                        })
                                        .after(),
                                y)),
                Named.of("multivariate normal", (m, time, y) -> {
                    Expr covariance =
                            Expr.index(time).min(Expr.index(time.twin())).plus(1);
                    observe(m, m.sample("x", MultivariateNormal.meanCovariance(0, covariance, time)), y);
                }),
                Named.of("GaussianStateSpace", (m, time, y) -> {
                    Dim state = m.dim("state", 2);
                    MultivariateNormal step = MultivariateNormal.meanCovariance(
                            0, LinearAlgebra.identity(state).times(0.5), state);
                    Expr swap = LinearAlgebra.identity(state).complement();
                    observe(
                            m,
                            m.sample("x", GaussianStateSpace.of(step, swap, step, time))
                                    .sum(state),
                            y);
                }),
                Named.of("observed state", (m, time, y) -> {
                    Expr one = sampleOne(m);
                    States.scan(time, zero, previous -> m.observe("y", Normal.meanSd(previous.times(one), 1), y));
                }),
                Named.of("multivariate normal as data", (m, time, y) -> {
                    Expr covariance =
                            Expr.index(time).min(Expr.index(time.twin())).plus(sampleOne(m));
                    m.observe("y", MultivariateNormal.meanCovariance(0, covariance, time), y);
                }),
                Named.of(
                        "Autoregression as data",
                        (m, time, y) -> m.observe("y", Autoregression.walk(sampleOne(m), time), y)));
    }

    private static Model createModel(Walk walk, boolean isLabelled, double... y) {
        Dim time = isLabelled ? Dim.of("time", DAYS.subList(0, y.length)) : Dim.of("time", y.length);
        return Model.of(m -> walk.declare(m, time, Expr.of(y, time)));
    }

    /** The mean and variance must be within 5 standard errors. */
    private static void assertMoments(Draws draws, int cell, double mean, double variance) {
        assertThat(draws.mean().cell(cell)).isCloseTo(mean, within(5 * Math.sqrt(variance / DRAWS)));
        assertThat(Math.pow(draws.sd().cell(cell), 2))
                .isCloseTo(variance, within(5 * variance * Math.sqrt(2.0 / DRAWS)));
    }

    @ParameterizedTest
    @MethodSource("listWalks")
    void walkIsBridgedAndContinued(Walk walk) {
        assertBridgedAndContinued(walk, false);
    }

    @Test
    void newLabelsContinueASeries() {
        assertBridgedAndContinued(getWalk("Autoregression"), true);
        assertBridgedAndContinued(getWalk("multivariate normal"), true);
    }

    private static Walk getWalk(String name) {
        return listWalks()
                .filter(walk -> walk.getName().equals(name))
                .findFirst()
                .orElseThrow()
                .getPayload();
    }

    private static void assertBridgedAndContinued(Walk walk, boolean isLabelled) {
        Posterior fit = ENGINE.fit(createModel(walk, isLabelled, 1, NaN, 5));
        Draws forecast = fit.predict(createModel(walk, isLabelled, 1, NaN, 5, NaN, NaN, NaN))
                .predictive("y");
        assertMoments(forecast, 1, 3, 0.5);
        assertMoments(forecast, 3, 5, 1);
        assertMoments(forecast, 5, 5, 3);
    }

    @Test
    void warnsOfASeriesThatStartsAgain() {
        Walk walk = getWalk("cumulative sum");
        Posterior fit = ENGINE.fit(createModel(walk, true, 1, 2));
        Dim window = Dim.of("time", List.of("tue", "wed"));
        for (Model model : List.of(
                createModel(walk, false, NaN, NaN, NaN),
                Model.of(m -> walk.declare(m, window, Expr.of(new double[] {2, NaN}, window))))) {
            assertThat(fit.predict(model).warnings()).singleElement().asString().contains("starts again");
        }
        assertThat(fit.predict(createModel(walk, true, NaN, NaN, NaN)).warnings())
                .isEmpty();
        assertThat(fit.predict(createModel(walk, false, 4, 5, 6)).warnings()).isEmpty();
    }

    @Test
    void loadedFitForecastsTheSame(@TempDir Path directory) throws IOException {
        Walk walk = (m, time, y) -> States.scan(time, List.of(Expr.of(0), Expr.of(0)), state -> {
            Expr x = m.sample("x", Normal.meanSd(state.get(0).plus(state.get(1)).times(0.5), 1));
            return List.of(x, m.observe("y", Normal.meanSd(x, 1), y));
        });
        Posterior fit = ENGINE.fit(createModel(walk, false, 1, NaN, 5));
        Model longer = createModel(walk, false, 1, NaN, 5, NaN, NaN);
        PosteriorFile.save(fit, directory.resolve("fit"));
        PosteriorFile.save(fit.predict(longer), directory.resolve("forecast"));
        double[] expected = fit.predict(longer).predictive("y").mean().toArray();
        assertThat(PosteriorFile.load(directory.resolve("fit"))
                        .predict(longer)
                        .predictive("y")
                        .mean()
                        .toArray())
                .containsExactly(expected, within(1e-12));
        assertThat(PosteriorFile.load(directory.resolve("forecast"))
                        .predictive("y")
                        .mean()
                        .toArray())
                .containsExactly(expected, within(1e-12));
    }

    /** The level halves its distance to each value, so it is 3 after the data, and each later error adds a quarter of its variance. */
    @Test
    void dataThatAScanReadsIsFedForward() {
        Walk smoothing = (m, time, y) -> {
            Expr rate = sampleOne(m).times(0.5);
            Expr level = States.scan(time, Expr.of(0), last -> last.plus(rate.times(y.minus(last))))
                    .before();
            m.observe("y", Normal.meanSd(level, 1), y);
        };
        Model longer = createModel(smoothing, false, 4, 4, NaN, NaN, NaN);
        assertMoments(
                ENGINE.fit(createModel(smoothing, false, 4, 4)).predict(longer).predictive("y"), 4, 3, 1.5);
        assertMoments(ENGINE.fit(longer).predictive("y"), 4, 3, 1.5);
        assertThatThrownBy(() -> ENGINE.fit(createModel(smoothing, false, 4, NaN, 4)))
                .hasMessageContaining("Observe it inside the step");
    }

    /** The data shows the last state, and each step switches with probability 0.1. */
    @Test
    void hiddenMarkovModelForgetsItsLastState() {
        Walk hidden = (m, time, y) -> {
            Dim state = m.dim("state", 2);
            Expr transition = LinearAlgebra.identity(state).times(0.8).plus(0.1);
            Expr z = m.sample("z", MarkovChain.probabilities(Expr.of(0.5), transition, state, time));
            observe(m, z.times(sampleOne(m)), y);
        };
        Posterior fit = ENGINE.fit(createModel(hidden, false, 0, 1));
        assertThat(fit.predict(createModel(hidden, false, 0, 1, NaN, NaN))
                        .mean("z")
                        .toArray())
                .containsExactly(new double[] {0, 1, 0.9, 0.82}, within(5 * 0.4 / Math.sqrt(DRAWS)));
        double[] other =
                IntStream.range(0, 30).mapToDouble(step -> step / 4 % 2).toArray();
        assertThat(fit.conditionOn(createModel(hidden, false, other)).mean("z").toArray())
                .containsExactly(other);
    }

    @Test
    void otherDataIsANewSeries() {
        Walk walk = getWalk("Autoregression");
        Posterior fit = ENGINE.fit(createModel(walk, true, 1, 2));
        assertMoments(fit.predict(createModel(walk, false, 7, 2, NaN)).predictive("y"), 2, 0, 3);
        Dim reordered = Dim.of("time", List.of("sun", "mon", "tue"));
        assertThatThrownBy(() ->
                        fit.predict(Model.of(m -> walk.declare(m, reordered, Expr.fill(NaN, Shape.of(reordered))))))
                .hasMessageContaining("a forecast needs all the fitted steps first");
    }

    @Test
    void priorDrawsOfAScanHaveNoWarning() {
        Posterior prior = Prior.defaults()
                .draws(DRAWS)
                .fit(createModel(getWalk("two sites that depend on each other"), false, 1, 2, 3));
        assertMoments(prior.predictive("y"), 2, 0, 3);
        assertThat(prior.warnings()).isEmpty();
    }
}
