package parallax.rewrite.internal.eliminate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.rewrite.Fixtures.assertSamePosterior;
import static parallax.rewrite.Fixtures.evaluate;
import static parallax.rewrite.Fixtures.explain;
import static parallax.rewrite.Fixtures.noise;
import static parallax.rewrite.Fixtures.withMissing;

import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.distribution.Bernoulli;
import parallax.distribution.Cauchy;
import parallax.distribution.Flat;
import parallax.distribution.Gamma;
import parallax.distribution.HalfNormal;
import parallax.distribution.LkjCholesky;
import parallax.distribution.LowRankNormal;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.inference.internal.initialization.PreparedModel;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.posterior.Posterior;
import parallax.rewrite.Explanation;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

class CollapseTest {
    private static final Dim ROW = Dim.of("row", 60);
    private static final Dim FEATURE = Dim.of("feature", 3);
    private static final Dim FACTOR = Dim.of("factor", 2);

    @Property(tries = 20, seed = "1")
    void roundingCreatesNoSpuriousModeAsNoiseVanishes(@ForAll long seed, @ForAll boolean explicit) {
        Random random = new Random(seed);
        Expr y = noise(random, ROW, FEATURE);
        Expr w = noise(random, FEATURE, FACTOR);
        Model model = Model.of(m -> {
            Expr isFirst = Expr.index(FEATURE).equalTo(0);
            Expr sd = m.sample("log sd", Flat.real()).onlyWhere(isFirst).exp();
            if (explicit) {
                Expr z = m.sample("z", Normal.standard(), ROW, FACTOR);
                m.observe("y", Normal.meanSd(z.dot(w, FACTOR), sd), y);
            } else {
                m.observe("y", LowRankNormal.meanFactorVariances(0, w, sd.square(), FEATURE, FACTOR), y);
            }
        });
        PreparedModel collapsed = PreparedModel.of(model.trace(), Set.of(Rewrite.COLLAPSE));
        LogDensity density = Target.of(collapsed.joint()).newDensity();
        // The density has levelled off by here, since the loadings alone give that feature a variance.
        double limit = density.evaluate(new double[] {-10}, new double[1]);
        for (double logSd = -10; logSd > -40; logSd -= 0.05) {
            assertThat(density.evaluate(new double[] {logSd}, new double[1]) > limit + 0.01)
                    .as("a spike at %s", logSd)
                    .isFalse();
        }
    }

    @Property(tries = 24, seed = "1")
    void theDensityIsThatOfTheDenseNormal(
            @ForAll long seed, @ForAll boolean hasMissing, @ForAll boolean correlated, @ForAll boolean compressed) {
        Random random = new Random(seed);
        Expr y = withMissing(noise(random, ROW, FEATURE), hasMissing ? 0.2 : 0, random);
        Expr covariate = noise(random, ROW);
        BiConsumer<Boolean, ModelBuilder> modelFunction = (explicit, m) -> {
            Expr w = m.sample("W", Normal.standard(), FEATURE, FACTOR);
            Expr spread = m.sample("spread", HalfNormal.scale(1), FACTOR);
            Expr sd = m.sample("sd", HalfNormal.scale(1), FEATURE);
            Expr centre = covariate.times(m.sample("slope", Normal.standard(), FACTOR));
            Expr lower = correlated
                    ? sd.times(m.sample("L", LkjCholesky.concentration(2, FEATURE)))
                    : LinearAlgebra.diagonalMatrix(sd, FEATURE);
            if (explicit) {
                Expr z = m.sample("z", Normal.meanSd(centre, spread), ROW, FACTOR);
                Expr mean = z.dot(w, FACTOR).minus(m.sample("level", Normal.meanSd(1, 0.5), ROW));
                m.observe(
                        "y",
                        correlated ? MultivariateNormal.meanCholesky(mean, lower, FEATURE) : Normal.meanSd(mean, sd),
                        y);
            } else {
                Expr covariance = LinearAlgebra.gram(w.times(spread), FEATURE, FACTOR)
                        .plus(LinearAlgebra.gram(lower, FEATURE, FEATURE.twin()))
                        .plus(0.25);
                m.observe(
                        "y",
                        MultivariateNormal.meanCovariance(centre.dot(w, FACTOR).minus(1), covariance, FEATURE),
                        y);
            }
        };
        Set<Rewrite> rewrites = compressed ? Set.of(Rewrite.COLLAPSE, Rewrite.COMPRESS) : Set.of(Rewrite.COLLAPSE);
        assertThat(evaluate(Model.of(m -> modelFunction.accept(true, m)), rewrites, Math::cos))
                .containsExactly(
                        evaluate(Model.of(m -> modelFunction.accept(false, m)), Set.of(), Math::cos), within(1e-8));
    }

    @Test
    void restoredLatentsHaveTheirPosteriorWithMissingValuesAndRandomSlopes() {
        Random random = new Random(2);
        Dim subject = Dim.of("subject", 12);
        Expr x = noise(random, subject, FEATURE, FACTOR);
        Expr y = withMissing(noise(random, subject, FEATURE).times(2), 0.2, random);
        Model model = Model.of(m -> {
            Expr slopes = m.sample(
                    "slopes",
                    Normal.meanSd(m.sample("mu", Normal.standard()), m.sample("tau", Gamma.shapeRate(9, 9))),
                    subject,
                    FACTOR);
            m.observe("y", Normal.meanSd(slopes.dot(x, FACTOR), m.sample("sd", Gamma.shapeRate(9, 9))), y);
        });
        Posterior collapsed = Nuts.defaults().fit(model);
        assertThat(collapsed.explain().applied(Rewrite.COLLAPSE)).isTrue();
        assertSamePosterior(
                collapsed, Nuts.defaults().without(Rewrite.COLLAPSE).fit(model), "slopes", "mu", "tau", "sd");
    }

    @Test
    void aModelThatCollapsesEntirelyIsStillDrawn() {
        Model model = Model.of(m -> m.observe(
                "y", Normal.meanSd(m.sample("x", Normal.standard(), FACTOR), 1), new double[] {2, -4}, FACTOR));
        Posterior posterior = Nuts.defaults().fit(model);
        assertThat(posterior.mean("x").toArray())
                .containsExactly(new double[] {1, -2}, within(4 * Math.sqrt(0.5 / 4000)));
        assertThat(posterior.warnings()).isEmpty();
    }

    @Test
    void aNegativeScaleIsStillRejected() {
        Model model = Model.of(m -> {
            Expr x = m.sample("x", Normal.meanSd(0, m.sample("tau", Flat.real())), FACTOR);
            m.observe("y", Normal.meanSd(x, 1), new double[] {2, -4}, FACTOR);
        });
        assertThat(Double.isFinite(evaluate(model, Set.of(Rewrite.COLLAPSE), i -> -1)[0]))
                .isFalse();
    }

    @Test
    void modelsThatOnlyLookEligibleKeepTheirLatents() {
        Expr y = noise(new Random(3), ROW);
        Map<String, BiConsumer<ModelBuilder, Expr>> uses = Map.of(
                "not linear", (m, z) -> m.observe("y", Normal.meanSd(z.times(z), 1), y),
                "across rows", (m, z) -> m.observe("y", Normal.meanSd(z.minus(z.mean(ROW)), 1), y),
                "noise of \"y\" depends on it", (m, z) -> m.observe("y", Normal.meanSd(z, z.exp()), y),
                "is scaled", (m, z) -> m.scale(Expr.of(2)).observe("y", Normal.meanSd(z, 1), y),
                "\"penalty\" uses it",
                        (m, z) -> m.factor(
                                "penalty",
                                m.observe("y", Normal.meanSd(z, 1), y).times(z.abs())),
                "is not Gaussian data", (m, z) -> m.observe("y", Cauchy.locationScale(z, Expr.of(1)), y));
        uses.forEach((reason, use) -> {
            Explanation explanation = explain(Model.of(m -> use.accept(m, m.sample("z", Normal.standard(), ROW))));
            assertThat(explanation.applied(Rewrite.COLLAPSE)).as(reason).isFalse();
            assertThat(explanation.toString()).contains(reason);
        });
    }

    /**
     * Rows y = s z + noise, in three cells. The covariance has the eigenvalue 3 s^2 + sd^2 along the ones, and sd^2 across.
     * With two latents on the same cells, the loadings lack full rank.
     */
    @ParameterizedTest
    @CsvSource({
        "1e2,1,plain",
        "3e3,2,plain",
        "3e6,1,plain",
        "1e8,1,plain",
        "1e8,2,plain",
        "1e8,1,compressed",
        "1e8,2,compressed",
        "1e8,2,correlated",
        "1e8,2,LowRankNormal"
    })
    void staysAccurateWhenTheLatentDominatesTheNoise(double latentSd, int latentCount, String variant) {
        Random random = new Random(4);
        Expr y = noise(random, ROW).times(latentSd).plus(noise(random, ROW, FEATURE));
        Dim latent = Dim.of("latent", latentCount);
        Model model = Model.of(m -> {
            Expr scale = m.sample("log scale", Flat.real()).exp().times(latentSd / Math.sqrt(latentCount));
            Expr sd = m.sample("log sd", Flat.real()).exp();
            if (variant.equals("LowRankNormal")) {
                m.observe(
                        "y",
                        LowRankNormal.meanFactorVariances(
                                0, scale.expand(Shape.of(latent)), sd.square(), FEATURE, latent),
                        y);
                return;
            }
            Expr mean = m.sample("z", Normal.meanSd(0, scale), ROW, latent).sum(latent);
            m.observe(
                    "y",
                    variant.equals("correlated")
                            ? MultivariateNormal.meanCholesky(mean, LinearAlgebra.diagonalMatrix(sd, FEATURE), FEATURE)
                            : Normal.meanSd(mean, sd),
                    y);
        });
        double along = y.mean(FEATURE).square().sum().value().get() * 3;
        double across = y.minus(y.mean(FEATURE)).square().sum().value().get();
        double signal = 3 * latentSd * latentSd;
        int rowCount = ROW.size();
        double byVariance = (along / (signal + 1) - rowCount) / (signal + 1);
        double[] expected = {
            -(along / (signal + 1) + across + rowCount * (Math.log(signal + 1) + 3 * Normal.LOG_TWO_PI)) / 2,
            signal * byVariance,
            byVariance + across - 2 * rowCount
        };
        Set<Rewrite> rewrites =
                variant.equals("compressed") ? Set.of(Rewrite.COLLAPSE, Rewrite.COMPRESS) : Set.of(Rewrite.COLLAPSE);
        assertThat(evaluate(model, rewrites, i -> 0)).containsExactly(expected, within(1e-4));
    }

    @Test
    void dominantLatentsAreRestoredToWithinTheNoise() {
        Random random = new Random(5);
        Expr y = withMissing(noise(random, ROW).times(1e8).plus(noise(random, ROW, FEATURE)), 0.1, random);
        Model model = Model.of(m -> {
            Expr z = m.sample("z", Normal.meanSd(0, m.sample("scale", HalfNormal.scale(1e8))), ROW, FACTOR);
            m.observe(
                    "y", Normal.meanSd(m.deterministic("mean", z.sum(FACTOR)), m.sample("sd", HalfNormal.scale(3))), y);
        });
        Posterior posterior = Nuts.defaults().chains(2).warmup(200).draws(300).fit(model);
        assertThat(posterior.mean("sd").get()).isCloseTo(1, within(0.2));
        Expr present = y.equalTo(y);
        Expr rowMeans = y.onlyWhere(present).sum(FEATURE).dividedBy(present.sum(FEATURE));
        assertThat(posterior.mean("mean").toArray())
                .containsExactly(rowMeans.value().toArray(), within(0.2));
    }

    @Property(tries = 4, seed = "1")
    void aScaledRowCountsAsSeveralRowsWithLatentsOfTheirOwn(@ForAll boolean varying, @ForAll boolean hasMissing) {
        Random random = new Random(6);
        Expr y = withMissing(noise(random, ROW, FEATURE), hasMissing ? 0.2 : 0, random);
        Expr weight = varying ? Expr.index(ROW).dividedBy(20).floor() : Expr.of(4);
        BiConsumer<Boolean, ModelBuilder> modelFunction = (explicit, m) -> {
            Expr w = m.sample("W", Normal.standard(), FEATURE, FACTOR);
            Expr sd = m.sample("sd", HalfNormal.scale(1));
            ModelBuilder rows = m.scale(weight);
            rows.observe(
                    "y",
                    explicit
                            ? Normal.meanSd(
                                    rows.sample("z", Normal.standard(), ROW, FACTOR)
                                            .dot(w, FACTOR),
                                    sd)
                            : LowRankNormal.meanFactorVariances(0, w, sd.square(), FEATURE, FACTOR),
                    y);
        };
        assertThat(evaluate(
                        Model.of(m -> modelFunction.accept(true, m)),
                        Set.of(Rewrite.COLLAPSE, Rewrite.COMPRESS),
                        Math::cos))
                .containsExactly(
                        evaluate(Model.of(m -> modelFunction.accept(false, m)), Set.of(), Math::cos), within(1e-8));
    }

    @Test
    void centresOfAMixtureStaySoThatItsLabelsCanBeSummedOut() {
        Expr y = noise(new Random(7), ROW, FEATURE);
        Explanation explanation = explain(Model.of(m -> {
            Expr centres =
                    m.sample("centres", Normal.meanSd(0, m.sample("scale", HalfNormal.scale(1))), FACTOR, FEATURE);
            m.observe(
                    "y", Normal.meanSd(centres.take(FACTOR, m.sample("label", Bernoulli.probability(0.5), ROW)), 1), y);
        }));
        assertThat(explanation.applied(Rewrite.COLLAPSE)).isFalse();
        assertThat(explanation.applied(Rewrite.ENUMERATE)).isTrue();
    }

    @Test
    void latentOfEachCellOfAWideTableIsIntegratedOutAlongTheLongerPlate() {
        Expr y = noise(new Random(8), FEATURE, ROW);
        Model model = Model.of(m -> {
            Expr cells = m.sample("cells", Normal.meanSd(m.sample("mu", Normal.meanSd(0, 2), ROW), 1), FEATURE, ROW);
            m.observe("y", Normal.meanSd(cells, 1), y);
        });
        assertThat(explain(model).toString()).contains("row by row along \"row\"");
    }
}
