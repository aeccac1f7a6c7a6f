package parallax.inference.internal.covariance;

import java.util.List;
import org.ejml.data.DMatrixRMaj;
import parallax.inference.internal.einsum.BatchedMatrices;
import parallax.inference.internal.einsum.Contraction;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.Operand;

/** Each row's matrix is a sum of the few matrices in {@code basis}, weighted by its row of {@code coefficients}. */
public record FactoredCovariances(DenseArray coefficients, DenseArray basis) implements Covariances {
    @Override
    public DenseArray toDense() {
        int[] labels = {0, 1, 2};
        return Contraction.of(listOperands(labels, 3), Operand.maskOf(labels))
                .arrange(labels, coefficients.sizes[0], basis.sizes[1], basis.sizes[2]);
    }

    @Override
    public Covariances transform(DMatrixRMaj map) {
        return new FactoredCovariances(coefficients, BatchedMatrices.transform(basis, map));
    }

    /** The operands whose product, summed along {@code spareLabel}, is the matrices under these three {@code labels}. */
    public List<Operand> listOperands(int[] labels, int spareLabel) {
        return List.of(
                Operand.of(coefficients, new int[] {labels[0], spareLabel}),
                Operand.of(basis, new int[] {spareLabel, labels[1], labels[2]}));
    }
}
