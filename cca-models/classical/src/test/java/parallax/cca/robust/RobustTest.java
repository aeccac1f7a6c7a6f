package parallax.cca.robust;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.cca.Fixtures.assertSameWeights;
import static parallax.cca.Fixtures.changed;
import static parallax.cca.Fixtures.reference;
import static parallax.cca.Fixtures.scores;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.cca.Fixtures;
import parallax.cca.Views;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.linear.Cca;
import parallax.cca.linear.EyCca;
import parallax.cca.linear.LinearFit;
import parallax.cca.linear.MultisetCca;
import parallax.cca.robust.internal.BivariateMcd;
import parallax.cca.robust.internal.Ranker;
import parallax.numerics.Moments;

class RobustTest {
    private static final Views HOLDOUT = reference("holdout");
    private static final Views FLIPPED = reference("flipped");
    private static final Views LEVERAGE = reference("leverage");

    @ParameterizedTest
    @ValueSource(doubles = {0.3, 1, 4, 40, 1e6})
    void huberResistsPlantedRowsOfAnySize(double size) {
        Views views = changed(changed(LEVERAGE, 0, x -> planted(x, 4, size)), 1, y -> planted(y, 3, size));
        RobustFit fit = HuberCca.defaults().fit(views);
        assertThat(fit.score(HOLDOUT)[0]).isGreaterThan(0.9);
        assertThat(fit.inliers()).doesNotContain("1", "10").hasSizeGreaterThan(170);
        assertThat(fit.scaling("view1").means())
                .containsExactly(
                        Moments.of(views.get(0).values(), fit.rowWeights().column(0))
                                .mean(),
                        within(1e-9));
    }

    private static DMatrixRMaj planted(DMatrixRMaj x, int column, double size) {
        IntStream.range(0, 10).forEach(row -> x.set(row, column, size * x.get(row, column)));
        return x;
    }

    @Test
    void keepingEveryRowGivesTheEckartYoungFit() {
        assertSameWeights(
                HuberCca.defaults().delta(1e9).latentDimensions(2).fit(LEVERAGE),
                EyCca.defaults().latentDimensions(2).fit(LEVERAGE),
                1e-10);
        Views wide = reference("wide");
        assertSameWeights(
                TrimmedCca.defaults().hFrac(1).c(0.3).fit(wide),
                EyCca.defaults().c(0.3).fit(wide),
                1e-10);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void trimmingAndRansacSurviveFortyPercentFlippedRows(long seed) {
        RobustFit trimmed = TrimmedCca.defaults().hFrac(0.55).seed(seed).fit(FLIPPED);
        assertThat(trimmed.inliers()).hasSize(110);
        assertThat(trimmed.score(HOLDOUT)[0]).isGreaterThan(0.87);
        assertThat(RansacCca.defaults().seed(seed).fit(FLIPPED).score(HOLDOUT)[0])
                .isGreaterThan(0.87);
    }

    @ParameterizedTest
    @ValueSource(strings = {"flipped", "wide"})
    void theFitIsThePlainOneOnTheInliers(String data) {
        Views views = reference(data);
        RobustFit trimmed = TrimmedCca.defaults().fit(views);
        assertSameWeights(trimmed, EyCca.defaults().c(0.1).fit(inliers(views, trimmed)), 1e-9);
        RobustFit ransac = RansacCca.defaults().fit(views);
        assertSameWeights(ransac, MultisetCca.defaults().c(0.1).fit(inliers(views, ransac)), 1e-9);
    }

    private static Views inliers(Views views, RobustFit fit) {
        boolean[] mask = fit.inlierMask();
        return views.select(
                IntStream.range(0, mask.length).filter(row -> mask[row]).toArray());
    }

    @Test
    void moreStepsNeverGiveAWorseObjective() {
        assertThat(IntStream.rangeClosed(1, 6)
                        .mapToDouble(steps -> -TrimmedCca.defaults()
                                .nStarts(1)
                                .maxIter(steps)
                                .fit(FLIPPED)
                                .objective()
                                .orElseThrow())
                        .toArray())
                .isSorted();
        ProjectionPursuitCca pursuit = ProjectionPursuitCca.defaults();
        assertThat(pursuit.nRestarts(2).fit(LEVERAGE).objective().orElseThrow())
                .isGreaterThanOrEqualTo(pursuit.fit(LEVERAGE).objective().orElseThrow());
    }

    @Test
    void ransacStopsEarlyWhenItCanAndRefusesWhenNothingAgrees() {
        assertThat(RansacCca.defaults().minSamples(12).fit(HOLDOUT).iterations())
                .isBetween(1, 100);
        assertThatThrownBy(() -> RansacCca.defaults().residualThreshold(1e3).fit(HOLDOUT))
                .hasMessageContaining("`residualThreshold`");
        assertThatThrownBy(() -> RansacCca.defaults().minSamples(11).c(0).fit(HOLDOUT))
                .hasMessageContaining("automatic");
    }

    @Test
    void withOneColumnEachPursuitReturnsTheSizeOfSpearmansCorrelation() {
        Views views = Views.of(new double[][] {{1}, {2}, {3}, {4}, {500}}, new double[][] {{9}, {7}, {8}, {1}, {2}});
        // The ranks' differences are 0, 1, 1, 1, 1 once one view is reversed: 1 - 6 * 4 / (5 * 24).
        assertThat(ProjectionPursuitCca.defaults().fit(views).objective().orElseThrow())
                .isCloseTo(0.8, within(1e-12));
    }

    /** With many rows the search leaves a side of its grid early, and must still pass the start that CCA would give. */
    @Test
    void onManyRowsPursuitBeatsTheRankCorrelationOfCca() {
        Views views = Fixtures.simulated(1, 1500, 2, 6, 5);
        LinearFit cca = Cca.defaults().fit(views);
        double[][] ranks = {plainRanks(scores(cca, views, 0).data), plainRanks(scores(cca, views, 1).data)};
        assertThat(ProjectionPursuitCca.defaults().fit(views).objective().orElseThrow())
                .isGreaterThan(Multiset.summedCorrelation(ranks));
    }

    @Test
    void thePursuitsObjectiveIsTheIndexOfItsScores() {
        Views three = reference("three");
        LinearFit fit = ProjectionPursuitCca.defaults().fit(three);
        double[][] ranks = IntStream.range(0, 3)
                .mapToObj(i -> plainRanks(scores(fit, three, i).data))
                .toArray(double[][]::new);
        assertThat(fit.objective().orElseThrow()).isCloseTo(Multiset.summedCorrelation(ranks) / 3, within(1e-9));
    }

    @Test
    void theMcdCorrelationIgnoresACloudOfOutliers() {
        Random random = new Random(1);
        double[] x = new double[5000];
        double[] y = new double[5000];
        for (int i = 0; i < x.length; i++) {
            x[i] = random.nextGaussian() + (i % 5 == 0 ? 8 : 0);
            y[i] = i % 5 == 0 ? -x[i] : 0.6 * x[i] + 0.8 * random.nextGaussian();
        }
        BivariateMcd mcd = new BivariateMcd(x.length, 0.75);
        // The standard error is about (1 - 0.36) / sqrt(4000) = 0.01.
        assertThat(mcd.correlation(x, y, mcd.search(x, y))).isCloseTo(0.6, within(0.04));
        assertThat(mcd.correlation(x, new double[5000], mcd.search(x, new double[5000])))
                .isZero();
    }

    @Property(tries = 100, seed = "1")
    void ranksAreRightWithTiesClustersAndOutliers(@ForAll @IntRange(min = 1, max = 300) int size, @ForAll int seed) {
        Random random = new Random(seed);
        double jitter = random.nextInt(3) * 1e-9;
        double[] values = random.ints(size, -2, 3)
                .mapToDouble(level -> level + jitter * random.nextGaussian() + (random.nextInt(50) == 0 ? 1e12 : 0))
                .toArray();
        assertThat(new Ranker(size).centredRanks(values)).containsExactly(plainRanks(values), within(0.0));
    }

    private static double[] plainRanks(double[] values) {
        return Arrays.stream(values)
                .map(value -> Arrays.stream(values)
                                .map(other -> Math.signum(value - other))
                                .sum()
                        / 2)
                .toArray();
    }
}
