package parallax.numerics.internal.linalg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.RandomMatrices_DDRM;
import org.junit.jupiter.api.Test;

class CapacitanceTest {
    @Test
    void agreesWithConditioningOnTheDenseCovariance() {
        Random random = new Random(1);
        DMatrixRMaj w = RandomMatrices_DDRM.rectangle(7, 3, -1, 1, random);
        DMatrixRMaj rows = RandomMatrices_DDRM.rectangle(4, 7, -2, 2, random);
        DMatrixRMaj dense = CommonOps_DDRM.identity(7);
        CommonOps_DDRM.multAddTransB(w, w, dense);
        DMatrixRMaj gain = new DMatrixRMaj(7, 3);
        assertThat(CommonOps_DDRM.solve(dense, w, gain)).isTrue();
        DMatrixRMaj expectedCovariance = CommonOps_DDRM.identity(3);
        CommonOps_DDRM.multAddTransA(-1, w, gain, expectedCovariance);

        Capacitance capacitance = new Capacitance(CommonOps_DDRM.multTransA(w, w, null), 1);

        assertThat(capacitance.computeInverse().data).containsExactly(expectedCovariance.data, within(1e-12));
        assertThat(capacitance.solveRows(CommonOps_DDRM.mult(rows, w, null)).data)
                .containsExactly(CommonOps_DDRM.mult(rows, gain, null).data, within(1e-12));
        assertThat(capacitance.computeLogDeterminant()).isCloseTo(Math.log(CommonOps_DDRM.det(dense)), within(1e-12));
    }

    @Test
    void aSingularMatrixGivesNaN() {
        Capacitance capacitance = new Capacitance(new DMatrixRMaj(new double[][] {{1, 1}, {1, 1}}), 0);
        assertThat(capacitance.computeLogDeterminant()).isNaN();
        assertThat(capacitance.solve(new double[] {1, 2})[0]).isNaN();
    }
}
