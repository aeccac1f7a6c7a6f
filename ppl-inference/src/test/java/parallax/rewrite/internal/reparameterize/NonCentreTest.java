package parallax.rewrite.internal.reparameterize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.rewrite.Fixtures.assertSamePosterior;
import static parallax.rewrite.Fixtures.noise;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.density.FactorGraph;
import parallax.density.Target;
import parallax.distribution.HalfNormal;
import parallax.distribution.LogNormal;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.graph.Expr;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.numerics.internal.Vectors;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.rewrite.internal.analysis.RewriteLog;
import parallax.tensor.Dim;
import parallax.tensor.Tensor;

class NonCentreTest {
    private static final Dim GROUP = Dim.of("group", 8);

    /** Half of the groups have next to no data, and the others as much as {@code exposure} gives them. */
    private static Model rates(double exposure) {
        Expr time = Expr.index(GROUP).lessThan(4).times(exposure).plus(0.1);
        Expr counts =
                noise(new Random(1), GROUP).times(0.3).plus(1).exp().times(time).floor();
        return Model.of(m -> {
            Expr level = m.sample(
                    "level",
                    Normal.meanSd(m.sample("mu", Normal.meanSd(0, 2)), m.sample("tau", HalfNormal.scale(1))),
                    GROUP);
            m.observe("counts", Poisson.logRate(level.plus(time.log())), counts);
        });
    }

    /** The wrong one of the two plain forms diverges dozens of times. The Poisson's steep tail leaves one or two to any form. */
    private static void assertMixesWell(Posterior posterior) {
        assertThat(posterior.diagnostics().divergences()).isLessThan(5);
        assertThat(posterior.diagnostics().minBulkEss()).isGreaterThan(1000);
    }

    @Test
    void weakDataGetsThePosteriorOfTheNonCentredModel() {
        Posterior posterior = Nuts.defaults().fit(rates(0.5));
        assertThat(posterior.explain().applied(Rewrite.NON_CENTRE)).isTrue();
        assertMixesWell(posterior);
        assertSamePosterior(posterior, Nuts.defaults().fit(rates(0.5).nonCentre("level")), "level", "mu", "tau");
    }

    @Test
    void strongDataGetsThePosteriorOfTheCentredModel() {
        Posterior posterior = Nuts.defaults().fit(rates(1000));
        assertMixesWell(posterior);
        assertSamePosterior(
                posterior, Nuts.defaults().without(Rewrite.NON_CENTRE).fit(rates(1000)), "level", "mu", "tau");
    }

    private static Model createRegression(boolean isProduct, double noiseSd) {
        Dim row = Dim.of("row", 12);
        Dim term = Dim.of("term", 130);
        Random random = new Random(1);
        Expr design = noise(random, row, term).plus(noise(random, row));
        Expr response = noise(random, row);
        return Model.of(m -> {
            Expr location = m.sample("mu", Normal.standard());
            Expr tau = m.sample("tau", HalfNormal.scale(1));
            Expr lambda = m.sample("lambda", HalfNormal.scale(1), term);
            Expr beta = isProduct
                    ? location.plus(m.sample("beta", Normal.standard(), term)
                            .times(lambda)
                            .times(tau))
                    : m.sample("beta", Normal.meanSd(location, lambda.times(tau)), term);
            m.observe("y", Normal.meanSd(design.dot(beta, term), noiseSd), response);
        });
    }

    /** The density after the rewrite, from an estimate at which every coordinate is 0.3. */
    private static double evaluateRewritten(Model model, double[] point, ParameterizationStore store) {
        FactorGraph joint = new FactorGraph(model.trace());
        Map<Expr, Tensor> estimate = Target.of(joint).split(Vectors.filled(point.length, 0.3));
        new NonCentre(joint, new RewriteLog(Rewrite.NON_CENTRE, new ArrayList<>()), Map.of())
                .apply(CurvatureForm.DIAGONAL, store, () -> estimate);
        return Target.of(joint).newDensity().evaluate(point, new double[point.length]);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.1, 10})
    void productAndCentredFormsGetTheSameCoordinates(double noiseSd) {
        double[] point = new Random(2).doubles(262, -1, 1).toArray();
        double expected = evaluateRewritten(
                createRegression(false, noiseSd), point, ParameterizationStore.createRecording(Set.of(), false));

        assertThat(evaluateRewritten(
                        createRegression(true, noiseSd), point, ParameterizationStore.createRecording(Set.of(), false)))
                .isCloseTo(expected, within(1e-6 * Math.abs(expected)));
    }

    @Test
    void curvatureOfCollinearCoefficientsHasNoCrossTermsAndShrinksWithTheRank() {
        Random random = new Random(1);
        Dim row = Dim.of("row", 12);
        Expr design = noise(random, row, Dim.of("term", 130)).plus(noise(random, row));
        ParameterizationStore store = ParameterizationStore.createRecording(Set.of(), false);

        evaluateRewritten(createRegression(false, 1), new double[262], store);

        assertThat(store.toParameterization().arrays().get("precision/beta"))
                .containsExactly(
                        design.square()
                                .sum(row)
                                .times(Math.sqrt(12.0 / 130))
                                .value()
                                .toArray(),
                        within(1e-3));
    }

    private static List<String> findScaledNormals(Consumer<ModelBuilder> definition) {
        return ScaledNormal.findAll(new FactorGraph(Model.of(definition::accept).trace()), unknown -> true).stream()
                .map(product -> product.unknown().site().name())
                .toList();
    }

    @Test
    void findsAScaleAfterIndexingAndDeclinesNearMisses() {
        Dim row = Dim.of("row", 16);
        Expr index = Expr.index(row).dividedBy(2).floor();
        assertThat(findScaledNormals(m -> {
                    Expr tau = m.sample("tau", HalfNormal.scale(1));
                    Expr indexed = m.sample("indexed", Normal.standard(), GROUP).take(GROUP, index);
                    Expr usedTwice = m.sample("usedTwice", Normal.standard(), row);
                    Expr knownScale = m.sample("knownScale", Normal.standard(), row);
                    Expr nonlinear = m.sample("nonlinear", Normal.standard(), row);
                    Expr first = m.sample("first", Normal.standard(), row);
                    Expr second = m.sample("second", Normal.standard(), row);
                    m.factor("a", indexed.times(tau).square());
                    m.factor("b", usedTwice.times(tau).plus(usedTwice).square());
                    m.factor("c", knownScale.times(2).square());
                    m.factor("d", nonlinear.exp().times(tau).square());
                    m.factor("e", first.times(second).square());
                }))
                .containsExactly("indexed", "first");
    }

    @Test
    void logNormalHierarchyGetsThePosteriorOfTheNonCentredModel() {
        Model model = Model.of(m -> {
            Expr sd = m.sample("sd", HalfNormal.scale(1));
            Expr rate = m.sample("rate", LogNormal.logMeanSd(m.sample("mu", Normal.standard()), sd), GROUP);
            m.observe("y", Normal.meanSd(rate, 2), Expr.index(GROUP).times(0.5));
        });
        Nuts nuts = Nuts.defaults().chains(2);
        Posterior posterior = nuts.fit(model);

        assertThat(posterior.explain().toString()).contains("non-centre: scaled \"rate\"");
        assertSamePosterior(posterior, nuts.without(Rewrite.values()).fit(model.nonCentre("rate")), "rate", "mu", "sd");
    }

    @Test
    void nealsFunnelIsSampledToItsNeck() {
        Posterior posterior = Nuts.defaults()
                .fit(Model.of(m -> m.sample(
                        "x",
                        Normal.meanSd(
                                0, m.sample("v", Normal.meanSd(0, 3)).times(0.5).exp()),
                        GROUP)));
        // The 5% point of 4000 independent draws has an sd of 0.1.
        assertThat(posterior.draws("v").quantile(0.05).get()).isCloseTo(-3 * 1.645, within(0.5));
        assertThat(posterior.warnings()).isEmpty();
    }
}
