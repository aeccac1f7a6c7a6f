package parallax.cca.analysis;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a procedure does on samples that had no part in fitting it or in choosing its options. The standard errors allow for
 * the folds' overlap, which makes their scores correlated.
 *
 * @param folds the number of folds
 * @param criterion what {@code score} measures
 * @param score the criterion's mean over the folds
 * @param correlations for each component, the correlation between the views' scores; a factor model lists its shared factors
 * @param pValues for each of those, the one-sided p-value against independent views, times the number of components
 * @param accuracy that of the predictions of the outcome, if there is one; each repeat of the folds counts every sample again
 */
public record HeldOut(
        int folds,
        Criterion criterion,
        Estimate score,
        List<Estimate> correlations,
        List<Double> pValues,
        Optional<Accuracy> accuracy) {
    /** The false-positive rate of {@link #hasFinding}. */
    public static final double LEVEL = 0.05;

    /**
     * A mean over folds.
     *
     * @param mean the mean
     * @param standardError its standard error
     */
    public record Estimate(double mean, double standardError) {}

    /** Copies the lists. */
    public HeldOut {
        correlations = List.copyOf(correlations);
        pValues = List.copyOf(pValues);
    }

    /** Returns whether the outcome is predicted better than chance at {@link #LEVEL}, or without one, whether some component links the views. */
    public boolean hasFinding() {
        return accuracy.map(outcome -> List.of(outcome.pValue())).orElse(pValues).stream()
                .anyMatch(pValue -> pValue <= LEVEL);
    }

    /** Returns the figures of the summary. */
    Map<String, Object> toFigures(int viewCount) {
        Map<String, Object> figures = new LinkedHashMap<>();
        accuracy.ifPresent(outcome -> figures.putAll(outcome.toFigures()));
        if (criterion == Criterion.LOG_LIKELIHOOD) {
            figures.put("log_likelihood", score.mean());
            figures.put("log_likelihood_standard_error", score.standardError());
        }
        if (viewCount > 1) {
            figures.put(
                    "correlations", correlations.stream().map(Estimate::mean).toList());
            figures.put(
                    "standard_errors",
                    correlations.stream().map(Estimate::standardError).toList());
            figures.put("p_values", pValues);
        }
        if (viewCount > 1 || accuracy.isPresent()) {
            figures.put("finding", hasFinding());
        }
        figures.put("folds", folds);
        return figures;
    }
}
