package parallax.cca.internal.data;

import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/**
 * The count, mean and scatter of the observed cells of each column, from one pass. A column with no observed cell has
 * zeros; one with an infinite or enormous cell has a scatter that is not finite.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record ColumnSummary(double[] counts, double[] means, double[] scatters) {
    public static ColumnSummary of(DMatrixRMaj values) {
        int n = values.numRows;
        int p = values.numCols;
        // Sums are taken about a cell of each column, which keeps a constant column exact and an offset harmless.
        double[] origin = firstObserved(values);
        double[] sums = Parallel.sum(n, 2 * p, (from, to, sum) -> {
            double[] row = new double[p];
            double[] squares = new double[p];
            for (int i = from; i < to; i++) {
                System.arraycopy(values.data, i * p, row, 0, p);
                addRow(row, origin, sum, squares);
            }
            System.arraycopy(squares, 0, sum, p, p);
        });
        double[] counts = Vectors.filled(p, n);
        if (Double.isNaN(Vectors.maxAbs(sums))) {
            sums = sumObserved(values, origin, counts);
        }
        double[] scatters = new double[p];
        for (int j = 0; j < p; j++) {
            double shift = sums[j] / Math.max(1, counts[j]);
            origin[j] += shift;
            scatters[j] = Math.max(0, sums[p + j] - shift * sums[j]);
        }
        return new ColumnSummary(counts, origin, scatters);
    }

    /** Reads only the entries of a sparse matrix. */
    public static ColumnSummary of(SparseRows values) {
        int p = values.columns();
        int entryCount = values.getRowStart(values.rows());
        double[] zeroCounts = Vectors.filled(p, (double) IntStream.range(0, values.rows())
                .filter(row -> !values.isMissingRow(row))
                .count());
        // Welford's update keeps a constant column exact.
        ColumnSummary summary = new ColumnSummary(new double[p], new double[p], new double[p]);
        for (int entry = 0; entry < entryCount; entry++) {
            zeroCounts[values.getColumn(entry)]--;
            summary.add(values.getColumn(entry), values.getValue(entry), 1);
        }
        for (int j = 0; j < p; j++) {
            summary.add(j, 0, zeroCounts[j]);
        }
        return summary;
    }

    private void add(int column, double value, double count) {
        if (count > 0 && !Double.isNaN(value)) {
            double delta = value - means[column];
            counts[column] += count;
            means[column] += delta * count / counts[column];
            scatters[column] += count * delta * (value - means[column]);
        }
    }

    /** Returns the sample variance of a column's observed cells. */
    public double computeVariance(int column) {
        return scatters[column] / Math.max(1, counts[column] - 1);
    }

    public ColumnSummary select(int[] columns) {
        return new ColumnSummary(
                Matrices.entries(counts, columns),
                Matrices.entries(means, columns),
                Matrices.entries(scatters, columns));
    }

    private static double[] firstObserved(DMatrixRMaj values) {
        double[] first = new double[values.numCols];
        for (int j = 0; j < first.length; j++) {
            int i = 0;
            while (i < values.numRows && Double.isNaN(values.unsafe_get(i, j))) {
                i++;
            }
            first[j] = i < values.numRows ? values.unsafe_get(i, j) : 0;
        }
        return first;
    }

    /** With one index for all arrays, the JIT vectorises this. */
    private static void addRow(double[] row, double[] origin, double[] sums, double[] squares) {
        for (int j = 0; j < row.length; j++) {
            double cell = row[j] - origin[j];
            sums[j] += cell;
            squares[j] += cell * cell;
        }
    }

    private static double[] sumObserved(DMatrixRMaj values, double[] origin, double[] counts) {
        int p = origin.length;
        double[] sums = new double[2 * p];
        for (int i = 0; i < values.numRows; i++) {
            for (int j = 0; j < p; j++) {
                double cell = values.unsafe_get(i, j);
                if (Double.isNaN(cell)) {
                    counts[j]--;
                } else {
                    sums[j] += cell - origin[j];
                    sums[p + j] += (cell - origin[j]) * (cell - origin[j]);
                }
            }
        }
        return sums;
    }
}
