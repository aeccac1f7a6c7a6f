package parallax.numerics.internal.statistics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class RunningVarianceTest {
    @Test
    void valuesAndBlocksGiveTheMomentsOfAnArithmeticSequenceAtALargeOffset() {
        RunningVariance moments = new RunningVariance(2);
        for (int i = 1; i <= 4; i++) {
            moments.add(1e9 + i, -2.0 * i);
        }
        // The values for i = 5, 6 and 7.
        moments.addBlock(3, new double[] {1e9 + 6, -12}, new double[] {2, 8});

        assertThat(moments.getCount()).isEqualTo(7);
        assertThat(moments.getMean(0)).isCloseTo(1e9 + 4, within(1e-6));
        assertThat(moments.getVariance(0)).isCloseTo((7 * 7 - 1) / 12.0, within(1e-6));
        assertThat(moments.getMean(1)).isCloseTo(-8, within(1e-12));
        assertThat(moments.getVariance(1)).isCloseTo(16, within(1e-12));
    }
}
