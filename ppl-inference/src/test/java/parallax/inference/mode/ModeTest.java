package parallax.inference.mode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import parallax.BadInputException;
import parallax.distribution.Bernoulli;
import parallax.distribution.Flat;
import parallax.distribution.Gamma;
import parallax.distribution.Laplace;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.graph.Expr;
import parallax.inference.Regression;
import parallax.model.Model;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;

class ModeTest {
    private static final MaximumAPosteriori MAP = MaximumAPosteriori.defaults();
    private static final LaplaceApproximation LAPLACE =
            LaplaceApproximation.defaults().draws(20_000);

    /** Its posterior is Gamma(9, 4). */
    private static final Model COUNTS = Model.of(m -> {
        Expr rate = m.sample("rate", Gamma.shapeRate(2, 1));
        m.deterministic("wait", rate.reciprocal());
        m.observe("count", Poisson.rate(rate), new int[] {4, 2, 1}, m.dim("row", 3));
    });

    @Property(tries = 10, seed = "1")
    void theModeOfARegressionIsTheRidgeEstimateInAnyUnit(
            @ForAll @IntRange(min = 1, max = 8) int columns,
            @ForAll @IntRange(min = -8, max = 8) int exponent,
            @ForAll long seed) {
        Regression truth = new Regression(40, columns, Math.pow(10, exponent), seed);
        Mode mode = MAP.seed(seed).fit(truth.model());
        for (int i = 0; i < columns; i++) {
            assertThat(mode.value("slope").get(i)).isCloseTo(truth.mean(i), within(1e-4 * truth.sd(i)));
        }
        assertThat(mode.logDensity()).isCloseTo(truth.logDensityAtMode(), within(1e-7));
        assertThat(mode.converged()).isTrue();
    }

    @Test
    void mapLeavesOutTheJacobianAndLaplaceKeepsIt() {
        Mode mode = MAP.fit(COUNTS);
        assertThat(mode.value("rate").get()).isCloseTo(2, within(1e-6));
        assertThat(mode.value("wait").get()).isCloseTo(0.5, within(1e-6));
        assertThat(mode.posterior().predictive("count").mean().get(0)).isCloseTo(2, within(0.18));
        Posterior laplace = LAPLACE.fit(COUNTS);
        Draws logs = laplace.draws(laplace.site("rate").log());
        assertThat(logs.mean().get()).isCloseTo(Math.log(9 / 4.0), within(0.01));
        assertThat(logs.sd().get()).isCloseTo(1 / 3.0, withinPercentage(2));
    }

    @Test
    void flatPriorsGiveTheMaximumLikelihood() {
        Mode mode = MAP.fit(Model.of(m -> m.observe(
                "y",
                Normal.meanSd(m.sample("mean", Flat.real()), m.sample("sd", Flat.positive())),
                new double[] {1001, 1003, Double.NaN, 1008},
                m.dim("row", 4))));
        assertThat(mode.value("mean").get()).isCloseTo(1004, within(1e-5));
        assertThat(mode.value("sd").get()).isCloseTo(Math.sqrt(26 / 3.0), within(1e-5));
    }

    @Test
    void laplaceIsExactOnANormalPosterior() {
        Regression truth = new Regression(40, 4, 1e-3, 1);
        Posterior fit = LAPLACE.fit(truth.model());
        Draws slopes = fit.draws("slope");
        for (int i = 0; i < 4; i++) {
            assertThat(slopes.mean().get(i)).isCloseTo(truth.mean(i), within(0.03 * truth.sd(i)));
            assertThat(slopes.sd().get(i)).isCloseTo(truth.sd(i), withinPercentage(2));
        }
        assertThat(fit.draws(fit.site("slope").sum()).sd().get())
                .isCloseTo(Math.sqrt(truth.lineVariance(new double[] {1, 1, 1, 1})), withinPercentage(2));
    }

    private static Model groups(double... y) {
        return Model.of(m -> {
            Dim row = m.dim("row", y.length);
            Expr spread = m.sample("spread", Flat.positive());
            m.observe("y", Normal.meanSd(m.sample("own", Normal.meanSd(0, spread), row), 1), y, row);
        });
    }

    @Test
    void collapsingIsAskedForAndGivesTheMarginalMode() {
        Mode mode = MAP.with(Rewrite.COLLAPSE).fit(groups(3, -3, 1, -1));
        assertThat(mode.value("spread").get()).isCloseTo(2, within(1e-5));
        assertThat(mode.posterior().mean("own").get(0)).isCloseTo(2.4, within(0.12));
        assertThatThrownBy(() -> mode.value("own")).hasMessageContaining("integrated out");
    }

    @Test
    void aDensityWithoutAModeIsRefusedWithTheSiteAndAnEngine() {
        Model separated = Model.of(m -> {
            Dim row = m.dim("row", 4);
            Expr logit = m.sample("slope", Flat.real()).times(Expr.of(new double[] {-2, -1, 1, 2}, row));
            m.observe("y", Bernoulli.logit(logit), new int[] {0, 0, 1, 1}, row);
        });
        assertRefused(() -> MAP.fit(separated), "no mode", "\"slope\"", "upper limit", "Nuts");
        assertRefused(() -> MAP.fit(groups(0.3, -0.2, 0.1)), "no mode", "\"spread\"", "lower limit", "Nuts");
    }

    @Test
    void laplaceRefusesARidgeAndAKink() {
        Model ridge = Model.of(m ->
                m.observe("y", Normal.meanSd(m.sample("a", Flat.real()).plus(m.sample("b", Flat.real())), 1), 2));
        assertRefused(() -> LAPLACE.fit(ridge), "no normal fits it", "Nuts");
        Model kink = Model.of(m -> m.sample("x", Laplace.locationScale(1, 1)));
        assertRefused(() -> LAPLACE.fit(kink), "\"x\"", "Nuts");
    }

    @Test
    void warnsAtTheIterationLimit() {
        Model flatDirection = Model.of(m ->
                m.sample("y", Normal.meanSd(m.sample("x", Normal.meanSd(5, 1)).square(), 0.01)));
        Mode capped = MAP.maxIterations(2).fit(flatDirection);
        assertThat(capped.converged()).isFalse();
        assertThat(capped.warnings()).singleElement().asString().contains("limit of 2 iterations");
        assertThat(MAP.fit(flatDirection).value("y").get()).isCloseTo(25, within(1e-3));
    }

    private static void assertRefused(ThrowingCallable fit, String... words) {
        assertThatThrownBy(fit).isInstanceOf(BadInputException.class).hasMessageContainingAll(words);
    }
}
