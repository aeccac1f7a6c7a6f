package parallax.inference.svi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.distribution.Categorical;
import parallax.distribution.Dirichlet;
import parallax.distribution.Flat;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.graph.Expr;
import parallax.inference.Regression;
import parallax.model.Model;
import parallax.numerics.internal.Vectors;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;

class AutomaticGuideTest {
    /** The draws add an error of 0.01 sd to a mean and 0.7% to an sd, and the fit itself up to 0.025 sd and 2.5%. */
    private static final Svi SVI = Svi.defaults().draws(10_000);

    static void assertSlopes(Posterior fit, Regression truth, IntToDoubleFunction sd) {
        Draws slopes = fit.draws("slope");
        for (int i = 0; i < slopes.shape().size(); i++) {
            assertThat(slopes.mean().get(i)).isCloseTo(truth.mean(i), within(0.1 * truth.sd(i)));
            assertThat(slopes.sd().get(i)).isCloseTo(sd.applyAsDouble(i), withinPercentage(8));
        }
    }

    static SviRun run(Posterior fit) {
        return (SviRun) fit.run();
    }

    @Property(tries = 8, seed = "1")
    void meanFieldHasTheExactMeansAndTheConditionalSdsInAnyUnit(
            @ForAll @IntRange(min = 2, max = 6) int columns,
            @ForAll @IntRange(min = -8, max = 8) int exponent,
            @ForAll long seed) {
        Regression truth = new Regression(60, columns, Math.pow(10, exponent), seed);
        Posterior fit = SVI.seed(seed).fit(truth.model());
        assertSlopes(fit, truth, truth::conditionalSd);
        assertThat(run(fit).converged()).isTrue();
        // The log ratios have an sd of up to 4, and there are 1000 of them.
        assertThat(run(fit).elbo()).isCloseTo(truth.meanFieldElbo(), within(0.5));
    }

    @Test
    void fullRankIsExactOnANormalPosterior() {
        Regression truth = new Regression(60, 5, 1, 2);
        Posterior fit = SVI.guide(Guide.fullRank()).fit(truth.model());
        assertSlopes(fit, truth, truth::sd);
        assertThat(Math.pow(fit.draws(fit.site("slope").sum()).sd().get(), 2))
                .isCloseTo(truth.lineVariance(new double[] {1, 1, 1, 1, 1}), withinPercentage(6));
        assertThat(run(fit).elbo()).isCloseTo(truth.logEvidence(), within(1e-3));
        assertThat(fit.warnings()).isEmpty();
    }

    /** The larger one is past the size up to which the guide starts from the Hessian. */
    @ParameterizedTest
    @ValueSource(ints = {10, 320})
    void lowRankIsExactWhenOneDirectionHoldsAllTheCorrelation(int size) {
        Model model = Model.of(m -> {
            Expr shared = m.sample("shared", Normal.standard());
            m.sample("x", Normal.meanSd(shared.plus(5), 0.5), m.dim("cell", size));
        });
        Posterior fit = SVI.guide(Guide.lowRank(1))
                .draws(4000)
                .without(Rewrite.values())
                .fit(model);
        assertThat(fit.draws("shared").sd().get()).isCloseTo(1, withinPercentage(8));
        assertThat(fit.draws("x").sd().get(0)).isCloseTo(Math.sqrt(1.25), withinPercentage(8));
        assertThat(fit.mean("x").get(0)).isCloseTo(5, within(0.12));
        // The best guide of rank one leaves "shared" a little noise of its own.
        assertThat(run(fit).elbo()).isBetween(-1.0, 0.1);
    }

    /** For a Gamma(a, b) posterior, the best normal for the log has variance 1 / a and mean log(a / b) - 1 / 2a. */
    @Test
    void everyGuideFindsTheBestNormalForASkewedPositiveSite() {
        Model model = Model.of(m -> {
            Expr rate = m.sample("rate", Gamma.shapeRate(1, 1));
            m.observe("count", Poisson.rate(rate), new int[] {0, 2, 1}, m.dim("row", 3));
        });
        for (Guide guide : List.of(Guide.meanField(), Guide.lowRank(1), Guide.fullRank())) {
            Posterior fit = SVI.guide(guide).fit(model);
            Draws logs = fit.draws(fit.site("rate").log());
            assertThat(logs.mean().get()).as("%s", guide).isCloseTo(-1 / 8.0, within(0.04));
            assertThat(logs.sd().get()).as("%s", guide).isCloseTo(0.5, withinPercentage(6));
        }
    }

    @Test
    void aSimplexKeepsItsConstraintAndItsConjugateMean() {
        Model model = Model.of(m -> {
            Dim kind = m.dim("kind", 3);
            Expr share = m.sample("share", Dirichlet.concentration(1, kind));
            int[] kinds =
                    IntStream.range(0, 57).map(i -> i < 9 ? 0 : i < 28 ? 1 : 2).toArray();
            m.observe("seen", Categorical.probabilities(share, kind), kinds, m.dim("row", 57));
        });
        Posterior fit = SVI.guide(Guide.fullRank()).fit(model);
        assertThat(fit.mean("share").toArray()).containsExactly(new double[] {1 / 6.0, 1 / 3.0, 0.5}, within(0.006));
        assertThat(Vectors.sum(fit.draws("share").get(0).toArray())).isCloseTo(1, within(1e-12));
    }

    @Test
    void collapsingRowLatentsMakesMeanFieldExact() {
        double[] y = {1, 3, 2, 6};
        Model model = Model.of(m -> {
            Dim row = m.dim("row", y.length);
            Expr centre = m.sample("centre", Flat.real());
            Expr own = m.sample("own", Normal.meanSd(centre, 0.6), row);
            m.observe("y", Normal.meanSd(own, 0.8), y, row);
        });
        Posterior collapsed = SVI.fit(model);
        Posterior plain = SVI.without(Rewrite.COLLAPSE).fit(model);
        assertThat(collapsed.draws("centre").sd().get()).isCloseTo(0.5, withinPercentage(4));
        assertThat(collapsed.mean("own").get(3)).isCloseTo(3 + 0.36 * 3, within(0.03));
        assertThat(plain.draws("centre").sd().get()).isCloseTo(0.3, withinPercentage(8));
        assertThat(run(collapsed).elbo()).isGreaterThan(run(plain).elbo() + 0.3);
    }
}
