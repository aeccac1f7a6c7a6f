package parallax.cca.report.internal;

import java.util.List;
import java.util.stream.IntStream;
import parallax.cca.Table;
import parallax.numerics.internal.Vectors;
import parallax.report.Bars;
import parallax.report.HeatMap;
import parallax.report.Page;

/** How held-out samples of each class were classified. */
public final class ConfusionMatrix {
    private static final int MAX_CLASSES_SIDE_BY_SIDE = 10;

    private ConfusionMatrix() {}

    public static Page addTo(Page page, Results results) {
        return results.findTable("confusion")
                .map(table -> addTo(page, table, results.fit().outcome().orElseThrow()))
                .orElse(page);
    }

    private static Page addTo(Page page, Table table, String outcome) {
        List<String> classes = table.rowLabels();
        double[][] counts = classes.stream().map(table::row).toArray(double[][]::new);
        double[] errorRates = IntStream.range(0, counts.length)
                .mapToDouble(actual -> 1 - counts[actual][actual] / Vectors.sum(counts[actual]))
                .toArray();
        HeatMap matrix = HeatMap.of(
                        "Confusion matrix of " + outcome + " in held-out samples",
                        classes,
                        table.columnLabels(),
                        counts)
                .across("predicted class")
                .down("actual class");
        Bars errors = Bars.over("Held-out error rate in each class of " + outcome, classes)
                .series("", errorRates)
                .horizontal()
                .asPercentages();
        return page.section("Outcome")
                .text(
                        "Each sample is classified by a fit that did not see it, once in each repeat of the cross-validation.")
                .grid(classes.size() <= MAX_CLASSES_SIDE_BY_SIDE ? 2 : 1, List.of(matrix, errors));
    }
}
