package parallax.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.BadInputException;
import parallax.comparison.Elpd;
import parallax.distribution.Bernoulli;
import parallax.distribution.Categorical;
import parallax.distribution.Distribution;
import parallax.distribution.Gamma;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.StudentT;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.inference.meanfield.MeanField;
import parallax.inference.mode.LaplaceApproximation;
import parallax.inference.mode.MaximumAPosteriori;
import parallax.inference.mode.Mode;
import parallax.inference.nuts.Nuts;
import parallax.inference.svi.Guide;
import parallax.inference.svi.Svi;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;
import parallax.posterior.Posterior;
import parallax.posterior.VariationalRun;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Point estimates maximise the marginal likelihood wherever the engine's approximation is exact. */
class PointEstimateTest {
    private static final Dim ROW = Dim.of("row", 80);
    private static final Dim COLUMN = Dim.of("column", 5);
    private static final Dim FACTOR = Dim.of("factor", 2);

    /** SVI stops within 0.05 sds, and the estimates here have sds of 10% at most. */
    private static final double PERCENT = 0.5;

    private static final Engine MAP = (model, progress) -> MaximumAPosteriori.defaults()
            .with(Rewrite.COLLAPSE)
            .fit(model, progress)
            .posterior();

    private final Random random = new Random(1);

    static Stream<Engine> listEngines() {
        return Stream.of(MAP, Svi.defaults(), Svi.defaults().without(Rewrite.COLLAPSE), MeanField.defaults());
    }

    private Expr drawNormal(Dim... dims) {
        return Expr.of(Tensor.generate(Shape.of(dims), cell -> random.nextGaussian()));
    }

    private static Expr declarePositive(ModelBuilder m, String name, double initialValue) {
        return m.param(name, Support.positive(), initialValue);
    }

    private static Model createHierarchy(Expr data) {
        return Model.of(m -> {
            Normal prior = Normal.meanSd(m.param("mean", Support.real(), 0), declarePositive(m, "scale", 1));
            m.observe("y", Normal.meanSd(m.sample("effect", prior, data.shape().get(0)), 1), data);
        });
    }

    private static double getEstimate(Posterior fit, String site) {
        return fit.mean(site).get();
    }

    private static void assertElboNeverFalls(Posterior fit) {
        assertThat(((VariationalRun) fit.run()).elboTrace().toArray()).isSorted();
    }

    /** A Jacobian on the scale would raise its estimate by 0.8%. */
    @ParameterizedTest
    @MethodSource("listEngines")
    void findsTypeTwoMaximumLikelihoodOfANormalHierarchy(Engine engine) {
        Expr data = drawNormal(ROW).times(3).plus(1e5);
        double mean = data.mean(ROW).value().get();
        double variance = data.minus(mean).square().mean(ROW).value().get();

        Posterior fit = engine.fit(createHierarchy(data));

        assertThat(getEstimate(fit, "mean")).isCloseTo(mean, within(0.02));
        assertThat(getEstimate(fit, "scale")).isCloseTo(Math.sqrt(variance - 1), withinPercentage(PERCENT));
        double[] draws = fit.draws("scale").cell(0);
        assertThat(draws).containsOnly(draws[0]);
        assertThat(fit.summary("scale").rows().get(0).sd()).isZero();
        if (fit.run() instanceof VariationalRun run) {
            assertThat(run.elbo()).isCloseTo(-ROW.size() * (Math.log(2 * Math.PI * variance) + 1) / 2, within(0.02));
        }
        // Each row's own effect is integrated out, and the estimates carry over to new rows.
        Expr newData = Expr.of(new double[] {mean + 2}, Dim.of("row", 1));
        assertThat(Elpd.heldOut(fit, createHierarchy(newData)).estimate())
                .isCloseTo(Regression.logNormal(2, 0, variance), within(0.01));
    }

    /** The ELBO is flat in a prior's scale that is far below the noise. */
    @ParameterizedTest
    @MethodSource("listEngines")
    void scaleThatStartsFarBelowTheNoiseReachesItsMaximum(Engine engine) {
        Expr data = drawNormal(ROW).times(3e6);
        double expected = Math.sqrt(data.square().mean(ROW).value().get() - 1e12);
        Model model = Model.of(m -> m.observe(
                "y",
                Normal.meanSd(m.sample("effect", Normal.meanSd(0, declarePositive(m, "scale", 1)), ROW), 1e6),
                data));
        assertThat(getEstimate(engine.fit(model), "scale")).isCloseTo(expected, withinPercentage(PERCENT));
    }

    @Test
    void precisionThatStartsFarTooLargeReachesItsMaximumUnderACustomGuide() {
        Expr data = drawNormal(ROW).times(3);
        double expected = 1 / (data.square().mean(ROW).value().get() - 1);
        Model model = Model.of(m -> m.observe(
                "y",
                Normal.meanSd(
                        m.sample("effect", Normal.meanPrecision(0, declarePositive(m, "precision", 1e16)), ROW), 1),
                data));
        Guide guide = Guide.of(g -> g.sample(
                "effect",
                Normal.meanSd(
                        data.times(g.parameter("weight", Support.real(), 0)),
                        g.parameter("sd", Support.positive(), 1e-8))));
        // The estimate has an sd of 18%, and SVI a Monte Carlo error of 0.05 sds.
        assertThat(getEstimate(Svi.defaults().guide(guide).fit(model), "precision"))
                .isCloseTo(expected, withinPercentage(3));
    }

    /** Tipping and Bishop's solution. The loadings start at a saddle point. */
    @ParameterizedTest
    @MethodSource("listEngines")
    void findsTheClosedFormOfPpca(Engine engine) {
        Expr data = drawNormal(ROW, FACTOR)
                .dot(drawNormal(COLUMN, FACTOR), FACTOR)
                .plus(drawNormal(ROW, COLUMN).times(0.5));
        double[] eigenvalues =
                computeEigenvalues(LinearAlgebra.gram(data, COLUMN, ROW).dividedBy(ROW.size()));
        double noiseVariance = Arrays.stream(eigenvalues).skip(2).average().orElseThrow();

        Posterior fit = engine.fit(Model.of(m -> {
            Expr mean = m.sample("z", Normal.standard(), ROW, FACTOR)
                    .dot(m.param("W", Support.real(), 0, COLUMN, FACTOR), FACTOR);
            m.observe("y", Normal.meanSd(mean, declarePositive(m, "sd", 1)), data);
        }));

        // A guide of independent normals is exact only for loadings on their principal axes, which SVI approaches
        // slowly.
        double percent = engine instanceof Svi ? 3 : 0.1;
        assertThat(getEstimate(fit, "sd")).isCloseTo(Math.sqrt(noiseVariance), withinPercentage(percent));
        double[] explained = computeEigenvalues(LinearAlgebra.gram(Expr.of(fit.mean("W")), FACTOR, COLUMN));
        for (int factor = 0; factor < 2; factor++) {
            assertThat(explained[factor]).isCloseTo(eigenvalues[factor] - noiseVariance, withinPercentage(percent));
        }
    }

    private static double[] computeEigenvalues(Expr matrix) {
        return SymmetricEigen.of(matrix.value().toMatrix(Shape.of(matrix.shape().get(0))))
                .values();
    }

    @Test
    void findsTheLengthScaleOfAGaussianProcessThatAGridDoes() {
        Dim time = Dim.of("time", 15);
        Expr distances = Expr.index(time).minus(Expr.index(time.twin())).abs();
        Expr data = Expr.index(time).times(0.5).sin().plus(drawNormal(time).times(0.2));
        Function<Expr, Distribution> process = length -> MultivariateNormal.meanCovariance(
                0, distances.dividedBy(length).negate().exp(), time);
        Function<Expr, Distribution> marginal = length -> MultivariateNormal.meanCovariance(
                0,
                distances
                        .dividedBy(length)
                        .negate()
                        .exp()
                        .plus(LinearAlgebra.identity(time).times(0.04)),
                time);
        Expr lengths = Expr.index(Dim.of("grid", 400)).times(0.01).exp();
        Tensor logLikelihoods = marginal.apply(lengths).logDensity(data).value();
        double expected = lengths.value().cell(Matrices.descendingOrder(logLikelihoods.toArray())[0]);
        Model integrated = Model.of(m -> m.observe("y", marginal.apply(declarePositive(m, "length", 1)), data));
        Model latent = Model.of(m -> m.observe(
                "y", Normal.meanSd(m.sample("f", process.apply(declarePositive(m, "length", 1))), 0.2), data));

        assertThat(MAP.fit(integrated).warnings()).isEmpty();
        assertThat(MaximumAPosteriori.defaults().fit(latent).warnings())
                .singleElement()
                .asString()
                .contains("\"length\"", "prior of \"f\"");
        assertThat(getEstimate(MAP.fit(latent), "length")).isCloseTo(expected, withinPercentage(1));
        assertThat(getEstimate(MAP.fit(integrated), "length")).isCloseTo(expected, withinPercentage(1));
        assertThat(getEstimate(MeanField.defaults().fit(latent), "length")).isCloseTo(expected, withinPercentage(1));
        // The log length has an sd of 0.4.
        assertThat(getEstimate(Svi.defaults().guide(Guide.fullRank()).fit(latent), "length"))
                .isCloseTo(expected, withinPercentage(4));
    }

    /** The Gamma factor of each weight is its exact conditional, so variational EM is EM. A covariate may be missing where the data is. */
    @Test
    void meanFieldFindsTheDegreesOfFreedomOfAScaleMixture() {
        Expr x = Expr.where(Expr.index(ROW).atLeast(5), drawNormal(ROW), Expr.of(Double.NaN));
        Expr data = x.times(0.5)
                .exp()
                .plus(drawNormal(ROW)
                        .dividedBy(drawNormal(ROW, FACTOR).square().mean(FACTOR).sqrt()));
        Function<ModelBuilder, Expr> location =
                m -> x.times(m.param("rate", Support.real(), 0)).exp();
        Mode expected = MaximumAPosteriori.defaults()
                .fit(Model.of(m -> m.observe(
                        "y", StudentT.dfLocationScale(declarePositive(m, "df", 10), location.apply(m), 1), data)));

        Posterior fit = MeanField.defaults().fit(Model.of(m -> {
            Expr half = declarePositive(m, "df", 10).dividedBy(2);
            m.observe(
                    "y",
                    Normal.meanPrecision(location.apply(m), m.sample("weight", Gamma.shapeRate(half, half), ROW)),
                    data);
        }));

        assertElboNeverFalls(fit);
        assertThat(((VariationalRun) fit.run()).elbo()).isCloseTo(expected.logDensity(), within(1e-5));
        for (String site : List.of("df", "rate")) {
            assertThat(getEstimate(fit, site)).isCloseTo(expected.value(site).get(), withinPercentage(0.1));
        }
    }

    @Test
    void meanFieldFitsAMixtureWhoseWeightsAndMeansAreEstimates() {
        Dim component = Dim.of("component", 2);
        Expr noise = drawNormal(ROW);
        Expr isHigh = Expr.index(ROW).lessThan(20);

        Posterior fit = MeanField.defaults().fit(Model.of(m -> {
            Expr weights = m.param("weights", Support.simplex(component), 0.5);
            Expr means = m.param("means", Support.real(), Tensor.of(new double[] {0, 5}, component));
            Expr member = m.sample("member", Categorical.probabilities(weights, component), ROW);
            m.observe(
                    "y",
                    Normal.meanSd(means.take(component, member), declarePositive(m, "sd", 1)),
                    noise.plus(isHigh.times(30)));
        }));

        assertElboNeverFalls(fit);
        assertThat(fit.mean("weights").get(1)).isCloseTo(0.25, within(1e-6));
        assertThat(fit.mean("means").get(1))
                .isCloseTo(30 + noise.dot(isHigh, ROW).value().get() / 20, within(1e-6));
    }

    @ParameterizedTest
    @MethodSource("listEngines")
    void honoursRemovedDegreesOfFreedomAndIgnoresItsOwnWeight(Engine engine) {
        Expr data = drawNormal(ROW);
        Posterior fit = engine.fit(Model.of(m -> {
            m.removeDegreesOfFreedom(ROW, 30);
            m.observe("y", Normal.meanSd(0, declarePositive(m.scope("noise").scale(Expr.index(ROW)), "sd", 1)), data);
        }));
        assertThat(getEstimate(fit, "noise/sd"))
                .isCloseTo(Math.sqrt(data.square().sum().value().get() / 50), withinPercentage(PERCENT));
    }

    @Test
    void meanFieldKeepsAParameterInItsDomain() {
        Posterior fit = MeanField.defaults()
                .fit(Model.of(m -> m.observe(
                        "y",
                        Bernoulli.probability(m.param("probability", Support.real(), 0.5)),
                        Expr.fill(1, Shape.of(ROW)))));
        assertThat(getEstimate(fit, "probability")).isBetween(0.999, 1.0);
    }

    /** The likelihood has two equal maxima, so the start decides. */
    @ParameterizedTest
    @MethodSource("listEngines")
    void startsAtItsInitialValue(Engine engine) {
        for (double sign : new double[] {-1, 1}) {
            Model model = Model.of(m -> m.observe(
                    "y", Normal.meanSd(m.param("root", Support.real(), sign).square(), 0.1), 4));
            assertThat(getEstimate(engine.fit(model), "root")).isCloseTo(2 * sign, within(0.01));
        }
    }

    @Test
    void startingAtReplacesTheInitialValue() {
        Model model = Model.of(m ->
                m.observe("y", Normal.meanSd(m.param("root", Support.real(), 1).square(), 0.1), 4));
        Map<String, Tensor> start = Map.of("root", Tensor.of(-1));
        for (Engine engine :
                List.of(Svi.defaults().startingAt(start), MeanField.defaults().startingAt(start))) {
            assertThat(getEstimate(engine.fit(model), "root")).isCloseTo(-2, within(0.01));
        }
    }

    /** The rows lie on an arc, which one linear factor cannot follow. */
    @Test
    void aVariationalAutoencoderFindsTheNoiseAboutACurve() {
        Dim pixel = Dim.of("pixel", 3);
        Dim hidden = Dim.of("hidden", 3);
        Expr data = drawNormal(ROW)
                .times(0.5)
                .plus(Expr.index(pixel))
                .sin()
                .plus(drawNormal(ROW, pixel).times(0.05));
        Tensor firstLayer = drawNormal(hidden).value();
        Model decoder = Model.of(m -> {
            Expr units = m.sample("z", Normal.standard(), ROW)
                    .times(m.param("w1", Support.real(), firstLayer))
                    .plus(m.param("b1", Support.real(), 0, hidden))
                    .sigmoid();
            Expr mean = units.dot(m.param("w2", Support.real(), 0, hidden, pixel), hidden)
                    .plus(m.param("b2", Support.real(), 0, pixel));
            m.observe("y", Normal.meanSd(mean, declarePositive(m, "sd", 1)), data);
        });
        Guide encoder = Guide.of(g -> {
            Expr mean = data.dot(g.parameter("weights", Support.real(), 0.3, pixel), pixel)
                    .plus(g.parameter("bias", Support.real(), 0));
            g.sample("z", Normal.meanSd(mean, g.parameter("sd", Support.positive(), 0.5)), ROW);
        });
        double[] eigenvalues = computeEigenvalues(
                LinearAlgebra.gram(data.minus(data.mean(ROW)), pixel, ROW).dividedBy(ROW.size()));
        double ppcaVariance = (eigenvalues[1] + eigenvalues[2]) / 2;
        double ppcaLogLikelihood = -ROW.size()
                / 2.0
                * (3 * Math.log(2 * Math.PI) + 3 + Math.log(eigenvalues[0] * ppcaVariance * ppcaVariance));

        Posterior fit = Svi.defaults().guide(encoder).fit(decoder);

        assertThat(((VariationalRun) fit.run()).elbo()).isGreaterThan(ppcaLogLikelihood + 50);
        // The planted 0.05 has a standard error of 0.003, and the error of a linear encoder adds to it.
        assertThat(getEstimate(fit, "sd")).isBetween(0.04, 0.07);
    }

    @Test
    void isItsInitialValueUnderThePriorAndMustBeFixedForNutsOrLaplace() {
        Model model = createHierarchy(Expr.of(new double[] {4}, Dim.of("row", 1)));
        assertThat(model.simulate(1).get("scale").get()).isEqualTo(1);
        assertThat(getEstimate(Prior.defaults().fit(model), "scale")).isEqualTo(1);

        for (Engine engine : List.of(Nuts.defaults(), LaplaceApproximation.defaults())) {
            assertThatThrownBy(() -> engine.fit(model))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContainingAll("\"mean\" is a point estimate", "Svi", "m.sample", "intervene");
        }
        Posterior fixed =
                LaplaceApproximation.defaults().fit(model.intervene("mean", 2).condition("scale", 1));
        assertThat(fixed.logLikelihood().shape().size()).isOne();
        assertThat(fixed.mean("effect").get(0)).isCloseTo(3, within(0.1));
    }

    @Test
    void refusesAnInvalidDeclaration() {
        assertThatThrownBy(() -> Model.of(m -> m.param("p", Support.unitInterval(), 1)))
                .hasMessageContainingAll("Site \"p\"", "cannot start at 1", "strictly inside");
        assertThatThrownBy(() ->
                        Model.of(m -> m.param("p", Support.greaterThan(m.sample("bound", Normal.standard())), 1)))
                .hasMessageContainingAll("Site \"p\"", "bounds must be known");
        Model model = createHierarchy(drawNormal(ROW));
        assertThatThrownBy(() -> MeanField.defaults()
                        .startingAt(Map.of("scale", Tensor.of(0)))
                        .fit(model))
                .hasMessageContainingAll("\"scale\"", "above 0");
        assertThatThrownBy(() -> Svi.defaults()
                        .guide(Guide.of(g -> g.sample("mean", Normal.standard())))
                        .fit(model))
                .hasMessageContainingAll("\"mean\"", "point estimate");
    }

    @ParameterizedTest
    @ValueSource(doubles = {1, 3, 100})
    void meansOfAMixtureThatStartEqualSeparate(double unit) {
        Dim row = Dim.of("row", 200);
        Expr data =
                Expr.of(Tensor.generate(Shape.of(row), i -> unit * ((i % 2 == 0 ? 7 : 13) + random.nextGaussian())));
        Model mixture = Model.of(m -> {
            Dim cluster = m.dim("cluster", 2);
            Expr means = m.param("means", Support.real(), 0, cluster);
            Expr member =
                    m.sample("member", Categorical.probabilities(Expr.fill(0.5, Shape.of(cluster)), cluster), row);
            m.observe("y", Normal.meanSd(means.take(cluster, member), declarePositive(m, "sd", 1)), data);
        });

        for (int seed = 0; seed < 3; seed++) {
            double[] means = Svi.defaults()
                    .seed(seed)
                    .draws(1)
                    .fit(mixture)
                    .mean("means")
                    .toArray();
            Arrays.sort(means);
            // Four standard errors of a mean of 100 values.
            assertThat(means).containsExactly(new double[] {7 * unit, 13 * unit}, within(0.4 * unit));
        }
    }
}
