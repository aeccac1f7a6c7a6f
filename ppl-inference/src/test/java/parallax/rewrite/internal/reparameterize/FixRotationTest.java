package parallax.rewrite.internal.reparameterize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.rewrite.Fixtures.assertSamePosterior;
import static parallax.rewrite.Fixtures.explain;
import static parallax.rewrite.Fixtures.noise;

import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.distribution.Autoregression;
import parallax.distribution.Cauchy;
import parallax.distribution.Distribution;
import parallax.distribution.Gamma;
import parallax.distribution.HalfNormal;
import parallax.distribution.Normal;
import parallax.distribution.Uniform;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.numerics.internal.Vectors;
import parallax.posterior.ChainRun;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.rewrite.Explanation;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

class FixRotationTest {
    private static final Dim ROW = Dim.of("row", 40);
    private static final Dim LEFT = Dim.of("left", 3);
    private static final Dim RIGHT = Dim.of("right", 3);

    /** Two views that share one factor. */
    private static List<Expr> views() {
        Random random = new Random(1);
        Expr z = noise(random, ROW);
        return Stream.of(LEFT, RIGHT)
                .map(view -> z.times(noise(random, view)).plus(noise(random, ROW, view)))
                .toList();
    }

    private static Model factorModel(
            int factors, BiFunction<ModelBuilder, Dim, Distribution> prior, UnaryOperator<Expr> changeScores) {
        List<Expr> views = views();
        return Model.of(m -> {
            Dim factor = m.dim("factor", factors);
            Expr z = m.sample("z", Normal.standard(), ROW, factor);
            Distribution onLoadings = prior.apply(m, factor);
            Expr a = m.sample("A", onLoadings, LEFT, factor);
            Expr b = m.sample("B", onLoadings, RIGHT, factor);
            Expr sd = m.sample("sd", Gamma.shapeRate(9, 9));
            m.observe("x", Normal.meanSd(changeScores.apply(z).dot(a, factor), sd), views.get(0));
            m.observe("y", Normal.meanSd(z.dot(b, factor), sd), views.get(1));
            m.deterministic("within", LinearAlgebra.gram(a, LEFT, factor));
            m.deterministic("between", a.dot(b, factor));
            m.deterministic("fitted", z.at(ROW, 0).dot(a, factor));
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void eachRewriteOnAndOffGivesTheSamePosteriorAlsoAboveTheTrueRank(int factors) {
        Model model =
                factorModel(factors, (m, factor) -> Normal.meanSd(0, m.sample("size", Gamma.shapeRate(9, 9))), z -> z);
        Nuts nuts = Nuts.defaults().chains(2);
        Posterior asWritten = nuts.without(Rewrite.values()).fit(model);
        assertThat(asWritten.explain().notes()).noneMatch(Explanation.Note::applied);
        for (Rewrite off : List.of(Rewrite.COLLAPSE, Rewrite.COMPRESS, Rewrite.FIX_ROTATION, Rewrite.NON_CENTRE)) {
            Posterior rewritten = nuts.without(off).fit(model);
            assertThat(rewritten.explain().applied(Rewrite.FIX_ROTATION)).isEqualTo(off != Rewrite.FIX_ROTATION);
            assertSamePosterior(rewritten, asWritten, "within", "between", "fitted", "sd", "size");
        }
    }

    /** Anchored on plain rows, all these loadings would swing with the noise of six. */
    @Test
    void manyFeaturesAndFactorsTakeFewGradientsForEachDraw() {
        Random random = new Random(2);
        Dim row = Dim.of("row", 200);
        Dim feature = Dim.of("feature", 80);
        Dim factor = Dim.of("factor", 6);
        Expr table = noise(random, row, factor)
                .dot(noise(random, feature, factor), factor)
                .plus(noise(random, row, feature));
        Posterior posterior = Nuts.defaults().chains(1).warmup(200).draws(200).fit(Model.of(m -> {
            Expr z = m.sample("z", Normal.standard(), row, factor);
            Expr w = m.sample("W", Normal.standard(), feature, factor);
            m.observe("x", Normal.meanSd(z.dot(w, factor), m.sample("sd", Gamma.shapeRate(2, 2))), table);
        }));
        assertThat(((ChainRun) posterior.run())
                        .transitions()
                        .mapToInt(ChainRun.Transition::leapfrogSteps)
                        .average()
                        .orElseThrow())
                .isLessThan(20);
        assertThat(posterior.mean("sd").get()).isCloseTo(1, within(0.03));
    }

    @Test
    void aSeriesOfScoresIsSymmetricUnlessItsMemoryDiffersByFactor() {
        Dim factor = Dim.of("factor", 2);
        for (Shape memories : List.of(Shape.SCALAR, Shape.of(factor))) {
            Model model = Model.of(m -> {
                Expr memory = m.sample("memory", Uniform.between(Expr.fill(-1, memories), Expr.of(1)));
                Expr z = m.sample("z", Autoregression.memoryShockSd(memory, 1, ROW), ROW, factor);
                m.observe(
                        "x",
                        Normal.meanSd(z.dot(m.sample("A", Normal.standard(), LEFT, factor), factor), 1),
                        views().get(0));
            });
            assertThat(explain(model).applied(Rewrite.FIX_ROTATION)).isEqualTo(memories.isScalar());
        }
    }

    @Test
    void restoredLoadingsAreIsotropic() {
        Posterior posterior = Nuts.defaults().fit(factorModel(3, (m, factor) -> Normal.standard(), z -> z));
        Expr row = posterior.site("A").at(LEFT, 0);
        // On a sphere in three dimensions, each coordinate is uniform from -1 to 1.
        Draws direction = posterior.draws(row.dividedBy(row.square().sum().sqrt()));
        assertThat(direction.quantile(0.25).toArray()).containsExactly(Vectors.filled(3, -0.5), within(0.06));
        assertThat(direction.quantile(0.9).toArray()).containsExactly(Vectors.filled(3, 0.8), within(0.04));
    }

    @Test
    void modelsThatOnlyLookEligibleKeepTheirRotation() {
        List<Model> models = List.of(
                factorModel(
                        2,
                        (m, factor) -> Normal.meanPrecision(0, m.sample("alpha", Gamma.shapeRate(1, 1), factor)),
                        z -> z),
                factorModel(
                        2, (m, factor) -> Normal.meanSd(0, Expr.index(factor).plus(1)), z -> z),
                factorModel(2, (m, factor) -> Normal.meanSd(0.1, 1), z -> z),
                factorModel(2, (m, factor) -> Cauchy.locationScale(0, 1), z -> z),
                factorModel(2, (m, factor) -> Normal.standard(), z -> z.plus(1)),
                factorModel(2, (m, factor) -> Normal.standard(), Expr::tanh),
                factorModel(
                        2,
                        (m, factor) -> Normal.standard(),
                        z -> z.times(Expr.index(z.shape().get(1)))),
                factorModel(
                        2,
                        (m, factor) -> Normal.standard(),
                        z -> z.times(z.sum(z.shape().get(1)))),
                factorModel(7, (m, factor) -> Normal.standard(), z -> z));
        for (Model model : models) {
            assertThat(explain(model).applied(Rewrite.FIX_ROTATION))
                    .as(model.toString())
                    .isFalse();
            assertThat(explain(model).toString()).contains("\"factor\" keeps its rotation");
        }
    }

    @Test
    void otherNamesAnotherOrderAndACovariateGetTheSameRewrites() {
        Random random = new Random(2);
        Dim patient = Dim.of("patient", 400);
        Dim theme = Dim.of("theme", 2);
        Expr age = noise(random, patient);
        Expr themes = noise(random, patient, theme);
        Expr effect = noise(random, LEFT).times(5);
        Expr blood = themes.dot(noise(random, LEFT, theme), theme)
                .plus(age.times(effect))
                .plus(noise(random, LEFT, patient).times(0.5));
        Expr scans = noise(random, RIGHT, theme)
                .dot(themes, theme)
                .plus(noise(random, RIGHT, patient).times(0.5));
        Model model = Model.of(m -> {
            Expr blur = m.sample("blur", HalfNormal.scale(1));
            Expr scanning = m.sample("scanning", Normal.meanSd(0, 2), theme, RIGHT);
            Expr ageing = m.sample("ageing", Normal.meanSd(0, 10), LEFT);
            Expr hidden = m.sample("hidden", Normal.standard(), theme, patient);
            m.observe("scans", Normal.meanVariance(scanning.times(hidden).sum(theme), blur), scans);
            Expr bleeding = m.sample("bleeding", Normal.standard(), LEFT, theme);
            m.observe("blood", Normal.meanVariance(ageing.times(age).plus(bleeding.dot(hidden, theme)), blur), blood);
        });
        Posterior posterior = Nuts.defaults().fit(model);
        assertThat(posterior.explain().toString())
                .contains("integrated \"hidden\" out", "replaced the 400 rows", "along \"theme\" triangular");
        assertThat(posterior.mean("ageing").toArray())
                .containsExactly(effect.value().toArray(), within(0.3));
        assertThat(posterior.warnings()).isEmpty();
    }
}
