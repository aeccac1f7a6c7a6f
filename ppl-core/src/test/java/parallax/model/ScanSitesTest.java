package parallax.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import parallax.BadInputException;
import parallax.distribution.Autoregression;
import parallax.distribution.Binomial;
import parallax.distribution.GaussianStateSpace;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.distribution.Support;
import parallax.distribution.Uniform;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Scan;
import parallax.graph.States;
import parallax.internal.serialization.TraceCodec;
import parallax.numerics.Randomness;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Sites that a step of a scan declares. */
class ScanSitesTest {
    private static final Dim TIME = Dim.of("time", 4);
    private static final double[] X = {0.3, -1.2, 0.8, 2};
    private static final double[] Y = {1, -0.5, 0.25, 3};

    /** With so many series, a variance is within 25% at 5 standard errors. */
    private static final Dim SERIES = Dim.of("series", 800);

    private static double logNormal(double x, double mean, double sd) {
        return -0.5 * Math.pow((x - mean) / sd, 2) - Math.log(sd * Math.sqrt(2 * Math.PI));
    }

    private static double computeLogJoint(Trace trace, Map<String, double[]> values) {
        Map<Expr, Tensor> known = new HashMap<>();
        values.forEach((name, cells) ->
                known.put(trace.site(name).value(), Tensor.wrap(trace.site(name).shape(), cells)));
        return Graphs.evaluate(List.of(trace.logJoint()), known, new Randomness(0))
                .get(0)
                .get();
    }

    private static double computeMean(Expr values) {
        return values.mean(SERIES).value().get();
    }

    private static Model createAutoregression(Dim... plates) {
        return Model.of(m -> States.scan(
                TIME, Expr.of(2), previous -> m.sample("x", Normal.meanSd(previous.times(0.5), 3), plates)));
    }

    private static double computeAutoregressionDensity(double[] x) {
        return IntStream.range(0, x.length)
                .mapToDouble(t -> logNormal(x[t], 0.5 * (t == 0 ? 2 : x[t - 1]), 3))
                .sum();
    }

    @Test
    void sampledStateIsLaggedWithoutALoop() {
        Trace trace = createAutoregression().trace();
        assertThat(trace.site("x").shape()).isEqualTo(Shape.of(TIME));
        assertThat(computeLogJoint(trace, Map.of("x", X))).isCloseTo(computeAutoregressionDensity(X), within(1e-12));
        assertThat(Graphs.inOrder(List.of(trace.logJoint()))).noneMatch(node -> node.op() instanceof Scan);
    }

    @Test
    void innovationsAndObservationsHaveOneValuePerStep() {
        Model model = Model.of(m -> States.scan(TIME, Expr.of(1), previous -> {
            Expr level = previous.plus(m.sample("innovation", Normal.standard()));
            m.observe("y", Normal.meanSd(level, 2), Y, TIME);
            m.factor("penalty", Expr.of(-1));
            return m.deterministic("level", level);
        }));
        double expected = 0;
        double level = 1;
        for (int t = 0; t < X.length; t++) {
            level += X[t];
            expected += logNormal(X[t], 0, 1) + logNormal(Y[t], level, 2) - 1;
        }
        assertThat(computeLogJoint(model.trace(), Map.of("innovation", X))).isCloseTo(expected, within(1e-12));
        assertThat(model.intervene("innovation", X).simulate(1).get("level").cell(3))
                .isCloseTo(level, within(1e-12));
    }

    @Test
    void simulationFeedsEachDrawForward() {
        Expr last = Expr.of(createAutoregression(SERIES).simulate(1).get("x")).at(TIME, 3);
        double variance = 9 * (1 + 0.25 + 0.0625 + 0.015625);
        assertThat(computeMean(last)).isCloseTo(0.125, within(5 * Math.sqrt(variance / SERIES.size())));
        assertThat(computeMean(last.minus(0.125).square())).isCloseTo(variance, within(0.25 * variance));
    }

    /** Each count is the other's last one plus noise that cannot be negative, and the pair is also saved and loaded. */
    @Test
    void sitesThatDependOnEachOtherAreDrawnTogether() {
        Model model = Model.of(m -> States.scan(TIME, List.of(Expr.of(0), Expr.of(0)), state -> {
            Expr a = m.sample("a", Poisson.rate(state.get(1).plus(1)), SERIES);
            Expr b = m.sample("b", Binomial.trialsProbability(a, Expr.of(0.5)), SERIES);
            return List.of(a, state.get(1).plus(b));
        }));
        Map<String, Tensor> draws = model.simulate(2);
        Expr a = Expr.of(draws.get("a"));
        assertThat(Expr.of(draws.get("b")).atMost(a).isAll(1)).isTrue();
        // The mean rate grows by half at each step. The sd of the last count is under 3.
        assertThat(computeMean(a.at(TIME, 3))).isCloseTo(3.375, within(5 * 3 / Math.sqrt(SERIES.size())));

        TraceCodec.Decoded loaded =
                TraceCodec.decode(TraceCodec.encode(model.trace()).state());
        Map<String, double[]> values =
                Map.of("a", draws.get("a").toArray(), "b", draws.get("b").toArray());
        assertThat(loaded.freeVariables()).isEmpty();
        assertThat(computeLogJoint(loaded.trace(), values))
                .isFinite()
                .isEqualTo(computeLogJoint(model.trace(), values));
    }

    @Test
    void nestedScansContinueOneWalk() {
        Dim week = Dim.of("week", 2);
        Dim day = Dim.of("day", 2);
        Function<Dim[], Model> createModel = plates -> Model.of(m -> States.scan(
                week,
                Expr.of(2),
                start -> States.scan(
                                day, start, previous -> m.sample("x", Normal.meanSd(previous.times(0.5), 3), plates))
                        .last()));
        Model model = createModel.apply(new Dim[0]);
        assertThat(model.trace().site("x").shape()).isEqualTo(Shape.of(week, day));
        assertThat(computeLogJoint(model.trace(), Map.of("x", X)))
                .isCloseTo(computeAutoregressionDensity(X), within(1e-12));
        assertThat(createModel.apply(new Dim[] {SERIES}).simulate(1).get("x").toArray())
                .containsExactly(
                        createAutoregression(SERIES).simulate(1).get("x").toArray(), within(1e-12));
    }

    @Test
    void handlersChangeWhatIsFedForward() {
        Model model = createAutoregression();
        assertThat(computeLogJoint(model.condition("x", X).trace(), Map.of()))
                .isCloseTo(computeAutoregressionDensity(X), within(1e-12));
        Tensor x = model.nonCentre("x")
                .intervene("x_standard", 1, 0, 0, -1)
                .simulate(1)
                .get("x");
        assertThat(x.toArray()).containsExactly(new double[] {4, 2, 1, -2.5}, within(1e-12));
    }

    @Test
    void missingCellsThatFeedTheStateAreLatent() {
        Model model = createAutoregression().condition("x", X[0], Double.NaN, X[2], Double.NaN);
        assertThat(model.trace().site("x_missing").shape()).isEqualTo(Shape.of(Dim.of("x missing", List.of("1", "3"))));
        assertThat(computeLogJoint(model.trace(), Map.of("x_missing", new double[] {X[1], X[3]})))
                .isCloseTo(computeAutoregressionDensity(X), within(1e-12));
        assertThat(model.simulate(1)).containsOnlyKeys("x");
        assertThatThrownBy(() -> model.intervene("x_missing", 1, 2)).hasMessageContaining("takes no handler");

        Model unread = Model.of(m -> States.scan(TIME, Expr.of(0), previous -> {
            m.observe("y", Normal.meanSd(previous, 1), new double[] {1, Double.NaN, 2, 3}, TIME);
            return m.sample("x", Normal.meanSd(previous, 1));
        }));
        assertThat(unread.trace().sites()).extracting(Site::name).containsExactly("x", "y");
    }

    @Test
    void partlyMissingVectorsCompleteTheDensity() {
        Dim time = Dim.of("time", 2);
        Dim cell = Dim.of("cell", 2);
        Expr matrix = Expr.of(new double[] {1, 0.6, 0.6, 2}, cell, cell.twin());
        MultivariateNormal normal = MultivariateNormal.meanCovariance(0, matrix, cell);
        Model model = Model.of(m -> m.sample("x", GaussianStateSpace.of(normal, matrix, normal, time)));
        Trace incomplete = model.condition("x", X[0], Double.NaN, X[2], X[3]).trace();
        assertThat(computeLogJoint(incomplete, Map.of("x_missing", new double[] {X[1]})))
                .isCloseTo(computeLogJoint(model.trace(), Map.of("x", X)), within(1e-12));
    }

    @Test
    void pointEstimateIsSharedByAllSteps() {
        Model model = Model.of(m -> States.scan(
                TIME,
                Expr.of(0),
                previous -> m.sample("x", Normal.meanSd(previous, m.param("sd", Support.positive(), 1)))));
        assertThat(model.trace().site("sd").shape()).isEqualTo(Shape.SCALAR);
    }

    @Test
    void refusesWhatAStepCannotDeclare() {
        assertRefused((m, previous) -> m.observe("y", Normal.meanSd(previous, 1), 3), "its data must span [time=4]");
        assertRefused(
                (m, previous) -> m.sample("x", Uniform.between(previous, previous.plus(1))), "its bounds depend on");
        assertRefused((m, previous) -> m.sample("x", Autoregression.walk(Expr.of(1), TIME)), "cannot span [time=4]");
        assertRefused(
                (m, previous) -> m.scale(Expr.index(TIME)).sample("x", Normal.meanSd(previous, 1)),
                "its weight must be");
        assertRefused(
                (m, previous) -> m.sample("x", Normal.standard()).plus(m.sample("x", Normal.standard())),
                "Two sites are named");
        AtomicInteger counter = new AtomicInteger();
        assertRefused((m, previous) -> m.sample("x" + counter.getAndIncrement(), Normal.standard()), "the same sites");
    }

    private static void assertRefused(BiFunction<ModelBuilder, Expr, Expr> step, String cause) {
        assertThatThrownBy(() -> Model.of(m -> States.scan(TIME, Expr.of(0), previous -> step.apply(m, previous))))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
    }
}
