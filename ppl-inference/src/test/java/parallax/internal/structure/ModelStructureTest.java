package parallax.internal.structure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.BadInputException;
import parallax.distribution.Autoregression;
import parallax.distribution.Bernoulli;
import parallax.distribution.Distribution;
import parallax.distribution.HalfNormal;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.model.Site;
import parallax.rewrite.Fixtures;
import parallax.tensor.Dim;

class ModelStructureTest {
    private static final Dim FACTOR = Dim.of("factor", 2);

    private static Expr createCounts(Dim... dims) {
        return Fixtures.noise(new Random(1), dims).abs().times(2).floor();
    }

    private static Plates getPlates(Model model, String site) {
        return ModelStructure.of(model.trace())
                .getPlates((Site.Random) model.trace().site(site));
    }

    private static Expr sampleProduct(ModelBuilder m, Dim sample, Dim gene) {
        return m.sample("z", Normal.standard(), sample, FACTOR)
                .dot(m.sample("W", Normal.standard(), gene, FACTOR), FACTOR);
    }

    private static Expr sampleRandomEffect(ModelBuilder m, Dim dim) {
        return m.sample("u", Normal.meanSd(0, m.sample("tau", HalfNormal.scale(1))), dim);
    }

    @ParameterizedTest
    @CsvSource({"9,4", "4,9", "5,5"})
    void rowPlateIsIndependentOfOrderAndSize(int sampleCount, int geneCount) {
        Dim sample = Dim.of("sample", sampleCount);
        Dim gene = Dim.of("gene", geneCount);
        Function<ModelBuilder, Expr> mean = m -> m.sample("mu", Normal.meanSd(0, 10), gene);
        Map<String, Function<ModelBuilder, Distribution>> likelihoods = Map.of(
                "means", m -> Normal.meanSd(mean.apply(m), 1),
                "log rates", m -> Poisson.logRate(mean.apply(m)),
                "factors and means",
                        m -> Normal.meanSd(sampleProduct(m, sample, gene).plus(mean.apply(m)), 1),
                "factors and noise",
                        m -> Normal.meanSd(sampleProduct(m, sample, gene), m.sample("sd", HalfNormal.scale(1), gene)),
                "random intercepts",
                        m -> Normal.meanSd(sampleRandomEffect(m, sample).plus(mean.apply(m)), 1),
                "a latent for each cell",
                        m -> Normal.meanSd(
                                m.sample("e", Normal.meanSd(0, 2), gene, sample).plus(mean.apply(m)), 1),
                "regression", m -> Normal.meanSd(createCounts(sample).times(mean.apply(m)), 1),
                "mixture",
                        m -> Normal.meanSd(
                                mean.apply(m).times(2).plus(m.sample("on", Bernoulli.probability(0.5), sample)), 1),
                "vector events",
                        m -> MultivariateNormal.meanCovariance(
                                sampleRandomEffect(m, gene), LinearAlgebra.identity(gene), gene));
        likelihoods.forEach((name, likelihood) -> {
            for (Expr data : List.of(createCounts(sample, gene), createCounts(gene, sample))) {
                Plates plates = getPlates(Model.of(m -> m.observe("y", likelihood.apply(m), data)), "y");
                assertThat(plates.rows().dims()).as(name).containsExactly(sample);
                assertThat(plates.checkRows()).as(name).isEmpty();
            }
        });
    }

    @Test
    void symmetricStructureDefaultsToTheFirstPlateWithAWarning() {
        Dim subject = Dim.of("subject", 4);
        Dim time = Dim.of("time", 9);
        Map<String, Function<ModelBuilder, Expr>> means = Map.of(
                "hierarchical", m -> sampleRandomEffect(m, subject),
                "non-centred",
                        m -> m.sample("u", Normal.standard(), subject).times(m.sample("tau", HalfNormal.scale(1))),
                "deviations", m -> m.sample("u", Normal.meanSd(0, 2), subject).plus(m.sample("mu", Normal.standard())),
                "crossed", m -> m.sample("ability", Normal.standard(), subject).minus(sampleRandomEffect(m, time)),
                "series", m -> m.sample("level", Autoregression.memoryShockSd(Expr.of(0.5), Expr.of(2), subject)),
                "factors", m -> sampleProduct(m, subject, time));
        means.forEach((name, mean) -> {
            Model model = Model.of(m -> m.observe("y", Normal.meanSd(mean.apply(m), 1), createCounts(subject, time)));
            assertThat(getPlates(model, "y").rows().dims()).as(name).containsExactly(subject);
            assertThat(getPlates(model, "y").checkRows())
                    .as(name)
                    .singleElement()
                    .asString()
                    .contains("\"time\"", "rowPlate");
            for (Model declared : List.of(model.rowPlate("time"), model.subsample("time", 2))) {
                assertThat(getPlates(declared, "y").rows().dims()).as(name).containsExactly(time);
                assertThat(getPlates(declared, "y").checkRows()).as(name).isEmpty();
            }
        });
    }

    @Test
    void standardPriorMarksFeaturesOnlyAgainstALongerPlate() {
        Dim gene = Dim.of("gene", 4);
        Function<Dim, Plates> resolve = sample -> getPlates(
                Model.of(m -> m.observe(
                        "y", Normal.meanSd(m.sample("mu", Normal.standard(), gene), 1), createCounts(gene, sample))),
                "y");
        assertThat(resolve.apply(Dim.of("sample", 9)).candidates()).containsExactly(Dim.of("sample", 9));
        assertThat(resolve.apply(Dim.of("sample", 4)).candidates()).hasSize(2);
    }

    @Test
    void viewsShareTheirScoresInAnyOrientation() {
        Dim sample = Dim.of("sample", 4);
        Dim gene = Dim.of("gene", 9);
        Dim lipid = Dim.of("lipid", 4);
        for (Expr lipids : List.of(createCounts(sample, lipid), createCounts(lipid, sample))) {
            Model model = Model.of(m -> {
                Expr w = m.sample("a", Normal.standard(), FACTOR, gene);
                Expr z = m.sample("b", Normal.standard(), FACTOR, sample);
                m.observe("genes", Poisson.logRate(w.dot(z, FACTOR)), createCounts(gene, sample));
                m.observe(
                        "lipids",
                        Normal.meanSd(
                                z.times(m.sample("c", Normal.standard(), lipid, FACTOR))
                                        .sum(FACTOR),
                                1),
                        lipids);
            });
            ModelStructure structure = ModelStructure.of(model.trace());
            assertThat(ModelStructure.of(model.trace())).isSameAs(structure);
            assertThat(structure.findLocalLatents(structure.getData())).isEqualTo(Map.of("b", sample));
            assertThat(structure.getBilinearForms()).singleElement().satisfies(form -> {
                assertThat(form.scores().name()).isEqualTo("b");
                assertThat(form.factor()).isEqualTo(FACTOR);
                assertThat(form.tables())
                        .extracting(table -> table.loadings().name())
                        .containsExactly("a", "c");
            });
        }
    }

    @Test
    void groupsThatShareTheirFeaturesHaveRowsOfTheirOwn() {
        Dim gene = Dim.of("gene", 9);
        Dim control = Dim.of("control", 3);
        Dim treated = Dim.of("treated", 4);
        Model model = Model.of(m -> {
            Expr w = m.sample("W", Normal.standard(), gene, FACTOR);
            Expr mean = m.sample("mu", Normal.meanSd(0, 10), gene);
            for (Dim row : List.of(control, treated)) {
                Expr z = m.sample("z " + row.name(), Normal.standard(), row, FACTOR);
                m.observe(row.name(), Normal.meanSd(z.dot(w, FACTOR).plus(mean), 1), createCounts(gene, row));
            }
        });
        ModelStructure structure = ModelStructure.of(model.trace());
        assertThat(structure.findLocalLatents(structure.getData()))
                .isEqualTo(Map.of("z control", control, "z treated", treated));
    }

    @Test
    void conflictingDefaultsAreUndecidable() {
        Dim first = Dim.of("first", 3);
        Dim second = Dim.of("second", 3);
        Model model = Model.of(m -> {
            m.observe("a", Normal.standard(), createCounts(first, second));
            m.observe("b", Normal.standard(), createCounts(second, first));
        });
        assertThatThrownBy(getPlates(model, "a")::checkRows)
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("\"first\" or \"second\"", "rowPlate");
        assertThat(getPlates(model.rowPlate("second"), "a").checkRows()).isEmpty();
        assertThatThrownBy(() -> model.rowPlate("third"))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("\"third\"");
    }
}
