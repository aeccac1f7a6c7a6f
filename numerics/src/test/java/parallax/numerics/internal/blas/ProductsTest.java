package parallax.numerics.internal.blas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.numerics.TestMatrices.assertClose;
import static parallax.numerics.TestMatrices.gaussian;
import static parallax.numerics.TestMatrices.times;
import static parallax.numerics.TestMatrices.transposed;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ForkJoinPool;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.numerics.Moments;
import parallax.numerics.TestMatrices;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Triangular;
import parallax.numerics.internal.statistics.CentredRows;

class ProductsTest {
    @ParameterizedTest
    @CsvSource({
        "1,1,1",
        "4,1,3",
        "5,7,1",
        "1,7,5",
        "3,0,2",
        "50,50,4",
        "150,526,3",
        "1100,600,2",
        "2,1100,600",
        "330,900,110"
    })
    void everyFormEqualsThePlainProduct(int m, int inner, int n) {
        DMatrixRMaj a = gaussian(m, inner, 1);
        DMatrixRMaj b = gaussian(inner, n, 2);
        DMatrixRMaj expected = times(a, b);
        for (int form = 0; form < 4; form++) {
            boolean transposeA = form / 2 == 1;
            boolean transposeB = form % 2 == 1;
            DMatrixRMaj out = new DMatrixRMaj(m, n);
            out.fill(Double.NaN);
            DMatrixRMaj left = transposeA ? transposed(a) : a;
            DMatrixRMaj right = transposeB ? transposed(b) : b;
            Products.multiply(left, transposeA, right, transposeB, out);
            assertClose(out, expected, 1e-13);
            out.fill(Double.NaN);
            Products.multiply(Products.pinned(left), transposeA, Products.pinned(right), transposeB, out);
            assertClose(out, expected, 1e-13);
            assertClose(Products.repeated(left, transposeA, b), expected, 1e-13);
        }
        assertClose(Products.times(a, b), expected, 1e-13);
        assertClose(Products.transposeTimes(transposed(a), b), expected, 1e-13);
        assertClose(Products.timesTranspose(a, transposed(b)), expected, 1e-13);
        DMatrixRMaj gram = Products.gram(b);
        assertClose(gram, TestMatrices.gram(b), 1e-13);
        assertClose(gram, transposed(gram), 0);
    }

    @Test
    void lazyOperandsEqualTheirStoredForm() {
        DMatrixRMaj data = gaussian(1003, 330, 1);
        double[] weights = new double[1003];
        Arrays.setAll(weights, i -> i % 3);
        double[] factors = gaussian(330, 1, 2).data;
        CentredRows lazy =
                CentredRows.of(data).scaled(factors).weighted(weights).recentred();
        DMatrixRMaj stored = lazy.toMatrix();
        assertClose(
                Products.gram(lazy),
                Matrices.scaled(factors, Moments.of(data, weights).scatter(), factors),
                1e-12);
        assertClose(Products.rowGram(lazy), times(stored, transposed(stored)), 1e-13);
        assertClose(
                Products.gram(LazyMatrix.sideBySide(List.of(lazy, LazyMatrix.of(stored)))),
                TestMatrices.gram(CommonOps_DDRM.concatColumnsMulti(stored, stored)),
                1e-13);
        double[] t = lazy.times(factors);
        assertThat(t).containsExactly(Matrices.times(stored, factors), within(1e-9));
        assertThat(lazy.transposeTimes(t)).containsExactly(Matrices.times(transposed(stored), t), within(1e-7));
        assertThat(lazy.squaredNorms()).containsExactly(Matrices.diagonal(Products.gram(lazy)), within(1e-9));
        assertThat(lazy.column(7)).containsExactly(Matrices.column(stored, 7));
    }

    @Test
    void theThreadCountChangesNoBit() throws Exception {
        DMatrixRMaj a = gaussian(6000, 130, 1);
        ForkJoinPool one = new ForkJoinPool(1);
        ForkJoinPool five = new ForkJoinPool(5);
        assertClose(
                one.submit(() -> Products.gram(a)).get(),
                five.submit(() -> Products.gram(a)).get(),
                0);
        one.shutdown();
        five.shutdown();
    }

    @Test
    void usesOpenBlasForLargeProductsOnlyIfOnTheClassPath() {
        boolean present = getClass().getResource("/org/bytedeco/openblas/global/openblas.class") != null;
        assertThat(OpenBlas.shouldUseNative(1e9, 500)).isEqualTo(present);
        assertThat(OpenBlas.shouldUseNative(1e5, 500)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"4", "30", "200"})
    void hotLoopOperationsAllocateNothing(int n) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        DMatrixRMaj a = gaussian(n, n, 1);
        DMatrixRMaj out = new DMatrixRMaj(n, n);
        DMatrixRMaj l = new DMatrixRMaj(n, n);
        long minCount = Long.MAX_VALUE;
        for (int round = 0; round < 10; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            Products.multiply(a, true, a, false, l);
            Products.multiply(a, false, l, true, out);
            Products.multiply(a, true, l, true, out);
            Products.multiply(a, false, l, false, out);
            Triangular.cholesky(l);
            Triangular.solveLower(l, out);
            Triangular.solveLowerTransposed(l, out);
            minCount = Math.min(minCount, threads.getCurrentThreadAllocatedBytes() - before);
        }
        assertThat(minCount).isZero();
    }

    @Property(tries = 30, seed = "1")
    void shortAndLongArraysAreOrderedAlikeWithTiesByIndex(@ForAll long seed) {
        Random random = new Random(seed);
        double[] values =
                random.ints(random.nextInt(600), -20, 20).asDoubleStream().toArray();
        int[] order = Matrices.descendingOrder(values);
        assertThat(order).hasSameSizeAs(values).doesNotHaveDuplicates();
        for (int i = 1; i < order.length; i++) {
            double fall = values[order[i - 1]] - values[order[i]];
            assertThat(fall > 0 || (fall == 0 && order[i - 1] < order[i])).isTrue();
        }
    }
}
