package parallax.inference.internal.initialization;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import parallax.BadInputException;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.distribution.Categorical;
import parallax.distribution.Dirichlet;
import parallax.distribution.Flat;
import parallax.distribution.Gamma;
import parallax.distribution.LogNormal;
import parallax.distribution.Mixture;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.Engine;
import parallax.inference.InitStrategy;
import parallax.inference.mode.LaplaceApproximation;
import parallax.inference.mode.MaximumAPosteriori;
import parallax.inference.nuts.Checkpoint;
import parallax.inference.nuts.Nuts;
import parallax.inference.svi.Svi;
import parallax.model.Model;
import parallax.numerics.RandomStreams;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;
import parallax.tensor.Tensor;

class PilotFitTest {
    private static final Nuts NUTS = Nuts.defaults().chains(2).warmup(200).threads(1);

    /** Each draw picks its mode almost independently, so this is five errors of a share among 2000. */
    private static final double SHARE_TOLERANCE = 0.05;

    /** Modes at plus and minus root 2, between which the prior decides. */
    private static final Model SQUARE = Model.of(m ->
            m.observe("y", Normal.meanSd(m.sample("x", Normal.meanSd(0.25, 1)).square(), 0.1), 2.0));

    private static final double SQUARE_NEGATIVE_SHARE = 1 / (1 + Math.exp(0.5 * Math.sqrt(2)));

    /** The mode at x = -1 has 1% of the mass, and is the higher by a factor of 10,000. */
    private static final Model NARROW_AND_WIDE = Model.of(m -> {
        Dim mode = m.dim("mode", 2);
        Dim coordinate = m.dim("coordinate", 20);
        Expr x = m.sample("x", Flat.real());
        Expr rest = m.sample("rest", Flat.real(), coordinate);
        m.factor(
                "density",
                Normal.meanSd(Expr.of(new double[] {-1, 1}, mode), 0.03)
                        .logDensity(x)
                        .plus(Normal.meanSd(0, Expr.of(new double[] {0.5, 1}, mode))
                                .logDensity(rest)
                                .sum(coordinate))
                        .plus(Expr.of(new double[] {0.01, 0.99}, mode).log())
                        .logSumExp(mode));
    });

    private static double computeShareBelow(Posterior fit, double limit) {
        return fit.mean(fit.site("x").lessThan(limit)).get();
    }

    @Property(tries = 5, seed = "1")
    void nutsGivesModesTheirWeights(@ForAll long seed) {
        assertThat(computeShareBelow(NUTS.seed(seed).fit(SQUARE), 0))
                .isCloseTo(SQUARE_NEGATIVE_SHARE, within(SHARE_TOLERANCE));
        // Five errors of a share of 1%.
        assertThat(computeShareBelow(NUTS.seed(seed).fit(NARROW_AND_WIDE), 0)).isCloseTo(0.01, within(0.011));
    }

    @Property(tries = 8, seed = "1")
    void weightsAreRightForSkewedModesOfUnequalWidth(
            @ForAll @DoubleRange(min = 0.1, max = 0.9) double weight, @ForAll long seed) {
        Model model = Model.of(m -> {
            Dim mode = m.dim("mode", 2);
            Expr shapes = Expr.of(new double[] {8, 400}, mode);
            m.sample(
                    "x",
                    Mixture.of(
                            Categorical.probabilities(Expr.of(new double[] {weight, 1 - weight}, mode), mode),
                            Gamma.shapeRate(shapes, shapes.dividedBy(Expr.of(new double[] {0.3, 3}, mode)))));
        });
        Posterior fit = NUTS.seed(seed).fit(model);
        assertThat(computeShareBelow(fit, 1.5)).isCloseTo(weight, within(SHARE_TOLERANCE));
        assertThat(fit.diagnostics().maxRhat()).isLessThan(1.02);
        assertThat(fit.warnings()).anyMatch(warning -> warning.contains("2 separate modes"));
    }

    @Property(tries = 4, seed = "1")
    void findsAModeOutsideTheUsualStarts(@ForAll long seed) {
        Model model = Model.of(m -> m.observe(
                "y",
                Normal.meanSd(m.sample("x", Normal.meanSd(50, 100)).minus(50).square(), 10),
                1600));
        assertThat(computeShareBelow(NUTS.seed(seed).fit(model), 50)).isCloseTo(0.5, within(SHARE_TOLERANCE));
    }

    @Test
    void aModeWithoutFiniteDrawsHasNoMass() {
        LogDensity density = Target.of(SQUARE).newDensity();
        for (double scale : new double[] {Double.NaN, 1e200}) {
            MassEstimate mass = MassEstimate.of(density, new double[] {1}, new double[] {scale}, RandomStreams.of(0));
            assertThat(mass.isReliable()).isFalse();
            assertThat(mass.computeUpperBound()).isEqualTo(Double.NEGATIVE_INFINITY);
        }
    }

    @Test
    void runOverSeveralModesContinuesFromItsCheckpoint(@TempDir Path directory) throws IOException {
        Nuts nuts = NUTS.chains(1).warmup(50);
        Path file = directory.resolve("modes.checkpoint");
        Checkpoint.of(nuts.draws(20).fit(SQUARE)).save(file);
        double[] expected =
                Arrays.copyOfRange(nuts.draws(40).fit(SQUARE).draws("x").cell(0), 20, 40);
        Posterior continued =
                Nuts.defaults().draws(20).continuing(Checkpoint.load(file)).fit(SQUARE);
        assertThat(continued.draws("x").cell(0)).containsExactly(expected);
        assertThat(computeShareBelow(continued, 0)).isStrictlyBetween(0.0, 1.0);
        assertThat(continued.explain().toString()).contains("initialisation: from a checkpoint");
    }

    @Test
    void labelSwitchingShowsInRhatAndNoChainMixesLabels() {
        double[] y =
                new Random(1).doubles(40).map(u -> u < 0.4 ? u - 1.2 : u + 0.5).toArray();
        Model model = Model.of(m -> {
            Dim part = m.dim("part", 2);
            Categorical member = Categorical.probabilities(m.sample("shares", Dirichlet.concentration(2, part)), part);
            m.observe(
                    "y",
                    Mixture.of(member, Normal.meanSd(m.sample("means", Normal.meanSd(0, 2), part), 0.2)),
                    y,
                    m.dim("row", y.length));
        });
        assertThat(NUTS.draws(200).fit(model).diagnostics().maxRhat()).isGreaterThan(1.5);
        assertThat(NUTS.chains(1).draws(200).fit(model).draws("means").sd().get(0))
                .isLessThan(0.1);
        assertThat(LaplaceApproximation.defaults().fit(model).warnings()).isEmpty();
    }

    @Property(tries = 5, seed = "1")
    void approximationsTakeTheLargestMassAndMapTheHighestDensity(@ForAll long seed) {
        for (Engine engine : List.of(
                Svi.defaults().seed(seed), LaplaceApproximation.defaults().seed(seed))) {
            assertThat(engine.fit(NARROW_AND_WIDE).mean("x").get()).isCloseTo(1, within(0.01));
            Posterior fit = engine.fit(SQUARE);
            assertThat(computeShareBelow(fit, 0)).isZero();
            assertThat(fit.warnings()).anyMatch(warning -> warning.contains("covers only the first"));
        }
        assertThat(MaximumAPosteriori.defaults()
                        .seed(seed)
                        .fit(NARROW_AND_WIDE)
                        .value("x")
                        .get())
                .isCloseTo(-1, within(1e-4));
    }

    @Test
    void givenValuesChooseTheMode() {
        Map<String, Tensor> values = Map.of("x", Tensor.of(-1.4));
        for (Engine engine : List.of(
                NUTS.draws(100).startingAt(values),
                Svi.defaults().initStrategy(InitStrategy.fromValues(values)),
                LaplaceApproximation.defaults().startingAt(values))) {
            assertThat(computeShareBelow(engine.fit(SQUARE), 0)).isOne();
        }
    }

    @Test
    void strategiesStartWhereTheySay() {
        // The factor is so rough that one step leaves each chain at its start.
        Model model = Model.of(m -> {
            Expr x = m.sample("x", LogNormal.logMeanSd(m.sample("centre", Normal.meanSd(10, 0.6)), 0.8));
            m.factor("pin", x.log().times(1e9).sin().times(1e3));
        });
        Nuts still = NUTS.chains(200).warmup(0).draws(1).maxDepth(1);
        Posterior prior = still.initStrategy(InitStrategy.fromPrior()).fit(model);
        Draws logs = prior.draws(prior.site("x").log());
        // Four errors of the mean and sd of 200 standard normal values.
        assertThat(logs.mean().get()).isCloseTo(10, within(0.3));
        assertThat(logs.sd().get()).isCloseTo(1, within(0.2));
        Posterior uniform = still.initStrategy(InitStrategy.uniform())
                .startingAt(Map.of("centre", Tensor.of(7)))
                .fit(model);
        assertThat(uniform.draws(uniform.site("x").log()).sd().get()).isCloseTo(4 / Math.sqrt(12), within(0.15));
        assertThat(uniform.mean("centre").get()).isCloseTo(7, within(1e-3));
        assertThat(uniform.explain().toString()).contains("initialisation: uniform, given [centre]");
    }

    @Test
    void improperPriorCannotGiveAStart() {
        assertThatThrownBy(() -> NUTS.initStrategy(InitStrategy.fromPrior()).fit(NARROW_AND_WIDE))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("\"x\"");
    }

    @Test
    void explanationShowsARaisedTargetAcceptance() {
        Model funnel = Model.of(m -> m.sample(
                "x", Normal.meanSd(0, m.sample("v", Normal.meanSd(0, 5)).exp()), m.dim("cell", 3)));
        assertThat(NUTS.draws(1).without(Rewrite.values()).fit(funnel).explain().toString())
                .contains("raised it from 0.8");
    }
}
