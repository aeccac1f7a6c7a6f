package parallax.numerics.internal.statistics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.numerics.TestMatrices.gaussian;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;

class ColumnMatchingTest {
    @Property(tries = 100, seed = "1")
    void equalsTheBestOfAllAssignments(@ForAll @IntRange(min = 1, max = 6) int k, @ForAll int seed) {
        DMatrixRMaj reference = gaussian(8, k, seed);
        DMatrixRMaj other = gaussian(8, k, seed + 99L);
        DMatrixRMaj matched = ColumnMatching.of(reference, other).apply(other);
        assertThat(Vectors.dot(reference.data, matched.data))
                .isCloseTo(best(Products.transposeTimes(reference, other), 0, 0), within(1e-10));
    }

    private static double best(DMatrixRMaj overlap, int row, int taken) {
        double best = 0;
        for (int j = 0; j < overlap.numCols && row < overlap.numRows; j++) {
            if ((taken >> j & 1) == 0) {
                best = Math.max(best, Math.abs(overlap.get(row, j)) + best(overlap, row + 1, taken | 1 << j));
            }
        }
        return best;
    }
}
