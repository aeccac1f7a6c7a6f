package parallax.numerics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RandomStreamsTest {
    @Test
    void everySeedAndPathHasItsOwnRepeatableStream() {
        List<Long> firsts = new ArrayList<>();
        for (long seed = 0; seed < 20; seed++) {
            firsts.add(RandomStreams.of(seed).nextLong());
            for (long a = 0; a < 20; a++) {
                firsts.add(RandomStreams.of(seed, a).nextLong());
                for (long b = 0; b < 20; b++) {
                    firsts.add(RandomStreams.of(seed, a, b).nextLong());
                }
            }
        }
        assertThat(firsts).doesNotHaveDuplicates();
        assertThat(RandomStreams.of(0, 0).nextLong()).isEqualTo(firsts.get(1));
        // A uniform has standard deviation 0.29, so the mean of 8,420 has 0.0031; this allows four of those.
        assertThat(firsts.stream().mapToDouble(bits -> bits * 0x1p-64).average().orElseThrow())
                .isBetween(-0.0126, 0.0126);
    }
}
