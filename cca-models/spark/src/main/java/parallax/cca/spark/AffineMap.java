package parallax.cca.spark;

import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.Vectors;

/** The map from x to Ax + b, recovered from a function that is known to be affine. */
final class AffineMap {
    /** A power of two so large that subtracting b cancels no digit of A, and whose square is finite. */
    private static final double STEP = 0x1p200;

    private static final int BLOCK_CELLS = 1 << 18;

    private final double[][] coefficients;
    private final double[] intercepts;

    /** Evaluates {@code function}, which maps each row of a matrix, at the origin and along each of the axes. */
    AffineMap(UnaryOperator<DMatrixRMaj> function, int inputSize) {
        intercepts = function.apply(new DMatrixRMaj(1, inputSize)).data;
        coefficients = new double[intercepts.length][inputSize];
        int blockRows = Math.max(1, BLOCK_CELLS / inputSize);
        for (int start = 0; start < inputSize; start += blockRows) {
            DMatrixRMaj inputs = new DMatrixRMaj(Math.min(blockRows, inputSize - start), inputSize);
            for (int i = 0; i < inputs.numRows; i++) {
                inputs.set(i, start + i, STEP);
            }
            DMatrixRMaj outputs = function.apply(inputs);
            for (int i = 0; i < inputs.numRows; i++) {
                for (int d = 0; d < intercepts.length; d++) {
                    coefficients[d][start + i] = (outputs.get(i, d) - intercepts[d]) / STEP;
                }
            }
        }
    }

    double[] apply(double[] input) {
        double[] output = intercepts.clone();
        for (int d = 0; d < output.length; d++) {
            output[d] += Vectors.dot(coefficients[d], input);
        }
        return output;
    }
}
