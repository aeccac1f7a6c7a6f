package parallax.cca.analysis.internal;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.ejml.data.DMatrixRMaj;
import parallax.cca.FittedModel;
import parallax.cca.Table;
import parallax.cca.Views;
import parallax.cca.internal.outcome.OutcomeValues;
import parallax.numerics.internal.labels.Labels;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Grouping;

/**
 * One fit's predictions of the outcome of some samples, beside their actual outcomes. Samples without an outcome are left out.
 *
 * @param predictedClasses the columns of {@code means}; none for a numeric outcome
 * @param groups the rows of each group of related samples
 */
public record OutcomePredictions(
        OutcomeValues actual, List<String> predictedClasses, DMatrixRMaj means, List<int[]> groups) {
    /** Predicts the samples of {@code data}, of which {@code groupIndices} has the groups. */
    public static OutcomePredictions of(FittedModel fit, Views data, OutcomeValues actual, int[] groupIndices) {
        int[] known = actual.findKnownRows();
        Table means = fit.predict(data, fit.outcome().orElseThrow()).mean();
        return new OutcomePredictions(
                actual.select(known),
                fit.classes(),
                Matrices.rows(means.toMatrix(), known),
                Grouping.groupByKey(known.length, row -> groupIndices[known[row]]));
    }

    /** Returns the actual numbers as one column, or else an indicator for each of the {@code classes}. */
    public DMatrixRMaj expandActual(List<String> classes) {
        double[] values = actual.values();
        if (classes.isEmpty()) {
            return Matrices.ofColumns(values.length, values);
        }
        int[] columns = actual.classes().stream().mapToInt(classes::indexOf).toArray();
        DMatrixRMaj indicators = new DMatrixRMaj(values.length, classes.size());
        for (int row = 0; row < values.length; row++) {
            indicators.set(row, columns[(int) values[row]], 1);
        }
        return indicators;
    }

    /** Returns the predictions in the columns of {@link #expandActual}. A class that the fit lacked has probability 0. */
    public DMatrixRMaj expandMeans(List<String> classes) {
        if (classes.isEmpty()) {
            return means;
        }
        Map<String, Integer> columns = Labels.positions(predictedClasses);
        DMatrixRMaj expanded = new DMatrixRMaj(means.numRows, classes.size());
        Arrays.setAll(expanded.data, cell -> {
            Integer column = columns.get(classes.get(cell % classes.size()));
            return column == null ? 0 : means.get(cell / classes.size(), column);
        });
        return expanded;
    }
}
