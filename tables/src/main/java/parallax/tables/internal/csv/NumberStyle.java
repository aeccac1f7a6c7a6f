package parallax.tables.internal.csv;

import com.fasterxml.jackson.core.io.NumberInput;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How one file writes numbers. The decimal mark is settled by the first cells that show it, and never by a guess. */
public final class NumberStyle {
    /** What a cell could be, in any style. */
    public enum Kind {
        EMPTY,
        MISSING,
        WHOLE,
        FRACTION,
        TEXT
    }

    private static final char UNSETTLED = '\uFFFE';
    private static final Set<String> MISSING = Set.of(
            "na", "n/a", "n.a.", "nan", "-nan", "+nan", "#n/a", "#na", "<na>", "null", "none", "nil", "missing", ".",
            "?", "\\n");
    private static final Pattern PLAIN = Pattern.compile("[-+]?(\\d+[.,]?\\d*|[.,]\\d+)([eE][-+]?\\d+)?");
    /** Thousands in groups; then perhaps another mark, and a fraction. */
    private static final Pattern GROUPED = Pattern.compile(
            "[-+]?[1-9]\\d{0,2}([.,' \u2019\u00a0\u202f])\\d{3}(?:\\1\\d{3}){0,5}(?:(?!\\1)([.,])\\d*)?");

    private final char separator;
    private char mark;
    private boolean groupsThousands;

    public NumberStyle(char separator, Optional<Character> given) {
        this.separator = separator;
        mark = given.orElse(UNSETTLED);
        groupsThousands = given.isPresent();
    }

    public static Kind kindOf(String cell) {
        if (cell.isEmpty()) {
            return Kind.EMPTY;
        }
        String text = normalised(cell);
        if (PLAIN.matcher(text).matches() || GROUPED.matcher(text).matches()) {
            return text.chars().skip(text.charAt(0) == '-' ? 1 : 0).allMatch(Character::isDigit)
                    ? Kind.WHOLE
                    : Kind.FRACTION;
        }
        return MISSING.contains(text) ? Kind.MISSING : Kind.TEXT;
    }

    /** The decimal mark; until a cell has shown it, a character that no text holds. */
    public char mark() {
        return mark;
    }

    /** Takes note of what a cell shows of the style, if anything. */
    public void learn(String cell) {
        if (groupsThousands || (mark != UNSETTLED && cell.indexOf(other(mark)) < 0)) {
            return;
        }
        String text = normalised(cell);
        Matcher grouped = GROUPED.matcher(text);
        boolean plain = PLAIN.matcher(text).matches();
        char shown = UNSETTLED;
        if (grouped.matches()) {
            char between = grouped.group(1).charAt(0);
            if (!plain) {
                shown = grouped.group(2) != null
                        ? grouped.group(2).charAt(0)
                        : between == '.' || between == ',' ? other(between) : UNSETTLED;
                groupsThousands = shown == other(between)
                        && (between == '.' || between == ',')
                        && (mark == UNSETTLED || mark == shown);
            }
        } else if (plain) {
            shown = text.indexOf('.') >= 0 ? '.' : text.indexOf(',') >= 0 ? ',' : UNSETTLED;
        }
        mark = mark == UNSETTLED ? shown : mark;
    }

    /** Returns a cell's number: NaN if it is missing, and infinite if {@link #describeParseError} applies. */
    public double parse(String cell) {
        String text = normalised(cell);
        if (text.isEmpty() || MISSING.contains(text)) {
            return Double.NaN;
        }
        learn(text);
        if (PLAIN.matcher(text).matches()) {
            // Only where cells end at semicolons are points as likely to group thousands.
            mark = mark == UNSETTLED && separator != ';' && text.indexOf('.') >= 0 ? '.' : mark;
            if (text.indexOf(other(mark)) < 0 && (mark != UNSETTLED || text.indexOf(',') < 0)) {
                return NumberInput.parseDouble(text.replace(',', '.'), true);
            }
        }
        Matcher grouped = GROUPED.matcher(text);
        if (grouped.matches()
                && grouped.group(1).charAt(0) != mark
                && (groupsThousands || !".,".contains(grouped.group(1)))
                && (grouped.group(2) == null || grouped.group(2).charAt(0) == mark)) {
            return NumberInput.parseDouble(text.replace(grouped.group(1), "").replace(',', '.'), true);
        }
        return Double.POSITIVE_INFINITY;
    }

    /** Returns why {@code cell} was not parsed, as text to append to its location. */
    public String describeParseError(String cell) {
        String holds = "holds " + Names.quoted(cell) + ", ";
        if (GROUPED.matcher(normalised(cell)).matches()
                && PLAIN.matcher(normalised(cell)).matches()) {
            return holds + "whose mark may start a fraction or group thousands. Set `decimal` to point or comma.";
        }
        return kindOf(cell) == Kind.FRACTION && cell.indexOf(other(mark)) >= 0
                ? holds + "but the decimal mark of this file is a " + (mark == ',' ? "comma" : "point")
                        + ". Use one mark throughout."
                : holds + "which is not a finite number. Write numbers like -1234.5, and a missing value as NA.";
    }

    private static char other(char mark) {
        return mark == '.' ? ',' : '.';
    }

    private static String normalised(String cell) {
        String text = cell.toLowerCase(Locale.ROOT).replace('\u2212', '-');
        return text.equals("true") ? "1" : text.equals("false") ? "0" : text;
    }
}
