package parallax.cca.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import parallax.BadInputException;
import parallax.cca.FittedModel;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.analysis.Enrichment.Result;
import parallax.cca.linear.Pls;
import parallax.numerics.SparseRows;

class EnrichmentTest {
    private static final int BLOCK_SIZE = 20;

    private static List<String> listFeatures(IntStream indices) {
        return indices.mapToObj(index -> "f" + (index + 1)).toList();
    }

    private static Map<String, List<String>> listBlocks(int blockCount) {
        Map<String, List<String>> sets = new LinkedHashMap<>();
        for (int block = 0; block < blockCount; block++) {
            sets.put("block" + block, listFeatures(IntStream.range(BLOCK_SIZE * block, BLOCK_SIZE * (block + 1))));
        }
        return sets;
    }

    /** View 1 is a signal, and view 0 has blocks of features with correlation 0.2, of which the first has {@code effect} on the signal. */
    private static double[][][] simulate(long seed, int sampleCount, int blockCount, double effect) {
        Random random = new Random(seed);
        double[][][] views = {new double[sampleCount][BLOCK_SIZE * blockCount], new double[sampleCount][1]};
        for (int i = 0; i < sampleCount; i++) {
            views[1][i][0] = random.nextGaussian();
            for (int block = 0; block < blockCount; block++) {
                double common = 0.5 * random.nextGaussian() + (block == 0 ? effect * views[1][i][0] : 0);
                for (int j = 0; j < BLOCK_SIZE; j++) {
                    views[0][i][BLOCK_SIZE * block + j] = common + random.nextGaussian();
                }
            }
        }
        return views;
    }

    /** The expected values are those of limma 3.54's cameraPR with interGeneCorrelation, on the same scores. */
    @Test
    void agreesWithLimma() {
        double[][] x = new double[40][30];
        double[][] y = new double[40][1];
        for (int row = 0; row < 40; row++) {
            int i = row;
            Arrays.setAll(
                    x[i],
                    j -> Math.sin(0.7 * (i + 1) * (j + 2) + j)
                            + (j < 6 ? Math.cos(1.3 * i) : 0)
                            + (j >= 4 && j < 12 ? 0.3 * (1 + j % 3) * Math.sin(2.1 * i) : 0));
            y[i][0] = Math.cos(1.3 * i) + 0.4 * Math.sin(0.37 * i * i);
        }
        Views views = Views.of(View.of("x", x), View.of("y", y));
        FittedModel fit = Pls.defaults().fit(views);
        Enrichment enrichment = GeneSetTest.of(Map.of(
                        "a", listFeatures(IntStream.range(0, 6)),
                        "b", listFeatures(IntStream.range(4, 12)),
                        "c", listFeatures(IntStream.range(4, 10).map(j -> 3 * j))))
                .test(fit, views);
        Table table =
                Analysis.of(fit, views).with(enrichment).outputs().tables().get("enrichment_x");
        assertThat(table.rowLabels()).containsExactly("a", "c", "b");
        assertThat(table.column(1)).containsExactly(6, 6, 8);
        assertThat(table.column(3))
                .containsExactly(new double[] {-0.171109216420, -0.196074865060, 0.450193716541}, within(1e-9));
        assertThat(table.column(5))
                .containsExactly(new double[] {1.69819363286e-05, 0.252058814376, 0.599905196539}, within(1e-10));
        assertThat(table.column(6))
                .containsExactly(new double[] {5.09458089857e-05, 0.378088221564, 0.599905196539}, within(1e-10));
        assertThat(enrichment.results().get(0).statistic() * fit.weights("x").get(0, 0))
                .isPositive();
    }

    @Test
    void correlatedSetsWithoutAnEffectAreRejectedAtTheNominalRate() {
        List<Result> results = new ArrayList<>();
        for (int seed = 0; seed < 20; seed++) {
            double[][][] data = simulate(seed, 40, 30, 0);
            // A strong factor with independent loadings, for which no block is enriched.
            double[] loadings =
                    new Random(-seed).doubles(data[0][0].length, -0.6, 0.6).toArray();
            for (int i = 0; i < data[0].length; i++) {
                for (int j = 0; j < loadings.length; j++) {
                    data[0][i][j] += loadings[j] * data[1][i][0];
                }
            }
            Views views = Views.of(data);
            results.addAll(GeneSetTest.of(listBlocks(30))
                    .test(Pls.defaults().fit(views), views)
                    .results());
        }
        // Of 600 tests at the 5% level, 30 reject on average, with an sd of 5.3.
        assertThat(results).hasSize(600);
        assertThat(results.stream().filter(result -> result.pValue() < 0.05).count())
                .isLessThanOrEqualTo(43);
        assertThat(results.stream()
                        .filter(result -> result.falseDiscoveryRate() < 0.05)
                        .count())
                .isLessThanOrEqualTo(3);
        // The same statistics without the variance inflation show that the correlation matters in these data.
        assertThat(results.stream()
                        .filter(result -> Math.abs(result.statistic())
                                        * Math.sqrt(1 + (BLOCK_SIZE - 1) * result.residualCorrelation())
                                > 2)
                        .count())
                .isGreaterThan(60);
    }

    @Test
    void findsAPlantedSetAmongManySamplesWithMissingValuesAndAConstantFeature() {
        double[][][] data = simulate(1, 320, 10, 1);
        Arrays.stream(data[0]).forEach(row -> row[0] = 7);
        FittedModel fit = Pls.defaults().fit(Views.of(data));
        Random random = new Random(2);
        for (double[] row : data[0]) {
            row[random.nextInt(row.length)] = Double.NaN;
            if (random.nextInt(10) == 0) {
                Arrays.fill(row, Double.NaN);
            }
        }
        List<Result> results =
                GeneSetTest.of(listBlocks(10)).test(fit, Views.of(data)).results();
        assertThat(results.stream().filter(result -> result.falseDiscoveryRate() < 0.05))
                .singleElement()
                .matches(result -> result.set().equals("block0") && result.size() == BLOCK_SIZE - 1);
        // The mean of 9 estimates from 250 samples has an sd of 0.006.
        assertThat(results.stream()
                        .skip(1)
                        .mapToDouble(Result::residualCorrelation)
                        .average()
                        .orElseThrow())
                .isCloseTo(0.2, within(0.02));
    }

    @Test
    void sparseStorageAndDisplayNamesGiveTheSameResult() {
        double[][][] data = simulate(3, 30, 3, 1);
        Views dense = Views.of(View.of("x", data[0]), View.of("y", data[1]));
        Views sparse =
                Views.of(View.wrap("x", null, null, SparseRows.of(dense.get("x").values())), dense.get("y"));
        FittedModel fit = Pls.defaults().fit(dense);
        DisplayNames symbols = DisplayNames.of(
                "x", dense.get("x").featureNames().stream().collect(Collectors.toMap(id -> id, id -> "GENE_" + id)));
        List<String> ids = listFeatures(IntStream.range(0, BLOCK_SIZE));
        Result expected =
                GeneSetTest.of(Map.of("set", ids)).test(fit, dense).results().get(0);
        List<String> members =
                new ArrayList<>(ids.stream().map(id -> "GENE_" + id).toList());
        members.addAll(List.of("f1", "absent"));
        Result actual = GeneSetTest.of(Map.of("set", members))
                .displayNames(symbols)
                .test(fit, sparse)
                .results()
                .get(0);
        assertThat(actual.size()).isEqualTo(BLOCK_SIZE);
        assertThat(actual.pValue()).isCloseTo(expected.pValue(), withinPercentage(1e-6));
    }

    @Test
    void setsThatCannotBeTestedAreRefusedWithExamples() {
        Views views = Views.of(View.of("rna", simulate(4, 10, 1, 0)[0]));
        assertThatThrownBy(() ->
                        GeneSetTest.of(Map.of("set", List.of("TP53", "MYC"))).requireOverlap(views))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("No member", "\"TP53\", \"MYC\"", "rna has \"f1\", \"f2\"", "`displayNames`");
        GeneSetTest small = GeneSetTest.of(Map.of("set", List.of("f1", "f2", "f3")));
        assertThatThrownBy(() -> small.requireOverlap(views))
                .hasMessageContainingAll("largest overlap is 3", "`minSetSize`");
        small.minSetSize(3).requireOverlap(views);
        assertThatThrownBy(() -> GeneSetTest.of(listBlocks(1)).requireOverlap(views))
                .hasMessageContaining("fewer than 2 others");
    }
}
