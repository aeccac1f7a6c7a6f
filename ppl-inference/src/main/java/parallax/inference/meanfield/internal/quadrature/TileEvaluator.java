package parallax.inference.meanfield.internal.quadrature;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import parallax.compiler.Program;
import parallax.graph.Expr;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Shape;
import parallax.tensor.SparseCells;

/** Runs the {@link TileProgram}s of an {@link ExpectedLogDensity} over ranges of rows, on one thread. */
final class TileEvaluator {
    private final ExpectedLogDensity density;
    private final List<double[]> moments;
    private final int predictorCount;

    /** The indices of the moments that get a gradient, in the order of the programs' outputs. */
    private final int[] differentiated;

    private final boolean isPrimaryOnly;

    /** The caller's arrays, but for the gradients that are sums over rows. */
    private final List<double[]> gradients;

    private final Map<Integer, double[]> summedGradients = new HashMap<>();
    private final Program.Runner rowRunner;
    private final Program.@Nullable Runner entryRunner;
    private double value;

    /** The sums over the rows so far: of the expectation, and of the gradients by the moments that do not vary by row. */
    record Sums(double value, Map<Integer, double[]> gradients) {
        /** Adds the gradients to {@code totals}, and returns the value. */
        double addTo(List<double[]> totals) {
            gradients.forEach((index, gradient) -> Vectors.addScaled(1, gradient, totals.get(index)));
            return value;
        }
    }

    /**
     * @param gradients receives those that vary by row
     * @param isPrimaryOnly whether to skip the value, and the gradients of all predictors but the first
     */
    TileEvaluator(ExpectedLogDensity density, List<double[]> moments, List<double[]> gradients, boolean isPrimaryOnly) {
        this.density = density;
        this.moments = moments;
        this.isPrimaryOnly = isPrimaryOnly;
        this.gradients = new ArrayList<>(gradients);
        predictorCount = moments.size() / 2;
        differentiated = isPrimaryOnly
                ? new int[] {0, predictorCount}
                : IntStream.range(0, moments.size()).toArray();
        for (int index : differentiated) {
            if (!density.rowProgram().variesByTile(index)) {
                this.gradients.set(index, new double[moments.get(index).length]);
                summedGradients.put(index, this.gradients.get(index));
            }
        }
        rowRunner = createRunner(density.rowProgram());
        entryRunner = density.entryProgram() == null ? null : createRunner(density.entryProgram());
    }

    private Program.Runner createRunner(TileProgram program) {
        return (isPrimaryOnly ? program.getPrimaryProgram() : program.getProgram()).newRunner();
    }

    Sums getSums() {
        return new Sums(value, summedGradients);
    }

    /**
     * Evaluates the rows from {@code from} up to but not including {@code to}.
     *
     * @param origin the row at which the arrays of the first predictor begin
     */
    void addRows(int from, int to, int origin) {
        int tileRows = density.rowProgram().getTileSize();
        for (int first = from; first < to; first += tileRows) {
            addRowTile(first, Math.min(tileRows, to - first), origin);
        }
        SparseRows matrix = density.known().matrix();
        if (matrix != null) {
            addEntries(matrix, from, to, origin);
        }
    }

    private void addRowTile(int first, int rowCount, int origin) {
        TileProgram program = density.rowProgram();
        int tileRows = program.getTileSize();
        int inputCount = moments.size() + program.getKnownNodes().size();
        for (int input = 0; input < inputCount; input++) {
            double[] cells = getDenseInput(program, input);
            int offset = program.getOffset(input);
            if (!program.variesByTile(input)) {
                rowRunner.setInputs(offset, cells.length, cells, 0);
                continue;
            }
            int width = program.getSize(input) / tileRows;
            int start = (first - getOrigin(input, origin)) * width;
            rowRunner.setInputs(offset, rowCount * width, cells, start);
            // A short tile is padded with a valid row, whose weight is 0.
            for (int row = rowCount; row < tileRows; row++) {
                rowRunner.setInputs(offset + row * width, width, cells, start);
            }
        }
        SparseRows matrix = density.known().matrix();
        double[] weights = new double[tileRows];
        for (int row = 0; row < rowCount; row++) {
            weights[row] = matrix != null && matrix.isMissingRow(first + row) ? 0 : 1;
        }
        rowRunner.setInputs(program.getOffset(inputCount), tileRows, weights, 0);
        rowRunner.run();
        int output = 0;
        for (int index : differentiated) {
            double[] gradient = gradients.get(index);
            if (program.variesByTile(index)) {
                int width = program.getSize(index) / tileRows;
                rowRunner.copyOutputs(output, rowCount * width, gradient, (first - getOrigin(index, origin)) * width);
            } else {
                for (int cell = 0; cell < gradient.length; cell++) {
                    gradient[cell] += rowRunner.output(output + cell);
                }
            }
            output += program.getSize(index);
        }
        value += isPrimaryOnly ? 0 : rowRunner.output(output);
    }

    private void addEntries(SparseRows matrix, int from, int to, int origin) {
        int tileSize = Objects.requireNonNull(density.entryProgram()).getTileSize();
        int[] rows = new int[tileSize];
        int[] entries = new int[tileSize];
        int end = matrix.getRowStart(to);
        for (int first = matrix.getRowStart(from), row = from; first < end; first += tileSize) {
            for (int index = 0; index < tileSize; index++) {
                entries[index] = Math.min(first + index, end - 1);
                while (matrix.getRowStart(row + 1) <= entries[index]) {
                    row++;
                }
                rows[index] = row;
            }
            addEntryTile(matrix, rows, entries, Math.min(tileSize, end - first), origin);
        }
    }

    /** The entries from {@code count} on are padding. */
    private void addEntryTile(SparseRows matrix, int[] rows, int[] entries, int count, int origin) {
        TileProgram program = Objects.requireNonNull(density.entryProgram());
        Program.Runner runner = Objects.requireNonNull(entryRunner);
        int inputCount = moments.size() + program.getKnownNodes().size();
        double[] buffer = new double[entries.length];
        int[][] positions = new int[inputCount][];
        for (int input = 0; input < inputCount; input++) {
            Expr node = getNode(program, input);
            SparseCells sparse = density.known().sparse().get(node);
            if (sparse != null) {
                for (int index = 0; index < buffer.length; index++) {
                    buffer[index] = sparse.apply(matrix.getValue(entries[index]));
                }
            } else {
                double[] cells = getDenseInput(program, input);
                int[] own = input >= predictorCount && input < moments.size()
                        ? positions[input - predictorCount]
                        : locateEntries(node.shape(), matrix, rows, entries, getOrigin(input, origin));
                for (int index = 0; index < buffer.length; index++) {
                    buffer[index] = cells[own[index]];
                }
                positions[input] = own;
            }
            runner.setInputs(program.getOffset(input), buffer.length, buffer, 0);
        }
        Arrays.fill(buffer, 0, count, 1);
        Arrays.fill(buffer, count, buffer.length, 0);
        runner.setInputs(program.getOffset(inputCount), buffer.length, buffer, 0);
        runner.run();
        int output = 0;
        for (int input : differentiated) {
            runner.copyOutputs(output, count, buffer, 0);
            double[] gradient = gradients.get(input);
            int[] own = positions[input];
            for (int index = 0; index < count; index++) {
                gradient[own[index]] += buffer[index];
            }
            output += buffer.length;
        }
        value += isPrimaryOnly ? 0 : runner.output(output);
    }

    /** The index of each entry's cell in an array of this shape, whose first row is {@code origin}. */
    private int[] locateEntries(Shape shape, SparseRows matrix, int[] rows, int[] entries, int origin) {
        int columnStride = shape.contains(density.density().shape().get(1)) ? 1 : 0;
        int rowStride = shape.contains(density.row()) ? Math.max(1, columnStride * matrix.columns()) : 0;
        int[] positions = new int[entries.length];
        for (int index = 0; index < positions.length; index++) {
            positions[index] = (rows[index] - origin) * rowStride + matrix.getColumn(entries[index]) * columnStride;
        }
        return positions;
    }

    private int getOrigin(int input, int primaryOrigin) {
        return input == 0 || input == predictorCount ? primaryOrigin : 0;
    }

    private Expr getNode(TileProgram program, int input) {
        return input < moments.size()
                ? density.density().predictors().get(input % predictorCount)
                : program.getKnownNodes().get(input - moments.size());
    }

    private double[] getDenseInput(TileProgram program, int input) {
        return input < moments.size()
                ? moments.get(input)
                : Objects.requireNonNull(density.known().dense().get(getNode(program, input)))
                        .sharedCells();
    }
}
