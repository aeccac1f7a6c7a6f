package parallax.cca.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.jhdf.HdfFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.analysis.Analysis;
import parallax.cca.bayesian.ArdFit;
import parallax.cca.bayesian.Gfa;
import parallax.cca.linear.Cca;

class MofaFileTest {
    private static final int SAMPLE_COUNT = 80;
    private static final List<String> IDS =
            IntStream.range(0, SAMPLE_COUNT).mapToObj(i -> "\u00e9" + i).toList();
    private static final double[] FACTOR =
            new Random(1).doubles(SAMPLE_COUNT, -2, 2).toArray();
    private static final Views VIEWS = Views.of(simulateView("b", 2), simulateView("a", 3));

    @TempDir
    Path directory;

    /** Feature j has the scale 10^j, and a noise of about 1% of its variance. */
    private static View simulateView(String name, long seed) {
        Random random = new Random(seed);
        double[][] rows = IntStream.range(0, SAMPLE_COUNT)
                .mapToObj(i -> IntStream.range(0, 4)
                        .mapToDouble(j -> Math.pow(10, j) * (5 + FACTOR[i] + 0.1 * random.nextGaussian()))
                        .toArray())
                .toArray(double[][]::new);
        return View.of(name, IDS, null, rows);
    }

    @Test
    void factorsTimesWeightsReconstructTheData() throws IOException {
        ArdFit fit = Gfa.defaults().latentDimensions(1).standardize(true).fit(VIEWS);
        SampleTable labels = SampleTable.of(IDS).withNumbers("group", FACTOR);
        Path path = directory.resolve("model.hdf5");
        MofaFile.saveWithoutData(Analysis.of(fit, VIEWS), path);
        try (HdfFile file = new HdfFile(path)) {
            assertThat(file.getChildren()).containsKey("expectations").doesNotContainKeys("data", "intercepts");
        }
        MofaFile.save(Analysis.of(fit, VIEWS).withLabels(labels), path);

        try (HdfFile file = new HdfFile(path)) {
            assertThat((String[]) read(file, "views/views")).containsExactly("b", "a");
            assertThat((String[]) read(file, "samples/group1")).startsWith("<U+00E9>0");
            assertThat(read(file, "samples_metadata/group1/group_label")).isEqualTo(FACTOR);
            double[] scores = ((double[][]) read(file, "expectations/Z/group1"))[0];
            assertThat(scores).isEqualTo(fit.jointScores(VIEWS).column(0));
            assertThat(((double[][]) read(file, "variance_explained/r2_per_factor/group1"))[1])
                    .containsExactly(100 * fit.varianceExplained(VIEWS, "a")[0]);
            double[] weights = ((double[][]) read(file, "expectations/W/a"))[0];
            double[][] data = (double[][]) read(file, "data/a/group1");
            double[] intercepts = (double[]) read(file, "intercepts/a/group1");
            double[] scales = fit.scaling("a").scales();
            for (int i = 0; i < SAMPLE_COUNT; i++) {
                for (int j = 0; j < weights.length; j++) {
                    assertThat(data[i][j]).isCloseTo(scores[i] * weights[j], within(0.4));
                    assertThat(data[i][j] + intercepts[j])
                            .isCloseTo(VIEWS.get("a").get(i, j) / scales[j], within(1e-12));
                }
            }
        }
    }

    @Test
    void splitsScoresAndVarianceBySampleGroup() throws IOException {
        List<String> studies = IntStream.range(0, SAMPLE_COUNT)
                .mapToObj(i -> i % 2 == 0 ? "y" : "x")
                .toList();
        Views views = VIEWS.withSampleGroups(SampleTable.of(IDS).withCategories("study", studies));
        ArdFit fit = Gfa.defaults().latentDimensions(1).standardize(true).fit(views);
        Path path = directory.resolve("model.hdf5");
        MofaFile.save(Analysis.of(fit, views), path);

        try (HdfFile file = new HdfFile(path)) {
            assertThat((String[]) read(file, "groups/groups")).containsExactly("x", "y");
            assertThat((String[]) read(file, "samples/x")).startsWith("<U+00E9>1", "<U+00E9>3");
            double[] scores = fit.jointScores(views).column(0);
            assertThat(((double[][]) read(file, "expectations/Z/x"))[0])
                    .hasSize(SAMPLE_COUNT / 2)
                    .startsWith(scores[1], scores[3]);
            assertThat(((double[][]) read(file, "variance_explained/r2_per_factor/y"))[1])
                    .containsExactly(100 * fit.varianceExplainedByGroup("a").row("y")[0]);
        }
    }

    @Test
    void refusesAModelWithoutSharedFactors() {
        Analysis analysis = Analysis.of(Cca.defaults().fit(VIEWS), VIEWS);
        assertThatThrownBy(() -> MofaFile.save(analysis, directory.resolve("model.hdf5")))
                .hasMessageContaining("Export a generative model");
    }

    private static Object read(HdfFile file, String path) {
        return file.getDatasetByPath(path).getData();
    }
}
