package parallax.inference.internal.covariance;

import org.ejml.data.DMatrixRMaj;
import parallax.inference.internal.einsum.DenseArray;

/** The covariance matrices of a Gaussian node's blocks. All forms but the dense one need one plate of rows, each a vector. */
public sealed interface Covariances permits DenseCovariances, FactoredCovariances, PackedCovariances {
    /** One matrix for each block, with size 1 along a plate where nothing varies. */
    DenseArray toDense();

    /** The covariances of x R, for each block x and the {@code map} R. */
    Covariances transform(DMatrixRMaj map);
}
