package parallax.internal.rows.linear;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.linalg.Matrices;

/**
 * How one view's parameters in each group of rows differ from the pooled ones. Each matrix has a row for each feature and a column for each group.
 *
 * @param meanOffsets what is added to the mean
 * @param meanVariances the posterior variance of the group's mean
 * @param noiseRatios what the noise variance is multiplied by
 * @param cellCounts the number of training cells that were observed
 */
public record GroupParameters(
        DMatrixRMaj meanOffsets, DMatrixRMaj meanVariances, DMatrixRMaj noiseRatios, DMatrixRMaj cellCounts) {
    static GroupParameters restore(ModelState state, int featureCount, int groupCount) {
        return new GroupParameters(
                state.matrix("mean_offsets", featureCount, groupCount),
                state.matrix("mean_variances", featureCount, groupCount),
                state.matrix("noise_ratios", featureCount, groupCount),
                state.matrix("cell_counts", featureCount, groupCount));
    }

    /** Each group's share of each feature's degrees of freedom, of which its mean takes one. */
    public DMatrixRMaj computeDegreeOfFreedomShares() {
        DMatrixRMaj degrees = cellCounts.createLike();
        Arrays.setAll(degrees.data, cell -> Math.max(0, cellCounts.data[cell] - 1));
        double[] totals = CommonOps_DDRM.sumRows(degrees, null).data;
        return Matrices.scaledRows(
                Arrays.stream(totals).map(total -> 1 / Math.max(1, total)).toArray(), degrees);
    }

    ModelState toState() {
        return ModelState.builder()
                .matrix("mean_offsets", meanOffsets)
                .matrix("mean_variances", meanVariances)
                .matrix("noise_ratios", noiseRatios)
                .matrix("cell_counts", cellCounts)
                .build();
    }
}
