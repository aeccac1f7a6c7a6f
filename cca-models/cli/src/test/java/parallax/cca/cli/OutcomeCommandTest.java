package parallax.cca.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutcomeCommandTest {
    private static final int SAMPLE_COUNT = 30;

    private @TempDir Path directory;
    private Shell shell;

    /** The first feature of each positive view is ten times as large in the odd samples. */
    @BeforeEach
    void writeViews() throws IOException {
        shell = new Shell(directory);
        for (String name : List.of("a", "b")) {
            IntFunction<double[]> noise = Shell.view(name.hashCode(), 4, 0.2);
            shell.write(name + ".csv", IntStream.range(0, SAMPLE_COUNT), sample -> {
                double[] row = Arrays.stream(noise.apply(sample)).map(Math::exp).toArray();
                row[0] *= 1 + 9 * (sample % 2);
                return row;
            });
        }
    }

    private void writeOutcome(String header, IntFunction<String> cells) throws IOException {
        Files.write(
                directory.resolve("y.csv"),
                Stream.concat(
                                Stream.of("id," + header),
                                IntStream.range(0, SAMPLE_COUNT).mapToObj(i -> "s" + i + "," + cells.apply(i)))
                        .toList());
    }

    @Test
    void aSavedFitOfTransformedViewsClassifiesFromOneOfThem() throws IOException {
        writeOutcome("weight,sick", sample -> sample + ".5," + sample % 2);

        shell.run(
                "fit pmd ~a.csv ~b.csv --log-views a --clr-views b --outcome ~y.csv --outcome-column sick --out ~fit");
        shell.run("predict ~fit ~b.csv --target sick --out ~p.csv");
        JsonNode score = shell.run("score ~fit ~a.csv --outcome ~y.csv").json();

        assertThat(shell.summary("fit").at("/held_out/error_rate").asDouble(1)).isZero();
        assertThat(Files.readAllLines(directory.resolve("fit/confusion.csv")))
                .containsExactly("actual,0,1", "0,15.0,0.0", "1,0.0,15.0");
        List<String> lines = Files.readAllLines(directory.resolve("p.csv"));
        assertThat(lines.get(0)).isEqualTo("id,predicted_sick,0,1");
        assertThat(lines.get(2)).startsWith("s1,1,");
        assertThat(score.at("/confusion/1/1").asInt()).isEqualTo(15);
        assertThat(directory.resolve("fit/report.html")).content().doesNotContain("follows the label");

        writeOutcome("sick", sample -> Integer.toString(sample % 3));
        assertThat(shell.exception("score ~fit ~a.csv --outcome ~y.csv")).contains("training lacked", "\"2\"");
        assertThat(shell.exception("predict ~fit ~a.csv --target ill --out ~p.csv"))
                .contains("the outcome is sick");
    }

    @Test
    void codesAreRefusedUntilTheirTypeIsGiven() throws IOException {
        writeOutcome("grade", sample -> Integer.toString(1 + sample % 3));
        String command = "fit pls ~a.csv --outcome ~y.csv --no-cross-validate --out ~fit";

        assertThat(shell.exception(command)).contains("y.csv", "--categorical", "--numeric");
        assertThat(shell.run(command + " --categorical grade").err()).contains("read as classes");
        assertThat(shell.run(command + " --numeric grade").err()).contains("read as numbers");
    }

    @Test
    void aDoubtfulOutcomeGetsTheRemedy() throws IOException {
        String command = "fit pls ~a.csv --outcome ~y.csv --out ~fit";

        writeOutcome("type", sample -> List.of("Basal", "basal", "Luminal").get(sample % 3));
        assertThat(shell.exception(command)).contains("Basal", "basal", "--exact-levels");
        writeOutcome("type", sample -> sample == 0 ? "Her2" : sample % 2 == 0 ? "Basal" : "Luminal");
        assertThat(shell.exception(command)).contains("Her2", "only 1");
        writeOutcome("type,site", sample -> (sample % 2 == 0 ? "Basal" : "Luminal") + ",x");
        assertThat(shell.exception(command)).contains("type, site", "--outcome-column");
        assertThat(shell.exception(command + " --outcome-column type --stream"))
                .contains("--outcome needs all the rows");
        assertThat(shell.attempt(command.replace("fit pls", "test pls") + " --outcome-column type")
                        .err())
                .contains("cross-validate");
    }
}
