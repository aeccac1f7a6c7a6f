package parallax.cca.bayesian.internal.smooth;

import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.cca.Outputs;
import parallax.cca.Table;
import parallax.internal.rows.linear.ScoreParameters;
import parallax.internal.rows.linear.Stratum;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/**
 * The tables that describe smooth factors. They follow from the coefficients of the basis functions, whatever prior those had.
 *
 * @param groups the sample groups, if there are any
 */
public record SmoothFactors(FourierBasis basis, ScoreParameters scores, List<String> groups) {
    private static final int GRID_SIZE = 100;

    /** By component: the smoothness, the length scale along each coordinate, and with groups the sharedness. */
    public Table summarize() {
        List<String> labels = new ArrayList<>(List.of("smoothness"));
        basis.ranges().names().forEach(name -> labels.add("length_scale_" + name));
        if (!groups.isEmpty()) {
            labels.add("sharedness");
        }
        double[] smoothness = scores.computeMeanShares();
        DMatrixRMaj frequencies = basis.listFrequencies();
        DMatrixRMaj cells = new DMatrixRMaj(labels.size(), smoothness.length);
        for (int factor = 0; factor < smoothness.length; factor++) {
            double[] spectrum = estimateSpectrum(factor);
            cells.set(0, factor, smoothness[factor]);
            for (int column = 0; column < frequencies.numCols; column++) {
                double[] along = Matrices.column(frequencies, column);
                double meanSquare = Vectors.dot(spectrum, Vectors.product(along, along));
                cells.set(1 + column, factor, basis.ranges().widths()[column] / Math.sqrt(meanSquare));
            }
            if (!groups.isEmpty()) {
                cells.set(labels.size() - 1, factor, Vectors.sum(spectrum, 0, basis.countShared()));
            }
        }
        return Table.ofComponents("measure", labels, cells);
    }

    /** Adds the summary and, for one coordinate, the mean and sd of the factors on a grid in each group. */
    public void addTo(Outputs.Builder outputs) {
        Table summary = summarize();
        outputs.table("smoothness", summary)
                .figure("coordinates", basis.ranges().names());
        if (basis.ranges().names().size() > 1) {
            return;
        }
        int rowCount = GRID_SIZE * Math.max(1, groups.size());
        double[] points = IntStream.range(0, rowCount)
                .mapToDouble(row -> row % GRID_SIZE / (GRID_SIZE - 1.0))
                .toArray();
        int[] indices = IntStream.range(0, rowCount).map(row -> row / GRID_SIZE).toArray();
        DMatrixRMaj functions = basis.evaluate(DMatrixRMaj.wrap(rowCount, 1, points), indices);
        List<String> labels = new ArrayList<>();
        double[][] means = new double[rowCount][];
        double[][] sds = new double[rowCount][];
        for (int row = 0; row < rowCount; row++) {
            ScoreParameters.RowPrior prior = scores.computePrior(
                    new Stratum(indices[row], DoubleBuffer.wrap(Matrices.rows(functions, row, 1).data)));
            double[] coordinate = {
                basis.ranges().minima()[0] + points[row] * basis.ranges().widths()[0]
            };
            labels.add((groups.isEmpty() ? "" : groups.get(indices[row]) + "/") + (row % GRID_SIZE + 1));
            means[row] = Vectors.concatenate(coordinate, prior.means());
            sds[row] = Vectors.concatenate(coordinate, prior.sds());
        }
        List<String> columns = new ArrayList<>(basis.ranges().names());
        columns.addAll(summary.columnLabels());
        outputs.table("factor_curves", Table.of("point", labels, columns, new DMatrixRMaj(means)))
                .table("factor_curves_sd", Table.of("point", labels, columns, new DMatrixRMaj(sds)));
    }

    /** The share of each function in the variance of a factor's curve, on average over the groups. */
    private double[] estimateSpectrum(int factor) {
        double[] squares = scores.computeCoefficientSquares(factor);
        Arrays.setAll(squares, index -> squares[index] / (index < basis.countShared() ? 1 : groups.size()));
        return Vectors.scale(1 / Vectors.sum(squares), squares);
    }
}
