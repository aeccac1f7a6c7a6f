package parallax.cca.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bad input ends with status 2 and one message, and no failure harms the results of an earlier run. */
class BadInputTest {
    private final Path directory;
    private final Shell shell;
    private Map<Path, Integer> earlier = Map.of();

    BadInputTest(@TempDir Path directory) {
        this.directory = directory;
        shell = new Shell(directory);
    }

    @BeforeEach
    void fit() throws IOException {
        shell.write("a.csv", IntStream.range(0, 30), Shell.view(1, 3, 1, 0));
        shell.write("b.csv", IntStream.range(0, 30), Shell.view(2, 2, 1, 0));
        shell.run("fit cca ~a.csv ~b.csv --out ~fit");
        earlier = results();
    }

    private Map<Path, Integer> results() throws IOException {
        Map<Path, Integer> hashes = new TreeMap<>();
        try (Stream<Path> files = Files.list(directory.resolve("fit"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                hashes.put(file, Arrays.hashCode(Files.readAllBytes(file)));
            }
        }
        return hashes;
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "id,f0,f1/s0,1,2/s1,high,3 | c.csv: line 3, column 2 (\"f0\") holds \"high\"",
                "id,f0,f1/s0,1,2/s1,3/s2,1,2 | c.csv: line 3 has 2 cells, but the header has 3, so column 3",
                "id,f0,f1/s0,1,2/s0,3,4 | c.csv: line 3, column 1 repeats the id \"s0\"",
                "id,f0,f1/X.s0,1,2/X.s1,3,4 | c.csv) are \"X.s0\"",
                "id,f0,f1/s0,1,2/s\u00e9,3,4 | c.csv: line 3, column 1 holds a byte that is not UTF-8 text. Save the file in UTF-8, or set --encoding",
                "PK\3\4xl/workbook.xml | c.csv: it is a workbook or a ZIP archive that is damaged"
            })
    void reportsFileAndLocationOfAnInvalidTable(String text, String message) throws IOException {
        Files.writeString(directory.resolve("c.csv"), text.replace('/', '\n'), StandardCharsets.ISO_8859_1);
        for (String command : List.of("fit cca ~a.csv b=~c.csv --out ~fit", "score ~fit ~a.csv b=~c.csv")) {
            assertThat(shell.exception(command)).contains(message);
        }
        assertThat(results()).isEqualTo(earlier);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "transform ~fit a=~b.csv --out ~z.csv | b.csv) lacks features that the model needs: \"f2\"",
                "transform ~fit c=~b.csv --out ~z.csv | The model has no view \"c\"",
                "transform ~fit ~a.csv --out ~a.csv | which is an input",
                "transform ~a.csv ~a.csv --out ~z.csv | a.csv: This is not a model",
                "transform ~cut ~a.csv --out ~z.csv | cut: The model is cut off after 900 bytes",
                "predict ~fit ~a.csv --target c --out ~z.csv | --target names \"c\"",
                "predict ~fit ~a.csv --target a --out ~z.csv | Another view",
                "impute ~fit ~a.csv --out ~fit | holds a fit",
                "impute ~fit ~a.csv --out ~ | a.csv was not written by Parallax",
                "tune rcca ~a.csv ~b.csv --grid c --out ~fit | --grid",
                "tune rcca ~a.csv ~b.csv --grid d=1 --out ~fit | \"d\"",
                "tune rcca ~a.csv ~b.csv --grid c=1 --folds 1 --out ~fit | --folds must be at least 2",
                "test cca ~a.csv ~b.csv --groups ~b.csv --out ~fit | Give --blocks",
                "test cca ~a.csv ~b.csv --permutations 0 --out ~fit | --permutations must be at least 1",
                "fit cca ~a.csv ~b.csv --bootstrap 2000000000 --out ~fit | MB",
                "fit cca ~a.csv ~b.csv --confounds ~b.csv --confound-columns age --out ~fit | none of the columns age"
            })
    void aRequestThatCannotBeMetSaysWhy(String command, String message) throws IOException {
        Files.write(
                directory.resolve("cut"),
                Arrays.copyOf(Files.readAllBytes(directory.resolve("fit/model.parallax")), 900));
        assertThat(shell.exception(command)).contains(message);
        assertThat(results()).isEqualTo(earlier);
        assertThat(directory.resolve("z.csv")).doesNotExist();
    }

    @Test
    void namesStayTextAndComeBackThroughASavedModel() throws IOException {
        Files.writeString(
                directory.resolve("a.csv"),
                Files.readString(directory.resolve("a.csv"))
                        .replace("f0,f1", "<script>x(),=1+1")
                        .replace("s0,", "@s0,"));
        shell.run("fit cca ~a.csv ~b.csv --out ~fit");
        shell.run("predict ~fit ~b.csv --target a --out ~predicted.csv");
        assertThat(directory.resolve("fit/weights_a.csv")).content().contains("\n'=1+1,");
        assertThat(directory.resolve("fit/report.html"))
                .content()
                .contains("x()")
                .doesNotContain("<script>x()");
        assertThat(shell.table("predicted.csv").featureNames()).containsExactly("<script>x()", "=1+1", "f2");
    }

    @Test
    void aFileThatCannotFitInMemoryIsRefusedWithWhatItNeeds() throws Exception {
        Files.writeString(directory.resolve("c.csv"), "f0,f1\n" + "0.5,1\n".repeat(2_000_000));
        Process process = start(List.of(), "-Xmx24m", "tune rcca ~c.csv ~b.csv --grid c=0 --out ~fit");
        assertThat(process.waitFor()).isEqualTo(2);
        assertThat(directory.resolve("log"))
                .content()
                .containsPattern("c.csv: reading about \\d+ rows of 2 values needs \\d+ MB");
    }

    /** A limit on the size of files fails the writing as a full disk would. */
    @Test
    void aRunThatCannotWriteLeavesTheEarlierResultsWhole() throws Exception {
        assumeTrue(Files.isExecutable(Path.of("/bin/sh")), "There is no shell to set a limit with.");
        List<String> limited = List.of("/bin/sh", "-c", "ulimit -f 200; exec \"$@\"", "sh");
        assertThat(start(limited, "-Xmx200m", "fit pls ~a.csv ~b.csv --out ~fit")
                        .waitFor())
                .isEqualTo(1);
        assertThat(directory.resolve("log"))
                .content()
                .startsWith("parallax: The results could not be written")
                .hasLineCount(1);
        assertThat(results()).isEqualTo(earlier);
        assertThat(directory.resolve("fit").toFile().list()).hasSameSizeAs(earlier.keySet());
    }

    @Test
    void aRunThatIsKilledWhileWritingLeavesTheEarlierResultsWhole() throws Exception {
        shell.write("c.csv", IntStream.range(0, 30), Shell.view(3, 3000, 1, 0));
        Process process = start(List.of(), "-Xmx300m", "fit pls ~a.csv ~c.csv -k 3 --out ~fit");
        while (process.isAlive() && directory.resolve("fit").toFile().list().length == earlier.size()) {
            Thread.sleep(1);
        }
        assertThat(process.destroyForcibly().waitFor()).isNotZero();
        assertThat(results()).isEqualTo(earlier);
        shell.run("fit pls ~a.csv ~b.csv --out ~fit");
    }

    private Process start(List<String> wrapper, String heap, String line) throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(), heap, "-XX:TieredStopAtLevel=1"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
        command.addAll(shell.words(line));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start();
    }
}
