package parallax.cca.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.MatrixFeatures_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.cca.View;
import parallax.cca.io.ViewReader;

/** A streamed fit writes what a fit in memory writes. */
class StreamingTest {
    /** Enough for several blocks, the last of them short. */
    private static final int ROWS = 7000;

    private static final int WIDTH = 20;

    @TempDir
    Path directory;

    private final StringWriter err = new StringWriter();

    /** Two factors, which the two seeds of the loadings share. */
    private static List<String> table(int seed, int rows, double offset) {
        Random factors = new Random(0);
        Random own = new Random(seed);
        double[] loadings = own.doubles(2 * WIDTH, -1, 1).toArray();
        StringBuilder line = new StringBuilder("id");
        for (int j = 0; j < WIDTH; j++) {
            line.append(",x").append(j);
        }
        List<String> lines = new ArrayList<>(List.of(line.toString()));
        for (int i = 0; i < rows; i++) {
            double[] z = {2 * factors.nextGaussian(), factors.nextGaussian()};
            line = new StringBuilder("s" + i);
            for (int j = 0; j < WIDTH; j++) {
                double value = z[0] * loadings[j] + z[1] * loadings[WIDTH + j] + own.nextGaussian();
                line.append(',').append(Math.round(1000 * value) + (j == 1 ? (long) offset : 0));
            }
            lines.add(line.toString());
        }
        return lines;
    }

    private void write(int rows, double offset, Consumer<List<String>> changeOfB) throws IOException {
        Files.write(directory.resolve("a.csv"), table(1, rows, offset));
        List<String> b = table(2, rows, 0);
        changeOfB.accept(b);
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(directory.resolve("b.csv.gz")))) {
            out.write(String.join("\n", b).getBytes(StandardCharsets.UTF_8));
        }
    }

    private List<String> arguments(String method, String out) {
        List<String> arguments = new ArrayList<>(List.of(("fit " + method).split(" ")));
        Stream.of("a.csv", "b.csv.gz")
                .limit(method.startsWith("ppca") ? 1 : 2)
                .forEach(file -> arguments.add(directory.resolve(file).toString()));
        arguments.addAll(List.of("--out", directory.resolve(out).toString()));
        return arguments;
    }

    private int fit(String method, String out) {
        return Main.run(arguments(method, out), new PrintWriter(new StringWriter()), new PrintWriter(err));
    }

    private JsonNode summary(String out) throws IOException {
        return new ObjectMapper()
                .readTree(directory.resolve(out + "/summary.json").toFile());
    }

    @ParameterizedTest
    @CsvSource({"cca, 0, 1e-8", "cca, 1e11, 1e-6", "ppca, 0, 1e-8", "pmd --tau 0.5, 0, 1e-5", "gfa --tol 1e-12, 0, 1e-4"
    })
    void everyTableIsThatOfTheFitInMemory(String method, double offset, double tolerance) throws IOException {
        write(ROWS, offset, b -> {});
        assertThat(fit(method + " -k 2 --stream", "streamed")).as(err::toString).isZero();
        assertThat(fit(method + " -k 2", "held")).isZero();

        String[] files = directory.resolve("held").toFile().list();
        assertThat(directory.resolve("streamed").toFile().list())
                .containsExactlyInAnyOrder(files)
                .contains("scores_a.csv");
        for (String file : Stream.of(files)
                .filter(name -> name.endsWith(".csv") && !name.startsWith("elbo"))
                .toList()) {
            View expected = ViewReader.read(directory.resolve("held/" + file));
            View actual = ViewReader.read(directory.resolve("streamed/" + file));
            assertThat(actual.ids()).isEqualTo(expected.ids());
            assertThat(MatrixFeatures_DDRM.isEquals(
                            actual.values(),
                            expected.values(),
                            tolerance * CommonOps_DDRM.elementMaxAbs(expected.values())))
                    .as(file)
                    .isTrue();
        }
        assertThat(summary("streamed").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(summary("held")::fieldNames);
        assertThat(summary("streamed").get("samples").asInt()).isEqualTo(ROWS);
        assertThat(summary("streamed").at("/variance_explained/a/0").asDouble())
                .isCloseTo(summary("held").at("/variance_explained/a/0").asDouble(), within(tolerance));
        assertThat(directory.resolve("streamed/report.html")).content().contains("5,000 of the 7,000");
    }

    @Test
    void batchesAreReadFromTheFiles() throws IOException {
        write(2000, 0, b -> {});
        assertThat(fit("stochastic-ccaey --batch-size 200 --max-iter 40 --stream", "streamed"))
                .isZero();
        assertThat(fit("cca", "held")).isZero();
        assertThat(summary("streamed").at("/correlations/0").asDouble())
                .isCloseTo(summary("held").at("/correlations/0").asDouble(), within(0.01));
    }

    @Test
    void rejectsUnstreamableInputWithItsLocation() throws IOException {
        assertRejected(
                "cca",
                b -> Collections.swap(b, 50, 51),
                "b.csv.gz: line 51 has the id \"s50\"",
                "a.csv: line 51 has \"s49\"",
                "same order");
        assertRejected("cca", b -> b.remove(100), "b.csv.gz ends after 99 rows", "a.csv: line 101 has another");
        assertRejected("cca", b -> b.add("extra" + ",1".repeat(WIDTH)), "a.csv ends after 100 rows");
        assertRejected(
                "gfa", b -> b.set(7, "s6,NA" + ",1".repeat(WIDTH - 1)), "line 8 has no value for feature \"x0\"");
        assertRejected("cca", b -> b.set(7, "s6,1e200" + ",1".repeat(WIDTH - 1)), "line 8 has 1.0E200");
        assertRejected("cca", b -> b.subList(1, b.size()).clear(), "no rows");
        assertRejected("huber", b -> {}, "needs all the rows");
        assertRejected("cca --bootstrap 20", b -> {}, "--bootstrap needs all the rows");
        assertRejected("cca --transpose b", b -> {}, "one row for each sample");
    }

    private void assertRejected(String method, Consumer<List<String>> change, String... causes) throws IOException {
        write(100, 0, change);
        err.getBuffer().setLength(0);
        assertThat(fit(method + " --stream", "out")).isEqualTo(2);
        assertThat(err.toString()).contains(causes);
        assertThat(directory.resolve("out")).doesNotExist();
    }

    @Test
    void filesLargerThanTheHeapAreStreamedUnasked() throws Exception {
        write(120_000, 0, b -> {});
        assertThat(runInSmallHeap()).contains("needs up to", "so they are streamed", "from 120000 samples");
        try (Stream<String> lines = Files.lines(directory.resolve("out/scores_b.csv"))) {
            assertThat(lines.count()).isEqualTo(120_001);
        }
    }

    @Test
    void filesThatCannotBeStreamedAreHeldIfTheyFit() throws Exception {
        write(30_000, 0, b -> Collections.swap(b, 1, 2));
        assertThat(runInSmallHeap()).contains("into memory after all", "from 30000 samples");
    }

    private String runInSmallHeap() throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx40m",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(arguments("cca", "out"));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
