package parallax.cca.robust;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.cca.Fixtures.changed;
import static parallax.cca.Fixtures.scores;
import static parallax.cca.Fixtures.simulated;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import parallax.cca.Views;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.linear.Cca;
import parallax.cca.linear.LinearFit;
import parallax.cca.robust.internal.Ranker;

/** The searches that only many rows enable. */
class TallDataTest {
    private static final int ROW_COUNT = 5000;

    /** Multiplies the first {@code rowCount} rows of the second view by {@code factor}. */
    private static Views contaminate(Views views, int rowCount, double factor) {
        return changed(views, 1, y -> {
            IntStream.range(0, rowCount * y.numCols).forEach(cell -> y.data[cell] *= factor);
            return y;
        });
    }

    @Test
    void trimmingInASubspaceDropsTheFlippedRows() {
        Views clean = simulated(1, ROW_COUNT, 1, 35, 25);
        RobustFit fit = TrimmedCca.defaults().hFrac(0.55).fit(contaminate(clean, 2000, -1));
        assertThat(fit.score(clean)[0]).isCloseTo(Cca.defaults().fit(clean).score(clean)[0], within(0.01));
        // A flipped row is kept only if its factor is too small to show a sign. By chance, 1100 would be.
        assertThat(IntStream.range(0, 2000)
                        .mapToDouble(row -> fit.rowWeights().get(row, 0))
                        .sum())
                .isLessThan(1100 / 2.0);
    }

    @Test
    void ransacStopsOnlyWhereItsTrialsAreEquivalent() {
        Views clean = simulated(2, ROW_COUNT, 1, 4, 3);
        RansacCca ransac = RansacCca.defaults().maxTrials(24);
        RobustFit stopped = ransac.fit(clean);
        RobustFit exhaustive = ransac.stopProbability(1).fit(clean);
        assertThat(stopped.iterations()).isEqualTo(8);
        assertThat(exhaustive.iterations()).isEqualTo(24);
        assertThat(stopped.score(clean)).containsExactly(exhaustive.score(clean), within(1e-4));
        assertThat(ransac.fit(contaminate(clean, 2000, -1)).iterations()).isEqualTo(24);
    }

    @Test
    void smoothedPursuitResistsHugeRowsAndReportsItsExactIndex() {
        Views clean = simulated(3, 2 * ROW_COUNT, 1, 60, 40);
        Random random = new Random(1);
        Views views = changed(clean, 0, x -> {
            IntStream.range(0, 500 * x.numCols).forEach(cell -> x.data[cell] = 1e6 * random.nextGaussian());
            return x;
        });
        LinearFit fit = ProjectionPursuitCca.defaults().fit(views);
        LinearFit oracle = Cca.defaults().fit(clean);
        assertThat(fit.score(clean)[0]).isCloseTo(oracle.score(clean)[0], within(0.01));
        assertThat(fit.objective().orElseThrow())
                .isCloseTo(computeSpearman(fit, views), within(1e-9))
                .isGreaterThan(computeSpearman(oracle, views));
    }

    private static double computeSpearman(LinearFit fit, Views views) {
        Ranker ranker = new Ranker(views.samples());
        return Multiset.summedCorrelation(IntStream.range(0, 2)
                .mapToObj(view ->
                        ranker.centredRanks(scores(fit, views, view).data).clone())
                .toArray(double[][]::new));
    }
}
