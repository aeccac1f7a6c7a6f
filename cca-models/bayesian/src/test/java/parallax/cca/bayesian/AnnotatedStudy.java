package parallax.cca.bayesian;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.cca.SampleTable;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/** Two views of planted scores. Row i is in group i modulo the number of groups, and each group has its own means and noise. */
final class AnnotatedStudy {
    /** The magnitude of every loading. */
    private static final double LOADING = 0.8;

    private final Random random;
    private final List<String> ids;
    private final double[] noiseSds;
    private final DMatrixRMaj scores;

    /** Takes the noise sd of each group, and each factor's score in a row. */
    AnnotatedStudy(Random random, int rowCount, double[] noiseSds, IntToDoubleFunction... factors) {
        this.random = random;
        this.noiseSds = noiseSds.clone();
        ids = IntStream.range(0, rowCount).mapToObj(row -> "s" + row).toList();
        scores = Matrices.ofColumns(
                rowCount,
                Arrays.stream(factors)
                        .map(factor ->
                                IntStream.range(0, rowCount).mapToDouble(factor).toArray())
                        .toArray(double[][]::new));
    }

    /** Draws the views "a" and "b", with their groups if there are several. */
    Views createViews(int featureCount) {
        Views views = Views.of(createView("a", featureCount), createView("b", featureCount));
        return noiseSds.length == 1 ? views : views.withSampleGroups(annotate("study", row -> row % noiseSds.length));
    }

    SampleTable annotate(String column, IntToDoubleFunction values) {
        return SampleTable.of(ids)
                .withNumbers(
                        column,
                        IntStream.range(0, ids.size()).mapToDouble(values).toArray());
    }

    int[] selectRows(IntPredicate isSelected) {
        return IntStream.range(0, ids.size()).filter(isSelected).toArray();
    }

    /** The planted scores of one factor in some rows. */
    double[] getScores(int factor, int... rows) {
        return Matrices.entries(Matrices.column(scores, factor), rows);
    }

    /** The component whose scores, in the listed rows, are most like those of a planted factor. */
    int findComponent(Table fitted, int factor, int... rows) {
        return Matrices.descendingOrder(IntStream.range(0, fitted.columnLabels().size())
                .mapToDouble(component -> computeSimilarity(fitted.column(component), getScores(factor, rows)))
                .toArray())[0];
    }

    /** The absolute cosine of two vectors. */
    static double computeSimilarity(double[] first, double[] second) {
        return Math.abs(Vectors.dot(first, second)) / Vectors.norm(first) / Vectors.norm(second);
    }

    private View createView(String name, int featureCount) {
        double[][] rows = new double[ids.size()][featureCount];
        for (int feature = 0; feature < featureCount; feature++) {
            double[] signal = Matrices.times(
                    scores,
                    Arrays.stream(drawNormals(scores.numCols, 1))
                            .map(sign -> Math.copySign(LOADING, sign))
                            .toArray());
            double[] means = drawNormals(noiseSds.length, 5);
            for (int row = 0; row < rows.length; row++) {
                int group = row % noiseSds.length;
                rows[row][feature] = signal[row] + means[group] + noiseSds[group] * random.nextGaussian();
            }
        }
        return View.of(name, ids, null, rows);
    }

    private double[] drawNormals(int count, double sd) {
        return IntStream.range(0, count)
                .mapToDouble(index -> sd * random.nextGaussian())
                .toArray();
    }
}
