package parallax.cca.analysis;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import parallax.BadInputException;
import parallax.cca.FittedModel;
import parallax.cca.LatentModel;
import parallax.cca.Options;
import parallax.cca.Views;
import parallax.cca.analysis.internal.FoldCorrelation;
import parallax.cca.analysis.internal.OutcomePredictions;
import parallax.cca.internal.outcome.OutcomeValues;

/** What cross-validation measures on held-out samples. Larger is better, except for a {@linkplain #isLoss loss}. */
public enum Criterion {
    /** The correlation between the views' scores, averaged over the components asked for. One that a fit lacks counts as 0. */
    CORRELATION,
    /** The same, summed over the components, so that fits with different numbers of them compare. */
    TOTAL_CORRELATION,
    /** The mean log density of a sample, for a generative model. */
    LOG_LIKELIHOOD,
    /** The fraction of the samples whose most probable class is not their outcome. */
    ERROR_RATE,
    /** The mean over the classes of that fraction. */
    BALANCED_ERROR_RATE,
    /** Minus the mean log probability of a sample's class. It varies less than an error rate. */
    LOG_LOSS,
    /** The mean squared error of a numeric outcome. */
    SQUARED_ERROR;

    /** The fewest samples in which a correlation is not automatically 1 or -1. */
    static final int MIN_FOLD_SAMPLES = 3;

    /** Returns the name in words, such as "total correlation". */
    public String inWords() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    /** Returns whether this is an error in the prediction of an outcome, so that smaller is better. */
    public boolean isLoss() {
        return compareTo(ERROR_RATE) >= 0;
    }

    /** Returns the criterion for a fit, where {@code correlation} is the kind that suits the search. */
    static Criterion chooseDefault(FittedModel fit, Criterion correlation) {
        if (fit.outcome().isPresent()) {
            return fit.classes().isEmpty() ? SQUARED_ERROR : LOG_LOSS;
        }
        return fit instanceof LatentModel ? LOG_LIKELIHOOD : correlation;
    }

    /** Refuses a loss that the views' outcome, or the lack of one, leaves undefined. */
    void requireSuits(Optional<OutcomeValues> outcome) {
        boolean needsNumbers = this == SQUARED_ERROR;
        if (isLoss()
                && outcome.filter(values -> values.isNumeric() == needsNumbers).isEmpty()) {
            throw new BadInputException("The " + inWords() + " needs a " + (needsNumbers ? "numeric" : "categorical")
                    + " outcome. Give one as `outcome`, or choose another `criterion`.");
        }
    }

    /**
     * Scores a fit on a held-out fold.
     *
     * @param groupIndices the group of each held-out sample, as an index below the size of the fold
     */
    FoldResult measure(FittedModel fit, Views heldOut, int[] groupIndices, boolean converged) {
        if (this == LOG_LIKELIHOOD && !(fit instanceof LatentModel)) {
            throw new BadInputException(fit.method() + " has no likelihood. Tune it on the correlation.");
        }
        boolean hasCorrelation = heldOut.size() > 1 && heldOut.samples() >= MIN_FOLD_SAMPLES;
        if ((this == CORRELATION || this == TOTAL_CORRELATION) && !hasCorrelation) {
            throw new BadInputException(
                    heldOut.size() < 2
                            ? "A single view has no correlation. Tune it on the log-likelihood, or on an outcome."
                            : "A held-out correlation needs at least " + MIN_FOLD_SAMPLES + " samples, but a fold has "
                                    + heldOut.samples() + ". Use fewer folds.");
        }
        List<FoldCorrelation> correlations = heldOut.size() < 2 || (isLoss() && !hasCorrelation)
                ? List.of()
                : FoldCorrelation.measure(fit, heldOut, groupIndices);
        List<OutcomePredictions> predictions = heldOut.findAnnotation(Views.Annotation.OUTCOME).stream()
                .map(outcome -> OutcomePredictions.of(fit, heldOut, outcome.toOutcome(), groupIndices))
                .toList();
        double weight =
                switch (this) {
                    case CORRELATION ->
                        1.0 / fit.options().find(Options.LATENT_DIMENSIONS).orElse(Math.max(1, fit.components()));
                    case TOTAL_CORRELATION -> 1;
                    default -> 0;
                };
        double score =
                switch (this) {
                    case CORRELATION, TOTAL_CORRELATION ->
                        weight
                                * correlations.stream()
                                        .mapToDouble(FoldCorrelation::value)
                                        .sum();
                    case LOG_LIKELIHOOD -> ((LatentModel) fit).logLikelihood(heldOut);
                    case ERROR_RATE -> new Accuracy(predictions).errorRate();
                    case BALANCED_ERROR_RATE -> new Accuracy(predictions).balancedErrorRate();
                    case LOG_LOSS -> new Accuracy(predictions).logLoss();
                    case SQUARED_ERROR -> new Accuracy(predictions).squaredError();
                };
        return new FoldResult(
                score,
                this,
                correlations,
                weight,
                predictions,
                converged,
                Double.isFinite(score) ? null : "The held-out " + inWords() + " is " + score + ".");
    }
}
