package parallax.rewrite.internal.compress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.rewrite.Fixtures.drawIndices;
import static parallax.rewrite.Fixtures.evaluate;
import static parallax.rewrite.Fixtures.explain;
import static parallax.rewrite.Fixtures.noise;
import static parallax.rewrite.Fixtures.withMissing;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Binomial;
import parallax.distribution.Categorical;
import parallax.distribution.Distribution;
import parallax.distribution.Flat;
import parallax.distribution.Gamma;
import parallax.distribution.HalfNormal;
import parallax.distribution.LogNormal;
import parallax.distribution.NegativeBinomial;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.distribution.StudentT;
import parallax.graph.Expr;
import parallax.inference.mode.LaplaceApproximation;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.numerics.internal.Vectors;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

class RepeatedRowMergerTest {
    private static final Dim ROW = Dim.of("row", 1200);
    private static final Dim GROUP = Dim.of("group", 20);
    private static final Dim OUTCOME = Dim.of("outcome", 3);
    private static final Set<Rewrite> MERGED = Set.of(Rewrite.ENUMERATE, Rewrite.COMPRESS);
    private static final Set<Rewrite> UNMERGED = Set.of(Rewrite.ENUMERATE);

    private final Random random = new Random(1);
    private final Expr group = drawIndices(random, ROW, GROUP);
    private final Expr treated = noise(random, ROW).greaterThan(0);

    /** The likelihood of a predictor and a positive parameter, and the data from standard normal noise. */
    record Family(String name, BiFunction<Expr, Expr, Distribution> likelihood, UnaryOperator<Expr> toData) {
        @Override
        public String toString() {
            return name;
        }
    }

    static Stream<Family> listFamiliesLinearInTheResponse() {
        UnaryOperator<Expr> toCount = z -> z.square().times(3).floor();
        return Stream.of(
                new Family("Normal", Normal::meanSd, z -> z.plus(5)),
                new Family("LogNormal", LogNormal::logMeanSd, Expr::exp),
                new Family("Bernoulli", (eta, shape) -> Bernoulli.logit(eta), z -> z.greaterThan(0.5)),
                new Family(
                        "Bernoulli by probability",
                        (eta, shape) -> Bernoulli.probability(eta.exp().negate().exp()),
                        z -> z.greaterThan(0)),
                new Family("Binomial", (eta, shape) -> Binomial.trialsLogit(Expr.of(90), eta), toCount),
                new Family("Poisson", (eta, shape) -> Poisson.logRate(eta), toCount),
                new Family("NegativeBinomial", NegativeBinomial::logMeanShape, toCount),
                new Family("Gamma", (eta, shape) -> Gamma.shapeRate(shape, eta.exp()), Expr::exp),
                new Family("Beta", (eta, shape) -> Beta.meanConcentration(eta.sigmoid(), shape), Expr::sigmoid));
    }

    private Expr samplePredictor(ModelBuilder m, Expr covariate) {
        return m.sample("a", Normal.standard(), GROUP)
                .take(GROUP, group)
                .plus(m.sample("b", Normal.standard()).times(covariate));
    }

    private static void assertSameDensity(Model model, IntToDoubleFunction point) {
        double[] expected = evaluate(model, UNMERGED, point);
        assertThat(Vectors.maxAbs(expected)).isFinite();
        assertThat(evaluate(model, MERGED, point)).containsExactly(expected, within(1e-11 * Vectors.maxAbs(expected)));
    }

    private static void assertMergedWithSameDensity(Model model) {
        assertThat(explain(model, MERGED).toString()).contains("distinct ones with weights");
        assertSameDensity(model, Math::sin);
    }

    @ParameterizedTest
    @MethodSource("listFamiliesLinearInTheResponse")
    void rowsThatDifferOnlyInTheResponseMerge(Family family) {
        Expr y = family.toData().apply(noise(random, ROW));
        Model model = Model.of(m -> m.observe(
                "y",
                family.likelihood().apply(samplePredictor(m, treated), m.sample("shape", HalfNormal.scale(1))),
                y));
        assertMergedWithSameDensity(model);
        assertThat(explain(model, MERGED).toString())
                .contains("by 40 distinct ones")
                .doesNotContain("in part");
    }

    @ParameterizedTest
    @MethodSource("listFamiliesLinearInTheResponse")
    void weightedTablesWithMissingCellsAndCovariatesKeepTheirDensity(Family family) {
        Expr covariate = withMissing(treated, 0.1, random);
        Expr y = withMissing(family.toData().apply(noise(random, ROW, OUTCOME)), 0.2, random)
                .plus(covariate.minus(covariate));
        Expr weight = noise(random, ROW).max(0);
        assertMergedWithSameDensity(Model.of(m -> {
            Expr shape = m.sample("shape", HalfNormal.scale(1), GROUP, OUTCOME).take(GROUP, group);
            m.scale(weight).observe("y", family.likelihood().apply(samplePredictor(m, covariate), shape), y);
        }));
    }

    @Test
    void equalRowsMergeUnderAnyDensity() {
        Expr y = noise(random, ROW).floor().abs().min(2);
        assertMergedWithSameDensity(Model.of(
                m -> m.observe("y", StudentT.dfLocationScale(Expr.of(4), samplePredictor(m, treated), Expr.of(1)), y)));
        assertMergedWithSameDensity(Model.of(m -> m.observe(
                "y", Categorical.logits(samplePredictor(m, treated).times(Expr.index(OUTCOME)), OUTCOME), y)));
        assertMergedWithSameDensity(Model.of(m ->
                m.factor("y", samplePredictor(m, treated).minus(y).abs().sum().negate())));
        assertMergedWithSameDensity(Model.of(
                m -> m.factor("y", samplePredictor(m, treated).minus(y).square().times(y.minus(1)))));
    }

    @Test
    void responsePatternsOfALatentClassModelMerge() {
        Expr answers = noise(random, ROW, OUTCOME).greaterThan(0);
        Model model = Model.of(m -> {
            Dim latentClass = m.dim("class", 2);
            Expr member = m.sample("member", Bernoulli.logit(m.sample("share", Normal.standard())), ROW);
            m.observe(
                    "y",
                    Bernoulli.logit(m.sample("logit", Normal.standard(), latentClass, OUTCOME)
                            .take(latentClass, member)),
                    answers);
        });
        assertThat(explain(model, MERGED).toString()).contains("by 8 distinct ones");
        assertSameDensity(model, Math::sin);
    }

    @Test
    void repeatedCountsShareTheirLogGammaBesideContinuousCovariates() {
        Expr x = noise(random, ROW);
        Expr y = noise(random, ROW).square().floor();
        Model model = Model.of(m -> m.observe(
                "y", NegativeBinomial.logMeanShape(samplePredictor(m, x), m.sample("shape", HalfNormal.scale(1))), y));
        assertThat(explain(model, MERGED).toString()).contains("in part of the density");
        assertSameDensity(model, Math::sin);
    }

    @Test
    void extremeParametersKeepTheirAccurateFormulas() {
        Expr counts = noise(random, ROW).square().times(3).floor().times(treated);
        // An exposure of 0 makes the log rate infinite.
        assertMergedWithSameDensity(Model.of(
                m -> m.observe("y", Poisson.logRate(samplePredictor(m, treated).plus(treated.log())), counts)));
        assertMergedWithSameDensity(Model.of(m -> m.observe(
                "y", Bernoulli.logit(samplePredictor(m, treated).plus(treated.log())), counts.greaterThan(0))));
        Expr y = noise(random, ROW).times(1e-6).exp();
        Model hugeShape = Model.of(m -> {
            Expr shape = m.sample("shape", Flat.positive());
            m.observe(
                    "y",
                    Gamma.shapeRate(
                            shape, shape.times(samplePredictor(m, treated).exp())),
                    y);
        });
        assertSameDensity(hugeShape, index -> index == 0 ? Math.log(1e12) : 0);
    }

    @Test
    void invalidParameterInOneClassMakesTheDensityMinusInfinity() {
        Expr y = noise(random, ROW);
        Model model = Model.of(m -> m.observe("y", Normal.meanSd(0, samplePredictor(m, treated)), y));
        assertSameDensity(model, index -> 1);
        assertThat(evaluate(model, MERGED, index -> index == 3 ? -0.5 : 1)[0]).isEqualTo(Double.NEGATIVE_INFINITY);
    }

    @Test
    void rowsThatOnlyLookRepeatedStay() {
        Expr x = noise(random, ROW);
        Expr y = noise(random, ROW).greaterThan(0);
        Function<Function<ModelBuilder, Expr>, Model> createModel =
                logRate -> Model.of(m -> m.observe("y", Poisson.logRate(logRate.apply(m)), y));
        for (Model model : List.of(
                createModel.apply(m -> samplePredictor(m, x)),
                createModel.apply(m -> samplePredictor(m, treated).plus(m.sample("own", Normal.standard(), ROW))),
                createModel.apply(
                        m -> samplePredictor(m, treated).cumulativeSum(ROW).tanh()),
                createModel.apply(m -> samplePredictor(m, treated)).subsample("row", 10))) {
            assertThat(explain(model, MERGED).applied(Rewrite.COMPRESS)).isFalse();
        }
    }

    @Test
    void logLikelihoodStaysByOriginalRow() {
        Expr y = noise(random, ROW).greaterThan(0);
        Posterior posterior = LaplaceApproximation.defaults()
                .draws(20)
                .fit(Model.of(m -> m.observe("y", Bernoulli.logit(samplePredictor(m, treated)), y)));
        assertThat(posterior.explain().applied(Rewrite.COMPRESS)).isTrue();
        assertThat(posterior.logLikelihood().shape()).isEqualTo(Shape.of(ROW));
        assertThat(posterior.predictive("y").shape()).isEqualTo(Shape.of(ROW));
    }
}
