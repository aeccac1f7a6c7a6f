package parallax.rewrite.internal.gaussian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.rewrite.Fixtures.assertSamePosterior;
import static parallax.rewrite.Fixtures.noise;
import static parallax.rewrite.Fixtures.withMissing;
import static parallax.rewrite.internal.gaussian.GaussianModels.Dims.GROUP;
import static parallax.rewrite.internal.gaussian.GaussianModels.Dims.TIME;
import static parallax.rewrite.internal.gaussian.GaussianModels.drawIndices;
import static parallax.rewrite.internal.gaussian.GaussianModels.sampleScale;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import parallax.compiler.Program;
import parallax.density.FactorGraph;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.distribution.Bernoulli;
import parallax.distribution.Categorical;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.inference.internal.Settings;
import parallax.inference.internal.initialization.PreparedModel;
import parallax.inference.nuts.Checkpoint;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.model.Site;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

class BlockNonCentreTest {
    private static Model observeCounts(Function<ModelBuilder, Expr> predictor, double exposure) {
        Expr counts = noise(new Random(1), TIME)
                .times(0.3)
                .plus(1)
                .exp()
                .times(exposure)
                .floor();
        return Model.of(m -> m.observe(
                "y",
                Poisson.logRate(predictor.apply(m).plus(Math.log(exposure))),
                withMissing(counts, 0.2, new Random(2))));
    }

    @Test
    void standardisesEachKindOfLatentUnderWeakAndStrongData() {
        Random random = new Random(6);
        for (GaussianModels kind : GaussianModels.values()) {
            assertExactAndStandard(observeCounts(kind.predictor, random.nextBoolean() ? 3 : 1000), kind.name());
        }
    }

    @Test
    void standardisesDenseRowsAndReplaysThem() {
        Dim ring = Dim.of("ring", 150);
        Expr counts =
                withMissing(noise(new Random(1), ring).times(0.3).plus(3).exp().floor(), 0.2, new Random(2));
        Model model = Model.of(m -> m.observe(
                "y",
                Poisson.logRate(GaussianModels.sampleConstrainedField(m, ring).plus(3)),
                counts));
        assertExactAndStandard(model, "dense rows");

        Settings settings = Settings.taking(Rewrite.NON_CENTRE);
        PreparedModel prepared = PreparedModel.of(new FactorGraph(model.trace()), settings);
        PreparedModel replayed =
                PreparedModel.replay(new FactorGraph(model.trace()), settings, prepared.parameterization());
        Target target = Target.of(prepared.joint());
        double[] point = new Random(3).doubles(target.dimension(), -1, 1).toArray();
        double[] gradient = new double[point.length];
        assertThat(Target.of(replayed.joint()).newDensity().evaluate(point, gradient))
                .isEqualTo(target.newDensity().evaluate(point, gradient));

        double[] mapped = prepared.standardization()
                .compileMapTo(prepared.standardization())
                .get()
                .apply(point);
        assertThat(mapped).containsExactly(point, within(1e-9));
    }

    /** Each cell's mode solves y - exp(x + offset) - x / 100 = 0. The starts lie far above it and far below it. */
    @Test
    void newtonFindsTheConditionalModeFromEitherSide() throws RewriteNotApplicableException {
        Dim cell = Dim.of("cell", 3);
        Expr offsets = Expr.of(new double[] {12, -6, 0}, cell);
        Expr counts = Expr.of(new double[] {40, 300, 20}, cell);
        FactorGraph joint = new FactorGraph(Model.of(m -> m.observe(
                        "y",
                        Poisson.logRate(
                                m.sample("x", Normal.meanSd(0, 10), cell).plus(offsets)),
                        counts))
                .trace());
        GaussianBlock block = new GaussianBlock(joint, joint.trace().sites(Site.Latent.class), false);
        Expr x = new ConditionalMode(block, new LikelihoodExpansion(block))
                .find(SiteEstimate.ofStart(joint))
                .evaluate(block.getVariables().get(0));
        Expr standardisedGradient =
                counts.minus(x.plus(offsets).exp()).minus(x.dividedBy(100)).dividedBy(counts.sqrt());
        assertThat(standardisedGradient.value().toArray()).containsExactly(new double[3], within(0.05));
    }

    @Test
    void followsTheCurvatureOfASoftmaxAndOfRepeatedRows() {
        Dim row = Dim.of("row", 400);
        Dim category = Dim.of("category", 3);
        Expr groups = drawIndices(4, row, GROUP);
        Expr outcomes = drawIndices(5, row, category);
        Function<ModelBuilder, Expr> sampleLogits =
                m -> m.sample("x", Normal.meanSd(0, sampleScale(m, "s")), GROUP, category)
                        .take(GROUP, groups);
        assertExactAndStandard(
                Model.of(m -> m.observe("y", Categorical.logits(sampleLogits.apply(m), category), outcomes)),
                "softmax");
        assertExactAndStandard(
                Model.of(m ->
                        m.observe("y", Bernoulli.logit(sampleLogits.apply(m).sum(category)), outcomes.greaterThan(0))),
                "repeated");
    }

    /**
     * The new density is the old one times the Jacobian of the map between their coordinates, here by differences. Its curvature along
     * each new coordinate is near 1.
     */
    private static void assertExactAndStandard(Model model, String name) {

        PreparedModel prepared = PreparedModel.of(model.trace(), Set.of(Rewrite.COMPRESS, Rewrite.NON_CENTRE));
        assertThat(prepared.explanation().toString()).as(name).containsPattern("standardised .*\"x\"");
        Target target = Target.of(prepared.joint());
        Target asWritten = Target.of(new FactorGraph(model.trace()));
        List<Expr> oldCoordinates = target.unknowns().stream()
                .map(unknown -> unknown.site().distribution().support().equals(Support.real())
                        ? unknown.site().value()
                        : unknown.coordinates())
                .toList();
        Program.Runner map = Program.of(
                        target.coordinates(),
                        prepared.joint().inCoordinates(oldCoordinates),
                        target.coordinates().stream().map(Expr::shape).toList())
                .newRunner();
        int size = target.dimension();
        double[] point = new Random(3).doubles(size, -1, 0.5).toArray();
        double[] mapped = new double[size];
        map.run(point, 0);
        map.copyOutputs(0, size, mapped, 0);

        LogDensity density = target.newDensity();
        double[] gradient = new double[size];
        double value = density.evaluate(point, gradient);
        DMatrixRMaj jacobian = new DMatrixRMaj(size, size);
        double[] curvatures = new double[size];
        double step = 1e-5;
        for (int row = 0; row < size; row++) {
            double difference = 0;
            for (int sign = -1; sign <= 1; sign += 2) {
                double[] shifted = point.clone();
                shifted[row] += sign * step;
                double[] shiftedGradient = new double[size];
                difference += sign * density.evaluate(shifted, shiftedGradient) / (2 * step);
                curvatures[row] -= sign * shiftedGradient[row] / (2 * step);
                map.run(shifted, 0);
                for (int column = 0; column < size; column++) {
                    jacobian.add(row, column, sign * map.output(column) / (2 * step));
                }
            }
            assertThat(gradient[row]).as(name).isCloseTo(difference, within(1e-4 * (1 + Math.abs(difference))));
        }
        double expected = asWritten.newDensity().evaluate(mapped, new double[size])
                + Math.log(Math.abs(CommonOps_DDRM.det(jacobian)));
        assertThat(value).as(name).isCloseTo(expected, within(1e-5));

        Expr block = target.unknowns().stream()
                .filter(unknown -> unknown.site().name().equals("x"))
                .findFirst()
                .orElseThrow()
                .coordinates();
        assertThat(target.split(curvatures).get(block).toArray())
                .as(name)
                .satisfies(cells -> assertThat(Arrays.stream(cells)).allMatch(cell -> cell > 0.5 && cell < 2));
    }

    @Test
    void thePosteriorIsTheSameWithoutItAndACheckpointContinues() {
        Model model = observeCounts(GaussianModels.AUTOREGRESSION.predictor, 3);
        Nuts nuts = Nuts.defaults().chains(2).warmup(200).draws(500);
        Posterior standardised = nuts.fit(model);
        assertSamePosterior(standardised, nuts.without(Rewrite.NON_CENTRE).fit(model), "s", "phi", "mu", "x");

        Posterior continued = nuts.draws(1)
                .continuing(Checkpoint.of(nuts.draws(499).fit(model)))
                .fit(model);
        assertThat(continued.draws("x").get(0))
                .isEqualTo(standardised.draws("x").get(499));
    }

    /** Each level's sign has two modes far apart, so chains that all start near one approximation would agree, and be wrong. */
    @Test
    void keepsWideStartsWhereTheLikelihoodIsNotLogConcave() {
        Dim pair = Dim.of("pair", 2);
        Model squares = Model.of(m -> m.observe(
                "y",
                Normal.meanSd(
                        m.sample("x", Normal.meanSd(0, sampleScale(m, "s")), pair)
                                .square(),
                        0.05),
                Expr.fill(2, Shape.of(pair))));
        Posterior posterior = Nuts.defaults().chains(2).warmup(150).draws(300).fit(squares);
        assertThat(posterior.explain().toString()).contains("standardised \"x\"");
        Expr isPositive = posterior.site("x").greaterThan(0).mean(pair);
        assertThat(posterior.mean(isPositive).get()).isCloseTo(0.5, within(0.1));
    }
}
