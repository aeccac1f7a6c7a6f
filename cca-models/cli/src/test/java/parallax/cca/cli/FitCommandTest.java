package parallax.cca.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.cca.Estimator;
import parallax.cca.io.Estimators;

class FitCommandTest {
    private static final String DATA = "../classical/src/test/resources/reference/";
    private static final String TALL = "a=" + DATA + "tall_1.csv " + DATA + "tall_2.csv";

    @TempDir
    Path directory;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private int run(String line) {
        List<String> arguments = Stream.of(line.split(" "))
                .map(word -> word.equals("DIR") ? directory.toString() : word)
                .toList();
        return Main.run(arguments, new PrintWriter(out), new PrintWriter(err));
    }

    private JsonNode summary() throws IOException {
        return new ObjectMapper().readTree(directory.resolve("summary.json").toFile());
    }

    @Test
    void writesTheTablesAndTheSummary() throws IOException {
        assertThat(run("fit cca " + TALL + " -k 2 --seed 7 --standardize --out DIR"))
                .isZero();
        assertThat(err.toString()).isEmpty();
        assertThat(out.toString()).contains("2 components from 200 samples", "0.7617");
        JsonNode summary = summary();
        assertThat(summary.fieldNames())
                .toIterable()
                .contains(
                        "method",
                        "options",
                        "seed",
                        "samples",
                        "components",
                        "converged",
                        "warnings",
                        "fit_seconds",
                        "correlations",
                        "variance_explained");
        assertThat(summary.at("/correlations/1").asDouble()).isCloseTo(0.6508874764, within(1e-9));
        assertThat(summary.at("/seed").asInt()).isEqualTo(7);
        assertThat(summary.at("/options/standardize").asBoolean()).isTrue();
        assertThat(summary.at("/variance_explained/tall_2")).hasSize(2);
        assertThat(Files.readAllLines(directory.resolve("weights_a.csv")))
                .hasSize(9)
                .first()
                .isEqualTo("feature,component_1,component_2");
        assertThat(Files.readAllLines(directory.resolve("scores_tall_2.csv")))
                .hasSize(201)
                .element(1)
                .asString()
                .startsWith("s1,");
        assertThat(directory.resolve("loadings_a.csv")).exists();
    }

    @Test
    void nutsAddsItsDiagnosticsAndAlignedChains() throws IOException {
        assertThat(run("fit pcca " + TALL + " -k 2 --chains 2 --warmup 200 --draws 200 --out DIR"))
                .isZero();
        assertThat(summary().get("max_rhat").asDouble()).isBetween(0.99, 1.3);
        assertThat(summary().get("min_ess").asDouble()).isBetween(5.0, 2000.0);
        assertThat(summary().get("divergences").isInt()).isTrue();

        double weight = Double.parseDouble(
                Files.readAllLines(directory.resolve("weights_a.csv")).get(1).split(",", -1)[1]);
        for (String chain : List.of("chain_1.csv", "chain_2.csv")) {
            List<List<String>> rows = Files.readAllLines(
                            directory.resolve("draws").resolve(chain))
                    .stream()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> List.of(line.split(",", -1)))
                    .toList();
            int column = rows.get(0).indexOf("W_a.1.1");
            assertThat(rows).hasSize(201);
            // Unaligned draws would average to zero.
            assertThat(rows.stream()
                            .skip(1)
                            .mapToDouble(row -> Double.parseDouble(row.get(column)))
                            .average()
                            .orElseThrow())
                    .isCloseTo(weight, withinPercentage(10));
        }
    }

    @Test
    void aSwitchHasBothFormsAndAListGivesAValuePerView() throws IOException {
        assertThat(run("fit rcca " + TALL + " --c 0.1,0.6 --no-center --no-standardize --out DIR"))
                .isZero();
        assertThat(summary().get("options").toString())
                .contains("\"center\":false", "\"standardize\":false", "\"c\":[0.1,0.6]");
        assertThat(run("fit rcca " + TALL + " --center --out DIR")).isZero();
        assertThat(summary().at("/options/center").asBoolean()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "fit | Choose one of",
                "fit nothing a.csv --out DIR | nothing",
                "fit cca TALL | --out",
                "fit cca TALL --c 1 --out DIR | --c",
                "fit rcca TALL --c 2 --out DIR | --c must be a number in [0, 1]",
                "fit rcca TALL --c -0.5 --out DIR | --c must be a number in [0, 1]",
                "fit rcca TALL --c 0,0,0 --out DIR | --c has 3 values, but there are 2 views",
                "fit cca TALL -k 7 --out DIR | -k is 7, but view \"tall_2\" (../classical",
                "fit cca TALL absent.csv --out DIR | absent.csv: there is no such file",
                "fit cca TALL --transpose b --out DIR | --transpose names \"b\"",
                "fit cca a=" + DATA + "tall_1.csv --out DIR | exactly 2 views"
            })
    void badInputGivesStatusTwoAndOneMessage(String line, String message) {
        assertThat(run(line.replace("TALL", TALL))).isEqualTo(2);
        assertThat(err.toString()).startsWith("parallax: ").contains(message).doesNotContain("\tat ");
        assertThat(out.toString()).isEmpty();
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void everyMethodExplainsItsOptions() {
        for (Estimator<?> estimator : Estimators.all()) {
            out.getBuffer().setLength(0);
            assertThat(run("fit " + estimator.method().name() + " --help")).isZero();
            assertThat(out.toString())
                    .contains("--[no-]standardize", "-k,", "Default: ")
                    .doesNotContain("`");
            estimator
                    .options()
                    .declared()
                    .forEach(option -> assertThat(out.toString()).contains(option.kebabName()));
        }
    }
}
