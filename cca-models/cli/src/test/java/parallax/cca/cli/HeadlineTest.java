package parallax.cca.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The printed summary, summary.json and the report lead with the same held-out or posterior figure. */
class HeadlineTest {
    private final Shell shell;

    HeadlineTest(@TempDir Path directory) throws IOException {
        shell = new Shell(directory);
        shell.write("noise_a.csv", IntStream.range(0, 40), Shell.view(1, 200, 1));
        shell.write("noise_b.csv", IntStream.range(0, 40), Shell.view(2, 100, 1));
        shell.write("wide_a.csv", IntStream.range(0, 40), Shell.view(3, 200, 1, 0));
        shell.write("wide_b.csv", IntStream.range(0, 40), Shell.view(4, 100, 1, 0));
        shell.write("a.csv", IntStream.range(0, 150), Shell.view(5, 3, 0.5, 0));
        shell.write("b.csv", IntStream.range(0, 150), Shell.view(6, 3, 0.5, 0));
    }

    /** Runs a command, checks that its three outputs lead with one headline, and returns summary.json. */
    private JsonNode runCommand(String line) throws IOException {
        Shell.Outcome outcome = shell.run(line + " --out ~result");
        JsonNode summary = shell.summary("result");
        String headline = summary.get("headline").asText();
        assertThat(summary.fieldNames().next()).isEqualTo("headline");
        assertThat(outcome.out().lines().skip(1).findFirst()).contains(headline);
        String report = Files.readString(shell.directory().resolve("result/report.html"));
        assertThat(report.substring(report.indexOf("<li>", report.indexOf("<body>")))
                        .startsWith("<li>" + headline.substring(0, 40)))
                .isTrue();
        return summary;
    }

    @ParameterizedTest
    @ValueSource(strings = {"tune pmd", "tune rcca", "fit rcca --c 0.001", "fit pmd"})
    void wideNoiseIsNoFinding(String command) throws IOException {
        JsonNode summary = runCommand(command + " ~noise_a.csv ~noise_b.csv");
        assertThat(summary.get("headline").asText()).startsWith("No finding");
        assertThat(summary.at("/held_out/finding").asBoolean(true)).isFalse();
    }

    @Test
    void aTunedRidgeLeadsWithTheHeldOutCorrelationAndNotATrainingOneOf1() throws IOException {
        JsonNode summary = runCommand("tune rcca ~wide_a.csv ~wide_b.csv --grid c=0.0001,0.001");
        double heldOut = summary.at("/held_out/correlations/0").asDouble();
        assertThat(summary.at("/correlations/0").asDouble()).isCloseTo(1, within(5e-5));
        assertThat(heldOut)
                .isBetween(0.9, 0.999)
                .isEqualTo(summary.at("/tuning/score").asDouble());
        assertThat(summary.get("headline").asText())
                .startsWith(String.format(Locale.ROOT, "The held-out correlation of component 1 is %.3f", heldOut));
    }

    @Test
    void aTrainingCorrelationIsQuotedOnlyBesideItsChanceLevel() throws IOException {
        assertThat(runCommand("fit rcca --c 0.001 ~noise_a.csv ~noise_b.csv --no-cross-validate")
                        .get("headline")
                        .asText())
                .startsWith("The training correlation is no evidence");
        // Wachter's limit is 2 sqrt(r (1 - r)), with r = 3 / 149.
        for (String flag : new String[] {"--no-stream", "--stream --no-cross-validate"}) {
            assertThat(runCommand("fit cca ~a.csv ~b.csv " + flag)
                            .get("headline")
                            .asText())
                    .endsWith("noise alone can reach about 0.28.");
        }
        assertThat(runCommand("fit cca ~a.csv ~b.csv --cross-validate")
                        .at("/held_out/finding")
                        .asBoolean())
                .isTrue();
    }

    @Test
    void pccaLeadsWithItsPosteriorCanonicalCorrelation() throws IOException {
        JsonNode summary = runCommand("fit pcca ~a.csv ~b.csv --chains 1 --warmup 100 --draws 100");
        double mean = shell.table("result/canonical_correlations.csv").get(0, 0);
        assertThat(summary.at("/canonical_correlations/mean/0").asDouble()).isCloseTo(mean, within(1e-9));
        assertThat(summary.get("headline").asText())
                .contains(String.format(Locale.ROOT, "posterior mean of %.3f (90%% interval", mean));
    }

    @ParameterizedTest
    @ValueSource(strings = {"gfa", "vbcca", "pcca --chains 1 --warmup 50 --draws 50 -k 2"})
    void bayesianModelsAreTunedWithoutAGrid(String method) throws IOException {
        JsonNode summary = runCommand("tune " + method + " ~a.csv ~b.csv --folds 3");
        assertThat(summary.at("/tuning/best/k").asText()).isEqualTo("1");
        assertThat(summary.at("/held_out/finding").asBoolean()).isTrue();
    }

    @Test
    void aTestAllowsForItsOwnTuning() throws IOException {
        JsonNode summary = runCommand("test pmd ~a.csv ~b.csv --tune --permutations 39");
        assertThat(summary.get("headline").asText()).contains("1 of 1 component links", "allowing for the tuning");
        assertThat(summary.at("/p_values/0").asDouble()).isEqualTo(0.025);
    }
}
