package parallax.cca.analysis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.Erfc;
import parallax.cca.analysis.internal.FoldCorrelation;
import parallax.cca.analysis.internal.OutcomePredictions;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.statistics.Statistics;

/** Means, standard errors and p-values of scores over the folds of {@code repeats} partitions of the same samples. */
record FoldStatistics(int folds, int repeats) {
    /**
     * The folds' scores are correlated, since each fold trains the others' fits. Between independent views the score is to
     * leading order a sum over pairs of samples, one held out and one in training, and cross-validation counts each pair
     * twice. That doubles the variance of the mean.
     */
    private static final double OVERLAP_VARIANCE_FACTOR = 2;

    /** Returns the sample variance, or 0 for a single score. */
    static double computeVariance(double[] scores) {
        return scores.length < 2 ? 0 : Statistics.variance(scores);
    }

    /** Summarises the results of the folds that were scored, of which there is at least one. */
    HeldOut summarize(List<FoldResult> results) {
        int componentCount = results.stream()
                .mapToInt(result -> result.correlations().size())
                .max()
                .orElseThrow();
        List<HeldOut.Estimate> correlations = new ArrayList<>();
        List<Double> pValues = new ArrayList<>();
        for (int component = 0; component < componentCount; component++) {
            int index = component;
            List<FoldCorrelation> values = results.stream()
                    .filter(result -> index < result.correlations().size())
                    .map(result -> result.correlations().get(index))
                    .toList();
            double[] scores =
                    values.stream().mapToDouble(FoldCorrelation::value).toArray();
            double mean = Vectors.sum(scores) / scores.length;
            correlations.add(estimateMean(scores, computeMeanVariance(values, mean)));
            double nullError =
                    Math.sqrt(OVERLAP_VARIANCE_FACTOR * computeMeanVariance(values, 0) / countIndependent(scores));
            pValues.add(Math.min(1, componentCount * Erfc.value(mean / nullError / Math.sqrt(2)) / 2));
        }
        double scoreVariance = results.stream()
                .mapToDouble(result -> Math.pow(result.correlationWeight(), 2)
                        * IntStream.range(0, result.correlations().size())
                                .mapToDouble(d -> result.correlations()
                                        .get(d)
                                        .computeVariance(correlations.get(d).mean()))
                                .sum())
                .average()
                .orElseThrow();
        List<OutcomePredictions> predictions = results.stream()
                .flatMap(result -> result.predictions().stream())
                .toList();
        return new HeldOut(
                folds,
                Objects.requireNonNull(results.get(0).criterion()),
                estimateMean(results.stream().mapToDouble(FoldResult::score).toArray(), scoreVariance),
                correlations,
                pValues,
                predictions.isEmpty()
                        ? Optional.empty()
                        : Optional.of(new Accuracy(predictions, OVERLAP_VARIANCE_FACTOR * repeats)));
    }

    /** The spread of a few folds is a noisy estimate, so it counts only where it exceeds what theory gives. */
    private HeldOut.Estimate estimateMean(double[] scores, double foldVariance) {
        double variance = Math.max(OVERLAP_VARIANCE_FACTOR * foldVariance, computeVariance(scores));
        return new HeldOut.Estimate(
                Arrays.stream(scores).average().orElseThrow(), Math.sqrt(variance / countIndependent(scores)));
    }

    /** Repeats reuse the samples, so they do not count. */
    private double countIndependent(double[] scores) {
        return Math.max(1, (double) scores.length / repeats);
    }

    private static double computeMeanVariance(List<FoldCorrelation> values, double correlation) {
        return values.stream()
                .mapToDouble(value -> value.computeVariance(correlation))
                .average()
                .orElseThrow();
    }
}
