package parallax.cca.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import parallax.cca.Scores;
import parallax.cca.View;
import parallax.numerics.internal.linalg.Matrices;

/** The faults that users of similar tools meet, each tried on the command. */
class PitfallsTest {
    private static final IntFunction<double[]> A = Shell.view(1, 6, 0.5, 0, 1);
    private static final IntFunction<double[]> B = Shell.view(2, 5, 0.5, 0, 1);

    private final Shell shell;

    PitfallsTest(@TempDir Path directory) {
        shell = new Shell(directory);
    }

    @BeforeEach
    void writeViews() throws IOException {
        write("a.csv", A, row -> {});
        write("b.csv", B, row -> {});
    }

    private void write(String file, IntFunction<double[]> view, Consumer<double[]> change) throws IOException {
        shell.write(file, IntStream.range(0, 100), sample -> {
            double[] row = view.apply(sample);
            change.accept(row);
            return row;
        });
    }

    private JsonNode fit(String arguments) throws IOException {
        shell.run("fit " + arguments + " --out ~fit");
        return shell.summary("fit");
    }

    private static double[] numbers(JsonNode list) {
        return IntStream.range(0, list.size())
                .mapToDouble(i -> list.get(i).asDouble())
                .toArray();
    }

    private double[] column(String file, int column) {
        return Matrices.column(shell.table(file).values(), column);
    }

    @Test
    void unitsChangeNeitherCcaNorAStandardisedFit() throws IOException {
        write("c.csv", A, row -> row[2] *= 1e6);
        for (String method : List.of("cca -k 2", "pmd -k 2 --tau 0.6 --standardize", "gfa -k 4 --standardize")) {
            assertThat(numbers(fit(method + " ~c.csv ~b.csv").get("correlations")))
                    .containsExactly(numbers(fit(method + " ~a.csv ~b.csv").get("correlations")), within(1e-6));
        }
    }

    @Test
    void aSingularViewIsFittedOnItsRankAndAWideOneRefused() throws IOException {
        write("c.csv", A, row -> row[5] = row[0] + row[1]);
        assertThat(fit("cca ~c.csv ~b.csv").get("warnings").toString()).contains("rank 5");
        write("wide.csv", Shell.view(3, 120, 1, 0), row -> {});
        assertThat(shell.exception("fit cca ~wide.csv ~b.csv --out ~fit"))
                .contains("correlation of 1", "rcca", "sparse");
    }

    @Test
    void amongCollinearFeaturesCorrelationsDescendAndAreThoseOfTheScores() throws IOException {
        write("c.csv", Shell.view(3, 3, 1e-4, 0), row -> {});
        write("d.csv", Shell.view(4, 3, 1e-4, 0), row -> {});
        double[] stated = numbers(fit("cca ~c.csv ~d.csv -k 3").get("correlations"));
        assertThat(Matrices.descendingOrder(stated)).containsExactly(0, 1, 2);
        for (int d = 0; d < 3; d++) {
            assertThat(Scores.correlation(column("fit/scores_c.csv", d), column("fit/scores_d.csv", d)))
                    .isCloseTo(stated[d], within(1e-9));
        }
    }

    @Test
    void aPenaltyHoldsItsBoundAndAnEmptyFitIsReported() throws IOException {
        for (double tau : new double[] {1, 0.7, 0.5, 1e-9}) {
            fit("pmd ~a.csv ~b.csv --tau " + tau);
            double[] direction = column("fit/directions_a.csv", 0);
            assertThat(Arrays.stream(direction).map(Math::abs).sum())
                    .isBetween(1 - 1e-9, Math.max(1, tau * Math.sqrt(6)) + 1e-6);
            assertThat(Arrays.stream(direction).anyMatch(weight -> weight == 0)).isEqualTo(tau < 1);
        }
        assertThat(shell.exception("fit ipls ~a.csv ~b.csv --alpha 1e6 --out ~fit"))
                .contains("--alpha");
    }

    @Test
    void aConstantColumnIsNamedAndGetsNoWeight() throws IOException {
        write("c.csv", A, row -> row[3] = 0);
        for (String method : List.of("cca", "pmd --tau 1 --standardize", "gfa -k 4")) {
            assertThat(fit(method + " ~c.csv ~b.csv").get("warnings").toString())
                    .contains("constant", "f3");
            assertThat(column("fit/weights_c.csv", 0)).hasSize(6).containsOnlyOnce(0);
        }
    }

    @Test
    void unequalSamplesAreJoinedByIdAndNeverTransposed() throws IOException {
        shell.write("c.csv", IntStream.range(0, 50), A);
        shell.write("d.csv", IntStream.range(0, 50).map(i -> 10 + 7 * i % 50), B);
        assertThat(shell.run("fit gfa ~c.csv ~d.csv -k 4 --out ~fit").err())
                .contains("10 of 60 samples lack view \"d\"", "\"s0\"");
        assertThat(shell.summary("fit").get("samples").asInt()).isEqualTo(60);

        JsonNode joined = fit("cca ~c.csv ~d.csv");
        assertThat(joined.get("warnings").toString()).contains("Left out 10 of 60", "s50");
        shell.write("e.csv", IntStream.range(10, 50), A);
        assertThat(numbers(joined.get("correlations")))
                .containsExactly(numbers(fit("cca ~e.csv ~b.csv").get("correlations")), within(1e-12));
        assertThat(shell.exception("fit cca ~a.csv ~b.csv --transpose b --out ~fit"))
                .contains("shares no id", "\"s0\"", "\"f0\"");
    }

    @Test
    void aFitThatIsCutShortIsWrittenFlaggedAndTraced() throws IOException {
        assertThat(shell.run("fit gfa ~a.csv ~b.csv -k 4 --max-iter 3 --out ~fit")
                        .err())
                .contains("warning", "3 sweeps");
        assertThat(shell.summary("fit").get("converged").asBoolean()).isFalse();
        assertThat(shell.directory().resolve("fit/elbo_trace.csv")).content().contains("\n3,");
    }

    @Test
    void aNarrowViewKeepsItsFactorBesideAWideOne() throws IOException {
        write("wide.csv", Shell.view(3, 5000, 1, 0), row -> {});
        write("narrow.csv", Shell.view(4, 20, 1, 1), row -> {});
        JsonNode active = fit("gfa ~wide.csv ~narrow.csv -k 5").get("active");
        assertThat(active.get("wide").toString()).isIn("[true,false]", "[false,true]");
        assertThat(active.get("narrow")).containsExactly(active.at("/wide/1"), active.at("/wide/0"));
    }

    @Test
    void plantedFactorsRemainNoiseLeavesNoneAndTooFewAreWarnedOf() throws IOException {
        write("c.csv", Shell.view(3, 20, 0.5, 0, 1), row -> {});
        write("d.csv", Shell.view(4, 15, 0.5, 0, 2), row -> {});
        assertThat(fit("gfa ~c.csv ~d.csv -k 15").get("components").asInt()).isEqualTo(3);
        assertThat(shell.directory().resolve("fit/report.html"))
                .content()
                .contains("1 shared between views, 1 private to c and 1 private to d");
        assertThat(fit("gfa ~c.csv ~d.csv -k 2").get("warnings").toString()).contains("are active");

        write("c.csv", Shell.view(3, 20, 1), row -> {});
        write("d.csv", Shell.view(4, 15, 1), row -> {});
        assertThat(fit("gfa ~c.csv ~d.csv -k 15").get("components").asInt()).isZero();
        shell.run("predict ~fit ~c.csv --target d --out ~predicted.csv");
        assertThat(column("predicted.csv", 0)[0])
                .isCloseTo(Arrays.stream(column("d.csv", 0)).average().orElseThrow(), within(1e-3));
    }

    @Test
    void newRowsArePredictedInTheirUnitsWithTheEffectOfTheirConfounds() throws IOException {
        IntFunction<double[]> age = sample -> new double[] {sample % 50};
        IntFunction<double[]> target = sample -> {
            double[] row = Shell.view(2, 5, 0.1, 0, 1).apply(sample);
            row[0] = 1e6 * row[0] + 1e5 * age.apply(sample)[0] + 3e7;
            return row;
        };
        shell.write("age.csv", IntStream.range(0, 200), age);
        write("c.csv", Shell.view(1, 6, 0.1, 0, 1), row -> {});
        write("d.csv", target, row -> {});
        shell.write("new.csv", IntStream.range(100, 200), Shell.view(1, 6, 0.1, 0, 1));
        for (String method : List.of("cca -k 2", "gfa -k 4 --standardize --noise per-feature")) {
            fit(method + " ~c.csv ~d.csv --confounds d=~age.csv");
            assertThat(shell.exception("predict ~fit c=~new.csv --target d --out ~d2.csv"))
                    .contains("--confounds");
            shell.run("predict ~fit c=~new.csv --target d --confounds ~age.csv --out ~d2.csv --sd ~sd.csv");
            View predicted = shell.table("d2.csv");
            double error = Math.sqrt(IntStream.range(0, 100)
                    .mapToDouble(i -> Math.pow(predicted.get(i, 0) - target.apply(100 + i)[0], 2))
                    .average()
                    .orElseThrow());
            assertThat(error).isLessThan(4e5).isCloseTo(shell.table("sd.csv").get(0, 0), withinPercentage(35));
        }
    }

    @Test
    void batchesThatAreNumberedAreRemovedAsCategories() throws IOException {
        IntFunction<double[]> batch = sample -> new double[] {sample % 3};
        shell.write("batch.csv", IntStream.range(0, 100), batch);
        Path file = shell.directory().resolve("batch.csv");
        Files.writeString(file, Files.readString(file).replace("f0", "batch"));
        for (int view : new int[] {3, 4}) {
            // The middle batch stands out, which no line through the codes would remove.
            shell.write(view + ".csv", IntStream.range(0, 100), sample ->
                    new double[] {Shell.view(view, 1, 1).apply(sample)[0] + (sample % 3 == 1 ? 9 : 0)});
        }
        assertThat(fit("cca ~3.csv ~4.csv").at("/correlations/0").asDouble()).isGreaterThan(0.9);
        assertThat(fit("cca ~3.csv ~4.csv --confounds ~batch.csv")
                        .at("/correlations/0")
                        .asDouble())
                .isLessThan(0.3);
    }
}
