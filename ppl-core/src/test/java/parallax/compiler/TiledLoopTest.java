package parallax.compiler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.commons.numbers.gamma.LogGamma;
import org.junit.jupiter.api.Test;
import parallax.distribution.Bernoulli;
import parallax.distribution.Censored;
import parallax.distribution.NegativeBinomial;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.Gradients;
import parallax.graph.Graphs;
import parallax.graph.ScalarFunction;
import parallax.numerics.Randomness;
import parallax.numerics.internal.IdleCores;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

class TiledLoopTest {
    private final Random random = new Random(1);

    @Property(tries = 60, seed = "1")
    void randomGraphsMatchPlainEvaluation(@ForAll long seed, @ForAll @IntRange(min = 64, max = 1100) int rowCount) {
        RandomGraph graph = new RandomGraph(seed, 6, rowCount);
        assertMatchesPlainEvaluation(graph.inputs, graph.scalar(), graph.point);
    }

    @Test
    void chunksMatchPlainEvaluationAndTheThreadCountChangesNoBit() {
        Dim row = Dim.of("row", 30_001);
        Dim term = Dim.of("term", 6);
        Dim group = Dim.of("group", 40);
        Expr beta = Expr.variable("beta", Shape.of(term));
        Expr effect = Expr.variable("effect", Shape.of(group));
        Expr local = Expr.variable("local", Shape.of(row));
        Expr logit = Expr.of(drawNormals(Shape.of(row, term)))
                .dot(beta, term)
                .plus(effect.take(group, drawIntegers(Shape.of(row), group.size())))
                .plus(local);
        Expr objective = logit.softplus()
                .sum()
                .plus(logit.tanh().logSumExp(row))
                .plus(local.exp().log1p().sum());
        List<Expr> inputs = List.of(beta, effect, local);
        Map<Expr, Tensor> point = Map.of(
                beta,
                drawNormals(beta.shape()),
                effect,
                drawNormals(effect.shape()),
                local,
                drawNormals(local.shape()));

        double[] serial = new IdleCores(0).runWithin(() -> assertMatchesPlainEvaluation(inputs, objective, point));

        Program.Runner runner = Program.withGradient(inputs, objective).newRunner();
        for (int run = 0; run < 5; run++) {
            assertThat(new IdleCores(3).runWithin(() -> runner.evaluate(flatten(inputs, point))))
                    .isEqualTo(serial);
        }
    }

    @Test
    void anIndexOutOfRangeInAnyChunkIsReported() {
        Dim row = Dim.of("row", 200_000);
        Dim level = Dim.of("level", 3);
        Expr index = Expr.variable("index", Shape.of(row));
        Expr picked = Expr.of(new double[] {1, 2, 4}, level).take(level, index);
        Program.Runner runner =
                Program.of(List.of(index), List.of(picked.exp().sin().sum())).newRunner();
        double[] indices = new double[row.size()];
        indices[150_000] = 3;
        indices[190_000] = 7;

        assertThatThrownBy(() -> runner.run(indices, 0)).hasMessageContaining("Index 3.0");
    }

    @Test
    void tabulatedFunctionsAreAccurateOverTheWholeRange() {
        double[] special = {
            0,
            -0.0,
            1,
            -1,
            40,
            709.7,
            710,
            -745,
            Double.MIN_VALUE,
            Double.MAX_VALUE,
            Double.POSITIVE_INFINITY,
            Double.NEGATIVE_INFINITY,
            Double.NaN
        };
        double[] arguments = DoubleStream.concat(
                        Arrays.stream(special),
                        random.doubles(4000, -1, 1)
                                .map(u -> u * Math.pow(10, random.nextInt(-18, 14)))
                                .flatMap(x -> DoubleStream.of(x, 1 + x, x - 1)))
                .toArray();

        assertAccurate(Expr::exp, StrictMath::exp, arguments);
        assertAccurate(Expr::log, StrictMath::log, arguments);
        assertAccurate(Expr::log1p, StrictMath::log1p, arguments);
        assertAccurate(Expr::softplus, x -> x > 40 ? x : StrictMath.log1p(StrictMath.exp(x)), arguments);
    }

    @Test
    void aCostlyFunctionOfCountsRunsOncePerDistinctValue() {
        AtomicInteger callCount = new AtomicInteger();
        ScalarFunction counted = ScalarFunction.unary(
                "counted",
                x -> {
                    callCount.incrementAndGet();
                    return x * x;
                },
                (x, result) -> x.times(2));
        Expr counts = drawIntegers(Shape.of(Dim.of("row", 1000)), 7);
        Expr shift = Expr.variable("shift", Shape.SCALAR);
        Program.Runner runner = Program.withGradient(
                        List.of(shift), counted.apply(counts.plus(shift)).sum())
                .newRunner();

        double[] actual = runner.evaluate(new double[] {2});

        assertThat(callCount).hasValue(7);
        assertThat(actual)
                .containsExactly(
                        counts.plus(2).times(2).sum().value().get(),
                        counts.plus(2).square().sum().value().get());
    }

    @Test
    void distinctValuesKeepShapesByFeatureAndMissingCells() {
        Dim row = Dim.of("row", 300);
        Dim feature = Dim.of("feature", 3);
        Shape table = Shape.of(row, feature);
        Expr logShape = Expr.variable("logShape", Shape.of(feature));
        Expr logMean = Expr.variable("logMean", Shape.of(row));
        Expr isObserved = drawIntegers(table, 4).greaterThan(0);
        Expr counts = Expr.where(isObserved, drawIntegers(table, 25), Expr.of(Double.NaN));
        Expr objective = NegativeBinomial.logMeanShape(logMean, logShape.exp())
                .logDensity(counts)
                .onlyWhere(isObserved)
                .sum();

        assertMatchesPlainEvaluation(
                List.of(logShape, logMean),
                objective,
                Map.of(logShape, drawNormals(logShape.shape()), logMean, drawNormals(logMean.shape())));
    }

    @Test
    void maskedFunctionRunsOnlyOnTheSelectedRows() {
        AtomicInteger callCount = new AtomicInteger();
        ScalarFunction counted = ScalarFunction.unary(
                "counted",
                x -> {
                    callCount.incrementAndGet();
                    return x * x;
                },
                (x, result) -> x.times(2));
        Expr x = Expr.variable("x", Shape.of(Dim.of("row", 1000)));
        Expr mask = Expr.index(x.shape().get(0)).lessThan(300);
        Program.Runner runner = Program.withGradient(
                        List.of(x), counted.apply(x).onlyWhere(mask).sum())
                .newRunner();

        double[] actual = runner.evaluate(Vectors.filled(1000, 3));

        assertThat(callCount).hasValue(300);
        assertThat(new double[] {actual[299], actual[300], actual[1000]}).containsExactly(6, 0, 300 * 9);
    }

    @Test
    void censoredRowsMatchPlainEvaluationBesideAnUnmaskedUseOfTheirMean() {
        Shape rows = Shape.of(Dim.of("row", 700));
        Expr effect = Expr.variable("effect", rows);
        Expr logSd = Expr.variable("logSd", Shape.SCALAR);
        Expr mean = effect.sigmoid();
        Expr isObserved = drawIntegers(rows, 10).greaterThan(0);
        Expr y = Expr.of(drawNormals(rows)).max(-0.5).min(1);
        Expr density =
                Censored.between(Normal.meanSd(mean, logSd.exp()), -0.5, 1).logDensity(y);

        for (Expr objective : List.of(
                density.sum().plus(mean.sum()),
                density.onlyWhere(isObserved.complement()).sum())) {
            assertMatchesPlainEvaluation(
                    List.of(effect, logSd),
                    objective,
                    Map.of(effect, drawNormals(rows), logSd, drawNormals(Shape.SCALAR)));
        }
    }

    @Test
    void compiledLogGammaMatchesTheLibrary() {
        double[] arguments = DoubleStream.concat(
                        DoubleStream.of(0, -1.5, 1, 2, 3, 10, 1e300, Double.POSITIVE_INFINITY, Double.NaN),
                        random.doubles(2000, -3, 8).map(Math::exp))
                .toArray();

        assertAccurate(Expr::logGamma, LogGamma::value, arguments);
    }

    @Test
    void compiledProbitGradientMatchesPlainEvaluationInBothTails() {
        Expr z = Expr.variable("z", Shape.of(Dim.of("row", 200)));
        Tensor point = Tensor.generate(z.shape(), cell -> Math.sinh((cell - 100) / 15.0));

        assertMatchesPlainEvaluation(
                List.of(z), Bernoulli.probit(z).logDensity(Expr.of(1)).sum(), Map.of(z, point));
    }

    private static void assertAccurate(UnaryOperator<Expr> function, DoubleUnaryOperator exact, double[] arguments) {
        Expr x = Expr.variable("x", Shape.of(Dim.of("cell", arguments.length)));
        double[] actual =
                Program.of(List.of(x), List.of(function.apply(x))).newRunner().evaluate(arguments);
        for (int i = 0; i < arguments.length; i++) {
            double expected = exact.applyAsDouble(arguments[i]);
            assertThat(actual[i])
                    .as("at %s", arguments[i])
                    .isCloseTo(expected, within(Double.isFinite(expected) ? 4 * Math.ulp(expected) : 0));
        }
    }

    /** Returns the compiled gradient and value. */
    private static double[] assertMatchesPlainEvaluation(List<Expr> inputs, Expr scalar, Map<Expr, Tensor> point) {
        Program.Runner runner = Program.withGradient(inputs, scalar).newRunner();
        // The first run leaves the buffers dirty.
        runner.run(new double[flatten(inputs, point).length], 0);
        double[] actual = runner.evaluate(flatten(inputs, point));
        List<Expr> roots = new ArrayList<>(Gradients.of(scalar, inputs));
        roots.add(scalar);
        List<Tensor> values = Graphs.evaluate(roots, point, new Randomness(0));
        DoubleStream.Builder expected = DoubleStream.builder();
        for (int i = 0; i < values.size(); i++) {
            Arrays.stream(values.get(i)
                            .arranged(i < inputs.size() ? inputs.get(i).shape() : Shape.SCALAR)
                            .toArray())
                    .forEach(expected);
        }
        assertThat(actual)
                .doesNotContain(Double.NaN)
                .containsExactly(expected.build().toArray(), within(1e-7));
        return actual;
    }

    private static double[] flatten(List<Expr> inputs, Map<Expr, Tensor> point) {
        return inputs.stream()
                .flatMapToDouble(input -> Arrays.stream(point.get(input).toArray()))
                .toArray();
    }

    private Tensor drawNormals(Shape shape) {
        return Tensor.generate(shape, cell -> random.nextGaussian());
    }

    private Expr drawIntegers(Shape shape, int bound) {
        return Expr.of(Tensor.generate(shape, cell -> random.nextInt(bound)));
    }
}
