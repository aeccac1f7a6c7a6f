package parallax.cca.sparse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.cca.Fixtures.assertClose;
import static parallax.cca.Fixtures.assertSameWeights;
import static parallax.cca.Fixtures.centred;
import static parallax.cca.Fixtures.changed;
import static parallax.cca.Fixtures.covariance;
import static parallax.cca.Fixtures.reference;
import static parallax.cca.Fixtures.scores;
import static parallax.cca.Fixtures.simulated;
import static parallax.cca.Fixtures.weights;
import static parallax.cca.Fixtures.withColumn;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.RandomMatrices_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.cca.EmptyFitException;
import parallax.cca.Estimator;
import parallax.cca.Scaling;
import parallax.cca.Views;
import parallax.cca.linear.Cca;
import parallax.cca.linear.Pls;
import parallax.cca.linear.RidgeCca;
import parallax.cca.sparse.internal.StepsTest;
import parallax.cca.sparse.internal.Thresholds;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;

class AlternatingTest {
    private static final Views TALL = reference("tall");
    private static final Views WIDE = reference("wide");

    static Stream<Estimator<SparseFit>> deflating() {
        return Stream.of(
                PmdCca.defaults().tau(0.5),
                SpanCca.defaults().span(3),
                ParkhomenkoCca.defaults().tau(1),
                IplsCca.defaults().alpha(0.002),
                WaaijenborgCca.defaults().alpha(0.002),
                AdmmCca.defaults().tau(0.5));
    }

    @ParameterizedTest
    @MethodSource("deflating")
    void scoresWithinAViewAreUncorrelated(Estimator<SparseFit> estimator) {
        for (Views views : List.of(TALL, WIDE)) {
            DMatrixRMaj z = scores(estimator.with("latentDimensions", "3").fit(views), views, 1);
            double[] scales = Arrays.stream(Matrices.diagonal(covariance(z, z)))
                    .map(variance -> 1 / Math.sqrt(variance))
                    .toArray();
            assertClose(Matrices.scaled(scales, covariance(z, z), scales), CommonOps_DDRM.identity(3), 1e-9);
        }
    }

    static Stream<Estimator<SparseFit>> startingFromRidge() {
        return Stream.of(
                IplsCca.defaults().alpha(0.002),
                WaaijenborgCca.defaults().alpha(0.002),
                AdmmCca.defaults().tau(8));
    }

    /** The ridge start just prefers a factor that is spread over eight features, which correlates by 0.70, to one of 0.95. */
    @ParameterizedTest
    @MethodSource("startingFromRidge")
    void theBetterOfTwoNearlyTiedComponentsComesFirst(Estimator<SparseFit> estimator) {
        Random random = new Random(1);
        double[][][] cells = new double[2][4000][9];
        for (int row = 0; row < 4000; row++) {
            double[] factors = {random.nextGaussian(), random.nextGaussian()};
            for (double[][] view : cells) {
                Arrays.setAll(view[row], j -> {
                    double share = j == 0 ? 0.95 : 0.225;
                    return Math.sqrt(share) * factors[Math.min(j, 1)] + Math.sqrt(1 - share) * random.nextGaussian();
                });
            }
        }
        Views views = Views.of(cells);
        assertThat(Math.abs(weights(RidgeCca.defaults().c(0.5).fit(views), 0).get(0, 0)))
                .isLessThan(0.5);
        // Five errors of a correlation, (1 - 0.95^2) / sqrt(4000).
        assertThat(estimator.fit(views).transform(views).correlations()[0]).isCloseTo(0.95, within(0.008));
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.01, 0.15, 0.3, 0.5})
    void pmdMeetsItsBoundInEveryDirectionAndIgnoresAViewsScale(double tau) {
        PmdCca pmd = PmdCca.defaults().tau(tau).latentDimensions(2);
        SparseFit fit = pmd.fit(WIDE);
        for (int d = 0; d < 2; d++) {
            assertThat(StepsTest.l1(fit.directions("view1").column(d))).isCloseTo(Math.max(1, 10 * tau), within(1e-10));
            assertThat(Vectors.norm(fit.directions("view1").column(d))).isCloseTo(1, within(1e-12));
        }
        assertSameWeights(
                pmd.fit(changed(WIDE, 1, y -> Matrices.scaledColumns(y, Vectors.filled(80, 1e5)))), fit, 1e-8);
    }

    @Test
    void plainSweepsNeverLowerTheCovariance() {
        for (Estimator<SparseFit> estimator :
                List.of(PmdCca.defaults().tau(0.4), SpanCca.defaults().span(20))) {
            assertThat(IntStream.rangeClosed(1, 8)
                            .mapToDouble(sweeps -> estimator
                                    .with("maxIter", "" + sweeps)
                                    .fit(WIDE)
                                    .objective()
                                    .orElseThrow())
                            .toArray())
                    .isSorted();
        }
    }

    @Test
    void withoutAPenaltyEachIsItsDenseMethod() {
        assertSameWeights(PmdCca.defaults().tau(1).fit(WIDE), Pls.defaults().fit(WIDE), 1e-9);
        assertSameWeights(
                SpanCca.defaults().span(1000).fit(WIDE), Pls.defaults().fit(WIDE), 1e-9);
        assertSameWeights(
                IplsCca.defaults().alpha(0).latentDimensions(6).tol(1e-12).fit(TALL),
                Cca.defaults().latentDimensions(6).fit(TALL),
                1e-8);
    }

    @Test
    void nearlyTiedComponentsStillConverge() {
        Views views = changed(
                changed(simulated(3, 400, 3, 12, 12), 0, AlternatingTest::sharpened), 1, AlternatingTest::sharpened);
        SparseFit fit =
                IplsCca.defaults().alpha(0).latentDimensions(2).tol(1e-9).fit(views);
        assertThat(fit.converged()).isTrue();
        assertThat(fit.score(views))
                .containsExactly(Cca.defaults().latentDimensions(2).fit(views).eigenvalues(), within(1e-10));
    }

    /** Adds three strong shared signals, so that the first canonical correlations are all about 0.99. */
    private static DMatrixRMaj sharpened(DMatrixRMaj x) {
        DMatrixRMaj signals = RandomMatrices_DDRM.rectangleGaussian(x.numRows, 3, 0, 10, new Random(9));
        return CommonOps_DDRM.add(x, Matrices.firstColumns(signals, x.numCols), null);
    }

    @Test
    void parkhomenkoEndsAtItsFixedPointInAnyUnits() {
        ParkhomenkoCca estimator = ParkhomenkoCca.defaults().tau(3).tol(1e-12);
        SparseFit fit = estimator.fit(TALL);
        double[] deviations = Scaling.of(TALL.get(0), true, true).scales();
        double[] zScores = Vectors.scale(
                Math.sqrt(200),
                Products.transposeTimes(
                                Scaling.of(TALL.get(0), true, true).apply(TALL.get(0)),
                                new DMatrixRMaj(Vectors.normalize(scores(fit, TALL, 1).data)))
                        .data);
        assertThat(Vectors.normalize(Vectors.product(weights(fit, 0).data, deviations)))
                .containsExactly(
                        Vectors.normalize(Thresholds.soft(Vectors.scale(1 / Math.sqrt(199), zScores), 3)),
                        within(1e-9));
        Views rescaled = withColumn(TALL, 1, x -> 1e6 * x);
        assertThat(estimator.fit(rescaled).score(rescaled)).containsExactly(fit.score(TALL), within(1e-9));
    }

    @ParameterizedTest
    @ValueSource(strings = {"tall", "wide"})
    void theLassoMethodsAgreeForTwoViews(String data) {
        Views views = reference(data);
        int n = views.samples();
        SparseFit ipls = IplsCca.defaults().alpha(1.6 / n).tol(1e-11).fit(views);
        AdmmCca admm = AdmmCca.defaults().tau(1.6).tol(1e-11);
        assertThat(Vectors.scale(Math.sqrt(n - 1), weights(admm.fit(views), 0).data))
                .containsExactly(weights(ipls, 0).data, within(1e-8));
        assertSameWeights(admm.solver(AdmmCca.Solver.ADMM).fit(views), admm.fit(views), 1e-7);
        SparseFit unscaled =
                WaaijenborgCca.defaults().alpha(1.6 / n).l1Ratio(1).tol(1e-11).fit(views);
        assertThat(unscaled.score(views)).containsExactly(ipls.score(views), within(1e-9));
        DMatrixRMaj target = new DMatrixRMaj(Vectors.normalize(scores(unscaled, views, 1).data));
        DMatrixRMaj residual = CommonOps_DDRM.subtract(target, scores(unscaled, views, 0), null);
        StepsTest.assertStationary(
                weights(unscaled, 0).data, Products.transposeTimes(centred(views.get(0)), residual).data, 1.6, 1e-8);
    }

    @Test
    void anEmptyFirstComponentIsAnErrorAndALaterOneAWarning() {
        assertThatThrownBy(() -> IplsCca.defaults().alpha(0.1).fit(TALL))
                .isInstanceOf(EmptyFitException.class)
                .hasMessageContainingAll("\"view2\"", "`alpha`", "under about 0.0");
        assertThatThrownBy(() -> AdmmCca.defaults().tau(100).fit(TALL)).hasMessageContaining("`tau`");
        assertThatThrownBy(() -> SarCca.defaults().fit(simulated(2, 500, 0, 4, 4)))
                .hasMessageContaining("no association");
        SparseFit fit = ParkhomenkoCca.defaults().tau(4).latentDimensions(5).fit(TALL);
        assertThat(fit.components()).isEqualTo(2);
        assertThat(fit.warnings()).singleElement().asString().contains("Only 2 of 5");
    }
}
