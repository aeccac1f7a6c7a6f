package parallax.cca.classical.internal.solve;

import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/** The one sign rule. */
public final class Signs {
    /** Magnitudes this close count as tied, so that rounding does not choose between them. */
    private static final double TIE = 1 - 1e-9;

    private Signs() {}

    /** Returns, for each column, the factor that makes its largest entry positive; of tied entries, the first. */
    public static double[] largestPositive(DMatrixRMaj weights) {
        double[] signs = new double[weights.numCols];
        for (int d = 0; d < signs.length; d++) {
            double[] column = Matrices.column(weights, d);
            double largest = Vectors.maxAbs(column);
            int j = 0;
            while (Math.abs(column[j]) < TIE * largest) {
                j++;
            }
            signs[d] = column[j] < 0 ? -1 : 1;
        }
        return signs;
    }
}
