package parallax.formats.internal.matrix;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import parallax.tables.internal.csv.Names;

/** Renames repeated gene symbols as AnnData's {@code var_names_make_unique} does. */
public final class FeatureNames {
    private FeatureNames() {}

    /** Appends "-1", "-2" and so on to the later occurrences of a name. */
    public static List<String> makeUnique(List<String> names, Consumer<String> notes) {
        Set<String> taken = new HashSet<>(names);
        if (taken.size() == names.size()) {
            return names;
        }
        Map<String, Integer> lastSuffixes = new HashMap<>();
        List<String> unique = new ArrayList<>();
        List<String> renamed = new ArrayList<>();
        for (String name : names) {
            String candidate = name;
            if (lastSuffixes.putIfAbsent(name, 0) != null) {
                do {
                    candidate = name + "-" + lastSuffixes.merge(name, 1, Integer::sum);
                } while (!taken.add(candidate));
                renamed.add(candidate);
            }
            unique.add(candidate);
        }
        notes.accept("features whose names repeat are renamed to " + Names.quoteFirst(renamed) + ".");
        return unique;
    }
}
