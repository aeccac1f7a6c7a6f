package parallax.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.BadInputException;
import parallax.compiler.Program;
import parallax.density.FactorGraph;
import parallax.density.Target;
import parallax.distribution.Bernoulli;
import parallax.distribution.Categorical;
import parallax.distribution.MarkovChain;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.States;
import parallax.inference.internal.initialization.PreparedModel;
import parallax.internal.local.PointwiseLikelihood;
import parallax.internal.structure.ModelStructure;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** The forward algorithm against a sum over every path. Each model has one continuous unknown, "theta", and binary states. */
class DiscreteChainTest {
    private static final Dim TIME = Dim.of("time", 4);
    private static final Dim SERIES = Dim.of("series", 2);
    private static final Dim STATE = Dim.of("state", 2);
    private static final Expr Y = Expr.of(new double[] {0.2, 1.5, Double.NaN, -0.4}, TIME);
    private static final Expr PANEL = Expr.of(new double[] {0.2, 1.5, 2, Double.NaN, -0.4, 1, 0.7, 0}, TIME, SERIES);
    private static final double THETA = 0.7;

    private static Named<Model> createCase(String name, BiConsumer<ModelBuilder, Expr> body) {
        return Named.of(name, createModel(body));
    }

    private static Model createModel(BiConsumer<ModelBuilder, Expr> body) {
        return Model.of(m -> body.accept(m, m.sample("theta", Normal.standard())));
    }

    private static MarkovChain createChain(Expr logit, Dim time) {
        Expr logits = Expr.index(STATE).times(2).minus(0.5).times(logit).times(Expr.index(STATE.twin()));
        return MarkovChain.of(
                Categorical.probabilities(Expr.of(new double[] {0.3, 0.7}, STATE), STATE),
                Categorical.logits(logits, STATE.twin()),
                time);
    }

    private static States scanSwitch(ModelBuilder m, Expr theta, Dim... plates) {
        return States.scan(
                TIME,
                Expr.of(0),
                previous -> m.sample("z", Bernoulli.logit(previous.times(2).minus(theta)), plates));
    }

    static Stream<Named<Model>> listModels() {
        return Stream.of(
                createCase(
                        "MarkovChain",
                        (m, theta) -> m.observe(
                                "y",
                                Normal.meanSd(
                                        m.sample("z", createChain(theta, TIME)).times(theta), 1),
                                Y)),
                createCase("one step", (m, theta) -> {
                    Dim time = Dim.of("time", 1);
                    m.observe("y", Normal.meanSd(m.sample("z", createChain(theta, time)), 1), new double[] {2}, time);
                }),
                createCase("transitions that vary in time, for each series", (m, theta) -> {
                    Expr logit = theta.times(Expr.index(TIME)).plus(Expr.index(SERIES));
                    m.observe("y", Normal.meanSd(m.sample("z", createChain(logit, TIME)), 1), PANEL);
                }),
                createCase("left to right, with evidence that underflows", (m, theta) -> {
                    Expr stay = Expr.stack(STATE, theta.sigmoid(), Expr.of(0));
                    Expr transition = Expr.stack(STATE.twin(), stay, stay.complement());
                    Expr z = m.sample(
                            "z", MarkovChain.probabilities(Expr.index(STATE).complement(), transition, STATE, TIME));
                    m.observe("y", Normal.meanSd(z, 0.02), new double[] {0, 1, 0, 0}, TIME);
                }),
                createCase(
                        "Categorical in a scan",
                        (m, theta) -> States.scan(TIME, Expr.of(1), previous -> {
                            Expr rows = createChain(theta, TIME).transition().probabilities();
                            Expr z = m.sample("z", Categorical.probabilities(rows.take(STATE, previous), STATE.twin()));
                            m.observe("y", Normal.meanSd(z, theta.exp()), Y);
                            return z;
                        })),
                createCase("emissions of two steps", (m, theta) -> {
                    States z = scanSwitch(m, theta, SERIES);
                    m.observe("y", Normal.meanSd(z.after().minus(z.before().times(theta)), 1), PANEL);
                }),
                createCase(
                        "a state that is a function of the site and of time",
                        (m, theta) -> States.scan(TIME, theta, previous -> {
                            Expr mean = m.sample("z", Bernoulli.logit(previous))
                                    .times(Expr.index(TIME).plus(theta));
                            m.observe("y", Normal.meanSd(mean, 1), Y);
                            return mean;
                        })),
                createCase(
                        "two coupled chains",
                        (m, theta) -> States.scan(TIME, List.of(Expr.of(0), Expr.of(1)), state -> {
                            Expr a = m.sample("a", Bernoulli.logit(state.get(0).minus(state.get(1))));
                            Expr z = m.sample("z", Bernoulli.logit(state.get(1).plus(a.times(theta))));
                            m.observe("y", Normal.meanSd(a.plus(z.times(2)), 1), Y);
                            return List.of(a, z);
                        })),
                createCase("factorial", (m, theta) -> {
                    Expr sum = scanSwitch(m, theta, SERIES)
                            .after()
                            .dot(Expr.index(SERIES).plus(theta), SERIES);
                    m.observe("y", Normal.meanSd(sum, 1), Y);
                }),
                createCase("outliers and a global switch", (m, theta) -> {
                    Expr sd = m.sample("outlier", Bernoulli.probability(0.2), TIME)
                            .plus(0.5);
                    Expr sign = m.sample("sign", Bernoulli.probability(0.4)).minus(0.5);
                    m.observe("y", Normal.meanSd(scanSwitch(m, theta).after().times(sign), sd), Y);
                }),
                createCase(
                        "a factor",
                        (m, theta) -> m.factor(
                                "bonus",
                                scanSwitch(m, theta).after().sum().times(theta).plus(3))));
    }

    /** The log joint density of every combination of the discrete cells. {@code cells} receives each site's values in those. */
    private static Expr tabulatePaths(Trace trace, double theta, Map<Expr, Expr> cells) {
        List<Site.Latent> discrete = new FactorGraph(trace).discreteSites();
        Dim path = Dim.of(
                "path",
                1 << discrete.stream().mapToInt(site -> site.shape().size()).sum());
        int firstBit = 0;
        for (Site.Latent site : discrete) {
            int size = site.shape().size();
            int shift = firstBit;
            cells.put(
                    site.value(),
                    Expr.of(Tensor.generate(
                            Shape.of(path).with(site.shape()), cell -> (cell / size >> (shift + cell % size)) & 1)));
            firstBit += size;
        }
        cells.put(trace.site("theta").value(), Expr.of(theta));
        return Graphs.substitute(trace.logJoint(), cells);
    }

    private static double sumPaths(Trace trace, double theta) {
        Expr logJoint = tabulatePaths(trace, theta, new HashMap<>());
        return logJoint.logSumExp(logJoint.shape().get(0)).value().get();
    }

    private static void assertSumsAllPaths(Model model) {
        double[] actual = Fixtures.evaluate(model, Set.of(Rewrite.ENUMERATE), index -> THETA);
        double difference = (sumPaths(model.trace(), THETA + 1e-5) - sumPaths(model.trace(), THETA - 1e-5)) / 2e-5;
        assertThat(actual[0]).isCloseTo(sumPaths(model.trace(), THETA), within(1e-9));
        assertThat(actual[1]).isCloseTo(difference, within(1e-6));
    }

    /** The states of each pair of steps must occur together at their exact probability, within 5 standard errors. */
    @ParameterizedTest
    @MethodSource("listModels")
    void matchesTheSumOverAllPaths(Model model) {
        assertSumsAllPaths(model);

        Map<Expr, Expr> cells = new HashMap<>();
        Expr logJoint = tabulatePaths(model.trace(), THETA, cells);
        Dim path = logJoint.shape().get(0);
        Expr z = model.trace().site("z").value();
        Dim time = z.shape().dims().stream()
                .filter(dim -> dim.name().equals("time"))
                .findFirst()
                .orElseThrow();
        Expr pairs = z.times(z.rename(time, time.twin()));
        Tensor expected = Graphs.substitute(pairs, cells)
                .dot(logJoint.softmax(path), path)
                .value();

        Target target = Target.of(
                PreparedModel.of(model.trace(), Set.of(Rewrite.ENUMERATE)).joint());
        Map<Expr, Expr> definitions = new HashMap<>(target.siteValues());
        definitions.replaceAll((site, value) ->
                Graphs.substitute(value, Map.of(target.coordinates().get(0), Expr.of(THETA))));
        int drawCount = 2500;
        Program.Runner runner = Program.of(
                        List.of(), List.of(Graphs.substitute(pairs, definitions)), List.of(expected.shape()))
                .newRunner();
        double[] frequencies = new double[expected.size()];
        for (int draw = 0; draw < drawCount; draw++) {
            runner.run();
            for (int cell = 0; cell < frequencies.length; cell++) {
                frequencies[cell] += runner.output(cell) / drawCount;
            }
        }
        assertThat(frequencies).containsExactly(expected.toArray(), within(5 * 0.5 / Math.sqrt(drawCount)));
    }

    /** A row's density given others is a ratio of sums over all paths, with and without its data. */
    @Test
    void logLikelihoodSumsTheChainOut() {
        Model model = createModel((m, theta) -> {
            States z = scanSwitch(m, theta, SERIES);
            m.observe("y", Normal.meanSd(z.after().minus(z.before().times(theta)), 0.1), PANEL);
        });
        ToDoubleFunction<Expr> sumWhere = kept -> sumPaths(model.mask("y", kept).trace(), THETA);
        double all = sumWhere.applyAsDouble(Expr.of(1));
        for (Dim row : List.of(TIME, SERIES)) {
            Trace trace = model.rowPlate(row.name()).trace();
            Expr index = Expr.index(row);
            for (boolean isFitted : List.of(true, false)) {
                Expr byRow = PointwiseLikelihood.of(ModelStructure.of(trace), isFitted)
                        .values()
                        .get(0);
                double[] expected = IntStream.range(0, row.size())
                        .mapToDouble(i -> isFitted
                                ? all - sumWhere.applyAsDouble(index.equalTo(i).complement())
                                : sumWhere.applyAsDouble(index.atMost(i)) - sumWhere.applyAsDouble(index.lessThan(i)))
                        .toArray();
                assertThat(Graphs.substitute(byRow, Map.of(trace.site("theta").value(), Expr.of(THETA)))
                                .value()
                                .toArray())
                        .containsExactly(expected, within(1e-9));
            }
        }
    }

    @Test
    void sumsOutTheMissingCellsOfAnObservedChain() {
        Model model = createModel((m, theta) -> scanSwitch(m, theta, SERIES));
        assertSumsAllPaths(model.condition("z", 1, Double.NaN, Double.NaN, Double.NaN, Double.NaN, 0, 1, Double.NaN));
    }

    @Test
    void markovChainAsDataHasAMarginalDensity() {
        Model model = createModel((m, theta) -> m.sample("z", createChain(theta, TIME)));
        Function<double[], Double> computeDensity =
                z -> Math.exp(Fixtures.evaluate(model.condition("z", z), Set.of(), index -> THETA)[0]);
        assertThat(computeDensity.apply(new double[] {1, Double.NaN, 0, 1}))
                .isCloseTo(
                        computeDensity.apply(new double[] {1, 0, 0, 1})
                                + computeDensity.apply(new double[] {1, 1, 0, 1}),
                        within(1e-14));
    }

    @Test
    void declinesWhatIsNoFirstOrderChain() {
        assertRefused(
                "depends on more than the one before it",
                (m, theta) -> States.scan(
                        TIME,
                        List.of(Expr.of(0), Expr.of(0)),
                        state -> List.of(
                                m.sample("z", Bernoulli.logit(state.get(0).plus(state.get(1)))), state.get(0))));
        assertRefused(
                "form no Markov chain",
                (m, theta) -> m.observe(
                        "y", Normal.meanSd(scanSwitch(m, theta).after().cumulativeSum(TIME), 1), Y));
        assertRefused(
                "forecast later steps with predict",
                (m, theta) -> States.scan(
                        TIME,
                        theta,
                        previous -> m.observe(
                                "y", Poisson.logRate(previous), Y.abs().floor())));
        assertRefused("would take a table of", (m, theta) -> {
            Dim chain = Dim.of("chain", 20);
            m.observe("y", Normal.meanSd(scanSwitch(m, theta, chain).after().sum(chain), 1), Y);
        });
    }

    private static void assertRefused(String reason, BiConsumer<ModelBuilder, Expr> body) {
        assertThatThrownBy(() -> Fixtures.explain(createModel(body)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(reason);
    }
}
