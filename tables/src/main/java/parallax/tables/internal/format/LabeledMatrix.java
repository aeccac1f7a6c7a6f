package parallax.tables.internal.format;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.linalg.Matrices;

/** A matrix with any ids of its rows and names of its columns. Exactly one of {@code dense} and {@code sparse} is not null. */
public record LabeledMatrix(
        @Nullable List<String> ids,
        @Nullable List<String> features,
        @Nullable DMatrixRMaj dense,
        @Nullable SparseRows sparse) {
    public static LabeledMatrix of(DMatrixRMaj dense) {
        return new LabeledMatrix(null, null, dense, null);
    }

    public static LabeledMatrix of(SparseRows sparse) {
        return new LabeledMatrix(null, null, null, sparse);
    }

    public int rowCount() {
        return sparse != null ? sparse.rows() : Objects.requireNonNull(dense).numRows;
    }

    public int columnCount() {
        return sparse != null ? sparse.columns() : Objects.requireNonNull(dense).numCols;
    }

    public LabeledMatrix withLabels(@Nullable List<String> newIds, @Nullable List<String> newFeatures) {
        return new LabeledMatrix(newIds, newFeatures, dense, sparse);
    }

    /** Returns the columns at {@code indices}, which must ascend. */
    public LabeledMatrix selectColumns(int[] indices) {
        if (indices.length == columnCount()) {
            return this;
        }
        return new LabeledMatrix(
                ids,
                features == null
                        ? null
                        : Arrays.stream(indices).mapToObj(features::get).toList(),
                dense == null ? null : Matrices.columns(dense, indices),
                sparse == null ? null : sparse.selectColumns(indices));
    }
}
