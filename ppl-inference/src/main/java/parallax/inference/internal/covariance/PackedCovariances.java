package parallax.inference.internal.covariance;

import org.ejml.data.DMatrixRMaj;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.PackedMatrices;

/**
 * A matrix of its own for each row, as scattered missing cells require.
 *
 * @param squares each row's expected square: its covariance plus the outer product of its mean
 */
public record PackedCovariances(PackedMatrices matrices, PackedMatrices squares) implements Covariances {
    /** These {@code matrices} around {@code means}. A single matrix serves all rows. */
    public static PackedCovariances of(PackedMatrices matrices, DenseArray means) {
        PackedMatrices mapped = matrices.applyMap();
        return new PackedCovariances(mapped, mapped.addOuterProducts(means));
    }

    @Override
    public DenseArray toDense() {
        return matrices.unpack();
    }

    @Override
    public Covariances transform(DMatrixRMaj map) {
        return new PackedCovariances(matrices.transform(map), squares.transform(map));
    }
}
