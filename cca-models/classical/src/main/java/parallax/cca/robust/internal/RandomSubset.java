package parallax.cca.robust.internal;

import java.util.Arrays;
import org.apache.commons.rng.sampling.CombinationSampler;
import parallax.numerics.RandomStreams;

/** The random rows that a trial starts from. */
public final class RandomSubset {
    private RandomSubset() {}

    /** Draws without replacement from the trial's own stream, and sorts so that memory is read in order. */
    public static int[] of(int samples, int size, long seed, int trial) {
        int[] rows = new CombinationSampler(RandomStreams.of(seed, trial), samples, size).sample();
        Arrays.sort(rows);
        return rows;
    }
}
