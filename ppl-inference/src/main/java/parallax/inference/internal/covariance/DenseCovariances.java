package parallax.inference.internal.covariance;

import org.ejml.data.DMatrixRMaj;
import parallax.inference.internal.einsum.BatchedMatrices;
import parallax.inference.internal.einsum.DenseArray;

/** Whole matrices, over the plates and twice over the block. They keep those axes, so a map must be square. */
public record DenseCovariances(DenseArray matrices) implements Covariances {
    @Override
    public DenseArray toDense() {
        return matrices;
    }

    @Override
    public Covariances transform(DMatrixRMaj map) {
        return new DenseCovariances(DenseArray.wrap(matrices.sizes, BatchedMatrices.transform(matrices, map).cells));
    }
}
