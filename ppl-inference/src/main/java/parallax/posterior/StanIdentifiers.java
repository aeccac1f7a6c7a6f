package parallax.posterior;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the names of sites into distinct identifiers that the readers of Stan's format accept. */
final class StanIdentifiers {
    /** ArviZ drops a variable that is named like one of its sampling dimensions, and cmdstanr fails on R's NA. */
    private static final Set<String> RESERVED = Set.of("chain", "draw", "sample", "NA");

    /** ArviZ also reserves its default names of a variable's own dimensions, such as {@code W_dim_0}. */
    private static final Pattern DEFAULT_DIMENSION = Pattern.compile("(.+)_dim_[0-9]+");

    private StanIdentifiers() {}

    /** Returns the identifier of each name. A name that is valid keeps it, whatever the order of the names. */
    static Map<String, String> assign(List<String> names) {
        Map<String, String> identifiers = new HashMap<>();
        Set<String> variables = new HashSet<>(Set.of(StanCsv.LOG_LIKELIHOOD));
        names.forEach(name -> variables.add(sanitize(name)));
        Set<String> used = new HashSet<>(Set.of(StanCsv.LOG_LIKELIHOOD));
        for (String name : names) {
            if (sanitize(name).equals(name) && !isReserved(name, variables)) {
                identifiers.put(name, name);
                used.add(name);
            }
        }
        for (String name : names) {
            if (!identifiers.containsKey(name)) {
                String stem = sanitize(name);
                String identifier = isReserved(stem, variables) ? stem + "_" : stem;
                for (int suffix = 2; !used.add(identifier); suffix++) {
                    identifier = stem + "_" + suffix;
                }
                identifiers.put(name, identifier);
            }
        }
        return identifiers;
    }

    /** Keeps the letters and digits of every script. Single underscores cannot end in {@code __}, as sampler columns do. */
    private static String sanitize(String name) {
        String plain = name.replaceAll("[^\\p{L}\\p{M}\\p{N}]+", "_");
        return plain.matches("\\p{L}.*") ? plain : "x" + plain;
    }

    private static boolean isReserved(String identifier, Set<String> variables) {
        Matcher dimension = DEFAULT_DIMENSION.matcher(identifier);
        return RESERVED.contains(identifier) || (dimension.matches() && variables.contains(dimension.group(1)));
    }
}
