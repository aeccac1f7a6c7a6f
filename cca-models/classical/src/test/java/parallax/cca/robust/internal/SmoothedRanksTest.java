package parallax.cca.robust.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import parallax.numerics.internal.Vectors;

class SmoothedRanksTest {
    @Property(tries = 30, seed = "1")
    void theGradientMatchesFiniteDifferences(@ForAll @IntRange(min = 1, max = 40) int binCount, @ForAll long seed) {
        Random random = new Random(seed);
        double[] values = new double[30];
        Arrays.setAll(values, row -> Math.tan(Math.PI * random.nextDouble()));
        double[] adjoints = random.doubles(values.length).toArray();
        double[] expected = new double[values.length];
        for (int row = 0; row < values.length; row++) {
            for (double step : new double[] {1e-7, -1e-7}) {
                double[] moved = values.clone();
                moved[row] += step;
                expected[row] += Vectors.dot(adjoints, new SmoothedRanks(moved, 0.3, binCount).getRanks()) / (2 * step);
            }
        }
        assertThat(new SmoothedRanks(values, 0.3, binCount).backpropagate(adjoints))
                .containsExactly(expected, within(1e-5));
    }

    @Test
    void fineBinsGiveTheExactMidRanks() {
        double[] values = {0.5, -1, 1e200, 0.5, 2, -1e9};
        assertThat(new SmoothedRanks(values, 0, 1000).getRanks())
                .containsExactly(new double[] {0, -1.5, 2.5, 0, 1.5, -2.5}, within(1e-9));
    }
}
