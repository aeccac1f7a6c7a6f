package parallax.inference.gibbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.BadInputException;
import parallax.alignment.Procrustes;
import parallax.distribution.Bernoulli;
import parallax.distribution.Binomial;
import parallax.distribution.Categorical;
import parallax.distribution.Exponential;
import parallax.distribution.Flat;
import parallax.distribution.Gamma;
import parallax.distribution.Mixture;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.inference.nuts.Checkpoint;
import parallax.inference.nuts.Nuts;
import parallax.io.PosteriorFile;
import parallax.model.Model;
import parallax.posterior.ChainRun;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

class GibbsTest {
    private static final Gibbs SHORT = Gibbs.defaults().chains(2).warmup(100).draws(1000);
    private static final Dim ROW = Dim.of("row", 30);
    private static final Dim FEATURE = Dim.of("feature", 5);
    private static final Dim FACTOR = Dim.of("factor", 2);

    private final Random random = new Random(1);

    private Expr drawNormal(Dim... dims) {
        return Expr.of(Tensor.generate(Shape.of(dims), cell -> random.nextGaussian()));
    }

    private static void assertMean(Draws draws, int cell, double expected) {
        assertThat(draws.mean().cell(cell))
                .isCloseTo(expected, within(4 * draws.convergence(cell).mcseMean()));
    }

    private static void assertSameMeans(Draws actual, Draws expected) {
        for (int cell = 0; cell < actual.shape().size(); cell++) {
            double error = Math.hypot(
                    actual.convergence(cell).mcseMean(),
                    expected.convergence(cell).mcseMean());
            assertThat(actual.mean().cell(cell)).isCloseTo(expected.mean().cell(cell), within(4 * error));
        }
    }

    @Test
    void crossedEffectsWithMissingCellsAndWeightsAreOneExactBlock() {
        Dim group = Dim.of("group", 20);
        Expr groupOfRow = drawNormal(ROW).sigmoid().times(group.size()).floor();
        Expr featureOfRow = drawNormal(ROW).sigmoid().times(FEATURE.size()).floor();
        Expr present = drawNormal(ROW).lessThan(1);
        Expr weights = drawNormal(ROW).exp();
        Expr y = drawNormal(ROW).plus(3);
        Posterior posterior = SHORT.fit(Model.of(m -> {
            Expr mean = m.sample("mu", Normal.meanSd(0, 2))
                    .plus(m.sample("a", Normal.standard(), group).take(group, groupOfRow))
                    .plus(m.sample("b", Normal.standard(), FEATURE).take(FEATURE, featureOfRow));
            m.scale(weights).observe("y", Normal.meanSd(mean, 1), Expr.where(present, y, Expr.of(Double.NaN)));
        }));

        UnaryOperator<Expr> isSame = index -> index.equalTo(index.rename(ROW, ROW.twin()));
        Expr noise = Expr.where(present, weights.reciprocal(), Expr.of(1e12));
        Expr covariance = isSame.apply(groupOfRow)
                .plus(isSame.apply(featureOfRow))
                .plus(4)
                .plus(LinearAlgebra.diagonalMatrix(noise, ROW));
        Expr solved = LinearAlgebra.solvePositiveDefinite(covariance, y, ROW);
        double variance = 4
                - 16
                        * LinearAlgebra.solvePositiveDefinite(covariance, Expr.fill(1, Shape.of(ROW)), ROW)
                                .sum()
                                .value()
                                .get();
        double mean = 4 * solved.sum().value().get();
        assertThat(posterior.explain().toString()).contains("\"a\", \"b\", \"mu\" jointly");
        assertMean(posterior.draws("mu"), 0, mean);
        assertMean(posterior.draws(posterior.site("mu").minus(mean).square()), 0, variance);
        assertMean(
                posterior.draws("a"),
                10,
                solved.sumByGroup(group, groupOfRow).value().cell(10));
        assertThat(posterior.diagnostics().minBulkEss()).isGreaterThan(1400);
    }

    @Test
    void inclusionProbabilitiesOfCorrelatedPredictorsMatchEnumeration() {
        Dim response = Dim.of("response", 2);
        Expr x = drawNormal(ROW, FEATURE).times(0.3).plus(drawNormal(ROW));
        Expr y = x.at(FEATURE, 0).times(0.8).plus(drawNormal(ROW, response));
        Posterior posterior = SHORT.fit(Model.of(m -> {
            Expr included = m.sample("included", Bernoulli.probability(0.5), FEATURE);
            Expr slab = m.sample("slab", Normal.meanSd(0, 2), response, FEATURE);
            m.observe("y", Normal.meanSd(x.dot(included.times(slab), FEATURE), 1), y);
        }));

        Dim subset = Dim.of("subset", 1 << FEATURE.size());
        Expr shifted = Expr.index(subset)
                .dividedBy(Expr.of(2).pow(Expr.index(FEATURE)))
                .floor();
        Expr bits = shifted.minus(shifted.times(0.5).floor().times(2));
        Expr covariance =
                LinearAlgebra.gram(x.times(bits).times(2), ROW, FEATURE).plus(LinearAlgebra.identity(ROW));
        Expr weights = MultivariateNormal.meanCovariance(0, covariance, ROW)
                .logDensity(y)
                .sum(response)
                .softmax(subset);
        for (int feature = 0; feature < FEATURE.size(); feature++) {
            assertMean(
                    posterior.draws("included"),
                    feature,
                    weights.dot(bits, subset).value().cell(feature));
        }
    }

    private static Model createFactorModel(Expr table, boolean isCentred) {
        return Model.of(m -> {
            Dim row = table.shape().get(0);
            Expr z = m.sample("z", Normal.standard(), row, FACTOR);
            Expr w = m.sample("W", Normal.standard(), FEATURE, FACTOR);
            Expr tau = m.sample("tau", Gamma.shapeRate(4, 2));
            if (isCentred) {
                m.removeDegreesOfFreedom(row, 1);
            }
            Expr mean = isCentred ? Expr.of(0) : m.sample("mu", Normal.meanSd(0, 100), FEATURE);
            m.observe(
                    "y",
                    Normal.meanPrecision(z.dot(w, FACTOR).plus(mean), tau),
                    isCentred ? table.minus(table.mean(row)) : table);
            m.deterministic(
                    "invariants",
                    Expr.stack(
                            m.dim("invariant", 3),
                            tau,
                            w.square().sum(),
                            w.at(FEATURE, 0).dot(w.at(FEATURE, 1), FACTOR)));
        });
    }

    private Expr drawTable(Dim row) {
        return drawNormal(row, FACTOR)
                .dot(drawNormal(FEATURE, FACTOR), FACTOR)
                .plus(drawNormal(row, FEATURE))
                .plus(2);
    }

    /** A flat intercept takes one degree of freedom, so centring is the same model. */
    @ParameterizedTest
    @ValueSource(ints = {4, 30})
    void compressedResidualsGiveThePosteriorOfTheRowsWithAnIntercept(int rowCount) {
        Expr table = drawTable(Dim.of("row", rowCount));
        Posterior rows = SHORT.without(Rewrite.COMPRESS).fit(createFactorModel(table, false));
        Posterior residuals = SHORT.fit(createFactorModel(table, true));
        assertThat(rows.explain().applied(Rewrite.COMPRESS)).isFalse();
        assertThat(residuals.explain().applied(Rewrite.COMPRESS)).isTrue();
        assertSameMeans(residuals.draws("invariants"), rows.draws("invariants"));
    }

    @Test
    void aFactorModelConvergesWithoutStoringItsScoresAndCanBeSaved(@TempDir Path directory) throws IOException {
        Expr table = drawTable(ROW);
        Model model = createFactorModel(table, false);
        Posterior posterior = SHORT.fit(model);
        assertThat(posterior.explain().applied(Rewrite.COMPRESS)).isTrue();
        Function<Posterior, Draws> drawFittedRow = fit ->
                fit.draws(fit.site("z").at(ROW, 0).dot(fit.site("W"), FACTOR).plus(fit.site("mu")));
        assertSameMeans(
                drawFittedRow.apply(posterior),
                drawFittedRow.apply(SHORT.without(Rewrite.COMPRESS).fit(model)));
        assertThat(Procrustes.defaults()
                        .align(posterior)
                        .listing(List.of("W", "mu", "tau"))
                        .diagnostics()
                        .minBulkEss())
                .isGreaterThan(200);

        Path file = directory.resolve("fit.parallax");
        PosteriorFile.save(posterior, file);
        Posterior loaded = PosteriorFile.load(file);
        assertThat(loaded.mean("z")).isEqualTo(posterior.mean("z"));
        assertThat(loaded.explain()).isEqualTo(posterior.explain());
        assertThat(((ChainRun) loaded.run()).isHamiltonian()).isFalse();
    }

    @Test
    void rowsWithSwitchedLatentsAreNotCompressed() {
        Expr y = drawNormal(ROW).times(1.5);
        Posterior posterior = SHORT.fit(Model.of(m -> m.observe(
                "y",
                Normal.meanSd(
                        m.sample("on", Bernoulli.probability(0.02)).times(m.sample("effect", Normal.standard(), ROW)),
                        1),
                y)));
        Expr logBayesFactor = Normal.meanVariance(0, 2)
                .logDensity(y)
                .minus(Normal.standard().logDensity(y))
                .sum();
        assertThat(posterior.explain().toString()).contains("their latents are switched");
        assertMean(
                posterior.draws("on"),
                0,
                logBayesFactor.plus(Math.log(0.02 / 0.98)).sigmoid().value().get());
    }

    private Model createScaleModel() {
        Expr y = drawNormal(ROW);
        return Model.of(m -> m.observe(
                "y", Normal.meanSd(m.sample("mu", Normal.standard()), m.sample("sd", Exponential.rate(1))), y));
    }

    @Test
    void onlyTheNonConjugateSiteMovesByNutsAndThreadsChangeNothing() {
        Model model = createScaleModel();
        Gibbs engine = SHORT.draws(20).seed(3);
        AtomicLong remaining = new AtomicLong(-1);
        Posterior posterior = engine.threads(1).fit(model, (done, total) -> remaining.set(total - done));
        assertThat(remaining).hasValue(0);
        assertThat(posterior.explain().toString())
                .contains("\"mu\" from a normal conditional", "update: \"sd\" by NUTS");
        assertThat(engine.threads(2).fit(model).draws("sd").values())
                .isEqualTo(posterior.draws("sd").values());
        assertThat(engine.seed(4).fit(model).draws("sd").values())
                .isNotEqualTo(posterior.draws("sd").values());
    }

    @Test
    void nutsContinuesFromTheCheckpointOfAGibbsRun() {
        Model model = createScaleModel();
        Posterior posterior = SHORT.fit(model);
        assertSameMeans(
                Nuts.defaults().continuing(Checkpoint.of(posterior)).fit(model).draws("sd"), posterior.draws("sd"));
    }

    @Test
    void initialValuesChooseTheMode() {
        Expr y = drawNormal(ROW).plus(Expr.index(ROW).lessThan(15).times(20));
        Model mixture = Model.of(m -> m.observe(
                "y",
                Mixture.of(
                        Categorical.logits(Expr.of(0), FACTOR),
                        Normal.meanSd(m.sample("mean", Normal.meanSd(0, 30), FACTOR), 1)),
                y));
        for (double[] start : new double[][] {{0, 20}, {20, 0}}) {
            Posterior posterior = SHORT.draws(20)
                    .startingAt(Map.of("mean", Tensor.of(start, FACTOR)))
                    .fit(mixture);
            assertThat(posterior.mean("mean").toArray()).containsExactly(start, within(1.0));
        }
    }

    @Test
    void anInterruptionEndsTheFit() {
        Model model = createScaleModel();
        assertThatThrownBy(() -> SHORT.threads(1)
                        .fit(model, (done, total) -> Thread.currentThread().interrupt()))
                .isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void badInputIsRefusedWithItsCause() {
        Expr y = drawNormal(ROW);
        assertRefused(createScaleModel().subsample("row", 5), "\"row\" is subsampled, and Gibbs");
        assertRefused(
                Model.of(m ->
                        m.observe("y", Normal.meanSd(m.sample("count", Binomial.trialsProbability(5, 0.5)), 1), y)),
                "No Gibbs update for \"count\"");
        assertRefused(Model.of(m -> m.sample("unused", Flat.real())), "The draw of \"unused\" is not finite");
        assertThatThrownBy(() -> SHORT.startingAt(Map.of("sd", Tensor.of(-1))).fit(createScaleModel()))
                .hasMessageContaining("\"sd\" cannot start");
        assertThatThrownBy(() -> SHORT.thinning(0)).hasMessageContaining("`thinning` must be at least 1");
    }

    private static void assertRefused(Model model, String cause) {
        assertThatThrownBy(() -> SHORT.fit(model))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
    }
}
