package parallax.cca.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.cca.io.SampleTableReader;
import parallax.cca.io.TableFormat;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/** Sample groups and coordinates, by commands alone. */
class SampleAnnotationsTest {
    private static final int SAMPLE_COUNT = 48;

    private final Path directory;
    private final Shell shell;

    SampleAnnotationsTest(@TempDir Path directory) {
        this.directory = directory;
        shell = new Shell(directory);
    }

    /** Sample i has time i and group i modulo 2. Its features are a wave in time, plus 10 in group 1. */
    private static double computeSignal(double time, int group, int feature) {
        return (feature % 2 == 0 ? 1 : -1) * Math.sin(time / 6) + 10 * group;
    }

    private static double[] createRow(int sample) {
        double[] row = Shell.view(1, 8, 0.2).apply(sample);
        Arrays.setAll(row, feature -> row[feature] + computeSignal(sample, sample % 2, feature));
        return row;
    }

    @Test
    void savedModelInterpolatesNewTimesInEachGroup() throws IOException {
        shell.write("a.csv", IntStream.range(0, SAMPLE_COUNT), SampleAnnotationsTest::createRow);
        shell.write("samples.csv", IntStream.range(0, SAMPLE_COUNT), sample -> new double[] {sample, sample % 2});
        shell.write("grid.csv", IntStream.of(100, 101), sample -> new double[] {9.5, sample % 2});
        String annotations = " --coordinates ~samples.csv --sample-groups ~samples.csv";
        String atGrid = annotations.replace("samples.csv", "grid.csv");
        shell.run(
                "fit gfa ~a.csv --coordinate-columns f0 --sample-group-column f1 --basis-size 12 --tol 1e-4 --out ~fit"
                        + annotations);

        shell.run("interpolate ~fit --out ~new" + atGrid);
        shell.run("interpolate ~fit ~a.csv --out ~old" + annotations);

        for (int group = 0; group < 2; group++) {
            assertThat(shell.table("new/a.csv").get(group, 0)).isCloseTo(computeSignal(9.5, group, 0), within(0.2));
            assertThat(shell.table("new/sd/a.csv").get(group, 0)).isBetween(0.15, 0.3);
            assertThat(shell.table("new/factors/sd.csv").get(group, 0)).isBetween(0.0, 0.2);
        }
        assertThat(shell.table("old/factors/mean.csv").values().data)
                .containsExactly(shell.table("fit/scores.csv").values().data, within(1e-9));
        assertThat(shell.exception("transform ~fit ~a.csv --coordinates ~samples.csv --out ~z.csv"))
                .contains("--sample-groups");
        assertThat(shell.exception("transform ~fit ~a.csv --sample-groups ~samples.csv --out ~z.csv"))
                .contains("--coordinates");
    }

    @Test
    void groupColumnOfALongTableServesEveryMethodAndAnalysis() throws IOException {
        List<String> lines = new ArrayList<>(List.of("sample,group,feature,view,value"));
        for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
            for (int view = 0; view < 2; view++) {
                // The views share nothing but their groups' means. A group of 3 must reach every fold and resample.
                double[] row = Shell.view(view, 2, 1).apply(sample);
                int group = sample < 3 ? 2 : sample % 2;
                for (int feature = 0; feature < row.length; feature++) {
                    lines.add("s" + sample + ",g" + group + ",f" + feature + ",v" + view + ","
                            + (row[feature] + 10 * group));
                }
            }
        }
        Files.write(directory.resolve("long.csv"), lines);

        shell.run("tune rcca ~long.csv --bootstrap 20 --out ~tuned");
        shell.run("test cca ~long.csv --permutations 99 --out ~grouped");
        shell.run("fit cca ~long.csv --drop-columns group --out ~plain");

        assertThat(shell.summary("tuned").get("sample_groups")).hasSize(3);
        assertThat(shell.summary("grouped").get("p_values").get(0).asDouble()).isGreaterThan(0.05);
        assertThat(shell.summary("plain").get("correlations").get(0).asDouble()).isGreaterThan(0.95);
        lines.add("s0,g1,f9,v0,1");
        Files.write(directory.resolve("long.csv"), lines);
        assertThat(shell.exception("fit cca ~long.csv --out ~bad")).contains("\"s0\" in group \"g1\"", "different ids");
    }

    @Test
    void factorsOfStemCellsFollowTheCellTypeAndNotTheStudy() {
        assumeTrue(Files.isDirectory(Shell.REAL_DATA));

        shell.run(
                "fit gfa ^stemcells/gene.csv --sample-groups ^stemcells/labels.csv --sample-group-column study --tol 1e-5 --out ~fit");

        View scores = shell.table("fit/scores.csv");
        assertThat(computeCorrelationRatio(scores, 0, "celltype")).isGreaterThan(0.8);
        for (int component = 0; component < scores.features(); component++) {
            assertThat(computeCorrelationRatio(scores, component, "study")).isLessThan(0.01);
        }
    }

    /** The share of a component's variance that lies between the levels of a label. */
    private static double computeCorrelationRatio(View scores, int component, String label) {
        SampleTable labels = SampleTableReader.of(TableFormat.DEFAULT)
                .categorical(name -> true)
                .read(Shell.REAL_DATA.resolve("stemcells/labels.csv"));
        double[] values = Matrices.column(scores.values(), component);
        double between = labels.select(List.of(label)).groups(scores.ids()).stream()
                .mapToDouble(rows -> Math.pow(Vectors.sum(Matrices.entries(values, rows)), 2) / rows.length)
                .sum();
        return between / Vectors.dot(values, values);
    }
}
