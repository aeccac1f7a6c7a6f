package parallax.cca.analysis;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import parallax.cca.Table;

/**
 * The result of a {@link Bootstrap}: percentile intervals, in tables shaped like those of the fit.
 *
 * @param resamples how many were fitted
 * @param level the share of the resamples that an interval holds
 * @param weights each view's intervals for its weights, in the data's units
 * @param loadings each view's intervals for its loadings
 * @param correlations in one row, the intervals for the correlations among the samples that a resample left out
 * @param stability for a sparse or filtered fit, each view's share of resamples that selected a feature for a component
 * @param warnings what the user should know
 */
public record Intervals(
        int resamples,
        double level,
        Map<String, Bounds> weights,
        Map<String, Bounds> loadings,
        Bounds correlations,
        Map<String, Table> stability,
        List<String> warnings) {
    /**
     * An interval for each cell of a table.
     *
     * @param lower the lower ends
     * @param upper the upper ends
     */
    public record Bounds(Table lower, Table upper) {}

    /** Copies the maps and the list, keeping their order. */
    public Intervals {
        weights = Collections.unmodifiableMap(new LinkedHashMap<>(weights));
        loadings = Collections.unmodifiableMap(new LinkedHashMap<>(loadings));
        stability = Collections.unmodifiableMap(new LinkedHashMap<>(stability));
        warnings = List.copyOf(warnings);
    }
}
