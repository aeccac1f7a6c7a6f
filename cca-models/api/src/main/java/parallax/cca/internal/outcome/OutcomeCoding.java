package parallax.cca.internal.outcome;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.cca.internal.data.ColumnSummary;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;

/**
 * Codes an outcome as uncorrelated columns of mean 0 and variance 1 over the training samples: a number is standardised, and C classes
 * become C - 1 weighted Helmert contrasts. C indicators would be collinear, which leaves a generative model without noise.
 *
 * @param classes none for a numeric outcome
 * @param shares the fraction of the training samples in each class
 * @param mean that of a numeric outcome
 * @param sd that of a numeric outcome
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record OutcomeCoding(String name, List<String> classes, double[] shares, double mean, double sd) {
    public static OutcomeCoding learn(OutcomeValues outcome) {
        outcome.requireVariation();
        double[] counts = outcome.countClasses();
        ColumnSummary summary = ColumnSummary.of(new DMatrixRMaj(outcome.values()));
        double knownCount = summary.counts()[0];
        return new OutcomeCoding(
                outcome.name(),
                outcome.classes(),
                Vectors.scale(1 / knownCount, counts),
                summary.means()[0],
                Math.sqrt(summary.scatters()[0] / knownCount));
    }

    static OutcomeCoding restore(ModelState state) {
        List<String> classes = state.texts("classes");
        return new OutcomeCoding(
                state.text("name"),
                classes,
                state.vector("shares", classes.size()),
                state.number("mean"),
                state.number("sd"));
    }

    ModelState.Builder toState() {
        return ModelState.builder()
                .text("name", name)
                .texts("classes", classes)
                .vector("shares", shares)
                .number("mean", mean)
                .number("sd", sd);
    }

    public boolean isNumeric() {
        return classes.isEmpty();
    }

    /** Returns the number of coded columns. */
    public int width() {
        return isNumeric() ? 1 : classes.size() - 1;
    }

    /** Returns the names of the coded columns. Each contrast is named after the class that it compares with all earlier ones. */
    public List<String> columnNames() {
        return isNumeric() ? List.of(name) : classes.subList(1, classes.size());
    }

    /** Codes {@link OutcomeValues#values} that have this coding's classes. A missing outcome gives a row of NaN. */
    public DMatrixRMaj encode(double[] values) {
        DMatrixRMaj contrasts = computeContrasts();
        DMatrixRMaj coded = new DMatrixRMaj(values.length, width());
        Arrays.setAll(coded.data, cell -> {
            double value = values[cell / coded.numCols];
            return isNumeric() || Double.isNaN(value)
                    ? (value - mean) / sd
                    : contrasts.get((int) value, cell % coded.numCols);
        });
        return coded;
    }

    /** Returns the matrix that takes a deviation from the mean in the coding of a {@code fold}, which may lack classes, to this coding. */
    DMatrixRMaj convertFrom(OutcomeCoding fold) {
        if (isNumeric()) {
            return new DMatrixRMaj(new double[] {fold.sd / sd});
        }
        // A deviation f changes the probability of class c by shares[c] times the product of f with the contrasts of c.
        return Products.transposeTimes(
                Matrices.scaledRows(fold.shares, fold.computeContrasts()),
                Matrices.rows(
                        computeContrasts(),
                        fold.classes.stream().mapToInt(classes::indexOf).toArray()));
    }

    /** Returns a row for each class. */
    DMatrixRMaj computeContrasts() {
        DMatrixRMaj contrasts = new DMatrixRMaj(classes.size(), width());
        for (int index = 1; index < classes.size(); index++) {
            int column = index - 1;
            double earlier = Vectors.sum(shares, 0, index);
            double ratio = shares[index] / earlier;
            double total = earlier + shares[index];
            IntStream.range(0, index).forEach(row -> contrasts.set(row, column, -Math.sqrt(ratio / total)));
            contrasts.set(index, column, Math.sqrt(1 / ratio / total));
        }
        return contrasts;
    }
}
