package parallax.cca.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An ambiguous file is refused with a flag, and that flag gives the result of the clean file. */
class InputFilesTest {
    private static final int ROW_COUNT = 60;
    private static final IntFunction<double[]> A = Shell.view(1, 1, 0.3, 0);
    private static final IntFunction<double[]> B = Shell.view(2, 1, 0.3, 0);

    private final Path directory;
    private final Shell shell;
    private double expectedCorrelation;

    InputFilesTest(@TempDir Path directory) {
        this.directory = directory;
        shell = new Shell(directory);
    }

    @BeforeEach
    void fitCleanFiles() throws IOException {
        shell.write("a.csv", IntStream.range(0, ROW_COUNT), A);
        shell.write("b.csv", IntStream.range(0, ROW_COUNT), B);
        expectedCorrelation = fitCorrelation("~a.csv ~b.csv");
    }

    private void writeTable(String file, String header, IntFunction<String> row) throws IOException {
        Files.writeString(
                directory.resolve(file),
                header + "\n" + IntStream.range(0, ROW_COUNT).mapToObj(row).collect(Collectors.joining("\n")));
    }

    private double fitCorrelation(String arguments) throws IOException {
        shell.run("fit cca " + arguments + " --out ~fit");
        return shell.summary("fit").at("/correlations/0").asDouble();
    }

    private void assertCleanResult(String arguments) throws IOException {
        assertThat(fitCorrelation(arguments)).isCloseTo(expectedCorrelation, within(1e-9));
    }

    private String getRefusal(String arguments) {
        return shell.exception("fit cca " + arguments + " --out ~fit");
    }

    @Test
    void codedConfoundIsRefusedUntilTyped() throws IOException {
        // The effect of the study is orthogonal to a line through its codes.
        int[] effects = {9, -9, -9, 9};
        writeTable("c.csv", "id,x", i -> "s" + i + "," + (Math.sin(i * i) + effects[i % 4]));
        writeTable("d.csv", "id,x", i -> "s" + i + "," + (Math.cos(3 * i * i) + effects[i % 4]));
        writeTable("meta.csv", "study,id", i -> (1 + i % 4) + ",s" + i);
        String arguments = "~c.csv ~d.csv --confounds ~meta.csv";
        assertThat(getRefusal(arguments)).contains("meta.csv", "\"study\"", "--categorical", "--numeric");
        assertThat(fitCorrelation(arguments + " --categorical study")).isLessThan(0.4);
        shell.run("score ~fit " + arguments);
        assertThat(fitCorrelation(arguments + " --numeric study")).isGreaterThan(0.95);
        shell.run("score ~fit " + arguments);
    }

    @Test
    void misspeltLevelIsRefusedInConfoundsAndGroupsAndReportedInLabels() throws IOException {
        writeTable(
                "meta.csv",
                "sex,age,id",
                i -> (i == 9 ? "Male" : i % 2 == 0 ? "female" : "male") + "," + (20 + i) + ",s" + i);
        for (String flag : List.of("--confounds", "--groups")) {
            assertThat(getRefusal("~a.csv ~b.csv " + flag + " ~meta.csv"))
                    .contains("\"Male\" on line 11", "--exact-levels");
        }
        assertThat(shell.run("fit cca ~a.csv ~b.csv --labels ~meta.csv --out ~fit")
                        .err())
                .contains("\"Male\" on line 11");
        assertThat(fitCorrelation("~a.csv ~b.csv --confounds ~meta.csv --exact-levels sex"))
                .isNotEqualTo(expectedCorrelation);
    }

    @Test
    void numericIdsAfterRowIndexJoinTheViews() throws IOException {
        for (String name : List.of("eid", "mouse")) {
            writeTable("c.csv", "," + name + ",x", i -> i + "," + (1000 + i) + "," + A.apply(i)[0]);
            writeTable(
                    "d.csv",
                    "," + name + ",x",
                    i -> i + "," + (1000 + 7 * i % ROW_COUNT) + "," + B.apply(7 * i % ROW_COUNT)[0]);
            assertCleanResult("~c.csv ~d.csv" + (name.equals("eid") ? "" : " --id-column mouse"));
        }
        assertThat(getRefusal("~c.csv ~d.csv --id-column c=mouse")).contains("--id-column d=COLUMN", "--ids d");
        assertThat(getRefusal("~c.csv ~d.csv --id-column mouse --stream")).contains("has the id \"1007\"");
    }

    @Test
    void idColumnOfLabelsCanBeChosen() throws IOException {
        writeTable(
                "meta.csv",
                "\"\",\"Sample\",\"type\"",
                i -> "\"GSM" + i + "\",\"s" + i + "\"," + (i % 2 == 0 ? "tumour" : "normal"));
        assertThat(getRefusal("~a.csv ~b.csv --labels ~meta.csv")).contains("--id-column labels=COLUMN");
        assertCleanResult("~a.csv ~b.csv --labels ~meta.csv --id-column labels=Sample");
        assertThat(directory.resolve("fit/report.html")).content().contains("tumour");
    }

    @Test
    void sampleNamedMeanAndListOfTransposedViewsAreRead() throws IOException {
        for (String view : List.of("a", "b")) {
            List<String[]> rows = Files.readString(directory.resolve(view + ".csv"))
                    .replace("s7,", "Mean,")
                    .lines()
                    .map(line -> line.split(",", -1))
                    .toList();
            Files.write(
                    directory.resolve(view + ".csv"),
                    rows.stream().map(row -> String.join(",", row)).toList());
            Files.write(
                    directory.resolve(view + "t.csv"),
                    IntStream.of(0, 1)
                            .mapToObj(j -> rows.stream().map(row -> row[j]).collect(Collectors.joining(",")))
                            .toList());
        }
        assertThat(getRefusal("~a.csv ~b.csv --totals-as-samples a")).contains("\"Mean\"", "--totals-as-samples b");
        for (String arguments : List.of(
                "~a.csv ~b.csv",
                "~a.csv ~b.csv --stream",
                "a=~at.csv b=~bt.csv --transpose a,b",
                "a=~at.csv b=~bt.csv --transpose")) {
            assertCleanResult(arguments + " --totals-as-samples a,b");
        }
    }

    @Test
    void viewOfLongTableIsRenamedForFileNames() throws IOException {
        writeTable(
                "long.csv",
                "sample,feature,view,value",
                i -> "s" + i + ",x,RNA/seq," + A.apply(i)[0] + "\ns" + i + ",x,b," + B.apply(i)[0]);
        assertCleanResult("~long.csv");
        assertThat(directory.resolve("fit/weights_RNA_seq.csv")).exists();
        shell.run("predict ~fit b=~long.csv --target RNA/seq --out ~predicted.csv");
        assertThat(shell.run("score ~fit RNA_seq=~long.csv b=~long.csv")
                        .json()
                        .at("/correlations/0")
                        .asDouble())
                .isCloseTo(expectedCorrelation, within(1e-9));
    }

    @Test
    void resultsThatAreInputsAreKept() throws IOException {
        shell.run("impute ~fit ~a.csv --out ~filled");
        String scores = Files.readString(directory.resolve("fit/scores_a.csv"));
        for (String command : List.of(
                "fit pls a=~fit/scores_a.csv ~b.csv --out ~fit",
                "fit pls a=~fit/scores_a.csv ~b.csv --stream --out ~fit/../fit",
                "fit pls ~a.csv ~b.csv --labels ~fit/scores_a.csv --out ~fit",
                "impute ~fit ~filled/b.csv --out ~filled")) {
            assertThat(shell.exception(command)).contains("is an input", "--out");
        }
        assertThat(directory.resolve("fit/scores_a.csv")).hasContent(scores);
        Files.copy(directory.resolve("a.csv"), directory.resolve("fit/a.csv"));
        assertCleanResult("~fit/a.csv ~b.csv");
    }

    @Test
    void fullStandardOutputGivesStatusOne() throws Exception {
        File fullDevice = new File("/dev/full");
        assumeTrue(fullDevice.exists(), "There is no /dev/full.");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(shell.words("score ~fit ~a.csv ~b.csv"));
        Process process = new ProcessBuilder(command)
                .redirectOutput(fullDevice)
                .redirectError(directory.resolve("log").toFile())
                .start();
        assertThat(process.waitFor()).isEqualTo(1);
        assertThat(directory.resolve("log")).content().contains("standard output");
    }
}
