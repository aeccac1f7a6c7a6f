package parallax.cca.analysis;

import java.util.List;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.analysis.internal.FoldCorrelation;
import parallax.cca.analysis.internal.OutcomePredictions;

/**
 * How one fit did on one held-out fold.
 *
 * @param criterion what {@code score} measures; null if there is no fit
 * @param correlationWeight what the sum of the correlations is multiplied by in {@code score}; 0 for a log-likelihood
 * @param predictions those of the outcome, if there is one
 * @param failure why there is no score, if so
 */
record FoldResult(
        double score,
        @Nullable Criterion criterion,
        List<FoldCorrelation> correlations,
        double correlationWeight,
        List<OutcomePredictions> predictions,
        boolean converged,
        @Nullable String failure) {
    static FoldResult ofFailure(BadInputException exception) {
        return new FoldResult(Double.NaN, null, List.of(), 0, List.of(), false, String.valueOf(exception.getMessage()));
    }

    /** Returns the score with the sign under which larger is better. */
    double computeUtility() {
        return criterion != null && criterion.isLoss() ? -score : score;
    }

    boolean isScored() {
        return failure == null;
    }
}
