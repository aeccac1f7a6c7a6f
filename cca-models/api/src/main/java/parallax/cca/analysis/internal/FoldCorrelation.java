package parallax.cca.analysis.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import parallax.cca.FittedModel;
import parallax.cca.LatentModel;
import parallax.cca.Scores;
import parallax.cca.Views;
import parallax.numerics.internal.Vectors;

/**
 * One component's correlation in one held-out fold.
 *
 * @param value the mean over the pairs of views
 * @param nullVariance its variance, given the fit, if the views are independent
 * @param viewCount the number of views that the variance counts on
 */
public record FoldCorrelation(double value, double nullVariance, int viewCount) {
    /**
     * Returns one for each component that has a correlation.
     *
     * @param groupIndices the group of each held-out sample
     */
    public static List<FoldCorrelation> measure(FittedModel fit, Views heldOut, int[] groupIndices) {
        Scores scores = fit.transform(heldOut);
        // A factor model averages over the views that share a factor, which may be only two.
        boolean generative = fit instanceof LatentModel;
        double[] values = generative ? fit.score(heldOut) : scores.correlations();
        List<FoldCorrelation> correlations = new ArrayList<>();
        for (int component = 0; component < values.length; component++) {
            double[] variances = computePairVariances(scores, component, groupIndices);
            if (Double.isFinite(values[component]) && variances.length > 0) {
                double mean = Vectors.sum(variances) / variances.length;
                correlations.add(
                        generative
                                ? new FoldCorrelation(values[component], mean, 2)
                                : new FoldCorrelation(values[component], mean / variances.length, heldOut.size()));
            }
        }
        return correlations;
    }

    /** Returns the variance at a true correlation, by Fisher's formula for an intraclass correlation. */
    public double computeVariance(double correlation) {
        double r = Math.max(0, correlation);
        return nullVariance * Math.pow((1 - r) * (1 + (viewCount - 1) * r), 2);
    }

    private static double[] computePairVariances(Scores scores, int component, int[] groupIndices) {
        List<double[]> columns = scores.byView().values().stream()
                .map(table -> table.column(component))
                .toList();
        return IntStream.range(0, columns.size())
                .boxed()
                .flatMapToDouble(i -> IntStream.range(0, i)
                        .mapToDouble(j -> computeNullVariance(columns.get(i), columns.get(j), groupIndices)))
                .filter(Double::isFinite)
                .toArray();
    }

    /** Under permutation it is exactly 1 / (m - 1). Groups multiply it by the design effect of the scores within them. */
    private static double computeNullVariance(double[] first, double[] second, int[] groupIndices) {
        int[] rows = IntStream.range(0, first.length)
                .filter(row -> !Double.isNaN(first[row] + second[row]))
                .toArray();
        if (rows.length < 2) {
            return Double.NaN;
        }
        double[] sizes = new double[first.length];
        Arrays.stream(rows).forEach(row -> sizes[groupIndices[row]]++);
        double pairCount = Vectors.dot(sizes, sizes) - rows.length;
        double inflation = pairCount == 0
                ? 0
                : sumWithinGroupProducts(first, rows, groupIndices)
                        * sumWithinGroupProducts(second, rows, groupIndices)
                        * rows.length
                        / pairCount;
        return (1 + Math.max(0, inflation)) / (rows.length - 1);
    }

    /** Sums over the ordered pairs of distinct rows in one group, with the scores centred and of unit length. */
    private static double sumWithinGroupProducts(double[] scores, int[] rows, int[] groupIndices) {
        double mean =
                Arrays.stream(rows).mapToDouble(row -> scores[row]).average().orElseThrow();
        double[] sums = new double[scores.length];
        double squares = 0;
        for (int row : rows) {
            sums[groupIndices[row]] += scores[row] - mean;
            squares += (scores[row] - mean) * (scores[row] - mean);
        }
        return squares > 0 ? Vectors.dot(sums, sums) / squares - 1 : 0;
    }
}
