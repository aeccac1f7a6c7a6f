package parallax.rewrite.internal.gaussian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.rewrite.Fixtures.assertSamePosterior;
import static parallax.rewrite.Fixtures.explain;
import static parallax.rewrite.Fixtures.noise;
import static parallax.rewrite.Fixtures.withMissing;
import static parallax.rewrite.internal.gaussian.GaussianModels.Dims.GROUP;
import static parallax.rewrite.internal.gaussian.GaussianModels.Dims.TERM;
import static parallax.rewrite.internal.gaussian.GaussianModels.Dims.TIME;
import static parallax.rewrite.internal.gaussian.GaussianModels.drawIndices;
import static parallax.rewrite.internal.gaussian.GaussianModels.sampleScale;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import parallax.compiler.Program;
import parallax.density.FactorGraph;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Autoregression;
import parallax.distribution.Flat;
import parallax.distribution.HalfNormal;
import parallax.distribution.Normal;
import parallax.distribution.StudentT;
import parallax.distribution.Truncated;
import parallax.distribution.Uniform;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.LinearAlgebra;
import parallax.graph.States;
import parallax.inference.Engine;
import parallax.inference.internal.initialization.PreparedModel;
import parallax.inference.mode.LaplaceApproximation;
import parallax.inference.nuts.Checkpoint;
import parallax.inference.nuts.Nuts;
import parallax.inference.svi.Svi;
import parallax.io.PosteriorFile;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.posterior.Posterior;
import parallax.posterior.Summary;
import parallax.rewrite.Fixtures;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

class SparseCollapseTest {
    private static final Expr DATA = withMissing(noise(new Random(1), TIME).plus(1), 0.2, new Random(2));

    private static Model observeGaussian(Function<ModelBuilder, Expr> predictor) {
        return Model.of(m -> m.observe("y", Normal.meanSd(predictor.apply(m), sampleScale(m, "sd")), DATA));
    }

    private static Target collapse(Model model) {
        return Target.of(PreparedModel.of(model.trace(), Set.of(Rewrite.COLLAPSE, Rewrite.COMPRESS))
                .joint());
    }

    /** The removed sites given the others, by dense algebra on the density as written, whose gradient is linear in them. */
    private static final class DenseConditional {
        final List<Expr> variables = new ArrayList<>();
        final DMatrixRMaj mean;
        final DMatrixRMaj covariance;
        final double logMarginal;

        DenseConditional(Target collapsed, double[] point) {
            Target asWritten = Target.of(new FactorGraph(collapsed.trace()));
            Map<Expr, Expr> fixed = new HashMap<>();
            Map<String, Tensor> bySite = new HashMap<>();
            collapsed
                    .split(point)
                    .forEach((block, cells) -> bySite.put(block.op().name(), cells));
            List<Expr> inputs = new ArrayList<>();
            for (UnconstrainedParameter unknown : asWritten.unknowns()) {
                Tensor cells = bySite.get(unknown.site().name());
                if (cells == null) {
                    inputs.add(unknown.coordinates());
                    variables.add(unknown.site().value());
                } else {
                    fixed.put(unknown.coordinates(), Expr.of(cells));
                }
            }
            Expr total = asWritten.terms().stream().map(Expr::sum).reduce(Expr.of(0), Expr::plus);
            Program program = Program.withGradient(inputs, Graphs.substitute(total, fixed));
            Program.Runner runner = program.newRunner();
            int size = program.inputSize();
            DMatrixRMaj gradient = new DMatrixRMaj(size, 1);
            runner.run(new double[size], 0);
            runner.copyOutputs(0, size, gradient.data, 0);
            DMatrixRMaj precision = new DMatrixRMaj(size, size);
            for (int row = 0; row < size; row++) {
                double[] unit = new double[size];
                unit[row] = 1;
                runner.run(unit, 0);
                for (int column = 0; column < size; column++) {
                    precision.set(row, column, gradient.get(column) - runner.output(column));
                }
            }
            covariance = precision.copy();
            CommonOps_DDRM.invert(covariance);
            mean = CommonOps_DDRM.mult(covariance, gradient, null);
            runner.run(mean.data, 0);
            logMarginal =
                    runner.output(size) + (size * Normal.LOG_TWO_PI - Math.log(CommonOps_DDRM.det(precision))) / 2;
        }
    }

    private static void assertExact(Model model) {
        Target target = collapse(model);
        assertThat(target.removedVariables()).contains(model.trace().site("x").value());

        double[] point = new Random(3).doubles(target.dimension(), -1, 0.5).toArray();
        DenseConditional expected = new DenseConditional(target, point);
        LogDensity density = target.newDensity();
        double[] gradient = new double[point.length];
        assertThat(density.evaluate(point, gradient))
                .isCloseTo(expected.logMarginal, within(1e-8 * (10 + Math.abs(expected.logMarginal))));
        for (int index = 0; index < point.length; index++) {
            double[] shifted = point.clone();
            shifted[index] += 1e-5;
            double above = density.evaluate(shifted, new double[point.length]);
            shifted[index] -= 2e-5;
            double below = density.evaluate(shifted, new double[point.length]);
            assertThat(gradient[index])
                    .isCloseTo(
                            (above - below) / 2e-5,
                            within(1e-6 * (10 + Math.abs(gradient[index])) + 1e-10 * Math.abs(above)));
        }
        assertDrawsMatch(target, point, expected);
    }

    /** Five standard errors leave room for the thousand cells of all the models. */
    private static void assertDrawsMatch(Target target, double[] point, DenseConditional expected) {
        int drawCount = 1000;
        Program.Runner runner = Program.of(
                        target.coordinates(),
                        Graphs.lookUp(expected.variables, target.siteValues()),
                        expected.variables.stream().map(Expr::shape).toList())
                .newRunner();
        int size = expected.mean.numRows;
        double[] sums = new double[size];
        double[] squares = new double[size];
        double[] lagProducts = new double[size];
        for (int draw = 0; draw < drawCount; draw++) {
            runner.run(point, 0);
            double previous = 0;
            for (int cell = 0; cell < size; cell++) {
                double z = (runner.output(cell) - expected.mean.get(cell))
                        / Math.sqrt(expected.covariance.get(cell, cell));
                sums[cell] += z / drawCount;
                squares[cell] += z * z / drawCount;
                lagProducts[cell] += z * previous / drawCount;
                previous = z;
            }
        }
        double error = 5 / Math.sqrt(drawCount);
        for (int cell = 1; cell < size; cell++) {
            double correlation = expected.covariance.get(cell, cell - 1)
                    / Math.sqrt(expected.covariance.get(cell, cell) * expected.covariance.get(cell - 1, cell - 1));
            assertThat(sums[cell]).isCloseTo(0, within(error));
            assertThat(squares[cell]).isCloseTo(1, within(error * Math.sqrt(2)));
            assertThat(lagProducts[cell]).isCloseTo(correlation, within(error * Math.sqrt(2)));
        }
    }

    @Test
    void marginalAndConditionalMatchDenseAlgebra() {
        for (GaussianModels model : GaussianModels.values()) {
            assertExact(observeGaussian(model.predictor));
        }
    }

    @Test
    void separatesDenseRowsExactly() {
        Dim ring = Dim.of("ring", 150);
        Expr data = withMissing(noise(new Random(1), ring).plus(1), 0.2, new Random(2));
        assertExact(Model.of(m -> m.observe(
                "y", Normal.meanSd(GaussianModels.sampleConstrainedField(m, ring), sampleScale(m, "sd")), data)));
    }

    @Test
    void declinesDenseRowsWithoutWhichThePrecisionIsSingular() {
        Dim ring = Dim.of("ring", 150);
        Model model = Model.of(m -> {
            Expr x = GaussianModels.sampleConstrainedField(m, ring);
            m.observe("y", Normal.meanSd(x.at(ring, 0).minus(x.at(ring, 70)), 1), 0.4);
        });
        assertThat(PreparedModel.of(model.trace(), Set.of(Rewrite.COLLAPSE))
                        .explanation()
                        .toString())
                .contains("\"x\" stays, because its precision matrix is too nearly singular");
    }

    @Test
    void sitesThatAreDrawnTogetherHaveTheDrawsThatEachHasAlone() {
        Posterior posterior = Nuts.defaults()
                .chains(1)
                .warmup(20)
                .draws(20)
                .fit(observeGaussian(GaussianModels.AUTOREGRESSION.predictor));
        for (String name : List.of("mu", "x", "s", "mu")) {
            assertThat(posterior.draws(name).cell(0))
                    .containsExactly(posterior.draws(posterior.site(name)).cell(0), within(1e-12));
        }
    }

    @Property(tries = 12, seed = "1", maxDiscardRatio = 2)
    void soDoesAnyCompositionOfLinearOperations(@ForAll long seed) {
        Model model = Model.of(m -> {
            Random random = new Random(seed);
            Expr scale = sampleScale(m, "s");
            List<Expr> values = new ArrayList<>(
                    List.of(m.sample("x", Normal.meanSd(0, scale), GROUP, TERM), m.sample("mu", Normal.meanSd(1, 2))));
            for (int step = 0; step < 6; step++) {
                Expr other = values.get(random.nextInt(values.size()));
                values.add(applyLinearOperation(
                        step == 0 ? values.get(0) : values.get(values.size() - 1), other, scale, random));
            }
            Expr mean = values.get(values.size() - 1);
            Expr data = Expr.of(Tensor.generate(
                    mean.shape().with(TIME), cell -> random.nextInt(5) == 0 ? Double.NaN : random.nextGaussian()));
            m.observe("y", Normal.meanSd(mean, sampleScale(m, "sd")), data);
            // A weak tie between rows leaves no latent to the collapse of single rows.
            m.factor("tie", values.get(0).sum(GROUP).square().times(-0.01));
        });
        // A few are declined for their cost.
        Assume.that(!collapse(model).removedVariables().isEmpty());
        assertExact(model);
    }

    private static Expr applyLinearOperation(Expr value, Expr other, Expr scale, Random random) {
        List<Dim> dims = List.of(GROUP, GROUP.twin(), TERM);
        Dim from = dims.get(random.nextInt(dims.size()));
        Dim to = dims.get(random.nextInt(dims.size()));
        Expr expanded = value.expand(Shape.of(from));
        Expr factor = random.nextBoolean()
                ? noise(random, to)
                : noise(random, to).times(scale).exp();
        return switch (random.nextInt(9)) {
            case 0 -> value.minus(other).plus(factor);
            case 1 -> value.times(factor).plus(other.dividedBy(scale));
            case 2 -> expanded.take(from, drawIndices(random.nextLong(), to, from));
            case 3 -> expanded.dot(factor.times(noise(random, from)), from);
            case 4 -> expanded.cumulativeSum(from);
            case 5 -> value.onlyWhere(Expr.index(from));
            case 6 ->
                expanded.shape().contains(to)
                        ? expanded.mean(from)
                        : expanded.sumByGroup(to, drawIndices(random.nextLong(), from, to));
            case 7 -> LinearAlgebra.transpose(value.expand(Shape.of(GROUP)), GROUP);
            default ->
                States.scan(from, scale, last -> last.times(factor.tanh()).plus(expanded))
                        .before();
        };
    }

    @Test
    void aModelWithNoOtherUnknownIsSummarised() {
        Model smoother = Model.of(m -> m.observe(
                "y",
                Normal.meanSd(
                        m.sample("x", Autoregression.walk(Expr.of(0.1), TIME), TIME)
                                .plus(m.sample("mu", Flat.real())),
                        1),
                DATA));
        assertExact(smoother);
        for (Engine engine :
                List.of(Nuts.defaults().chains(1).draws(100), Svi.defaults(), LaplaceApproximation.defaults())) {
            assertThat(engine.fit(smoother).summary().rows())
                    .extracting(Summary.Row::name)
                    .contains("mu", "x[0]");
        }
    }

    @Test
    void factorsInTimeAreIntegratedOut() {
        Dim feature = Dim.of("feature", 6);
        Dim factor = Dim.of("factor", 2);
        Expr table = withMissing(noise(new Random(4), TIME, feature), 0.1, new Random(5));
        Model model = Model.of(m -> {
            Expr memory = m.sample("memory", Uniform.between(-1, 1));
            Expr scores = m.sample("x", Autoregression.memoryShockSd(memory, 1, TIME), TIME, factor);
            Expr loadings = m.sample("W", Normal.standard(), feature, factor);
            m.observe(
                    "y",
                    Normal.meanSd(scores.dot(loadings, factor), m.sample("sd", HalfNormal.scale(1), feature)),
                    table);
        });
        assertExact(model);
        assertThat(explain(model).applied(Rewrite.FIX_ROTATION)).isTrue();
    }

    @Test
    void takesWeightsUnequalNoiseAndCovariatesThatAreMissingWithTheData() {
        Expr covariate = noise(new Random(6), TIME).plus(DATA.times(0.1));
        assertExact(Model.of(m -> {
            Expr effects = m.sample("x", Normal.meanSd(0, sampleScale(m, "s")), GROUP);
            Expr groups = drawIndices(7, TIME, GROUP);
            Expr mean = effects.take(GROUP, groups)
                    .times(covariate)
                    .plus(sampleScale(m, "slope").times(covariate))
                    .plus(m.sample("intercept", Normal.standard()));
            Expr sd = m.sample("sd", HalfNormal.scale(1), GROUP).take(GROUP, groups);
            m.scale(Expr.index(TIME).dividedBy(10)).observe("y", Normal.meanSd(mean, sd), DATA);
        }));
    }

    @Test
    void thePosteriorIsTheSameWithoutItAndSurvivesSaving(@TempDir Path directory) throws IOException {
        Model model = observeGaussian(GaussianModels.CUMULATIVE_SUM.predictor);
        Nuts nuts = Nuts.defaults().chains(2).warmup(200).draws(500);
        Posterior collapsed = nuts.fit(model);
        assertSamePosterior(
                collapsed, nuts.without(Rewrite.COLLAPSE, Rewrite.NON_CENTRE).fit(model), "s", "sd", "x");

        PosteriorFile.save(collapsed, directory.resolve("fit"));
        Posterior loaded = PosteriorFile.load(directory.resolve("fit"));
        assertThat(loaded.mean("x")).isEqualTo(collapsed.mean("x"));
        Posterior continued = nuts.draws(1).continuing(Checkpoint.of(loaded)).fit(model);
        assertThat(continued.draws("sd").get(0))
                .isEqualTo(nuts.draws(501).fit(model).draws("sd").get(500));
    }

    @Test
    void dataFarFromZeroLosesNoDigits() {
        DoubleFunction<double[]> evaluate = shift -> Fixtures.evaluate(
                Model.of(m -> {
                    Expr mean = m.sample("mu", Normal.meanSd(shift, 2));
                    Expr effects = m.sample("x", Normal.meanSd(mean, sampleScale(m, "s")), GROUP);
                    m.observe(
                            "y",
                            Normal.meanSd(effects.take(GROUP, drawIndices(8, TIME, GROUP)), sampleScale(m, "sd")),
                            DATA.plus(shift));
                }),
                Set.of(Rewrite.COLLAPSE),
                index -> -0.3);
        assertThat(evaluate.apply(1e9)).containsExactly(evaluate.apply(0), within(1e-4));
    }

    /** Optimisers overshoot to such scales, and would take rounding noise for a mode. */
    @Test
    void theDensityIsNotFiniteWhereItsPivotsAreLostToRounding() {
        Model model = observeGaussian(m -> m.sample(
                        "x", Normal.meanSd(m.sample("mu", Normal.standard()), sampleScale(m, "s")), GROUP)
                .take(GROUP, drawIndices(9, TIME, GROUP)));
        LogDensity density = collapse(model).newDensity();
        assertThat(density.evaluate(new double[] {-10, 0}, new double[2])).isFinite();
        for (double logScale = -20; logScale > -40; logScale--) {
            assertThat(density.evaluate(new double[] {logScale, 0}, new double[2]))
                    .isNaN();
        }
    }

    @Test
    void declinesNearMisses() {
        Function<ModelBuilder, Expr> steps = m -> m.sample("x", Normal.meanSd(0, sampleScale(m, "s")), TIME);
        assertDeclined(
                observeGaussian(m -> {
                    Expr shocks = steps.apply(m);
                    return States.scan(TIME, Expr.of(0), last -> last.tanh().plus(shocks))
                            .after();
                }),
                "the density of \"y\" is not Gaussian in it");
        assertDeclined(
                Model.of(m -> {
                    Expr walk = steps.apply(m).cumulativeSum(TIME);
                    m.observe("y", Truncated.atLeast(Normal.meanSd(walk, 1), -5), DATA);
                }),
                "the density of \"y\" is not Gaussian in it");
        assertDeclined(
                observeGaussian(m -> m.sample("x", StudentT.dfLocationScale(4, 0, sampleScale(m, "s")), TIME)
                        .cumulativeSum(TIME)),
                "the density of \"x\" is not Gaussian in it");
        assertDeclined(
                observeGaussian(m -> m.sample(
                                "x",
                                Normal.meanSd(
                                        m.sample("mu", Normal.standard()),
                                        sampleScale(m, "s").times(1e-7)),
                                GROUP)
                        .take(GROUP, drawIndices(9, TIME, GROUP))),
                "its precision matrix is too nearly singular");

        Dim wide = Dim.of("wide", 600);
        assertDeclined(
                observeGaussian(m -> m.sample("x", Normal.meanSd(0, sampleScale(m, "s")), wide)
                        .dot(noise(new Random(9), TIME, wide), wide)),
                "factorising its precision matrix would cost more than it saves");
    }

    private static void assertDeclined(Model model, String reason) {
        assertThat(PreparedModel.of(model.trace(), Set.of(Rewrite.COLLAPSE))
                        .explanation()
                        .toString())
                .contains("\"x\" stays, because " + reason);
    }
}
