package parallax.cca.internal.outcome;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Grouping;

/**
 * Predicts an outcome from a model's predictions of it. Training predictions are overfitted, so it learns what predictions mean from
 * held-out ones. It keeps those, since each set of views that a new sample may have needs a regression of its own.
 *
 * @param heldOut predictions of training samples by fits that excluded them; without sources if the fit was not calibrated
 * @param values the {@link OutcomeValues#values} of those samples
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record OutcomePredictor(SourcePredictions heldOut, double[] values) {
    /** If fewer held-out samples have all the views of a new one, those with some of them count too. */
    private static final int MIN_MATCHING_ROWS = 20;

    /** The mean and sd of a numeric outcome in its units, or those of each class's indicator, with a row for each sample. */
    public record Moments(DMatrixRMaj means, DMatrixRMaj sds) {}

    /** Returns the predictor that knows only the coding, and refuses to predict. */
    public static OutcomePredictor uncalibrated(OutcomeCoding coding) {
        return new OutcomePredictor(new SourcePredictions(coding, List.of()), new double[0]);
    }

    /** Reads what {@link #toState} wrote for a model of {@code viewCount} views besides the outcome. */
    public static OutcomePredictor restore(ModelState state, int viewCount) {
        OutcomeCoding coding = OutcomeCoding.restore(state);
        double[] values = state.vector("values", ModelState.ANY);
        int sourceCount = values.length == 0
                ? 0
                : SourcePredictions.listSources(viewCount).size();
        return new OutcomePredictor(
                new SourcePredictions(
                        coding,
                        state.parts("predictions", sourceCount).stream()
                                .map(part -> part.matrix("values", values.length, coding.width()))
                                .toList()),
                values);
    }

    public ModelState toState() {
        return coding().toState()
                .vector("values", values)
                .byView("predictions", heldOut.bySource())
                .build();
    }

    public OutcomeCoding coding() {
        return heldOut.coding();
    }

    /** Returns the predictive moments of the samples that have these {@code predictions}. */
    public Moments predict(SourcePredictions predictions) {
        if (values.length == 0) {
            throw new BadInputException("The model cannot predict outcome \"" + coding().name()
                    + "\", since `calibrationFolds` was 0. Fit again without that option.");
        }
        OutcomeCoding coding = coding();
        // A sample keeps the outcome's marginal distribution if no held-out sample has any of its views.
        double[] marginal = coding.isNumeric() ? new double[] {coding.mean()} : coding.shares();
        DMatrixRMaj means = new DMatrixRMaj(predictions.rowCount(), marginal.length);
        Arrays.setAll(means.data, cell -> marginal[cell % marginal.length]);
        DMatrixRMaj sds = means.createLike();
        Arrays.fill(sds.data, coding.sd());
        for (int[] rows : Grouping.groupByKey(predictions.rowCount(), predictions::findPattern)) {
            BitSet sources = predictions.findPattern(rows[0]);
            int[] matching = findMatchingRows(sources);
            if (matching.length == 0) {
                continue;
            }
            double[] outcomes = Matrices.entries(values, matching);
            DMatrixRMaj training = heldOut.select(matching, sources);
            StackedRegression regression = StackedRegression.fit(training, coding.encode(outcomes));
            DMatrixRMaj predicted = regression.predict(predictions.select(rows, sources));
            if (coding.isNumeric()) {
                for (int index = 0; index < rows.length; index++) {
                    means.data[rows[index]] += coding.sd() * predicted.get(index);
                    sds.data[rows[index]] *= regression.residualRoot().get(0);
                }
            } else {
                Discriminant discriminant =
                        new Discriminant(coding, regression.residualRoot(), regression.predict(training), outcomes);
                Matrices.setRows(means, rows, discriminant.computeProbabilities(predicted));
            }
        }
        if (!coding.isNumeric()) {
            Arrays.setAll(sds.data, cell -> Math.sqrt(means.data[cell] * (1 - means.data[cell])));
        }
        return new Moments(means, sds);
    }

    private int[] findMatchingRows(BitSet sources) {
        int[] withAny = filterRows(row -> heldOut.findPattern(row).intersects(sources));
        int[] withAll = filterRows(row -> sources.stream().allMatch(heldOut.findPattern(row)::get));
        return withAll.length >= MIN_MATCHING_ROWS && !sources.isEmpty() ? withAll : withAny;
    }

    private int[] filterRows(IntPredicate test) {
        return IntStream.range(0, values.length).filter(test).toArray();
    }
}
