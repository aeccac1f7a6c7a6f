package parallax.inference.meanfield;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.inference.meanfield.Examples.assertNeverFalls;
import static parallax.inference.meanfield.Examples.normal;
import static parallax.inference.meanfield.Examples.run;

import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;

/** Products that no rotation leaves unchanged. */
class PruningTest {
    private static final Gamma VAGUE = Gamma.shapeRate(1e-3, 1e-3);
    private static final Dim SUBJECT = Dim.of("subject", 20);
    private static final Dim FEATURE = Dim.of("feature", 15);
    private static final Dim VISIT = Dim.of("visit", 8);
    private static final Dim PLANTED = Dim.of("planted", 3);
    private static final Dim FACTOR = Dim.of("factor", 6);

    private final Random random = new Random(1);

    @ParameterizedTest
    @CsvSource({"1, true, 0, 1", "1, false, 0.3, 1e3", "0, false, 0, 1"})
    void findsTheRankOfACpDecomposition(int signal, boolean sharesPrecision, double missingShare, double unit) {
        Expr truth = normal(random, SUBJECT, PLANTED)
                .times(normal(random, FEATURE, PLANTED))
                .dot(normal(random, VISIT, PLANTED), PLANTED)
                .times(signal * unit);
        Expr y = Examples.withMissingCells(
                truth.plus(normal(random, SUBJECT, FEATURE, VISIT).times(0.5 * unit)), missingShare, random);
        Posterior posterior = MeanField.defaults().draws(200).fit(Model.of(m -> {
            Normal shrunk = Normal.meanPrecision(0, m.sample("alpha", VAGUE, FACTOR));
            Normal other = sharesPrecision ? shrunk : Normal.standard();
            Expr mean = m.sample("A", other, SUBJECT, FACTOR)
                    .times(m.sample("B", other, FEATURE, FACTOR))
                    .dot(m.sample("C", shrunk, VISIT, FACTOR), FACTOR);
            m.observe("y", Normal.meanPrecision(m.deterministic("mean", mean), m.sample("tau", VAGUE)), y);
        }));
        assertThat(run(posterior).factorsKept().get("factor")).hasSize(3 * signal);
        // 123 parameters from at least 1,680 cells leave a squared error of 0.018.
        assertThat(Expr.of(posterior.mean("mean"))
                                .minus(truth)
                                .dividedBy(unit)
                                .square()
                                .sum()
                                .value()
                                .get()
                        / y.shape().size())
                .isLessThan(0.03);
        assertNeverFalls(posterior);
    }

    @Test
    void prunesScoresThatSpanTwoPlates() {
        Expr y = normal(random, SUBJECT, VISIT, PLANTED)
                .dot(normal(random, FEATURE, PLANTED), PLANTED)
                .plus(normal(random, SUBJECT, VISIT, FEATURE).times(0.5));
        Posterior posterior = MeanField.defaults().tolerance(1e-6).fit(Model.of(m -> {
            Expr w = m.sample("W", Normal.meanPrecision(0, m.sample("alpha", VAGUE, FACTOR)), FEATURE, FACTOR);
            Expr z = m.sample("z", Normal.standard(), SUBJECT, VISIT, FACTOR);
            m.observe("y", Normal.meanPrecision(z.dot(w, FACTOR), m.sample("tau", VAGUE)), y);
        }));
        assertThat(run(posterior).factorsKept().get("factor")).hasSize(3);
    }

    @Test
    void rotatesAndPrunesScoresAboutARegressionWithPointEstimates() {
        Dim row = Dim.of("row", 200);
        Dim cause = Dim.of("cause", 4);
        Expr causes = normal(random, row, cause);
        // The causes explain 80% of the first of three factors, and nothing of the others.
        Expr isFirst = Expr.index(PLANTED).equalTo(0);
        Expr scores = normal(random, row, PLANTED).plus(causes.sum(cause).times(isFirst));
        Expr y = scores.dot(normal(random, FEATURE, PLANTED), PLANTED)
                .plus(normal(random, row, FEATURE).times(0.3));
        Posterior posterior = MeanField.defaults().tolerance(1e-6).fit(Model.of(m -> {
            Expr scale = m.param("scale", Support.positive(), 1, FACTOR);
            Expr mean = causes.dot(m.sample("B", Normal.meanSd(0, scale), cause, FACTOR), cause);
            Expr z = m.sample("z", Normal.meanSd(mean, 1), row, FACTOR);
            Expr w = m.sample("W", Normal.meanPrecision(0, m.sample("alpha", VAGUE, FACTOR)), FEATURE, FACTOR);
            m.observe("y", Normal.meanPrecision(z.dot(w, FACTOR), m.sample("tau", VAGUE)), y);
        }));
        double[] scales = run(posterior).factorsKept().get("factor").stream()
                .mapToDouble(posterior.mean("scale")::cell)
                .sorted()
                .toArray();
        // A coefficient has a standard error of 0.07.
        assertThat(scales).containsExactly(new double[] {0, 0, 1}, within(0.2));
        assertThat(run(posterior).elboTrace().size()).isLessThan(100);
        assertNeverFalls(posterior);
    }

    @Test
    void explainsWhyItKeepsAllFactors() {
        Function<ModelBuilder, Expr> shrunk =
                m -> m.sample("W", Normal.meanPrecision(0, m.sample("alpha", VAGUE, FACTOR)), FEATURE, FACTOR);
        Map<String, BiFunction<ModelBuilder, Expr, Expr>> means = Map.of(
                "no zero-mean prior in the product has a Gamma precision",
                (m, z) -> z.dot(m.sample("W", Normal.standard(), FEATURE, FACTOR), FACTOR),
                "\"y\" uses \"z\" outside the product",
                (m, z) -> z.dot(shrunk.apply(m).plus(1), FACTOR),
                "those of \"z\" are renamed or picked by index",
                (m, z) -> z.rename(FACTOR, FACTOR.twin())
                        .dot(shrunk.apply(m).rename(FACTOR, FACTOR.twin()), FACTOR.twin()));
        means.forEach((reason, mean) -> {
            Posterior posterior = MeanField.defaults()
                    .maxSweeps(10)
                    .fit(Model.of(m -> m.observe(
                            "y",
                            Normal.meanSd(mean.apply(m, m.sample("z", Normal.standard(), SUBJECT, FACTOR)), 1),
                            normal(random, SUBJECT, FEATURE))));
            assertThat(run(posterior).factorsKept()).isEmpty();
            assertThat(posterior.explain().toString()).contains("kept all factors along \"factor\", because " + reason);
        });
    }
}
