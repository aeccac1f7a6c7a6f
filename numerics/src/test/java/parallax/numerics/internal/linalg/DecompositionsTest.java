package parallax.numerics.internal.linalg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.numerics.TestMatrices.assertClose;
import static parallax.numerics.TestMatrices.assertOrthonormal;
import static parallax.numerics.TestMatrices.gaussian;
import static parallax.numerics.TestMatrices.gram;
import static parallax.numerics.TestMatrices.ofRank;
import static parallax.numerics.TestMatrices.times;
import static parallax.numerics.TestMatrices.transposed;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.MatrixFeatures_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sizes lie on both sides of the point where work moves to OpenBLAS. */
class DecompositionsTest {
    @ParameterizedTest
    @CsvSource({"1,1", "3,1", "7,4", "20,3", "300,1", "300,200"})
    void choleskyAndItsSolvesReadOnlyTheLowerTriangle(int n, int width) {
        DMatrixRMaj a = gram(gaussian(2 * n + 3, n, n));
        DMatrixRMaj l = withJunkAbove(a);
        assertThat(Triangular.cholesky(l)).isTrue();
        assertClose(times(l, transposed(l)), a, 1e-12);

        DMatrixRMaj b = gaussian(n, width, 1);
        DMatrixRMaj x = b.copy();
        Triangular.solveLower(withJunkAbove(l), x);
        assertClose(times(l, x), b, 1e-11);
        x.setTo(b);
        Triangular.solveLowerTransposed(withJunkAbove(l), x);
        assertClose(times(transposed(l), x), b, 1e-11);
    }

    @ParameterizedTest
    @CsvSource({"3,-1", "3,0", "3,NaN", "3,Infinity", "300,-1", "300,NaN", "300,Infinity"})
    void choleskyRefusesWhatIsNotPositiveDefinite(int n, double last) {
        DMatrixRMaj a = CommonOps_DDRM.identity(n);
        a.set(n - 1, n - 1, last);
        assertThat(Triangular.cholesky(a)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"1,1,1", "6,6,3", "9,2,4", "40,40,5", "260,260,3", "260,2,5", "260,200,100"})
    void eigenpairsAreDescendingAndOrthonormal(int n, int rank, int k) {
        DMatrixRMaj a = gram(ofRank(n, n, rank, n));
        SymmetricEigen all = SymmetricEigen.of(a);
        SymmetricEigen top = SymmetricEigen.top(a, k);
        for (SymmetricEigen eigen : new SymmetricEigen[] {all, top}) {
            assertOrthonormal(eigen.vectors());
            assertClose(times(a, eigen.vectors()), times(eigen.vectors(), CommonOps_DDRM.diag(eigen.values())), 1e-10);
        }
        assertThat(Matrices.descendingOrder(all.values())).isSorted();
        assertThat(top.values()).containsExactly(Arrays.copyOf(all.values(), k), within(1e-11 * all.values()[0]));
    }

    @Test
    void topEigenvaluesKeepTheirMultiplicityAndIgnoreLargeNegativeOnes() {
        double[] spectrum = new double[200];
        Arrays.setAll(spectrum, i -> i < 3 ? 5 : i == 3 ? -50 : 1.0 / i);
        DMatrixRMaj q = Svd.of(gaussian(200, 200, 1)).u();
        DMatrixRMaj a = times(times(q, CommonOps_DDRM.diag(spectrum)), transposed(q));
        assertThat(SymmetricEigen.top(a, 4).values()).containsExactly(new double[] {5, 5, 5, 0.25}, within(1e-10));
    }

    @ParameterizedTest
    @CsvSource({"1,1,1,1", "8,3,3,2", "3,8,3,2", "30,9,2,5", "9,30,2,5", "400,220,220,4", "220,400,3,6"})
    void singularTriplesRebuildTheMatrix(int rows, int columns, int rank, int k) {
        DMatrixRMaj a = ofRank(rows, columns, rank, rows);
        Svd all = Svd.of(a);
        assertClose(times(times(all.u(), CommonOps_DDRM.diag(all.values())), transposed(all.v())), a, 1e-11);
        assertThat(Matrices.descendingOrder(all.values())).isSorted();

        Svd top = Svd.top(a, k);
        assertThat(top.values()).containsExactly(Arrays.copyOf(all.values(), k), within(1e-10 * all.values()[0]));
        assertOrthonormal(top.u());
        assertOrthonormal(top.v());
        assertClose(times(a, top.v()), times(top.u(), CommonOps_DDRM.diag(top.values())), 1e-9);
    }

    @Test
    void topTriplesPastTheSmallerSideAreZero() {
        Svd top = Svd.top(new DMatrixRMaj(new double[][] {{3, 0, 0}, {0, -4, 0}}), 3);
        assertThat(top.values()).containsExactly(new double[] {4, 3, 0}, within(1e-14));
        assertThat(top.v().numCols).isEqualTo(3);
        assertThat(Svd.top(new DMatrixRMaj(5, 4), 2).values()).containsExactly(0, 0);
    }

    @Test
    void aMatrixThatIsNotFiniteIsRefused() {
        DMatrixRMaj a = CommonOps_DDRM.diag(1, Double.NaN);
        assertThatThrownBy(() -> SymmetricEigen.of(a)).isInstanceOf(ArithmeticException.class);
        assertThatThrownBy(() -> Svd.of(a)).isInstanceOf(ArithmeticException.class);
    }

    @ParameterizedTest
    @CsvSource({"1,1,1", "10,4,4", "10,4,2", "4,10,4", "4,10,1", "900,260,100", "260,400,260"})
    void upperFactorKeepsTheGramMatrixAtAnyRank(int rows, int columns, int rank) {
        DMatrixRMaj a = ofRank(rows, columns, rank, 5);
        CommonOps_DDRM.insert(new DMatrixRMaj(rows, 1), a, 0, 0);
        DMatrixRMaj r = Qr.upper(a);
        assertThat(r.numRows).isEqualTo(Math.min(rows, columns));
        assertClose(gram(r), gram(a), 1e-12);
        for (int i = 1; i < r.numRows; i++) {
            assertThat(Arrays.copyOfRange(r.data, i * columns, i * columns + i)).containsOnly(0);
        }
    }

    @ParameterizedTest
    @CsvSource({"1,1", "6,6", "9,4", "260,260", "260,90"})
    void pivotedCholeskyFindsTheRankInAnyUnits(int n, int rank) {
        DMatrixRMaj a = gram(gaussian(rank == n ? 2 * n : rank, n, 3));
        double[] units = new double[n];
        Arrays.setAll(units, i -> Math.pow(1e6, i % 3));
        assertThat(PivotedCholesky.of(Matrices.scaled(units, a, units), 1e-12).rank())
                .isEqualTo(rank);
        PivotedCholesky factor = PivotedCholesky.of(a, 1e-12);
        assertClose(times(factor.root(), transposed(factor.root())), a, 1e-12);
        assertThat(MatrixFeatures_DDRM.isLowerTriangle(Matrices.rows(factor.root(), factor.pivots()), 0, 0))
                .isTrue();
        assertThat(PivotedCholesky.of(new DMatrixRMaj(n, n), 1e-12).rank()).isZero();
    }

    @Test
    void pivotsSkipAColumnThatRepeatsAnEarlierOneAndGoOnPastTheRank() {
        DMatrixRMaj a = new DMatrixRMaj(new double[][] {{0, 9, 10, 1}, {2, 0, 0, 1}});
        assertThat(Qr.pivots(a, 2)).containsExactly(2, 0);
        assertThat(Qr.pivots(a, 4)).startsWith(2, 0).containsExactlyInAnyOrder(0, 1, 2, 3);
    }

    private static DMatrixRMaj withJunkAbove(DMatrixRMaj a) {
        DMatrixRMaj copy = a.copy();
        for (int i = 0; i < a.numRows; i++) {
            Arrays.fill(copy.data, i * a.numCols + i + 1, (i + 1) * a.numCols, Double.NaN);
        }
        return copy;
    }
}
