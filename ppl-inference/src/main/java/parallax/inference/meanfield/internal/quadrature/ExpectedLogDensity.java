package parallax.inference.meanfield.internal.quadrature;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import parallax.graph.Graphs;
import parallax.numerics.internal.Parallel;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * The expectation of a {@link CellDensity} under normal predictors, with its gradient.
 *
 * @param row the first dimension of the density, which keeps its original size when rows are selected
 * @param entryProgram null unless the data is sparse
 * @param constant the sum of the summands that depend on no predictor, unless the programs include those
 */
record ExpectedLogDensity(
        CellDensity density,
        Dim row,
        String description,
        KnownCells known,
        TileProgram rowProgram,
        @Nullable TileProgram entryProgram,
        double constant) {
    /** The expectation, and its derivative by each cell of the means and then of the variances. */
    record Result(double value, List<double[]> gradients) {}

    static ExpectedLogDensity of(CellDensity density) {
        Shape shape = density.shape();
        Dim row = shape.isScalar() ? Dim.of("cell", 1) : shape.get(0);
        CellExpectation expectation = new CellExpectation(density);
        KnownCells known = KnownCells.of(density, row);
        TileProgram rowProgram = TileProgram.ofRows(density, expectation, known, row);
        if (known.matrix() != null) {
            TileProgram entryProgram = TileProgram.ofEntries(density, expectation, known);
            return new ExpectedLogDensity(density, row, expectation.describe(), known, rowProgram, entryProgram, 0);
        }
        double constant = Graphs.substitute(expectation.getConstantPart(), density.data())
                .onlyWhere(density.weight())
                .times(density.weight())
                .expand(shape)
                .sum()
                .value()
                .get();
        return new ExpectedLogDensity(density, row, expectation.describe(), known, rowProgram, null, constant);
    }

    /** The density of the listed rows, which shares the compiled programs. Its {@link #constant} is only their share of the whole. */
    ExpectedLogDensity selectRows(int[] indices) {
        return new ExpectedLogDensity(
                density,
                row,
                description,
                known.selectRows(row, indices),
                rowProgram,
                entryProgram,
                constant * indices.length / known.rowCount());
    }

    /** The value and the gradient at {@code moments}: the means of each predictor, and then their variances. */
    Result evaluate(List<double[]> moments) {
        List<double[]> gradients =
                moments.stream().map(array -> new double[array.length]).toList();
        int tileRows = rowProgram.getTileSize();
        int tileCount = (known.rowCount() + tileRows - 1) / tileRows;
        Map<Integer, TileEvaluator.Sums> sums = new ConcurrentSkipListMap<>();
        Parallel.split(tileCount, (long) (rowProgram.getProgram().cost() * tileCount / 10), (from, to) -> {
            if (from < to) {
                TileEvaluator evaluator = new TileEvaluator(this, moments, gradients, false);
                evaluator.addRows(from * tileRows, Math.min(known.rowCount(), to * tileRows), 0);
                sums.put(from, evaluator.getSums());
            }
        });
        // Sums over rows are added in order, so that the thread count changes nothing.
        double value = constant;
        for (TileEvaluator.Sums chunk : sums.values()) {
            value += chunk.addTo(gradients);
        }
        return new Result(value, gradients);
    }
}
