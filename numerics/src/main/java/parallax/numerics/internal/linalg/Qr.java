package parallax.numerics.internal.linalg;

import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.Vectors;

/**
 * What the library needs of Householder QR. EJML's own stops at the numerical rank, and both uses here must go on past
 * it.
 */
public final class Qr {
    private Qr() {}

    /** Returns R of the thin QR, min(rows, columns) x columns, so that R'R = a'a at any rank. */
    public static DMatrixRMaj upper(DMatrixRMaj a) {
        int steps = Math.min(a.numRows, a.numCols);
        double magnitude = Matrices.magnitude(a);
        double[][] columns = columnsOf(a, magnitude);
        DMatrixRMaj r = new DMatrixRMaj(steps, a.numCols);
        for (int step = 0; step < steps; step++) {
            applyHouseholder(columns, step);
            double sign = columns[step][step] < 0 ? -1 : 1;
            for (int j = step; j < a.numCols; j++) {
                r.unsafe_set(step, j, sign * magnitude * columns[j][step]);
            }
        }
        return r;
    }

    /** Returns the first {@code count} pivots of column-pivoted QR: each the column farthest from those before. */
    public static int[] pivots(DMatrixRMaj a, int count) {
        if (count > a.numCols) {
            throw new IllegalArgumentException("Cannot pick " + count + " of " + a.numCols + " columns.");
        }
        double[][] columns = columnsOf(a, Matrices.magnitude(a));
        int[] original = Matrices.indices(a.numCols);
        int[] pivots = new int[count];
        for (int step = 0; step < count; step++) {
            int best = findPivotColumn(columns, step);
            pivots[step] = original[best];
            original[best] = original[step];
            double[] column = columns[best];
            columns[best] = columns[step];
            columns[step] = column;
            applyHouseholder(columns, step);
        }
        return pivots;
    }

    private static int findPivotColumn(double[][] columns, int step) {
        int best = step;
        double largest = 0;
        for (int j = step; j < columns.length; j++) {
            double square = Vectors.dot(columns[j], step, columns[j], step, columns[j].length - step);
            if (square > largest) {
                largest = square;
                best = j;
            }
        }
        return best;
    }

    /** Reflects the columns from {@code step} on, so that the first of them has nothing left below the diagonal. */
    private static void applyHouseholder(double[][] columns, int step) {
        double[] normal = columns[step];
        int length = normal.length - step;
        double square = Vectors.dot(normal, step, normal, step, length);
        if (square < Double.MIN_NORMAL) {
            return;
        }
        double diagonal = -Math.copySign(Math.sqrt(square), normal[step]);
        normal[step] -= diagonal;
        for (int j = step + 1; j < columns.length; j++) {
            double coefficient = Vectors.dot(normal, step, columns[j], step, length) / (diagonal * normal[step]);
            Vectors.addScaled(coefficient, normal, step, columns[j], step, length);
        }
        normal[step] = diagonal;
    }

    private static double[][] columnsOf(DMatrixRMaj a, double magnitude) {
        double[][] columns = new double[a.numCols][];
        for (int j = 0; j < columns.length; j++) {
            columns[j] = Vectors.scale(1 / magnitude, Matrices.column(a, j));
        }
        return columns;
    }
}
