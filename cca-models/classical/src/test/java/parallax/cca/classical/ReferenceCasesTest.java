package parallax.cca.classical;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Fixtures;
import parallax.cca.Table;
import parallax.cca.Views;
import parallax.cca.classical.internal.ClassicalEstimators;
import parallax.cca.linear.LinearFit;
import parallax.cca.ppca.PpcaFit;
import parallax.cca.robust.RobustFit;
import parallax.numerics.internal.Vectors;

/** Runs the cases of expected.json, which the README beside it describes. */
class ReferenceCasesTest {
    private static final Map<String, String> METHODS = Map.of(
            "StochasticCCAEY", "stochastic-ccaey",
            "ElasticNetCCA", "elastic-net",
            "MultiTaskElasticNetCCA", "multitask-elastic-net",
            "OrthogonalMatchingPursuitCCA", "omp",
            "ProjectionPursuitCCA", "projection-pursuit");

    @TestFactory
    Stream<DynamicTest> everyCaseHolds() throws IOException {
        JsonNode expected = new ObjectMapper()
                .readTree(Fixtures.referenceFile("expected.json").toFile());
        assertThat(expected.get("cases")).hasSize(55);
        return expected.get("cases")
                .valueStream()
                .map(c -> DynamicTest.dynamicTest(
                        c.get("id").asText(),
                        () -> run(
                                c,
                                expected.at("/datasets/" + c.get("data").asText() + "/badRows")
                                        .asInt())));
    }

    private static void run(JsonNode testCase, int badRows) {
        String name = testCase.get("estimator").asText();
        String method =
                METHODS.getOrDefault(name, name.replaceFirst("(?<=..)CCA$", "").toLowerCase(Locale.ROOT));
        Estimator<?> estimator = ClassicalEstimators.named(method);
        // The reference lets BIC choose among all features.
        estimator = method.equals("sar") ? estimator.with("maxFeatures", "1000") : estimator;
        for (Map.Entry<String, JsonNode> option : testCase.get("options").properties()) {
            estimator =
                    estimator.with(option.getKey(), option.getValue().toString().replaceAll("[\\[\\]\"]", ""));
        }
        Views all = Fixtures.reference(testCase.get("data").asText());
        Views views = method.equals("ppca") ? Views.of(all.get(0)) : all;
        FittedModel fit = estimator.fit(views);
        for (JsonNode check : testCase.get("checks")) {
            double[] actual = quantity(check.get("quantity").asText(), fit, views, badRows);
            double[] expected = flattened(check.get("value")).toArray();
            double tolerance = check.get("tolerance").asDouble();
            String description =
                    testCase.get("id").asText() + " " + check.get("quantity").asText();
            switch (check.get("check").asText()) {
                case "atMost" -> assertThat(actual[0]).as(description).isLessThanOrEqualTo(expected[0] + tolerance);
                case "atLeast" -> assertThat(actual[0]).as(description).isGreaterThanOrEqualTo(expected[0] - tolerance);
                default -> assertThat(actual).as(description).containsExactly(expected, within(tolerance));
            }
        }
    }

    private static double[] quantity(String name, FittedModel fit, Views views, int badRows) {
        return switch (name) {
            case "score" -> fit.score(views);
            case "holdoutScore" -> fit.score(Fixtures.reference("holdout"));
            case "weights" -> byView(fit, view -> fit.weights(view).toMatrix().data);
            case "loadings" -> byView(fit, view -> fit.loadings(views, view).toMatrix().data);
            case "firstRowScores" ->
                byView(fit, view -> fit.transform(views).view(view).row("1"));
            case "support" -> byView(fit, view -> support(fit, view));
            case "supportSize" -> byView(fit, view -> new double[] {support(fit, view).length});
            case "eigenvalues" -> fit instanceof PpcaFit ppca ? ppca.eigenvalues() : ((LinearFit) fit).eigenvalues();
            default -> new double[] {figure(name, fit, views, badRows)};
        };
    }

    private static double figure(String name, FittedModel fit, Views views, int badRows) {
        double[] rows = fit instanceof RobustFit robust ? robust.rowWeights().column(0) : new double[0];
        return switch (name) {
            case "objective" -> ((LinearFit) fit).objective().orElseThrow();
            case "sigma2" -> ((PpcaFit) fit).distribution().sigma2();
            case "meanLogDensity" -> ((PpcaFit) fit).logLikelihood(views);
            case "inlierCount" -> ((RobustFit) fit).inliers().size();
            case "badRowsKept" -> Arrays.stream(rows, 0, badRows).average().orElseThrow();
            case "goodRowsKept" ->
                Arrays.stream(rows, badRows, rows.length).average().orElseThrow();
            case "badRowWeightMax" -> Arrays.stream(rows, 0, badRows).max().orElseThrow();
            default -> throw new AssertionError("Unknown quantity " + name);
        };
    }

    private static double[] support(FittedModel fit, String view) {
        Table weights = fit.weights(view);
        List<String> features = weights.rowLabels();
        return IntStream.range(0, features.size())
                .filter(j -> Vectors.maxAbs(weights.row(features.get(j))) > 0)
                .asDoubleStream()
                .toArray();
    }

    private static double[] byView(FittedModel fit, Function<String, double[]> values) {
        return fit.viewNames().stream()
                .map(values)
                .flatMapToDouble(Arrays::stream)
                .toArray();
    }

    private static DoubleStream flattened(JsonNode node) {
        return node.isArray()
                ? node.valueStream().flatMapToDouble(ReferenceCasesTest::flattened)
                : DoubleStream.of(node.asDouble());
    }
}
