package parallax.numerics;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.rng.UniformRandomProvider;

/** One random stream per key, so that a draw does not depend on which other draws are made beside it. */
public final class Randomness {
    private final Map<String, UniformRandomProvider> streams = new HashMap<>();
    private long seed;

    /** Starts every stream from a seed. */
    public Randomness(long seed) {
        this.seed = seed;
    }

    /** Starts every stream afresh. */
    public void reseed(long newSeed) {
        seed = newSeed;
        streams.clear();
    }

    /** The stream with this key, which goes on from its last use. */
    public UniformRandomProvider stream(String key) {
        return streams.computeIfAbsent(key, this::start);
    }

    private UniformRandomProvider start(String key) {
        // Every character counts: names whose hash codes collide must not share draws.
        long[] path = new long[key.length()];
        Arrays.setAll(path, key::charAt);
        return RandomStreams.of(seed, path);
    }
}
