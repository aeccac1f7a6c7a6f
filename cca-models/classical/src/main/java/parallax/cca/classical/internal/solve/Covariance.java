package parallax.cca.classical.internal.solve;

import java.util.List;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.blas.LazyMatrix;

/**
 * The joint covariance of some views, in blocks.
 *
 * @param names the name of each view
 * @param widths the number of columns of each view
 * @param joint the whole symmetric matrix, which must not be changed
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Covariance(List<String> names, int[] widths, DMatrixRMaj joint) {
    /** Returns the index of a view's first column, or for the number of views, the total width. */
    public int start(int view) {
        int start = 0;
        for (int i = 0; i < view; i++) {
            start += widths[i];
        }
        return start;
    }

    /** Returns a copy of the covariance of two views. */
    public DMatrixRMaj block(int i, int j) {
        return LazyMatrix.of(joint).toMatrix(new LazyMatrix.Block(start(i), widths[i], start(j), widths[j]));
    }
}
