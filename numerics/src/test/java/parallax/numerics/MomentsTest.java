package parallax.numerics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.numerics.TestMatrices.assertClose;
import static parallax.numerics.TestMatrices.gaussian;

import java.util.Arrays;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import parallax.numerics.internal.Vectors;

class MomentsTest {
    @Property(tries = 50, seed = "1")
    void pseudoRowsHaveTheSameMomentsAtAnyRank(
            @ForAll @IntRange(min = 1, max = 12) int n, @ForAll @IntRange(min = 1, max = 8) int p) {
        DMatrixRMaj data = new DMatrixRMaj(n, p);
        Arrays.setAll(data.data, at -> at % p == 2 ? 0.1 : Math.sin(at * at));
        Moments moments = Moments.of(data);
        DMatrixRMaj few = moments.standIns();
        Moments again = Moments.of(few, Vectors.filled(few.numRows, (double) n / few.numRows));
        assertThat(few.numRows).isLessThanOrEqualTo(Math.max(4, p + 1));
        assertThat(again.toArray()).containsExactly(moments.toArray(), within(1e-11));
    }

    @Test
    void aWeightCountsAsRepeatedRows() {
        Moments weighted =
                Moments.of(new DMatrixRMaj(new double[][] {{1e30, 7}, {0, 1}, {3, 4}}), new double[] {0, 2, 1});
        Moments repeated = Moments.of(new DMatrixRMaj(new double[][] {{0, 1}, {0, 1}, {3, 4}}));
        for (Moments moments : new Moments[] {repeated, weighted}) {
            assertThat(moments.count()).isEqualTo(3);
            assertThat(moments.mean()).containsExactly(new double[] {1, 2}, within(1e-14));
            assertClose(moments.scatter(), new DMatrixRMaj(new double[][] {{6, 6}, {6, 6}}), 1e-14);
        }
    }

    @Property(tries = 40, seed = "1")
    void mergedPartsEqualTheWholeDespiteAnOffset(@ForAll @IntRange(max = 30) int cut, @ForAll int seed) {
        DMatrixRMaj rows = gaussian(30, 4, seed);
        DMatrixRMaj expected = Moments.of(rows).scatter();
        CommonOps_DDRM.add(rows, 1e8);
        Moments merged = Moments.of(stretch(rows, 0, cut)).merge(Moments.of(stretch(rows, cut, 30)));
        assertThat(merged.count()).isEqualTo(30);
        assertThat(merged.mean()).containsExactly(Moments.of(rows).mean(), within(1e-7));
        assertClose(merged.scatter(), expected, 1e-7);
    }

    @Test
    void aConstantColumnHasExactlyNoScatter() {
        DMatrixRMaj rows = new DMatrixRMaj(1001, 1);
        rows.fill(0.1);
        assertThat(Moments.of(rows).scatter().get(0)).isZero();
    }

    private static DMatrixRMaj stretch(DMatrixRMaj rows, int from, int to) {
        return DMatrixRMaj.wrap(to - from, 4, Arrays.copyOfRange(rows.data, 4 * from, 4 * to));
    }
}
