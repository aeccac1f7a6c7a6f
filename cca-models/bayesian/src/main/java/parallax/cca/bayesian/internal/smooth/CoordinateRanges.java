package parallax.cca.bayesian.internal.smooth;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.labels.Labels;
import parallax.numerics.internal.linalg.Matrices;

/**
 * The coordinates of a fit, with the interval that the training samples span in each.
 *
 * @param widths the largest training value less the smallest
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record CoordinateRanges(List<String> names, double[] minima, double[] widths) {
    /** With more, a few hundred basis functions hold hardly one cycle along each. */
    private static final int MAX_COUNT = 6;

    static CoordinateRanges learn(View training) {
        SampleTable table = training.findCoordinates().orElseThrow();
        List<String> names = table.columns();
        if (names.size() > MAX_COUNT) {
            throw new BadInputException(
                    "Factors can be smooth in at most " + MAX_COUNT + " coordinates, but the table has "
                            + Labels.sample(names) + ". Name those to use with `coordinateColumns`.");
        }
        double[] minima = new double[names.size()];
        double[] widths = new double[names.size()];
        for (int column = 0; column < minima.length; column++) {
            double[] values = readColumn(table, names.get(column));
            minima[column] = Arrays.stream(values).min().orElseThrow();
            widths[column] = Arrays.stream(values).max().orElseThrow() - minima[column];
            if (widths[column] == 0) {
                throw new BadInputException("Coordinate \"" + names.get(column) + "\" is " + minima[column]
                        + " in every training sample, so no factor can vary along it. Leave it out.");
            }
        }
        return new CoordinateRanges(names, minima, widths);
    }

    static CoordinateRanges restore(ModelState state) {
        List<String> names = state.texts("coordinates");
        return new CoordinateRanges(names, state.vector("minima", names.size()), state.vector("widths", names.size()));
    }

    ModelState.Builder save(ModelState.Builder state) {
        return state.texts("coordinates", names).vector("minima", minima).vector("widths", widths);
    }

    /** The period of the basis functions, in widths. The gap beyond the samples keeps opposite ends apart, and costs more in several dimensions. */
    double getPeriod() {
        return names.size() == 1 ? 2 : 1.5;
    }

    /** The coordinates of a view's samples, in their own units and in the order of {@link #names}. */
    public DMatrixRMaj read(View data) {
        SampleTable table = data.findCoordinates()
                .filter(found -> found.columns().containsAll(names))
                .orElseThrow(() -> new BadInputException("The model was fitted with the coordinates "
                        + Labels.sample(names) + ", so new samples need them too. Give them as `coordinates`."));
        return Matrices.ofColumns(
                data.samples(),
                names.stream().map(name -> readColumn(table, name)).toArray(double[][]::new));
    }

    /** The same, with the training samples between 0 and 1. It refuses a sample that is nearer to the opposite end, one period on. */
    public DMatrixRMaj normalize(View data) {
        DMatrixRMaj points = read(data);
        double margin = (getPeriod() - 1) / 2;
        for (int cell = 0; cell < points.getNumElements(); cell++) {
            int column = cell % points.numCols;
            double relative = (points.data[cell] - minima[column]) / widths[column];
            if (Math.abs(relative - 0.5) > 0.5 + margin) {
                throw new BadInputException("Coordinate \"" + names.get(column) + "\" of sample \""
                        + data.ids().get(cell / points.numCols)
                        + "\" is " + points.data[cell] + ", but the model extrapolates only from "
                        + (minima[column] - margin * widths[column])
                        + " to " + (minima[column] + (1 + margin) * widths[column])
                        + ". Leave the sample out, or fit again with it.");
            }
            points.data[cell] = relative;
        }
        return points;
    }

    private static double[] readColumn(SampleTable table, String name) {
        double[] values = table.numbers(name);
        List<String> lacking = IntStream.range(0, values.length)
                .filter(row -> Double.isNaN(values[row]))
                .mapToObj(table.ids()::get)
                .toList();
        if (!lacking.isEmpty()) {
            throw new BadInputException(
                    lacking.size() + " of " + values.length + " samples lack the coordinate \"" + name + "\": "
                            + Labels.sample(lacking) + ". Give each sample a value, or leave those samples out.");
        }
        return values;
    }
}
