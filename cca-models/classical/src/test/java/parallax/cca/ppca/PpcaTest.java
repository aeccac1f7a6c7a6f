package parallax.cca.ppca;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static parallax.cca.Fixtures.assertClose;
import static parallax.cca.Fixtures.changed;
import static parallax.cca.Fixtures.reference;
import static parallax.cca.Fixtures.withColumn;

import java.util.List;
import java.util.Map;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.numerics.KeyedAccumulator;
import parallax.numerics.Moments;
import parallax.numerics.MomentsAccumulator;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;

class PpcaTest {
    private static final View VIEW = reference("tall").get(0);
    private static final ProbabilisticPca PPCA = ProbabilisticPca.defaults().latentDimensions(2);
    private static final PpcaDistribution FITTED = PPCA.fit(Views.of(VIEW)).distribution();

    private static DMatrixRMaj denseCovariance() {
        return CommonOps_DDRM.add(
                Products.timesTranspose(FITTED.w(), FITTED.w()), FITTED.sigma2(), CommonOps_DDRM.identity(8), null);
    }

    private static void assertSame(PpcaDistribution actual, PpcaDistribution expected) {
        assertClose(actual.w(), expected.w(), 1e-10);
        assertThat(actual.mean()).containsExactly(expected.mean(), within(1e-10));
        assertThat(actual.sigma2()).isCloseTo(expected.sigma2(), within(1e-10));
    }

    @Test
    void densityAndPosteriorEqualThoseOfTheDenseNormal() {
        DMatrixRMaj precision = denseCovariance();
        double logDeterminant = Math.log(CommonOps_DDRM.det(precision));
        CommonOps_DDRM.invert(precision);
        double[] x = VIEW.values().get2DData()[5];
        double[] residual = Vectors.difference(x, FITTED.mean());
        double expected = -(8 * Math.log(2 * Math.PI)
                        + logDeterminant
                        + Vectors.dot(residual, Matrices.times(precision, residual)))
                / 2;
        assertThat(FITTED.logDensities(VIEW.values())[5]).isCloseTo(expected, within(1e-11));
        assertThat(FITTED.density(x)).isCloseTo(Math.exp(expected), withinPercentage(1e-8));
        DMatrixRMaj gain = Products.transposeTimes(FITTED.w(), precision);
        assertThat(FITTED.transform(x)).containsExactly(Matrices.times(gain, residual), within(1e-12));
        assertClose(
                FITTED.posteriorCovariance(),
                CommonOps_DDRM.subtract(CommonOps_DDRM.identity(2), Products.times(gain, FITTED.w()), null),
                1e-12);
    }

    @Test
    void drawsRefitToTheirDistribution() {
        PpcaDistribution refitted =
                FITTED.estimator().estimate(Moments.of(FITTED.sample(100_000, RandomStreams.of(1))));
        // Standard errors: under 0.008 for a mean or a weight, and 0.73 sqrt(2 / 600,000) = 0.0013 for the noise.
        assertClose(refitted.w(), FITTED.w(), 0.035);
        assertThat(refitted.mean()).containsExactly(FITTED.mean(), within(0.035));
        assertThat(refitted.sigma2()).isCloseTo(FITTED.sigma2(), within(0.006));
    }

    @Test
    void accumulatorsMergeByKeySurviveStorageAndCountWeightsAsRepeats() {
        List<KeyedAccumulator<String>> halves = List.of(new KeyedAccumulator<>(8), new KeyedAccumulator<>(8));
        MomentsAccumulator repeated = new MomentsAccumulator(8);
        double[][] rows = VIEW.values().get2DData();
        for (int i = 0; i < rows.length; i++) {
            halves.get(i % 2).add("plain", rows[i], 1).add("weighted", rows[i], i % 4);
            for (int repeat = 0; repeat < i % 4; repeat++) {
                repeated.add(rows[i]);
            }
        }
        Map<String, Moments> merged =
                halves.get(0).addAll(halves.get(1).moments()).moments();
        assertSame(PPCA.estimate(Moments.fromArray(merged.get("plain").toArray())), FITTED);
        assertSame(PPCA.estimate(merged.get("weighted")), PPCA.estimate(repeated.moments()));
    }

    @Test
    void anOffsetLeavesTheNoiseAndUnitsShiftTheLikelihood() {
        Views views = Views.of(VIEW);
        Views shifted = changed(views, 0, x -> {
            CommonOps_DDRM.add(x, 1e8);
            return x;
        });
        assertThat(PPCA.fit(shifted).distribution().sigma2()).isCloseTo(FITTED.sigma2(), within(1e-6));
        Views rescaled = withColumn(views, 0, x -> 1000 * x);
        PpcaFit plain = PPCA.standardize(true).fit(views);
        PpcaFit fit = PPCA.standardize(true).fit(rescaled);
        assertThat(fit.logLikelihood(rescaled)).isCloseTo(plain.logLikelihood(views) - Math.log(1000), within(1e-10));
        assertThat(fit.noiseVariances("view1").get(0, 0))
                .isCloseTo(1e6 * plain.noiseVariances("view1").get(0, 0), withinPercentage(1e-8));
    }
}
