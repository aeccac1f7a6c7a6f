package parallax.cca.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import parallax.cca.View;
import parallax.cca.io.ViewReader;

/** Runs command lines, in which ~ stands for a directory and ^ for that of the real data. */
record Shell(Path directory) {
    static final Path REAL_DATA = Path.of(System.getProperty("parallax.shared", "absent"), "data");

    record Outcome(int status, String out, String err) {
        JsonNode json() throws IOException {
            return new ObjectMapper().readTree(out);
        }
    }

    Outcome attempt(String line) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.run(words(line), new PrintWriter(out), new PrintWriter(err));
        return new Outcome(status, out.toString(), err.toString());
    }

    List<String> words(String line) {
        return Stream.of(line.split(" "))
                .map(word -> word.replace("~", directory + "/").replace("^", REAL_DATA + "/"))
                .toList();
    }

    Outcome run(String line) {
        Outcome outcome = attempt(line);
        assertThat(outcome.status).as(outcome.err).isZero();
        return outcome;
    }

    /** Returns the one message of a run that must end with status 2. */
    String exception(String line) {
        Outcome outcome = attempt(line);
        assertThat(outcome.status).as(outcome.err).isEqualTo(2);
        assertThat(outcome.out).isEmpty();
        assertThat(outcome.err).startsWith("parallax: ").hasLineCount(1);
        return outcome.err;
    }

    JsonNode summary(String result) throws IOException {
        return new ObjectMapper()
                .readTree(directory.resolve(result + "/summary.json").toFile());
    }

    View table(String file) {
        return ViewReader.read(directory.resolve(file));
    }

    /** Writes the listed samples, with ids s0, s1 and so on, and features f0, f1 and so on. */
    void write(String file, IntStream samples, IntFunction<double[]> row) throws IOException {
        List<String> lines = samples.mapToObj(i -> "s" + i
                        + Arrays.stream(row.apply(i))
                                .mapToObj(value -> "," + value)
                                .collect(Collectors.joining()))
                .collect(Collectors.toList());
        long width = lines.get(0).chars().filter(c -> c == ',').count();
        lines.add(
                0,
                "id" + IntStream.range(0, (int) width).mapToObj(j -> ",f" + j).collect(Collectors.joining()));
        Files.write(directory.resolve(file), lines);
    }

    /** Returns the rows of a view with noise of this size on some factors. A factor's number fixes its values. */
    static IntFunction<double[]> view(long seed, int width, double noise, int... factors) {
        return sample -> {
            Random own = new Random(mixed(seed, sample));
            Random loadings = new Random(mixed(seed, -1));
            double[] row = new double[width];
            Arrays.setAll(row, j -> noise * own.nextGaussian());
            for (int factor : factors) {
                double z = new Random(mixed(-1 - factor, sample)).nextGaussian();
                Arrays.setAll(row, j -> row[j] + z * loadings.nextGaussian());
            }
            return row;
        };
    }

    private static long mixed(long stream, int index) {
        return new SplittableRandom(1_000_003 * stream + index).nextLong();
    }
}
