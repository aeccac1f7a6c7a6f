package parallax.cca.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.cca.Estimator;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.analysis.Analysis;
import parallax.cca.analysis.CrossValidation;
import parallax.cca.analysis.Grid;
import parallax.cca.analysis.Tuning;
import parallax.cca.bayesian.ArdFit;
import parallax.cca.bayesian.BayesianFit;
import parallax.cca.bayesian.Gfa;
import parallax.cca.bayesian.InferenceEngine;
import parallax.cca.bayesian.ProbabilisticCca;
import parallax.cca.bayesian.VariationalBayesCca;
import parallax.cca.bayesian.submodel.LoadingPrior;
import parallax.cca.linear.Cca;
import parallax.cca.linear.Pls;
import parallax.cca.linear.RidgeCca;
import parallax.cca.ppca.ProbabilisticPca;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.statistics.Statistics;
import parallax.posterior.Draws;

class AnalysisReportTest {
    @TempDir
    private Path directory;

    private String html = "";

    private String write(Analysis analysis) throws IOException {
        AnalysisReport.of(analysis).write(directory.resolve("report.html"));
        html = Files.readString(directory.resolve("report.html"));
        return html.substring(html.indexOf("<body>"), html.indexOf("<footer>"));
    }

    private String between(String start, String end) {
        assertThat(html.contains(start)).as(start).isTrue();
        int from = html.indexOf(start) + start.length();
        return html.substring(from, html.indexOf(end, from));
    }

    /** The description of the first chart with this title. */
    private JsonNode chart(String title) throws IOException {
        return new ObjectMapper()
                .readTree(between(
                        "<figcaption>" + title
                                + "</figcaption>\n<div class=\"chart\"><script type=\"application/json\">",
                        "</script>"));
    }

    /** Decodes doubles, or 16-bit integers that count units of the last decimal. */
    private double[] numbers(JsonNode reference) {
        String encoded = between("id=\"series\">", "</script>")
                .lines()
                .toList()
                .get(reference.get("series").asInt());
        ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(encoded)).order(ByteOrder.LITTLE_ENDIAN);
        if (reference.has("decimals")) {
            double scale = Math.pow(10, reference.get("decimals").asInt());
            return DoubleStream.generate(() -> bytes.getShort() / scale)
                    .limit(bytes.capacity() / 2)
                    .toArray();
        }
        return DoubleStream.generate(bytes::getDouble)
                .limit(bytes.capacity() / 8)
                .toArray();
    }

    @Test
    void theFindingsStateWhatWasPlanted() throws IOException {
        Analysis analysis = Study.of("", 200, 0.05, 12, 12)
                .fit(Gfa.defaults().latentDimensions(6).standardize(true));
        assertThat(write(analysis))
                .contains("kept 3 of 6 factors: 1 shared between views, 1 private to a and 1 private to b.")
                .containsPattern("Factor 1 follows the label group, which accounts for (7[89]|8\\d)% of its variance")
                .contains("Of 200 samples, 5 lack b. The fit used them all.")
                .doesNotContain("the label noise", "the label unique");
        assertThat(numbers(chart("Variance explained").at("/values/1")))
                .containsExactly(analysis.fit().varianceExplained(analysis.views(), "b"));
        assertThat(chart("Variance explained").get("muted")).hasSize(2);
        double[] stripe =
                numbers(chart("Who has what: blue is known, grey is missing").at("/values/1"));
        assertThat(Arrays.copyOfRange(stripe, 195, 200)).containsOnly(0);
    }

    static Stream<Estimator<?>> bayesianEngines() {
        return Stream.of(
                Gfa.defaults().latentDimensions(4).standardize(true).noise(Gfa.NoisePrecision.PER_FEATURE),
                VariationalBayesCca.defaults().latentDimensions(4).engine(InferenceEngine.SVI),
                ProbabilisticCca.defaults().chains(2).warmup(150).draws(200));
    }

    @ParameterizedTest
    @MethodSource("bayesianEngines")
    void theTopFeatureIsFoundWhateverItsUnitAndHasItsPosteriorInterval(Estimator<?> estimator) throws IOException {
        Study study = Study.of("", 150, 0, 7, 6);
        View plain = study.views().get("a");
        double[][] rows = new double[150][];
        Arrays.setAll(
                rows,
                i -> IntStream.range(-1, 7)
                        .mapToDouble(j -> j < 0 ? 4 : plain.get(i, j))
                        .toArray());
        List<String> features = Stream.concat(Stream.of("constant"), plain.featureNames().stream())
                .toList();
        Analysis analysis = new Study(
                        Views.of(
                                View.of("a", plain.ids(), features, rows),
                                study.views().get("b")),
                        study.labels())
                .fit(estimator);
        write(analysis);
        assertThat(chart("Factor 1: a").at("/names/0").asText()).isEqualTo("f0");
        assertThat(chart("Factor 1: a").get("names").toString()).doesNotContain("constant");
        Draws weights = ((BayesianFit) analysis.fit()).posterior().draws("W_a");
        double sd = Math.sqrt(Statistics.variance(
                IntStream.range(0, 150).mapToDouble(i -> plain.get(i, 0)).toArray()));
        // A quantile of 1000 draws has an error of 0.07 sd, and a divisor of n or of n - 1 moves it by 0.3%.
        double error = 0.25 * weights.sd().cell(0) / sd + 0.004;
        assertThat(numbers(chart("Factor 1: a").at("/bars/0/low"))[0])
                .isCloseTo(weights.quantile(0.05).cell(0) / sd, within(error));
        assertThat(numbers(chart("Factor 1: a").at("/bars/0/high"))[0])
                .isCloseTo(weights.quantile(0.95).cell(0) / sd, within(error));
    }

    @Test
    void theTuningCurveHoldsEachTrialInOrder() throws IOException {
        Study study = Study.of("", 40, 0, 6, 5);
        Tuning<?> tuning =
                CrossValidation.defaults().tune(RidgeCca.defaults(), Grid.of("c", 0.9, 0.001, 0.1), study.views());
        assertThat(write(study.fit(tuning.estimator()).with(tuning)))
                .contains("chose c = " + tuning.best().setting().get("c") + " among 3 settings");
        JsonNode curve = chart("Held-out correlation");
        assertThat(curve.get("xLog").asBoolean()).isTrue();
        assertThat(numbers(curve.at("/layers/0/x"))).containsExactly(0.001, 0.1, 0.9);
        assertThat(numbers(curve.at("/layers/0/y")))
                .containsExactly(IntStream.of(1, 2, 0)
                        .mapToDouble(i -> tuning.trials().get(i).mean())
                        .toArray());
    }

    @Test
    void theConfusionMatrixHasTheHeldOutCountsWithActualClassesInRows() throws IOException {
        Study study = Study.of("", 40, 0, 6);
        // Five samples are mislabelled in one direction, so the matrix is not symmetric.
        List<String> classes = IntStream.range(0, 40)
                .mapToObj(i -> i % 2 == 0 || i % 8 == 1 ? "high" : "low")
                .toList();
        Views views =
                study.views().withOutcome(SampleTable.of(study.views().ids()).withCategories("class", classes));
        Analysis analysis = Analysis.of(Pls.defaults().fit(views), views)
                .with(CrossValidation.defaults().evaluate(Pls.defaults(), views));
        write(analysis);
        JsonNode matrix = chart("Confusion matrix of class in held-out samples");
        assertThat(matrix.at("/rows/0").asText()).isEqualTo("high");
        double[] high = numbers(matrix.at("/values/0"));
        assertThat(high)
                .containsExactly(analysis.outputs().tables().get("confusion").row("high"));
        assertThat(high[0] + high[1]).isEqualTo(25);
        assertThat(numbers(chart("Held-out error rate in each class of class").at("/bars/0/values"))[0])
                .isCloseTo(high[1] / 25, within(1e-12));
    }

    @Test
    void eachGroupHasItsOwnVarianceAndCurveAndTheTableHasInclusionProbabilities() throws IOException {
        Study study = Study.of("", 40, 0, 5, 4);
        SampleTable table = SampleTable.of(study.views().ids());
        Views views = study.views()
                .withSampleGroups(table.withCategories(
                        "site",
                        IntStream.range(0, 40).mapToObj(i -> i < 16 ? "x" : "y").toList()))
                .withCoordinates(table.withNumbers(
                        "day", IntStream.range(0, 40).asDoubleStream().toArray()));
        ArdFit fit = Gfa.defaults()
                .latentDimensions(1)
                .standardize(true)
                .loadingPrior(LoadingPrior.SPIKE_AND_SLAB)
                .basisSize(12)
                .maxIter(10)
                .fit(views);
        Analysis analysis = Analysis.of(fit, views);
        write(analysis);
        assertThat(numbers(chart("Variance explained by group: a").at("/values/1")))
                .containsExactly(fit.varianceExplainedByGroup("a").row("y"));
        JsonNode layers = chart("Factor 1 along day:" + between("Factor 1 along day:", "<"))
                .get("layers");
        assertThat(layers.at("/3/name").asText()).isEqualTo("y");
        assertThat(numbers(layers.at("/3/x"))).hasSize(24).startsWith(16);
        assertThat(numbers(layers.at("/4/y")))
                .startsWith(analysis.outputs().tables().get("factor_curves").row("y/1")[1]);
        assertThat(numbers(chart("All 9 features").at("/sheets/2/columns/0/values")))
                .endsWith(fit.inclusionProbabilities("b").orElseThrow().column(0), within(0.0005));
    }

    @Test
    void theHeatMapOfASingleSparseViewHasTheStandardisedValuesOfTheTopFeature() throws IOException {
        View dense = Study.of("", 30, 0, 6).views().get("a");
        Views views = Views.of(View.wrap("a", dense.ids(), dense.featureNames(), SparseRows.of(dense.values())));
        write(Analysis.of(ProbabilisticPca.defaults().fit(views), views));
        JsonNode map = chart("Top features");
        int feature = dense.featureNames().indexOf(map.at("/rows/0").asText());
        double[] values =
                IntStream.range(0, 30).mapToDouble(i -> dense.get(i, feature)).toArray();
        double[] expected = Arrays.stream(values)
                .map(value -> (value - Statistics.mean(values)) / Math.sqrt(Statistics.variance(values)))
                .toArray();
        assertThat(numbers(map.at("/values/0"))).containsExactly(expected, within(0.005));
    }

    @Test
    void pureNoiseIsReportedAsSuch() throws IOException {
        Random random = new Random(1);
        Supplier<double[][]> noise = () -> Stream.generate(() ->
                        DoubleStream.generate(random::nextGaussian).limit(8).toArray())
                .limit(100)
                .toArray(double[][]::new);
        Views views = Views.of(noise.get(), noise.get());
        assertThat(write(Analysis.of(Gfa.defaults().latentDimensions(3).fit(views), views)))
                .contains("No factor was kept", "class=\"warnings\"")
                .doesNotContain(">Samples</h2>");
    }

    @Test
    void wideAndTallDataGiveSmallFiles() throws IOException {
        write(Study.of("", 200, 0, 5000, 2000, 500)
                .fit(Gfa.defaults().latentDimensions(8).standardize(true)));
        assertThat(html.length()).isLessThan(1_500_000);
        assertThat(write(Study.of("", 20_000, 0, 30, 30).fit(Cca.defaults().latentDimensions(30))))
                .contains("A random 2,000 of them", "Only the first 24");
        assertThat(html.length()).isLessThan(3_000_000);
    }
}
