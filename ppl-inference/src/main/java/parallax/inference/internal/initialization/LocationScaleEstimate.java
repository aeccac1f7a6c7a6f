package parallax.inference.internal.initialization;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import parallax.graph.Expr;
import parallax.graph.Reduce;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * A rough location and scale of data.
 *
 * @param median the middle value
 * @param spread the typical distance from that; NaN if all values are alike
 */
record LocationScaleEstimate(Expr median, Expr spread) {
    /** A median is taken over this many evenly spaced values. */
    private static final int MAX_SORTED = 50;

    /** Engines find data within this factor of unit size from their usual start. */
    private static final double MAX_UNIT_SCALE_RATIO = 30;

    /** Which distance is typical. */
    enum Distance {
        /** Gaussian noise must cover the outliers too. */
        ROOT_MEAN_SQUARE,
        MEDIAN;

        private double of(double[] deviations) {
            return this == MEDIAN
                    ? computeMedian(Arrays.stream(deviations)
                            .filter(one -> one != 0)
                            .map(Math::abs)
                            .toArray())
                    : Vectors.norm(deviations) / Math.sqrt(deviations.length);
        }
    }

    /**
     * The estimate for each cell of {@code along}, or that of all the data where a cell has no spread. NaN is skipped.
     */
    static LocationScaleEstimate of(Expr data, Shape along, Distance distance) {
        LocationScaleEstimate own = byCell(data, along.sharedWith(data.shape()), distance);
        if (own.spread.value().find(Double::isNaN) < 0) {
            return own;
        }
        Expr known = own.spread.greaterThan(0);
        LocationScaleEstimate whole = byCell(data, Shape.SCALAR, distance);
        return new LocationScaleEstimate(
                Expr.where(known, own.median, whole.median), Expr.where(known, own.spread, whole.spread));
    }

    private static LocationScaleEstimate byCell(Expr data, Shape along, Distance distance) {
        DMatrixRMaj rows = data.value().toMatrix(along);
        double[] medians = new double[rows.numRows];
        double[] spreads = new double[rows.numRows];
        for (int row = 0; row < rows.numRows; row++) {
            double[] values = finiteValues(rows, row);
            medians[row] = computeMedian(values);
            for (int i = 0; i < values.length; i++) {
                values[i] -= medians[row];
            }
            double spread = distance.of(values);
            spreads[row] = spread > 0 ? spread : Double.NaN;
        }
        return new LocationScaleEstimate(Expr.of(Tensor.wrap(along, medians)), Expr.of(Tensor.wrap(along, spreads)));
    }

    private static double[] finiteValues(DMatrixRMaj rows, int row) {
        double[] finite = new double[rows.numCols];
        int count = 0;
        for (int column = 0; column < rows.numCols; column++) {
            finite[count] = rows.get(row, column);
            count += Double.isFinite(finite[count]) ? 1 : 0;
        }
        return Arrays.copyOf(finite, count);
    }

    private static double computeMedian(double[] values) {
        double[] sample = new double[Math.min(values.length, MAX_SORTED)];
        Arrays.setAll(sample, i -> values[(int) ((long) i * values.length / sample.length)]);
        Arrays.sort(sample);
        return sample.length == 0 ? Double.NaN : sample[sample.length / 2];
    }

    boolean isFarFromUnitScale() {
        Expr scaleRatio = spread.max(spread.reciprocal()).max(median.abs().dividedBy(spread));
        return scaleRatio.value().find(factor -> factor > MAX_UNIT_SCALE_RATIO) >= 0;
    }

    LocationScaleEstimate withZeroLocation() {
        return new LocationScaleEstimate(Expr.of(0), spread);
    }

    LocationScaleEstimate dividedBy(Expr factor) {
        return new LocationScaleEstimate(median.dividedBy(factor), spread.dividedBy(factor.abs()));
    }

    /** Without the dimensions that {@code kept} lacks. */
    LocationScaleEstimate averagedTo(Shape kept) {
        return new LocationScaleEstimate(average(median, kept), average(spread, kept));
    }

    private static Expr average(Expr value, Shape kept) {
        Shape others = value.shape().without(kept);
        return Reduce.total(value, others).dividedBy(others.size());
    }
}
