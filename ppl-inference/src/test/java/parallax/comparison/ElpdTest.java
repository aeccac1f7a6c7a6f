package parallax.comparison;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import parallax.BadInputException;
import parallax.comparison.internal.ParetoSmoothing;
import parallax.distribution.Flat;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.Prior;
import parallax.inference.Regression;
import parallax.inference.mode.LaplaceApproximation;
import parallax.inference.mode.MaximumAPosteriori;
import parallax.internal.structure.ModelStructure;
import parallax.model.Model;
import parallax.model.Site;
import parallax.numerics.internal.Vectors;
import parallax.posterior.ChainRun;
import parallax.posterior.DrawSource;
import parallax.posterior.Posterior;
import parallax.posterior.Run;
import parallax.rewrite.Explanation;
import parallax.tensor.Tensor;

class ElpdTest {
    private static final double[] Y = {-0.8, 0.1, 0.4, 0.9, 1.3, -1.6, 2.2, 5.5};

    /** Laplace's draws are exact for a regression with known noise. */
    private static final LaplaceApproximation EXACT =
            LaplaceApproximation.defaults().draws(4000);

    private record StoredChains(
            String engine,
            Map<String, Object> settings,
            Explanation explanation,
            List<String> warnings,
            List<Chain> chains,
            long seed,
            int warmup,
            int maxDepth)
            implements ChainRun {}

    /** Four autocorrelated chains of 500 from Park and Miller's generator, which R reproduces exactly. */
    private static Posterior fixedDraws(double shift, double... y) {
        Model model = Model.of(m -> {
            Expr centre = m.sample("centre", Flat.real());
            m.observe("y", Normal.meanSd(centre, m.sample("logSd", Flat.real()).exp()), y, m.dim("row", y.length));
        });
        PrimitiveIterator.OfDouble uniform = LongStream.iterate(16807, state -> state * 16807 % Integer.MAX_VALUE)
                .mapToDouble(state -> (double) state / Integer.MAX_VALUE)
                .iterator();
        double[] state = new double[2];
        double[][] draws = new double[2000][];
        for (int draw = 0; draw < draws.length; draw++) {
            Arrays.setAll(
                    state,
                    i -> 0.6 * state[i]
                            + 0.8
                                    * Math.sqrt(-2 * Math.log(uniform.nextDouble()))
                                    * Math.cos(2 * Math.PI * uniform.nextDouble()));
            draws[draw] = new double[] {0.5 + 0.4 * state[0] + shift, 0.2 + 0.25 * state[1]};
        }
        List<Expr> variables =
                model.trace().sites(Site.Latent.class).stream().map(Site::value).toList();
        ChainRun.Chain chain = new ChainRun.Chain(
                Collections.nCopies(500, new ChainRun.Transition(0, 1, 1, 1, 1, false, 0)),
                1,
                "",
                Tensor.of(1),
                0,
                Duration.ZERO,
                Duration.ZERO);
        Run run = new StoredChains(
                "fixed", Map.of(), Explanation.NONE, List.of(), Collections.nCopies(4, chain), 0, 0, 10);
        return Posterior.of(model.trace(), DrawSource.of(4, 500, 0).storing(variables, draws), Map.of(), Set.of(), run);
    }

    /** The values are those of R's loo 2.9.0: relative_eff, loo, waic and loo_compare. */
    @Test
    void matchesRsLoo() {
        Elpd loo = Elpd.loo(fixedDraws(0, Y));
        assertClose(
                loo.relativeEfficiency().toArray(),
                0.293727498516,
                0.298974093020,
                0.288068964989,
                0.288520087199,
                0.305328841386,
                0.273455418825,
                0.304342635499,
                0.360019111992);
        assertClose(
                loo.paretoK().toArray(),
                0.8610651925865,
                0.1552272469687,
                -0.0318072903106,
                0.2479356150637,
                0.4627240613982,
                1.5491988814422,
                0.9119140988530,
                4.9576611977406);
        assertClose(
                loo.pointwise().toArray(),
                -2.11472265291,
                -1.27945509203,
                -1.21667511956,
                -1.27387046588,
                -1.47308273894,
                -5.80727953624,
                -2.74367519155,
                -39.12882917460);
        assertClose(totals(loo), -55.0375899717, 37.1107617399, 37.0300238137);
        assertClose(totals(Elpd.waic(fixedDraws(0, Y))), -47.4187150275, 31.9394814457, 29.4111488695);
        Comparison.Row second = Comparison.of(Map.of("plain", loo, "shifted", Elpd.loo(fixedDraws(1, Y))))
                .rows()
                .get(1);
        assertThat(second.name()).isEqualTo("plain");
        assertClose(new double[] {second.difference(), second.standardError()}, -0.966319424712, 20.6930159413);
        assertThat(loo.warnings()).last().asString().contains("4 of 8 rows", "[7] 4.96");
    }

    private static double[] totals(Elpd elpd) {
        return new double[] {elpd.estimate(), elpd.standardError(), elpd.effectiveParameters()};
    }

    private static void assertClose(double[] actual, double... expected) {
        assertThat(actual).containsExactly(expected, within(1e-8));
    }

    @Property(tries = 5, seed = "1")
    void looAndWaicAgreeWithRefittingWithoutEachRow(@ForAll long seed) {
        Regression truth = new Regression(80, 3, 2, seed);
        Posterior fit = EXACT.seed(seed).fit(truth.model());
        double[] exact = IntStream.range(0, 80).mapToDouble(truth::leftOut).toArray();
        assertThat(Elpd.loo(fit).pointwise().toArray()).containsExactly(exact, within(0.06));
        assertThat(Elpd.loo(fit).estimate()).isCloseTo(Vectors.sum(exact), within(0.2));
        assertThat(Elpd.waic(fit).estimate()).isCloseTo(Vectors.sum(exact), within(0.4));
    }

    @Test
    void scoringInSlicesChangesNothing() {
        Posterior fit = fixedDraws(0, Y);
        assertThat(Scoring.of(Elpd.Method.LOO, fit, ModelStructure.of(fit.trace()), 3)
                        .pointwise())
                .isEqualTo(Elpd.loo(fit).pointwise());
    }

    @Test
    void heldOutRowsAreScoredByTheirPredictiveDensity() {
        Regression training = new Regression(30, 2, 1, 1);
        Regression test = new Regression(7, 2, 1, 2);
        Posterior fit = EXACT.fit(training.model());
        double[] exact = IntStream.range(0, 7)
                .mapToDouble(row -> Regression.logNormal(
                        test.y[row], training.lineMean(test.x[row]), 1 + training.lineVariance(test.x[row])))
                .toArray();
        assertThat(Elpd.heldOut(fit, test.model()).pointwise().toArray()).containsExactly(exact, within(0.04));
        assertRefused(() -> Elpd.loo(fit.predict(test.model())), "Elpd.heldOut");
        assertRefused(() -> Elpd.waic(Prior.defaults().fit(test.model())), "Elpd.heldOut");
    }

    @Test
    void aComparisonSaysWhenItMeansLittleAndRefusesWhenItMeansNothing() {
        Elpd plain = Elpd.loo(fixedDraws(0, 0.1, 0.4, 0.9));
        assertThat(compare(plain, Elpd.loo(fixedDraws(0.1, 0.1, 0.4, 0.9)))).contains("do not tell");
        assertThat(compare(plain, Elpd.loo(fixedDraws(0, 0.2, 0.8, 1.8)))).contains("observe different values");
        assertRefused(() -> compare(plain, Elpd.loo(fixedDraws(0, 0.1, 0.4))), "Fit them to the same rows");
        assertRefused(() -> compare(plain, Elpd.waic(fixedDraws(0, 0.1, 0.4, 0.9))), "Use one method");
        assertRefused(() -> Comparison.of(Map.of("alone", plain)), "at least two");
    }

    @Test
    void aModeIsNotMistakenForDraws() {
        Posterior mode = MaximumAPosteriori.defaults()
                .fit(new Regression(9, 2, 1, 1).model())
                .posterior();
        assertThat(Elpd.loo(mode).warnings()).singleElement().asString().contains("the same in every draw");
    }

    @Property(tries = 10, seed = "1")
    void smoothingRecoversTheShapeOfAParetoTail(@ForAll @IntRange(min = 1, max = 12) int tenths, @ForAll long seed) {
        double shape = tenths / 10.0;
        ParetoSmoothing smoothed = ParetoSmoothing.of(
                new Random(seed).doubles(100_000).map(u -> -shape * Math.log(u)).toArray(), 1);
        // The estimate's sd is (1 + k) over the root of the tail's 949 draws.
        assertThat(smoothed.k()).isCloseTo(shape, within(3.5 * (1 + shape) / Math.sqrt(949)));
        assertThat(Arrays.stream(smoothed.logWeights()).map(Math::exp).sum()).isCloseTo(1, within(1e-10));
    }

    private static String compare(Elpd one, Elpd other) {
        return Comparison.of(Map.of("one", one, "other", other)).toString();
    }

    private static void assertRefused(ThrowingCallable call, String reason) {
        assertThatThrownBy(call).isInstanceOf(BadInputException.class).hasMessageContaining(reason);
    }
}
