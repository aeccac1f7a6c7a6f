package parallax.numerics.internal.linalg;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.Vectors;

/**
 * A {@link CholeskySolver} on the heap, for small matrices and where OpenBLAS is absent. Each line of a matrix is an array of its own,
 * since the JIT vectorises only loops that use one index for all arrays.
 */
final class JavaCholesky implements CholeskySolver {
    private static final int LINES_PER_PASS = 4;

    private final int size;
    private final DMatrixRMaj lower;

    /** The columns of L, and then the rows of its inverse. */
    private final double[][] lines;

    private final double[] weights;
    private final double[] inverseColumn;
    private final double[] guard;

    JavaCholesky(int size) {
        this.size = size;
        lower = new DMatrixRMaj(size, size);
        lines = new double[size][size];
        weights = new double[size];
        inverseColumn = new double[size];
        guard = new double[size];
    }

    @Override
    public boolean factor(double[] packed) {
        CholeskySolver.computeSubnormalGuard(packed, guard);
        int cell = 0;
        for (int column = 0; column < size; column++) {
            double[] line = lines[column];
            for (int row = column; row < size; row++) {
                line[row] = packed[cell++] + guard[row] * guard[column];
            }
            loadNegatedRow(column);
            addLines(0, column, line, column, size);
            if (!(line[column] > 0 && line[column] < Double.POSITIVE_INFINITY)) {
                return false;
            }
            double scale = 1 / Math.sqrt(line[column]);
            for (int row = column; row < size; row++) {
                line[row] *= scale;
                lower.data[row * size + column] = line[row];
            }
        }
        return true;
    }

    @Override
    public double getDiagonal(int index) {
        return lower.get(index, index);
    }

    @Override
    public void solve(DMatrixRMaj b, boolean transposed) {
        if (transposed) {
            Triangular.solveLowerTransposed(lower, b);
        } else {
            Triangular.solveLower(lower, b);
        }
    }

    @Override
    public void invert(double[] packed, int offset) {
        for (int row = 0; row < size; row++) {
            double[] line = lines[row];
            Arrays.fill(line, 0);
            line[row] = 1;
            loadNegatedRow(row);
            for (int first = 0; first < row; first += LINES_PER_PASS) {
                int end = Math.min(row, first + LINES_PER_PASS);
                addLines(first, end, line, 0, end);
            }
            Vectors.scale(1 / getDiagonal(row), line);
        }
        for (int row = 0; row < size; row++) {
            for (int other = row; other < size; other++) {
                weights[other] = lines[other][row];
            }
            Arrays.fill(inverseColumn, 0);
            addLines(row, size, inverseColumn, 0, row + 1);
            // By symmetry, this is a row of the lower triangle.
            for (int column = 0, cell = offset + row; column <= row; cell += size - column - 1, column++) {
                packed[cell] = inverseColumn[column];
            }
        }
    }

    /** Sets the weights to minus the cells of a row of L before its diagonal. */
    private void loadNegatedRow(int row) {
        for (int column = 0; column < row; column++) {
            weights[column] = -lower.data[row * size + column];
        }
    }

    /** Adds the weighted lines from {@code firstLine} to {@code endLine} to a range of {@code target}. */
    private void addLines(int firstLine, int endLine, double[] target, int from, int to) {
        int line = firstLine;
        for (; line + LINES_PER_PASS <= endLine; line += LINES_PER_PASS) {
            addFourLines(line, target, from, to);
        }
        for (; line < endLine; line++) {
            Vectors.addScaled(weights[line], lines[line], from, target, from, to - from);
        }
    }

    private void addFourLines(int line, double[] target, int from, int to) {
        double[] a = lines[line];
        double[] b = lines[line + 1];
        double[] c = lines[line + 2];
        double[] d = lines[line + 3];
        double aWeight = weights[line];
        double bWeight = weights[line + 1];
        double cWeight = weights[line + 2];
        double dWeight = weights[line + 3];
        for (int i = from; i < to; i++) {
            target[i] += aWeight * a[i] + bWeight * b[i] + cWeight * c[i] + dWeight * d[i];
        }
    }
}
