package parallax.cca.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import parallax.cca.Table;
import parallax.cca.Views;
import parallax.cca.linear.Cca;
import parallax.cca.ppca.ProbabilisticPca;
import parallax.cca.sparse.SpanCca;

class BootstrapTest {
    private static final Bootstrap HUNDRED = Bootstrap.defaults().resamples(100);

    private static double[] widths(Intervals.Bounds bounds) {
        double[] lower = bounds.lower().toMatrix().data;
        double[] upper = bounds.upper().toMatrix().data;
        return IntStream.range(0, lower.length)
                .mapToDouble(cell -> upper[cell] - lower[cell])
                .toArray();
    }

    /** A lone feature's weight is 1 / sd, whose standard error is 1 / sqrt(2n) of it. */
    @Test
    void anIntervalHasItsTheoreticalWidthAndGroupsCountOnce() {
        Views views = new Planted(1, 800, 1, 1).share(1).views();
        double expected = 2 * 1.96 / Math.sqrt(2) / Math.sqrt(2 * 800);
        Bootstrap bootstrap = Bootstrap.defaults().resamples(500);
        assertThat(widths(bootstrap.run(Cca.defaults(), views).weights().get("view1"))[0])
                .isCloseTo(expected, withinPercentage(18));

        Views fourfold =
                views.resample(IntStream.range(0, 3200).map(row -> row / 4).toArray());
        Intervals grouped =
                bootstrap.groups(Planted.groups(fourfold, row -> row / 4)).run(Cca.defaults(), fourfold);
        assertThat(widths(grouped.weights().get("view1"))[0]).isCloseTo(expected, withinPercentage(18));
    }

    /** The two components are equally strong and their largest weights tie, so refits swap and flip them at random. */
    @Test
    void componentsAreMatchedForSignAndOrderBeforeTheyAreCounted() {
        Views views =
                new Planted(2, 200, 12, 10).share(2, -2).share(0, 0, 2, -2).views();
        SpanCca sparse = SpanCca.defaults().span(2).latentDimensions(2);
        Intervals intervals = HUNDRED.run(sparse, views);
        Table chosen = sparse.fit(views).directions("view1");
        assertThat(Arrays.stream(widths(intervals.weights().get("view1"))).max().orElseThrow())
                .isLessThan(0.4);
        assertThat(intervals.stability().get("view1").toMatrix().data)
                .containsExactly(Arrays.stream(chosen.toMatrix().data)
                        .map(weight -> weight == 0 ? 0 : 1)
                        .toArray());
        // The scores of two such features correlate at 8 / 9.
        assertThat(intervals.correlations().lower().get(0, 0)).isBetween(0.75, 8.0 / 9);
        assertThat(intervals.correlations().upper().get(0, 0)).isBetween(8.0 / 9, 0.97);
    }

    @Test
    void factorsThatTurnFreelyAreTurnedBack() {
        Views view =
                new Planted(3, 400, 6, 6).share(2, 2).share(0, 0, 2, 2).views().without("view2");
        Intervals intervals = HUNDRED.run(ProbabilisticPca.defaults().latentDimensions(2), view);
        // Unturned, a weight would range from 0 to 2.
        assertThat(Arrays.stream(widths(intervals.weights().get("view1"))).max().orElseThrow())
                .isLessThan(0.5);
    }
}
