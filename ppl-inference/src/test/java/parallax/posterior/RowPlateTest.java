package parallax.posterior;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.inference.Regression.logNormal;
import static parallax.rewrite.Fixtures.noise;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.BadInputException;
import parallax.comparison.Comparison;
import parallax.comparison.Elpd;
import parallax.distribution.HalfNormal;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.inference.Prior;
import parallax.inference.mode.LaplaceApproximation;
import parallax.model.Model;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Predictions and cross-validation of tables whose rows are not their first dimension. */
class RowPlateTest {
    private static final Dim GENE = Dim.of("gene", 6);
    private static final Dim FACTOR = Dim.of("factor", 2);
    private static final Expr MEANS = Expr.index(GENE).times(-14).plus(50);
    private static final LaplaceApproximation EXACT =
            LaplaceApproximation.defaults().draws(2000);

    private static Expr createTable(Dim... dims) {
        return noise(new Random(1), dims).plus(MEANS);
    }

    private static Model createGeneModel(Expr y) {
        return Model.of(m -> m.observe("y", Normal.meanSd(m.sample("mu", Normal.meanSd(0, 100), GENE), 1), y));
    }

    /** The genes' means have a learnt location, so the structure would suit subjects in time as well. */
    private static Model createHierarchicalModel(Expr y) {
        return Model.of(m -> m.observe(
                "y",
                Normal.meanSd(m.sample("mu", Normal.meanSd(m.sample("centre", Normal.meanSd(0, 100)), 30), GENE), 1),
                y));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 6, 30})
    void newSamplesKeepTheMeansOfGenes(int newSampleCount) {
        Dim sample = Dim.of("sample", 6);
        Expr y = createTable(GENE, sample);
        Posterior predicted = EXACT.fit(createGeneModel(y))
                .predict(createGeneModel(Expr.fill(Double.NaN, Shape.of(GENE, Dim.of("sample", newSampleCount)))));
        Expr actual = Expr.of(predicted.predictive("y").mean());
        assertThat(actual.mean(actual.shape().get(1)).value().toArray())
                .containsExactly(y.mean(sample).value().toArray(), within(4.5 * Math.sqrt(7.0 / 6 / 2000)));
        assertThat(predicted.warnings()).isEmpty();
    }

    @Test
    void leaveOneOutLeavesOutASample() {
        Dim sample = Dim.of("sample", 30);
        Expr y = createTable(GENE, sample);
        // Under an almost flat prior, the other samples predict one with their mean and a variance of 1 + 1 / 29.
        Expr expected = Normal.meanVariance(y.sum(sample).minus(y).dividedBy(29), 30.0 / 29)
                .logDensity(y)
                .sum(GENE);
        Elpd loo = Elpd.loo(EXACT.fit(createGeneModel(y)));
        assertThat(loo.pointwise().shape()).isEqualTo(Shape.of(sample));
        assertThat(loo.pointwise().toArray()).containsExactly(expected.value().toArray(), within(0.1));
        assertThat(loo.warnings()).isEmpty();
    }

    @Test
    void viewsHaveOneLikelihoodInEveryOrientation() {
        Dim sample = Dim.of("sample", 6);
        Dim lipid = Dim.of("lipid", 40);
        Function<List<Shape>, double[]> computeLikelihood = layouts -> Prior.defaults()
                .draws(1)
                .fit(Model.of(m -> {
                    Expr z = m.sample("z", Normal.standard(), sample, FACTOR);
                    for (Shape layout : layouts) {
                        Dim feature = layout.without(sample).get(0);
                        Expr w = m.sample("W " + feature, Normal.standard(), feature, FACTOR);
                        Tensor y = noise(new Random(2), sample, feature).value();
                        m.observe("y " + feature, Normal.meanSd(z.dot(w, FACTOR), 1), Expr.of(y.arranged(layout)));
                    }
                }))
                .logLikelihood()
                .mean()
                .toArray();
        double[] expected = computeLikelihood.apply(List.of(Shape.of(sample, GENE), Shape.of(sample, lipid)));
        for (Shape lipids : List.of(Shape.of(sample, lipid), Shape.of(lipid, sample))) {
            assertThat(computeLikelihood.apply(List.of(Shape.of(GENE, sample), lipids)))
                    .containsExactly(expected, within(1e-9));
        }
    }

    @Test
    void latentOfEachCellIsIntegratedOutByRowInAWideTable() {
        Dim sample = Dim.of("sample", 2);
        Dim gene = Dim.of("gene", 40);
        Expr y = noise(new Random(3), gene, sample);
        Posterior draws = Prior.defaults().draws(1).fit(Model.of(m -> {
            Expr mean = m.sample("mu", Normal.meanSd(0, 2), gene);
            m.observe("y", Normal.meanSd(m.sample("true", Normal.meanSd(mean, 0.6), gene, sample), 0.8), y);
        }));
        Expr expected =
                Normal.meanSd(Expr.of(draws.mean("mu")), 1).logDensity(y).sum(gene);
        assertThat(draws.logLikelihood().mean().toArray())
                .containsExactly(expected.value().toArray(), within(1e-9));
    }

    @Test
    void latentThatTiesTheRowsTogetherIsKept() {
        Dim time = Dim.of("time", 2);
        Dim sensor = Dim.of("sensor", 1);
        Posterior draws = Prior.defaults().draws(1).fit(Model.of(m -> {
            m.rowPlate(time);
            Expr covariance = LinearAlgebra.identity(time).plus(m.sample("shared", HalfNormal.scale(1)));
            Expr f = m.sample("f", MultivariateNormal.meanCovariance(Expr.of(0), covariance, time), sensor);
            m.observe("y", Normal.meanSd(f, 1), new double[] {1, 2}, time, sensor);
        }));
        assertThat(draws.logLikelihood().mean().get(1))
                .isCloseTo(logNormal(2, draws.mean("f").cell(1), 1), within(1e-10));
    }

    @Test
    void threeWayArrayNeedsItsRowsNamedUnlessOnlyOnePlateIsFreeOfEffects() {
        Dim tissue = Dim.of("tissue", 3);
        Dim sample = Dim.of("sample", 2);
        Expr y = createTable(GENE, tissue, sample);
        Model byTissue =
                Model.of(m -> m.observe("y", Normal.meanSd(m.sample("mu", Normal.meanSd(0, 100), tissue, GENE), 1), y));
        Prior prior = Prior.defaults().draws(1);
        assertThat(prior.fit(byTissue).logLikelihood().shape()).isEqualTo(Shape.of(sample));

        Posterior undecidable = prior.fit(createGeneModel(y));
        assertThatThrownBy(undecidable::logLikelihood)
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("\"tissue\" or \"sample\"", "rowPlate");
        assertThat(prior.fit(createGeneModel(y).rowPlate("sample"))
                        .logLikelihood()
                        .shape())
                .isEqualTo(Shape.of(sample));
        // No latent lies along either, so a prediction does not depend on the choice.
        assertThat(undecidable.predict(createGeneModel(y)).warnings()).isEmpty();
    }

    @Test
    void symmetricStructureIsSettledByTheNewDataOrByADeclaration() {
        Model fitted = createHierarchicalModel(createTable(GENE, Dim.of("sample", 5)));
        Model longer = createHierarchicalModel(createTable(GENE, Dim.of("sample", 7)));
        Posterior fit = EXACT.fit(fitted);
        assertThat(fit.predict(longer).mean("mu")).isEqualTo(fit.mean("mu"));
        assertThat(Elpd.heldOut(fit, longer).pointwise().size()).isEqualTo(7);

        assertThat(fit.predict(fitted).warnings()).singleElement().asString().contains("along \"gene\".", "rowPlate");
        assertThat(Elpd.waic(fit).warnings()).anyMatch(warning -> warning.contains("rowPlate"));

        Posterior declared = EXACT.fit(fitted.rowPlate("sample"));
        assertThat(declared.predict(fitted).mean("mu")).isEqualTo(declared.mean("mu"));
        assertThat(fit.predict(fitted.rowPlate("sample")).mean("mu")).isEqualTo(fit.mean("mu"));
    }

    @Test
    void scoresAlongDifferentPlatesOfASquareTableAreNotCompared() {
        Expr y = createTable(GENE, Dim.of("sample", GENE.size()));
        Elpd bySample = Elpd.waic(EXACT.fit(createGeneModel(y)));
        Elpd byGene = Elpd.waic(EXACT.fit(createHierarchicalModel(y)));
        assertThatThrownBy(() -> Comparison.of(Map.of("fixed", bySample, "hierarchical", byGene)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("gene", "sample", "rowPlate");
    }

    @Test
    void anotherNumberOfGenesIsRefused() {
        Function<Integer, Model> createModel = geneCount -> Model.of(m -> {
            Dim gene = m.dim("gene", geneCount);
            m.observe(
                    "y",
                    Normal.meanSd(m.sample("mu", Normal.meanSd(0, 100), gene), 1),
                    noise(new Random(4), gene, m.dim("sample", 5)));
        });
        assertThatThrownBy(() -> Prior.defaults().fit(createModel.apply(2)).predict(createModel.apply(3)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("\"mu\"", "labels");
    }
}
