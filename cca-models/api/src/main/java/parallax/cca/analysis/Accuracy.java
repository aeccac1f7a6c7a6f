package parallax.cca.analysis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.numbers.gamma.Erfc;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.BadInputException;
import parallax.cca.FittedModel;
import parallax.cca.SampleTable;
import parallax.cca.Table;
import parallax.cca.Views;
import parallax.cca.analysis.internal.OutcomePredictions;
import parallax.cca.internal.outcome.OutcomeValues;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.labels.Labels;
import parallax.numerics.internal.labels.Levels;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.CentredRows;

/** How well an outcome is predicted on samples that had no part in the fit. A figure for the other kind of outcome is NaN. Immutable. */
public final class Accuracy {
    /** A smaller probability counts as this one, so that a class that a fold's training lacked leaves the log loss finite. */
    private static final double MIN_PROBABILITY = 1e-6;

    private final String outcome;
    private final List<String> classes;

    /** One column of numbers, or an indicator for each class. */
    private final DMatrixRMaj actual;

    private final DMatrixRMaj predicted;
    private final List<int[]> groups = new ArrayList<>();
    private final double varianceFactor;

    Accuracy(List<OutcomePredictions> folds) {
        this(folds, 1);
    }

    /** {@code varianceFactor} is how much the overlap and the repeats of the {@code folds} inflate the variance of a sum over them. */
    Accuracy(List<OutcomePredictions> folds, double varianceFactor) {
        this.varianceFactor = varianceFactor;
        outcome = folds.get(0).actual().name();
        classes = Levels.sort(folds.stream()
                .flatMap(fold -> Stream.concat(fold.actual().classes().stream(), fold.predictedClasses().stream()))
                .toList());
        actual = CommonOps_DDRM.concatRowsMulti(
                folds.stream().map(fold -> fold.expandActual(classes)).toArray(DMatrixRMaj[]::new));
        predicted = CommonOps_DDRM.concatRowsMulti(
                folds.stream().map(fold -> fold.expandMeans(classes)).toArray(DMatrixRMaj[]::new));
        int rowCount = 0;
        for (OutcomePredictions fold : folds) {
            int first = rowCount;
            fold.groups()
                    .forEach(rows -> groups.add(
                            Arrays.stream(rows).map(row -> first + row).toArray()));
            rowCount += fold.means().numRows;
        }
    }

    /**
     * Compares a fit's predictions for new samples with their {@code actual} outcomes, a table of one column.
     *
     * @throws BadInputException if the fit has no outcome of that kind, or training lacked one of the classes
     */
    public static Accuracy of(FittedModel fit, Views samples, SampleTable actual) {
        String name = fit.outcome()
                .orElseThrow(
                        () -> new BadInputException("The model was fitted without an outcome. Fit it with `outcome`."));
        SampleTable table = actual.forSamples(samples.ids());
        String column = table.toOutcome().name();
        OutcomeValues values = fit.classes().isEmpty()
                ? OutcomeValues.ofNumbers(name, table.numbers(column))
                : OutcomeValues.ofClasses(name, Levels.matchSpelling(table.categories(column), fit.classes()));
        List<String> unknown = values.classes().stream()
                .filter(level -> !fit.classes().contains(level))
                .toList();
        if (!unknown.isEmpty()) {
            throw new BadInputException(
                    "Outcome \"" + name + "\" has classes that training lacked: " + Labels.sample(unknown)
                            + "; the model has " + Labels.sample(fit.classes())
                            + ". Correct their spelling, mark them as missing, or fit again with samples of those classes.");
        }
        if (values.findKnownRows().length == 0) {
            throw new BadInputException(
                    "Column \"" + column + "\" is missing in every sample. Check the ids, or choose another column.");
        }
        return new Accuracy(List.of(OutcomePredictions.of(fit, samples, values, Matrices.indices(samples.samples()))));
    }

    /** Returns the name of the outcome. */
    public String outcome() {
        return outcome;
    }

    /** Returns the counts of a categorical outcome, with a row for each actual class and a column for each predicted one. */
    public Optional<Table> confusion() {
        return classes.isEmpty() ? Optional.empty() : Optional.of(Table.of("actual", classes, classes, countPairs()));
    }

    /** Returns the fraction of the samples whose most probable class is wrong. */
    public double errorRate() {
        return classes.isEmpty() ? Double.NaN : 1 - CommonOps_DDRM.trace(countPairs()) / actual.numRows;
    }

    /** Returns the mean of the error rates of the classes that occur. */
    public double balancedErrorRate() {
        DMatrixRMaj counts = countPairs();
        double[] totals = CommonOps_DDRM.sumRows(counts, null).data;
        return IntStream.range(0, classes.size())
                .filter(index -> totals[index] > 0)
                .mapToDouble(index -> 1 - counts.get(index, index) / totals[index])
                .average()
                .orElse(Double.NaN);
    }

    /** Returns minus the mean log probability of the actual class. */
    public double logLoss() {
        return IntStream.range(0, classes.isEmpty() ? 0 : actual.numRows)
                .mapToDouble(row -> -Math.log(Math.max(MIN_PROBABILITY, predicted.get(row, findLargest(actual, row)))))
                .average()
                .orElse(Double.NaN);
    }

    /** Returns the mean squared error of a numeric outcome. */
    public double squaredError() {
        return classes.isEmpty()
                ? Math.pow(Vectors.distance(actual.data, predicted.data), 2) / actual.numRows
                : Double.NaN;
    }

    /** Returns 1 less the ratio of the {@link #squaredError} to the outcome's variance. */
    public double rSquared() {
        return 1
                - squaredError()
                        * actual.numRows
                        / CentredRows.of(actual).recentred().squaredNorms()[0];
    }

    /** Returns the one-sided p-value of the covariance between predictions and outcomes, against their independence. */
    public double pValue() {
        DMatrixRMaj first = CentredRows.of(actual).recentred().toMatrix();
        DMatrixRMaj second = CentredRows.of(predicted).recentred().toMatrix();
        double pairCount = groups.stream()
                .mapToDouble(rows -> rows.length * (rows.length - 1.0))
                .sum();
        // The variance under permutation, and what the likeness of related samples adds to it.
        double variance = Vectors.dot(Products.gram(first).data, Products.gram(second).data) / (actual.numRows - 1);
        if (pairCount > 0) {
            variance += Math.max(0, Vectors.dot(sumPairProducts(first), sumPairProducts(second)) / pairCount);
        }
        return variance > 0
                ? Erfc.value(Vectors.dot(first.data, second.data) / Math.sqrt(2 * varianceFactor * variance)) / 2
                : 1;
    }

    /** Returns the figures that apply, by their keys in a summary. */
    public Map<String, Object> toFigures() {
        Map<String, Object> figures = new LinkedHashMap<>();
        figures.put("outcome", outcome);
        if (classes.isEmpty()) {
            figures.put("r_squared", rSquared());
            figures.put("squared_error", squaredError());
        } else {
            figures.put("error_rate", errorRate());
            figures.put("balanced_error_rate", balancedErrorRate());
            figures.put("log_loss", logLoss());
        }
        figures.put("p_value", pValue());
        return figures;
    }

    @Override
    public String toString() {
        return toFigures().toString();
    }

    private DMatrixRMaj countPairs() {
        DMatrixRMaj counts = new DMatrixRMaj(actual.numCols, actual.numCols);
        IntStream.range(0, actual.numRows)
                .forEach(row -> counts.add(findLargest(actual, row), findLargest(predicted, row), 1));
        return counts;
    }

    private static int findLargest(DMatrixRMaj matrix, int row) {
        return Matrices.descendingOrder(Matrices.rows(matrix, row, 1).data)[0];
    }

    /** Sums the outer products of the ordered pairs of distinct rows in one group. */
    private double[] sumPairProducts(DMatrixRMaj rows) {
        DMatrixRMaj sums = new DMatrixRMaj(groups.stream()
                .map(group -> CommonOps_DDRM.sumCols(Matrices.rows(rows, group), null).data)
                .toArray(double[][]::new));
        return Vectors.difference(Products.gram(sums).data, Products.gram(rows).data);
    }
}
