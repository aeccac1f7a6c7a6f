package parallax.rewrite.internal.reparameterize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.SingularValueDecomposition;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.RandomMatrices_DDRM;

class HouseholderBasisTest {
    private static RealMatrix real(DMatrixRMaj matrix) {
        return MatrixUtils.createRealMatrix(matrix.get2DData());
    }

    @Property(tries = 60, seed = "1")
    void anOrthogonalMixLeavesOnlyTheSingularValuesAtAnyRank(
            @ForAll long seed,
            @ForAll @IntRange(min = 1, max = 5) int k,
            @ForAll @IntRange(max = 6) int moreRows,
            @ForAll @IntRange(max = 5) int rank) {
        Random random = new Random(seed);
        int rows = k + moreRows;
        DMatrixRMaj loadings = new DMatrixRMaj(rows, k);
        for (int i = 0; i < rank; i++) {
            CommonOps_DDRM.multAdd(
                    RandomMatrices_DDRM.rectangle(rows, 1, -1, 1, random),
                    RandomMatrices_DDRM.rectangle(1, k, -1, 1, random),
                    loadings);
        }
        HouseholderBasis anchors = new HouseholderBasis(loadings);
        RealMatrix identity = MatrixUtils.createRealIdentityMatrix(rows);
        RealMatrix mix = identity.subtract(real(anchors.accumulatedReflectors)
                .multiply(real(anchors.reflectors).transpose()));
        assertThat(mix.transpose().multiply(mix).subtract(identity).getNorm()).isLessThan(1e-12);

        RealMatrix gathered = MatrixUtils.createRealMatrix(rows, k);
        for (int j = 0; j < k; j++) {
            gathered.setEntry(anchors.rows[j], j, anchors.lengths[j]);
        }
        assertThat(mix.multiply(gathered)
                        .subtract(real(loadings).multiply(real(anchors.rotation)))
                        .getNorm())
                .isLessThan(1e-7);
        assertThat(anchors.rows).doesNotHaveDuplicates();
        assertThat(anchors.lengths)
                .containsExactly(new SingularValueDecomposition(real(loadings)).getSingularValues(), within(1e-7));
    }
}
