package parallax.numerics;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A {@link MomentsAccumulator} for each key, such as a class or a mixture component. For one thread.
 *
 * @param <K> the type of the keys
 */
public final class KeyedAccumulator<K> {
    private final int features;
    private final Map<K, MomentsAccumulator> accumulators = new LinkedHashMap<>();

    /** Starts with no keys. */
    public KeyedAccumulator(int features) {
        this.features = features;
    }

    /** Adds a weighted row under a key. */
    public KeyedAccumulator<K> add(K key, double[] row, double weight) {
        of(key).add(row, weight);
        return this;
    }

    /** Adds, key by key, rows that were collected elsewhere. */
    public KeyedAccumulator<K> addAll(Map<K, Moments> more) {
        more.forEach((key, moments) -> of(key).add(moments));
        return this;
    }

    /** Returns each key's moments, in order of first use. */
    public Map<K, Moments> moments() {
        Map<K, Moments> moments = new LinkedHashMap<>();
        accumulators.forEach((key, accumulator) -> moments.put(key, accumulator.moments()));
        return Collections.unmodifiableMap(moments);
    }

    private MomentsAccumulator of(K key) {
        return accumulators.computeIfAbsent(key, unseen -> new MomentsAccumulator(features));
    }
}
