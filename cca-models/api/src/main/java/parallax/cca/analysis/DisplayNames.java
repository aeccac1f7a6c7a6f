package parallax.cca.analysis;

import java.util.HashMap;
import java.util.Map;

/** The names to show for features, such as gene symbols for Ensembl ids. Several features may share a name. Immutable. */
public final class DisplayNames {
    /** Shows every feature by its id. */
    public static final DisplayNames NONE = new DisplayNames(Map.of());

    private final Map<String, Map<String, String>> namesByView;

    private DisplayNames(Map<String, Map<String, String>> namesByView) {
        this.namesByView = namesByView;
    }

    /** Returns the names of some of one view's features, which {@code namesById} has by feature id. */
    public static DisplayNames of(String view, Map<String, String> namesById) {
        return new DisplayNames(Map.of(view, new HashMap<>(namesById)));
    }

    /** Returns these names and those of {@code other}, which take precedence. */
    public DisplayNames and(DisplayNames other) {
        Map<String, Map<String, String>> merged = new HashMap<>(namesByView);
        other.namesByView.forEach((view, names) -> {
            Map<String, String> union = new HashMap<>(merged.getOrDefault(view, Map.of()));
            union.putAll(names);
            merged.put(view, union);
        });
        return new DisplayNames(merged);
    }

    /** Returns the name of a feature, or {@code featureId} if it has none. */
    public String getName(String view, String featureId) {
        return namesByView.getOrDefault(view, Map.of()).getOrDefault(featureId, featureId);
    }
}
