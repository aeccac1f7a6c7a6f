package parallax.inference.meanfield.internal.structured;

import java.util.Arrays;
import java.util.stream.IntStream;
import parallax.graph.Expr;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SparseLdl;
import parallax.numerics.internal.linalg.SparsePattern;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * The layout of a chain's precision matrix, and of its windows within that. Eliminating the steps in order fills nothing outside the band,
 * and the selected inverse is the covariance of every window.
 */
final class BandedPrecision {
    private final Node steps;
    private final Node window;
    private final int blockSize;
    private final int windowSize;
    private final SparseLdl ldl;

    /** For each cell of the windows, its cell among the steps; -1 before the first step. */
    private final int[] cellIndices;

    /** For each cell of the windows' squares, its index among the values of {@code ldl}; -1 before the first step. */
    private final int[] valueIndices;

    /** The moments of the steps, with the entropy of the chain, and those of the windows. */
    record Solution(GaussianFactor steps, GaussianFactor window) {}

    BandedPrecision(Node steps, Node window, Dim time) {
        this.steps = steps;
        this.window = window;
        blockSize = steps.block().size();
        windowSize = window.block().size();
        int[] times = Arrays.stream(
                        Expr.index(time).value().arranged(steps.plates()).toArray())
                .mapToInt(index -> (int) index)
                .toArray();
        int stride = Shape.of(steps.plates()
                        .dims()
                        .subList(
                                steps.plates().dims().indexOf(time) + 1,
                                steps.plates().rank()))
                .size();
        cellIndices = new int[window.shape().size()];
        Arrays.setAll(cellIndices, cell -> {
            int block = cell / windowSize;
            int lag = cell % windowSize / blockSize;
            return lag > times[block] ? -1 : (block - lag * stride) * blockSize + cell % blockSize;
        });
        int[] starts = new int[steps.shape().size() + 1];
        IntStream.Builder rows = IntStream.builder();
        for (int cell = 0; cell < starts.length - 1; cell++) {
            int block = cell / blockSize;
            int end = Math.min(windowSize, (time.size() - times[block]) * blockSize);
            for (int later = cell % blockSize + 1; later < end; later++) {
                rows.add((block + later / blockSize * stride) * blockSize + later % blockSize);
            }
            starts[cell + 1] = starts[cell] + end - cell % blockSize - 1;
        }
        SparsePattern pattern = new SparsePattern(
                Matrices.indices(starts.length - 1), starts, rows.build().toArray(), starts.length - 1);
        ldl = new SparseLdl(pattern);
        valueIndices = new int[cellIndices.length * windowSize];
        Arrays.setAll(valueIndices, cell -> {
            int row = cell / windowSize;
            int first = cellIndices[row];
            int second = cellIndices[row - row % windowSize + cell % windowSize];
            return first < 0 || second < 0 ? -1 : pattern.findValue(first, second);
        });
    }

    Node getSteps() {
        return steps;
    }

    /** The chain with these weights of its windows' values and squares. Its entropy is NaN if they describe no distribution. */
    Solution solve(DenseArray linear, DenseArray quadratic) {
        SparsePattern pattern = ldl.getPattern();
        int count = pattern.getNodeCount();
        double[] values = new double[pattern.getValueCount()];
        for (int cell = 0; cell < valueIndices.length; cell++) {
            int index = valueIndices[cell];
            if (index >= 0) {
                values[index] -= (index < count ? 2 : 1) * quadratic.cells[cell];
            }
        }
        double[] mean = new double[count];
        for (int cell = 0; cell < cellIndices.length; cell++) {
            if (cellIndices[cell] >= 0) {
                mean[cellIndices[cell]] += linear.cells[cell];
            }
        }
        double logDeterminant = ldl.factor(values) ? 0 : Double.NaN;
        double[] inverse = new double[values.length];
        ldl.substituteForward(values, count + pattern.getEntryCount(), mean);
        for (int cell = 0; cell < count; cell++) {
            inverse[cell] = 1 / values[cell];
            mean[cell] *= inverse[cell];
            logDeterminant -= Math.log(values[cell]);
        }
        ldl.substituteBackward(values, count + pattern.getEntryCount(), mean);
        ldl.differentiate(values, inverse);
        for (int index = count; index < count + pattern.getEntryCount(); index++) {
            inverse[index] /= 2;
        }
        GaussianFactor windows = createWindows(mean, inverse);
        return new Solution(selectSteps(windows, mean, GaussianFamily.computeEntropy(steps, logDeterminant)), windows);
    }

    /** The windows of steps that are independent of each other. */
    GaussianFactor createWindows(GaussianFactor independent) {
        double[] blocks = independent.covariance().broadcast(steps.sizes(Statistic.SQUARE)).cells;
        double[] covariances = new double[ldl.getPattern().getValueCount()];
        for (int cell = 0; cell < blocks.length; cell++) {
            covariances[valueIndices[findInWindow(cell)]] = blocks[cell];
        }
        return createWindows(independent.mean().cells, covariances);
    }

    /** The cell of the windows' squares that holds a cell of the steps' squares. */
    int findInWindow(int cell) {
        int row = cell / blockSize;
        return (row / blockSize * windowSize + row % blockSize) * windowSize + cell % blockSize;
    }

    /** No term uses the cells before the first step. They are standard normal, so that every window has an inverse. */
    private GaussianFactor createWindows(double[] means, double[] covariances) {
        return new GaussianFactor(
                window,
                DenseArray.zeros(window.sizes(Statistic.VALUE))
                        .generate(cell -> cellIndices[cell] < 0 ? 0 : means[cellIndices[cell]]),
                DenseArray.zeros(window.sizes(Statistic.SQUARE))
                        .generate(cell -> valueIndices[cell] >= 0
                                ? covariances[valueIndices[cell]]
                                : cell / windowSize % windowSize == cell % windowSize ? 1 : 0),
                0);
    }

    private GaussianFactor selectSteps(GaussianFactor windows, double[] means, double entropy) {
        return new GaussianFactor(
                steps,
                DenseArray.wrap(steps.sizes(Statistic.VALUE), means),
                DenseArray.zeros(steps.sizes(Statistic.SQUARE))
                        .generate(cell -> windows.covariance().cells[findInWindow(cell)]),
                entropy);
    }
}
