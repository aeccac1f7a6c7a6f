package parallax.rewrite.internal.reparameterize;

import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What, besides the model and the enabled rewrites, determines the coordinates of a rewritten density.
 *
 * @param startedSites the sites with a user's initial value, which are not reparameterised
 * @param isFormatOne whether the run began in a checkpoint of format 1, and so keeps the coordinates of that release
 * @param arrays the data-dependent numbers that the rewrites chose. Checkpoints store the keys, so those never change.
 */
public record Parameterization(Set<String> startedSites, boolean isFormatOne, Map<String, double[]> arrays) {
    /** Copies the collections. */
    public Parameterization {
        startedSites = Set.copyOf(startedSites);
        SortedMap<String, double[]> copy = new TreeMap<>();
        arrays.forEach((key, values) -> copy.put(key, values.clone()));
        arrays = Collections.unmodifiableSortedMap(copy);
    }

    /** Whether the run used a feature that older runs predate. */
    public boolean hasFeature(String name) {
        return arrays.containsKey(getFeatureKey(name));
    }

    /** The same, with a record that the run used a feature. */
    public Parameterization withFeature(String name) {
        Map<String, double[]> extended = new TreeMap<>(arrays);
        extended.put(getFeatureKey(name), new double[0]);
        return new Parameterization(startedSites, isFormatOne, extended);
    }

    static String getFeatureKey(String name) {
        return "feature/" + name;
    }
}
