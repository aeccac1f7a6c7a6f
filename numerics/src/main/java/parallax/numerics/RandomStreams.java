package parallax.numerics;

import org.apache.commons.rng.RestorableUniformRandomProvider;
import parallax.numerics.internal.RandomGenerators;

/** Independent random streams from one seed, so that no result depends on which thread drew what. */
public final class RandomStreams {
    private RandomStreams() {}

    /** Returns the stream at {@code path} under {@code seed}, such as {@code of(seed, chain)}. Not thread-safe. */
    public static RestorableUniformRandomProvider of(long seed, long... path) {
        return RandomGenerators.create(seed, path);
    }
}
