package parallax.cca.linear;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.cca.Fixtures.assertClose;
import static parallax.cca.Fixtures.centred;
import static parallax.cca.Fixtures.changed;
import static parallax.cca.Fixtures.covariance;
import static parallax.cca.Fixtures.reference;
import static parallax.cca.Fixtures.scores;
import static parallax.cca.Fixtures.simulated;
import static parallax.cca.Fixtures.weights;
import static parallax.cca.Fixtures.withColumn;

import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import net.jqwik.api.constraints.IntRange;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.RandomMatrices_DDRM;
import org.junit.jupiter.api.Test;
import parallax.cca.Views;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Svd;

class ClosedFormsTest {
    private static final Views TALL = reference("tall");

    @Property(tries = 40, seed = "1")
    void ridgeWeightsSolveTheEigenproblemOnTallAndWideViews(
            @ForAll @IntRange(min = 3, max = 45) int width,
            @ForAll @DoubleRange(min = 0.05, max = 1) double c,
            @ForAll int seed) {
        Views views = simulated(seed, 25, 2, width, 12);
        LinearFit fit = RidgeCca.defaults().c(c).latentDimensions(3).fit(views);
        for (int i = 0; i < 2; i++) {
            DMatrixRMaj x = centred(views.get(i));
            DMatrixRMaj bw = CommonOps_DDRM.add(1 - c, covariance(x, scores(fit, views, i)), c, weights(fit, i), null);
            assertClose(Products.transposeTimes(weights(fit, i), bw), CommonOps_DDRM.identity(3), 1e-9);
            assertClose(covariance(x, scores(fit, views, 1 - i)), Matrices.scaledColumns(bw, fit.eigenvalues()), 1e-8);
        }
        assertThat(Matrices.descendingOrder(fit.eigenvalues())).isSorted();
    }

    @Property(tries = 20, seed = "1")
    void canonicalCorrelationsSurviveAnyInvertibleMap(@ForAll int seed) {
        DMatrixRMaj map = RandomMatrices_DDRM.rectangleGaussian(8, 8, 0, 1, new Random(seed));
        Views mapped = withColumn(changed(TALL, 0, x -> Products.times(x, map)), 3, x -> 1e9 * x);
        Cca cca = Cca.defaults().latentDimensions(6);
        assertThat(cca.fit(mapped).score(mapped)).containsExactly(cca.fit(TALL).eigenvalues(), within(1e-8));
    }

    @Test
    void oneColumnGivesTheMultipleCorrelation() {
        Views views = changed(TALL, 1, y -> Matrices.firstColumns(y, 1));
        DMatrixRMaj y = centred(views.get(1));
        DMatrixRMaj slopes = new DMatrixRMaj(8, 1);
        CommonOps_DDRM.solve(centred(views.get(0)), y, slopes);
        double explained = Vectors.norm(Products.times(centred(views.get(0)), slopes).data) / Vectors.norm(y.data);
        assertThat(Cca.defaults().fit(views).score(views)[0]).isCloseTo(explained, within(1e-12));
    }

    @Test
    void aRepeatedColumnSharesItsWeightAndIsReported() {
        Views repeated = changed(TALL, 0, x -> Matrices.columns(x, new int[] {0, 1, 2, 3, 4, 5, 6, 7, 0}));
        LinearFit fit = Cca.defaults().fit(repeated);
        double whole = Math.abs(weights(Cca.defaults().fit(TALL), 0).get(0));
        assertThat(Math.abs(weights(fit, 0).get(0))).isCloseTo(whole / 2, within(1e-9));
        assertThat(weights(fit, 0).get(8)).isCloseTo(weights(fit, 0).get(0), within(1e-9));
        assertThat(fit.warnings()).singleElement().asString().contains("have rank 8");
    }

    @Test
    void oneHugeColumnDoesNotDrownTheRestOfAWideView() {
        // A ridge hardly touches a column a thousand times the rest, so making it larger still changes next to nothing.
        Views large = withColumn(reference("wide"), 50, x -> 1e3 * x);
        Views huge = withColumn(reference("wide"), 50, x -> 1e10 * x);
        RidgeCca ridge = RidgeCca.defaults().c(0.5).latentDimensions(2);
        assertThat(ridge.fit(huge).eigenvalues())
                .containsExactly(ridge.fit(large).eigenvalues(), within(1e-4));
    }

    @Test
    void withoutCentringMomentsAreAboutZero() {
        LinearFit fit = Pls.defaults().center(false).fit(TALL);
        double expected =
                Svd.of(covariance(TALL.get(0).values(), TALL.get(1).values())).values()[0];
        assertThat(fit.eigenvalues()[0]).isCloseTo(expected, within(1e-10));
        assertClose(scores(fit, TALL, 0), Products.times(TALL.get(0).values(), weights(fit, 0)), 1e-10);
    }
}
