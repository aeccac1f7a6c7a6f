package parallax.rewrite.internal.compress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.rewrite.Fixtures.evaluate;
import static parallax.rewrite.Fixtures.explain;
import static parallax.rewrite.Fixtures.noise;
import static parallax.rewrite.Fixtures.withMissing;

import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import parallax.distribution.Distribution;
import parallax.distribution.Flat;
import parallax.distribution.HalfNormal;
import parallax.distribution.LkjCholesky;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.StudentT;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.numerics.internal.Vectors;
import parallax.rewrite.Explanation;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

class CompressTest {
    private static final Dim ROW = Dim.of("row", 300);
    private static final Dim TERM = Dim.of("term", 3);
    private static final Dim OUTCOME = Dim.of("outcome", 2);
    private static final Dim GROUP = Dim.of("group", 4);

    private static void assertCompressedAndUnchanged(Model model, IntToDoubleFunction point, double tolerance) {
        Explanation explanation = explain(model, Set.of(Rewrite.COMPRESS));
        assertThat(explanation.applied(Rewrite.COMPRESS))
                .as(explanation.toString())
                .isTrue();
        double[] asWritten = evaluate(model, Set.of(), point);
        assertThat(evaluate(model, Set.of(Rewrite.COMPRESS), point))
                .containsExactly(asWritten, within(tolerance * Vectors.maxAbs(asWritten)));
    }

    @Property(tries = 30, seed = "1")
    void anyMeanThatIsLinearInTheDataKeepsItsDensity(
            @ForAll long seed, @ForAll boolean hasMissing, @ForAll boolean correlated) {
        Random random = new Random(seed);
        Expr x = noise(random, ROW, TERM);
        Expr u = noise(random, ROW);
        Expr membership = Expr.of(Tensor.generate(Shape.of(ROW), i -> random.nextInt(GROUP.size())));
        Expr y = withMissing(noise(random, ROW, OUTCOME), hasMissing ? 0.1 : 0, random);
        Model model = Model.of(m -> {
            Expr beta = m.sample("beta", Normal.standard(), OUTCOME, TERM);
            Expr gain = m.sample("gain", Normal.standard());
            Expr effects = m.sample("effects", Normal.standard(), GROUP, OUTCOME);
            Expr sd = m.sample("sd", HalfNormal.scale(1), OUTCOME);
            Expr mean = x.dot(beta, TERM)
                    .times(gain.exp())
                    .minus(gain.times(u).times(x.at(TERM, 0)))
                    .plus(effects.take(GROUP, membership).dividedBy(gain.softplus()))
                    .plus(gain.sin());
            Expr lower = m.sample("lower", LkjCholesky.concentration(2, OUTCOME));
            m.observe(
                    "y",
                    correlated
                            ? MultivariateNormal.meanCholesky(mean, sd.times(lower), OUTCOME)
                            : Normal.meanSd(mean, sd),
                    y);
        });
        assertCompressedAndUnchanged(model, i -> Math.sin(i + (int) (seed % 100)), 1e-11);
    }

    @Test
    void aHugeOffsetAndAnAlmostPerfectFitLoseNothing() {
        Random random = new Random(2);
        Expr x = noise(random, ROW).plus(1e4);
        Expr y = x.times(3).plus(noise(random, ROW).times(1e-6));
        Model model = Model.of(m -> m.observe(
                "y", Normal.meanSd(x.times(m.sample("slope", Flat.real())), m.sample("sd", Flat.positive())), y));
        assertThat(evaluate(model, Set.of(Rewrite.COMPRESS), i -> i == 0 ? 3 : Math.log(1e-6))[0])
                .isCloseTo(evaluate(model, Set.of(), i -> i == 0 ? 3 : Math.log(1e-6))[0], within(0.01));
    }

    @Test
    void repeatedColumnsAndCovariatesOfMissingRowsAreHarmless() {
        Random random = new Random(3);
        Expr x = withMissing(noise(random, ROW), 0.1, random);
        Expr design = Expr.stack(TERM, x, x, Expr.of(1));
        Expr y = x.plus(noise(random, ROW));
        Model model = Model.of(m ->
                m.observe("y", Normal.meanSd(design.dot(m.sample("beta", Normal.standard(), TERM), TERM), 1), y));
        assertCompressedAndUnchanged(model, i -> i - 0.5, 1e-11);
    }

    @Test
    void modelsThatOnlyLookEligibleKeepTheirRows() {
        Random random = new Random(4);
        Expr x = noise(random, ROW);
        Expr y = noise(random, ROW);
        Dim wide = Dim.of("wide", 299);
        Map<String, Function<ModelBuilder, Distribution>> likelihoods = Map.of(
                "not linear",
                m -> Normal.meanSd(x.times(m.sample("b", Normal.standard())).tanh(), 1),
                "differ from row to row",
                m -> Normal.meanSd(0, x.times(m.sample("b", Normal.standard())).exp()),
                "mixes rows",
                m -> Normal.meanSd(
                        x.times(m.sample("b", Normal.standard()))
                                .take(ROW, Expr.index(ROW).min(Expr.of(9))),
                        1),
                "too many groups",
                m -> Normal.meanSd(x.times(m.sample("b", Normal.standard())).cumulativeSum(ROW), 1),
                "too few",
                m -> Normal.meanSd(noise(random, ROW, wide).dot(m.sample("b", Normal.standard(), wide), wide), 1),
                "no data has Gaussian rows, or enough rows that repeat",
                m -> StudentT.dfLocationScale(Expr.of(4), m.sample("b", Normal.standard()), Expr.of(1)));
        likelihoods.forEach((reason, likelihood) -> {
            Explanation explanation = explain(Model.of(m -> m.observe("y", likelihood.apply(m), y)));
            assertThat(explanation.applied(Rewrite.COMPRESS)).as(reason).isFalse();
            assertThat(explanation.toString()).contains(reason);
        });
    }
}
