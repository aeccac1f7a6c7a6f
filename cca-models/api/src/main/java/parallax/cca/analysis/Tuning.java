package parallax.cca.analysis;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;

/**
 * The result of a search over a grid.
 *
 * @param criterion what was measured on the held-out samples
 * @param folds the number of folds
 * @param repeats how often the samples were dealt into folds
 * @param trials one for each setting, in the grid's order
 * @param best the one that was chosen; its mean is biased upwards by that choice
 * @param estimator the estimator at that setting, ready to fit all samples
 * @param heldOut how the search and the fit at its choice do on new samples, by nested cross-validation
 * @param warnings what the user should know about the search
 * @param <F> what a fit gives
 */
public record Tuning<F extends FittedModel>(
        Criterion criterion,
        int folds,
        int repeats,
        List<Trial> trials,
        Trial best,
        Estimator<F> estimator,
        HeldOut heldOut,
        List<String> warnings) {
    /**
     * How one setting did.
     *
     * @param setting the values by option, as the grid has them
     * @param scores the criterion in each fold of each repeat; none if it failed
     * @param mean their mean; NaN if it failed
     * @param standardError their standard deviation over the root of the number of folds
     * @param failure why some fold could not be fitted, if so
     */
    public record Trial(
            Map<String, String> setting,
            List<Double> scores,
            double mean,
            double standardError,
            Optional<String> failure) {
        /** Copies the scores. */
        public Trial {
            scores = List.copyOf(scores);
        }
    }

    /** Copies the lists. */
    public Tuning {
        trials = List.copyOf(trials);
        warnings = List.copyOf(warnings);
    }

    /** Returns the estimator at each setting that could be fitted. */
    List<Estimator<F>> listCandidates() {
        return trials.stream()
                .filter(trial -> trial.failure().isEmpty())
                .map(trial -> Grid.applySetting(trial.setting(), estimator))
                .toList();
    }

    /** Returns the options that were tuned. */
    public List<String> options() {
        return List.copyOf(best.setting().keySet());
    }
}
