package parallax.cca.internal.outcome;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.cca.internal.data.Folds;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.linalg.Matrices;

/**
 * Calibrates the prediction of an outcome, by predicting training samples from fits that exclude them.
 *
 * @param groups the rows of each group of samples that stay in one fold
 * @param strata the stratum of each row, which the folds share evenly
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record CrossFitting(OutcomeValues outcome, List<int[]> groups, int[] strata, int foldCount, long seed) {
    public static final int DEFAULT_FOLDS = 5;

    private static final long STREAM = 104;

    /** No further fold is fitted once about this many samples with an outcome are held out. */
    private static final int SUFFICIENT_SAMPLES = 1000;

    /** A method, applied to one fold. */
    @FunctionalInterface
    public interface FoldPredictor {
        /** Fits the {@code training} rows, and returns the predictions of the {@code heldOut} ones. */
        SourcePredictions predict(int[] training, int[] heldOut);
    }

    /**
     * Returns the predictor, from the folds that can be fitted. It passes {@code warnings} one if some cannot.
     *
     * @throws BadInputException if none can
     */
    public OutcomePredictor calibrate(OutcomeCoding coding, FoldPredictor foldPredictor, Consumer<String> warnings) {
        List<int[]> folds = listFolds();
        SourcePredictions[] predictions = new SourcePredictions[folds.size()];
        String[] failures = new String[folds.size()];
        Parallel.forEach(folds.size(), fold -> {
            try {
                predictions[fold] = foldPredictor.predict(
                        Folds.complement(folds.get(fold), outcome.values().length), selectKnown(folds.get(fold)));
            } catch (BadInputException exception) {
                failures[fold] = exception.getMessage();
            }
        });
        int[] fitted = IntStream.range(0, folds.size())
                .filter(fold -> predictions[fold] != null)
                .toArray();
        if (fitted.length < folds.size()) {
            String message = (folds.size() - fitted.length) + " of the " + folds.size()
                    + " folds that calibrate the prediction of outcome \"" + outcome.name() + "\" could not be fitted. "
                    + Arrays.stream(failures)
                            .filter(Objects::nonNull)
                            .findFirst()
                            .orElseThrow();
            if (fitted.length == 0) {
                throw new BadInputException(message);
            }
            warnings.accept(message);
        }
        int[] rows = Arrays.stream(fitted)
                .flatMap(fold -> Arrays.stream(selectKnown(folds.get(fold))))
                .toArray();
        return new OutcomePredictor(
                SourcePredictions.concatenate(
                        coding,
                        Arrays.stream(fitted)
                                .mapToObj(fold -> predictions[fold])
                                .toList()),
                Matrices.entries(outcome.values(), rows));
    }

    /** Returns the folds to fit. With many samples they are few and small, so that calibration costs one more fit. */
    private List<int[]> listFolds() {
        int knownCount = outcome.findKnownRows().length;
        int count = Math.min(groups.size(), Math.max(foldCount, knownCount / SUFFICIENT_SAMPLES));
        if (count < 2) {
            throw new BadInputException("All samples are in one of the `groups`, so none can be held out to calibrate"
                    + " the prediction of outcome \"" + outcome.name() + "\". Give at least 2 groups.");
        }
        return Folds.assign(groups, strata, count, RandomStreams.of(seed, STREAM)).stream()
                .filter(fold -> selectKnown(fold).length > 0)
                .limit(Math.max(1, Math.round((double) SUFFICIENT_SAMPLES * count / knownCount)))
                .toList();
    }

    private int[] selectKnown(int[] rows) {
        return Arrays.stream(rows)
                .filter(row -> !Double.isNaN(outcome.values()[row]))
                .toArray();
    }
}
