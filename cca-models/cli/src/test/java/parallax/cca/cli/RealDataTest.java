package parallax.cca.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.cca.View;
import parallax.cca.io.ViewReader;

/** Whole analyses, by commands alone. */
class RealDataTest {
    private final Shell shell;

    RealDataTest(@TempDir Path directory) {
        shell = new Shell(directory);
    }

    private static void needRealData() {
        assumeTrue(Files.isDirectory(Shell.REAL_DATA), "There are no real data at " + Shell.REAL_DATA);
    }

    @Test
    void theDemoSaysWhatItFoundAndWhereTheReportIs() {
        Shell.Outcome demo = shell.run("demo --out ~demo");
        assertThat(demo.out()).contains("Wolberg", "report.html").containsPattern("puts 9\\d% of the pairs");
        assertThat(demo.err()).doesNotContain("warning");
        assertThat(shell.directory().resolve("demo/report.html")).content().contains("malignant");
    }

    @Test
    void tumoursWithoutProteinsAreScoredAndTheirProteinsPredicted() throws IOException {
        needRealData();
        String test = " ^breast-tcga/test/mrna.csv ^breast-tcga/test/mirna.csv";
        shell.run("fit gfa" + test.replace("test", "train")
                + " ^breast-tcga/train/protein.csv -k 8 --tol 1e-5 --out ~fit");
        JsonNode score = shell.run("score ~fit" + test).json();
        assertThat(score.at("/correlations/0").asDouble()).isGreaterThan(0.8);
        assertThat(score.get("log_likelihood").isDouble()).isTrue();

        shell.run("predict ~fit" + test + " --target protein --out ~protein.csv");
        View protein = shell.table("protein.csv");
        assertThat(protein).hasToString("protein (70 x 142)");
        // Basal tumours, the first 21, lack the oestrogen receptor; luminal ones, the last 35, have it.
        int receptor = protein.featureNames().indexOf("ER-alpha");
        assertThat(mean(protein, receptor, 35, 70) - mean(protein, receptor, 0, 21))
                .isGreaterThan(2);
    }

    private static double mean(View view, int column, int from, int to) {
        return IntStream.range(from, to)
                .mapToDouble(row -> view.get(row, column))
                .average()
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"rcca | c | 0.01,0.1,0.9", "pmd | tau | 0.3,0.6,1"})
    void miceAreTunedAndTested(String method, String option, String values) throws IOException {
        needRealData();
        String views = method + " ^nutrimouse/gene.csv ^nutrimouse/lipid.csv -k 2 --standardize";
        shell.run("tune " + views + " --grid " + option + "=" + values + " --repeats 2 --out ~tuned");
        assertThat(shell.summary("tuned").at("/tuning/score").asDouble()).isGreaterThan(0.5);
        assertThat(Files.readAllLines(shell.directory().resolve("tuned/tuning.csv")))
                .hasSize(4);

        String best = shell.summary("tuned").at("/tuning/best/" + option).asText();
        shell.run("test " + views + " --" + option + " " + best + " --permutations 99 --out ~tested");
        assertThat(shell.summary("tested").get("correlations"))
                .isEqualTo(shell.summary("tuned").get("correlations"));
        assertThat(shell.summary("tested").at("/p_values/0").asDouble()).isBetween(0.01, 0.05);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "pmd",
                "span",
                "parkhomenko",
                "ipls",
                "waijenborg",
                "admm",
                "elastic-net",
                "multitask-elastic-net",
                "omp",
                "sar"
            })
    void sparseDefaultsSelectFeaturesThatHoldOnNewMice(String method) throws IOException {
        needRealData();
        shell.run("fit " + method + " ^nutrimouse/gene.csv ^nutrimouse/lipid.csv --out ~fit");
        assertThat(shell.summary("fit").at("/selected_features/gene/0").asInt()).isBetween(2, 60);
        assertThat(shell.summary("fit").at("/selected_features/lipid/0").asInt())
                .isBetween(2, 15);
        assertThat(shell.summary("fit").at("/held_out/finding").asBoolean()).isTrue();
    }

    @Test
    void leukaemiaIsFreedOfAgeAndSexAndImputed() {
        needRealData();
        String data = " ^cll/drugs.csv ^cll/mutations.csv --confounds ^cll/labels.csv";
        Shell.Outcome fit = shell.run("fit gfa" + data
                + " --confound-columns age,sex --likelihood mutations=bernoulli -k 4 --tol 1e-4 --out ~fit");
        assertThat(fit.err()).contains("16 of 200 samples lack view \"drugs\"", "\"age\" is missing in 16");
        shell.run("impute ~fit" + data + " --out ~filled");
        for (String name : new String[] {"drugs.csv", "mutations.csv"}) {
            double[] given =
                    ViewReader.read(Shell.REAL_DATA.resolve("cll/" + name)).values().data;
            double[] filled = shell.table("filled/" + name).values().data;
            double[] sd = shell.table("filled/sd/" + name).values().data;
            assertThat(IntStream.range(0, filled.length))
                    .hasSameSizeAs(given)
                    .allMatch(i -> Double.isNaN(given[i])
                            ? sd[i] > 0 && filled[i] > -0.5 && filled[i] < 2
                            : filled[i] == given[i]);
        }
    }
}
