package parallax.cca.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.cca.Estimator;
import parallax.cca.Fixtures;
import parallax.cca.SampleTable;
import parallax.cca.Views;
import parallax.cca.classical.internal.ClassicalEstimators;
import parallax.cca.linear.Cca;
import parallax.cca.linear.RidgeCca;
import parallax.cca.sparse.PmdCca;
import parallax.numerics.internal.linalg.Matrices;

class SignificanceTest {
    private static final int SIMULATIONS = 500;
    private static final PermutationTest SHORT = PermutationTest.defaults().permutations(19);

    /** At the 5% level, the count of 500 is outside 11 to 41 once in 700 times. */
    private static void assertNominal(IntToDoubleFunction pValue) {
        assertThat(rejections(SIMULATIONS, pValue)).isBetween(11L, 41L);
    }

    private static long rejections(int simulations, IntToDoubleFunction pValue) {
        return IntStream.range(0, simulations)
                .mapToDouble(pValue)
                .filter(p -> p <= 0.05)
                .count();
    }

    private static double permuted(PermutationTest test, Estimator<?> estimator, int seed, Views views) {
        List<Double> pValues =
                test.test(estimator.with("seed", "" + seed), views).pValues();
        return pValues.get(pValues.size() - 1);
    }

    private static WilksTest wilks(Views views) {
        return WilksTest.of(Cca.defaults().fit(views), views);
    }

    /** Five confounds among 24 samples: enough that shuffling plain residuals would reject far too often. */
    private static Views confounded(int seed, boolean removed) {
        Planted planted = new Planted(seed, 24, 4, 3);
        SampleTable table = Planted.groups(planted.views(), row -> row % 3);
        planted.add(IntStream.range(0, 24).mapToDouble(row -> row % 3).toArray(), 0, 2);
        for (String name : List.of("age", "dose", "weight")) {
            double[] values = planted.signal();
            table = table.withNumbers(name, values);
            planted.add(values, 2, -1, 1);
        }
        return removed ? planted.views().withConfounds(table) : planted.views();
    }

    @Test
    void onNoiseBothTestsRejectAtTheNominalRate() {
        IntFunction<Views> noise = seed -> new Planted(seed, 24, 4, 3).views();
        assertNominal(seed -> permuted(SHORT, Cca.defaults(), seed, noise.apply(seed)));
        assertNominal(seed -> wilks(noise.apply(seed)).pValues().get(0));
    }

    @Test
    void viewsLinkedOnlyByConfoundsShowNothingOnceTheyAreRemoved() {
        assertThat(rejections(20, seed -> permuted(SHORT, Cca.defaults(), seed, confounded(seed, false))))
                .isEqualTo(20);
        assertNominal(seed -> permuted(SHORT, Cca.defaults(), seed, confounded(seed, true)));
        assertNominal(seed -> wilks(confounded(seed, true)).pValues().get(0));
    }

    @Test
    void aSparseAndFilteredFitKeepsTheLevelToo() {
        PmdCca sparse = PmdCca.defaults().tau(0.7).standardize(true).topFeatures(3);
        assertNominal(seed -> permuted(SHORT, sparse, seed, confounded(seed, true)));
    }

    @Test
    void afterOnePlantedSignalTheSecondPairIsRejectedAtTheNominalRate() {
        IntFunction<Views> one = seed -> new Planted(seed, 40, 4, 3).share(3, 3).views();
        assertThat(SHORT.test(Cca.defaults(), one.apply(0)).pValues()).containsExactly(0.05);
        assertNominal(seed -> permuted(SHORT, Cca.defaults().latentDimensions(2), seed, one.apply(seed)));
        assertNominal(seed -> wilks(one.apply(seed)).pValues().get(1));
    }

    @Test
    void shufflingWithinSitesIsNotMisledByTheirMeans() {
        double[] site =
                IntStream.range(0, 24).map(row -> row / 8).asDoubleStream().toArray();
        IntFunction<Views> bySite =
                seed -> new Planted(seed, 24, 3, 2).add(site, 3, 3).views();
        PermutationTest within = SHORT.blocks(Planted.groups(bySite.apply(0), row -> row / 8));
        assertThat(rejections(20, seed -> permuted(SHORT, Cca.defaults(), seed, bySite.apply(seed))))
                .isEqualTo(20);
        assertNominal(seed -> permuted(within, Cca.defaults(), seed, bySite.apply(seed)));
    }

    @Test
    void pValuesFindThePlantedPairsAndNeverFall() {
        Views views = new Planted(1, 80, 6, 5).share(2, 2).share(0, 0, 2).views();
        Significance found = PermutationTest.defaults()
                .permutations(199)
                .test(RidgeCca.defaults().c(0.1).latentDimensions(4), views);
        assertThat(found.pValues()).startsWith(0.005, 0.005).isSorted();
        assertThat(found.componentsAt(0.01)).isEqualTo(2);
    }

    /** The values are those of R's summary(manova(y ~ x), test = "Wilks"), and of y ~ t + x. */
    @Test
    void wilksTestEqualsThatOfR() {
        Views views = Fixtures.reference("tall").resample(Matrices.indices(30));
        double[] t = Arrays.stream(Matrices.indices(30))
                .mapToDouble(i -> (i + 1.0) * (i + 1))
                .toArray();
        WilksTest.Step plain = wilks(views).steps().get(0);
        WilksTest.Step adjusted = wilks(
                        views.withConfounds(SampleTable.of(views.ids()).withNumbers("t", t)))
                .steps()
                .get(0);
        assertThat(plain.lambda()).isCloseTo(0.0125579609268, within(1e-9));
        assertThat(plain.pValue()).isCloseTo(0.0001450618206, withinPercentage(1e-4));
        assertThat(adjusted.lambda()).isCloseTo(0.0119574246515, within(1e-9));
        assertThat(adjusted.pValue()).isCloseTo(0.000349749918698, withinPercentage(1e-4));
    }

    @Test
    void whatCannotBeTestedIsRefused() {
        Views views = new Planted(1, 20, 3, 2).views();
        assertThatThrownBy(() -> SHORT.blocks(Planted.groups(views, row -> row)).test(Cca.defaults(), views))
                .hasMessageContaining("block");
        assertThatThrownBy(() -> SHORT.check(Cca.defaults(), views.without("view2")))
                .hasMessageContaining("at least 2");
        assertThatThrownBy(() -> WilksTest.of(RidgeCca.defaults().c(0.5).fit(views), views))
                .hasMessageContaining("without a ridge");
    }

    /** The sparse method stands for those that a rotation of the features would change. */
    @ParameterizedTest
    @ValueSource(strings = {"rcca", "pls", "mcca", "gcca", "tcca", "ccaey", "plsey", "ransac", "trimmed", "pmd"})
    void theStatisticOfWideViewsIsThatOfTheFitItself(String method) {
        Views views = Fixtures.withColumn(Fixtures.simulated(1, 20, 1, 60, 30), 0, value -> 30 * value);
        Estimator<?> named = ClassicalEstimators.named(method);
        Estimator<?> estimator =
                switch (method) {
                    case "pls", "plsey" -> named;
                    case "pmd" -> named.with("tau", "0.4");
                    default -> named.with("c", "0.9");
                };
        assertThat(SHORT.permutations(3).test(estimator, views).statistics().get(0))
                .isCloseTo(estimator.fit(views).score(views)[0], within(1e-6));
    }
}
