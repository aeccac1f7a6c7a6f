package parallax.cca;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.InverseErf;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.internal.linalg.Matrices;

/**
 * What a model expects of a view, in the data's units, with a row for each sample and a column for each feature.
 *
 * @param mean the predictive mean; in a Bernoulli view, the probability of a 1
 * @param sd the predictive standard deviation. A generative model's covers the noise and the uncertainty of the factors; that
 *     of any other model is the spread of its training residuals, which an overfitted model understates.
 */
public record Prediction(Table mean, Table sd) {
    /**
     * A central predictive interval for each cell. That of a count or a category holds at least its stated probability.
     *
     * @param lower the lower ends
     * @param upper the upper ends
     */
    public record Interval(Table lower, Table upper) {}

    /** Returns the label of each row's largest mean: its most probable class, if the means are the probabilities of classes. */
    public List<String> findMostProbable() {
        DMatrixRMaj cells = mean.toMatrix();
        return IntStream.range(0, cells.numRows)
                .mapToObj(
                        row -> mean.columnLabels().get(Matrices.descendingOrder(Matrices.rows(cells, row, 1).data)[0]))
                .toList();
    }

    /** Returns half the width of a standard normal's central interval. */
    static double computeHalfWidth(double level) {
        return Math.sqrt(2) * InverseErf.value(level);
    }

    Interval toNormalInterval(double level) {
        return new Interval(shiftMean(-computeHalfWidth(level)), shiftMean(computeHalfWidth(level)));
    }

    private Table shiftMean(double sdCount) {
        return Table.of(
                mean.rowHeader(),
                mean.rowLabels(),
                mean.columnLabels(),
                CommonOps_DDRM.add(mean.toMatrix(), sdCount, sd.toMatrix(), null));
    }
}
