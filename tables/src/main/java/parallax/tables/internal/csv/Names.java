package parallax.tables.internal.csv;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** Users' names for samples and features, on their way into messages and through spreadsheets. */
public final class Names {
    private static final String FORMULA_STARTS = "=+-@";
    private static final int QUOTED_LENGTH = 40;
    private static final int MAX_QUOTED_NAMES = 5;

    private static final Set<String> TOTALS = Set.of(
            "total",
            "totals",
            "total:",
            "grand total",
            "subtotal",
            "sum",
            "mean",
            "average",
            "median",
            "gesamt",
            "summe");

    private Names() {}

    /** Whether a sample's id is what spreadsheets put beside a summary, which as a sample would dominate a fit. */
    public static boolean isTotal(String id) {
        return TOTALS.contains(id.toLowerCase(Locale.ROOT));
    }

    /** Puts an apostrophe before a name that a spreadsheet would run, or that {@link #unescaped} would change. */
    public static String escaped(String name) {
        return isFormula(name) ? "'" + name : name;
    }

    public static String unescaped(String cell) {
        return cell.startsWith("'") && isFormula(cell) ? cell.substring(1) : cell;
    }

    public static String quoted(String text) {
        return "\""
                + (text.length() > QUOTED_LENGTH ? text.substring(0, QUOTED_LENGTH) + "..." : text)
                        .replaceAll("\\p{Cntrl}", " ")
                + "\"";
    }

    public static String quoteFirst(List<String> names) {
        return names.stream().limit(MAX_QUOTED_NAMES).map(Names::quoted).collect(Collectors.joining(", "))
                + (names.size() > MAX_QUOTED_NAMES ? " and " + (names.size() - MAX_QUOTED_NAMES) + " more" : "");
    }

    private static boolean isFormula(String text) {
        int at = 0;
        while (at < text.length() && (text.charAt(at) == '\'' || Character.isWhitespace(text.charAt(at)))) {
            at++;
        }
        return at < text.length() && FORMULA_STARTS.indexOf(text.charAt(at)) >= 0;
    }
}
