package parallax.inference.nuts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.rewrite.Fixtures.assertSamePosterior;

import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import parallax.density.FactorGraph;
import parallax.density.Target;
import parallax.distribution.HalfNormal;
import parallax.distribution.Normal;
import parallax.distribution.StudentT;
import parallax.graph.Expr;
import parallax.inference.internal.Settings;
import parallax.inference.internal.initialization.PreparedModel;
import parallax.model.Model;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.rewrite.internal.reparameterize.Parameterization;
import parallax.tensor.Dim;

class ParameterizationCheckTest {
    private static final Dim GROUP = Dim.of("group", 20);

    /** The data fixes each effect to within {@code noise}, but a pilot ends in its tails, where the curvature is negative. */
    private static Model createHierarchy(double noise) {
        return Model.of(m -> {
            Expr effect = m.sample("effect", Normal.meanSd(0, m.sample("tau", HalfNormal.scale(1))), GROUP);
            m.observe(
                    "y",
                    StudentT.dfLocationScale(Expr.of(5), effect, noise),
                    Expr.index(GROUP).sin());
        });
    }

    private static final Model PRECISE = createHierarchy(0.01);

    @Test
    void changesToTheCurvatureAtTheDrawsWhereThePilotFindsNone() {
        Nuts nuts = Nuts.defaults().chains(2);
        Posterior posterior = nuts.fit(PRECISE);

        assertThat(posterior.explain().toString())
                .contains("parameterisation: warm-up changed at iteration 175 to the diagonal curvature")
                .contains("non-centre: scaled \"effect\" by the prior or the data");
        assertSamePosterior(posterior, nuts.without(Rewrite.NON_CENTRE).fit(PRECISE), "tau", "effect");
    }

    @Test
    void changedCoordinatesDoNotDependOnThreadsAndContinueFromACheckpoint() {
        Nuts nuts = Nuts.defaults().chains(2).warmup(300);
        double[] expected = nuts.threads(1).draws(6).fit(PRECISE).draws("tau").cell(0);
        Posterior first = nuts.threads(2).draws(3).fit(PRECISE);

        Posterior continued = Nuts.defaults()
                .draws(3)
                .continuing(Checkpoint.fromBytes(Checkpoint.of(first).toBytes()))
                .fit(PRECISE);

        assertThat(first.explain().toString()).contains("warm-up changed");
        assertThat(continued.draws("tau").cell(0))
                .startsWith(Arrays.copyOfRange(expected, 3, 6))
                .endsWith(Arrays.copyOfRange(expected, 9, 12));
    }

    @Test
    void nonCentredCandidateReplaysWithTheDensityOfTheNonCentredModel() {
        Model model = createHierarchy(2);
        Set<Rewrite> rewrites = Set.of(Rewrite.NON_CENTRE);
        Parameterization saved = PreparedModel.of(model.trace(), rewrites)
                .standardization()
                .deriveNonCentred()
                .getParameterization();
        double[] point = new Random(1).doubles(GROUP.size() + 1).toArray();

        FactorGraph replayed = PreparedModel.replay(
                        new FactorGraph(model.trace()), Settings.taking(Rewrite.NON_CENTRE), saved)
                .joint();

        double expected = Target.of(model.nonCentre("effect")).newDensity().evaluate(point, new double[point.length]);
        assertThat(Target.of(replayed).newDensity().evaluate(point, new double[point.length]))
                .isCloseTo(expected, within(1e-9));
    }

    @Test
    void keepsAChoiceThatIsRight() {
        Posterior posterior = Nuts.defaults().chains(2).draws(1).fit(createHierarchy(20));

        assertThat(posterior.explain().toString()).contains("warm-up checked it at iteration 175, and kept it");
    }
}
