package parallax.cca.internal.imputation;

import org.ejml.data.DMatrixRMaj;

/** Symmetric matrices as rows of their lower triangles, so that one matrix product sums them over the observed cells. */
final class Packed {
    private Packed() {}

    static int getLength(int size) {
        return size * (size + 1) / 2;
    }

    /** Adds {@code factor} xx' to a row of {@code packed}. */
    static void addOuterProduct(double factor, double[] x, DMatrixRMaj packed, int row) {
        for (int i = 0, cell = row * packed.numCols; i < x.length; i++) {
            for (int j = 0; j <= i; j++) {
                packed.data[cell++] += factor * x[i] * x[j];
            }
        }
    }

    /** Adds {@code factor} times {@code matrix} to the leading block of a row of {@code packed}. */
    static void add(double factor, DMatrixRMaj matrix, DMatrixRMaj packed, int row) {
        for (int i = 0, cell = row * packed.numCols; i < matrix.numRows; i++) {
            for (int j = 0; j <= i; j++) {
                packed.data[cell++] += factor * matrix.unsafe_get(i, j);
            }
        }
    }

    /** Overwrites {@code out} with {@code factor} times the leading block of a row of {@code packed}. */
    static void unpack(double factor, DMatrixRMaj packed, int row, DMatrixRMaj out) {
        for (int i = 0, cell = row * packed.numCols; i < out.numRows; i++) {
            for (int j = 0; j <= i; j++, cell++) {
                out.unsafe_set(i, j, factor * packed.data[cell]);
                out.unsafe_set(j, i, factor * packed.data[cell]);
            }
        }
    }
}
