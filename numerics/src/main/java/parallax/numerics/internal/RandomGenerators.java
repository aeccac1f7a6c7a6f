package parallax.numerics.internal;

import org.apache.commons.rng.RestorableUniformRandomProvider;
import org.apache.commons.rng.core.source64.SplitMix64;
import org.apache.commons.rng.core.source64.XoShiRo256PlusPlus;

/** Seeds xoshiro256++ generators by SplitMix64. */
public final class RandomGenerators {
    private static final long GOLDEN_GAMMA = 0x9e3779b97f4a7c15L;

    private RandomGenerators() {}

    /** Returns a new generator whose state is a hash of {@code seed} and {@code path}. */
    public static RestorableUniformRandomProvider create(long seed, long... path) {
        long key = mix(seed + GOLDEN_GAMMA);
        for (long step : path) {
            key = mix(key * GOLDEN_GAMMA + mix(step) + 1);
        }
        SplitMix64 seeds = new SplitMix64(key);
        return new XoShiRo256PlusPlus(seeds.nextLong(), seeds.nextLong(), seeds.nextLong(), seeds.nextLong());
    }

    /** SplitMix64's output function, a bijection. The generator adds its increment first. */
    private static long mix(long bits) {
        return new SplitMix64(bits - GOLDEN_GAMMA).nextLong();
    }
}
