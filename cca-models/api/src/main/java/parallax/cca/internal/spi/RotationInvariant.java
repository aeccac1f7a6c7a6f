package parallax.cca.internal.spi;

import org.ejml.data.DMatrixRMaj;

/** An estimator whose scores no rotation of a view's features changes, so that many refits can share one decomposition of the view. */
public interface RotationInvariant {
    /** Returns a matrix with the same inner products of rows as {@code values}, and fewer columns if that is wide. */
    DMatrixRMaj reduceColumns(DMatrixRMaj values);
}
