package parallax.tables.internal.csv;

import java.util.Locale;
import java.util.regex.Pattern;

/** What the name of a column suggests about its content. A name alone never decides: the cells must agree with it. */
public final class ColumnNames {
    private static final Pattern WORD_BOUNDARY = Pattern.compile("[ ._-]+|(?<=[a-z])(?=[A-Z])");
    private static final Pattern IDENTIFIER =
            Pattern.compile("(.* )?id|(sample|subject|subj|usubj|patient|participant|pt|[efiprsu])id|seqn");
    private static final Pattern SAMPLE = Pattern.compile("(sample|subject|patient|participant)( ?(name|no|number))?");
    private static final Pattern BATCH =
            Pattern.compile("(site|batch|cent(er|re)|scanner|plate|cohort|group|family)( ?(id|no|number|code))?");
    private static final Pattern CODE = Pattern.compile(
            "(.* )?(site|batch|cent(er|re)|scanner|plate|cohort|group|family|study|hospital|clinic|school|lab|run|chip"
                    + "|region|country|class|category|type|zip|(zip|post)?code)( (no|number))?");
    private static final Pattern QUANTITY =
            Pattern.compile("(.* )?(age|height|weight|bmi|iq|years|months|weeks|days|count)( .*)?");

    private ColumnNames() {}

    /** Whether the name is that of an identifier, such as "id", "scanID" or "eid". */
    static boolean isIdentifier(String name) {
        return matches(IDENTIFIER, name);
    }

    /** Whether the name is that of an identifier or of a sample, such as "subject". */
    static boolean isSampleId(String name) {
        return isIdentifier(name) || matches(SAMPLE, name);
    }

    /** Whether the name is one of the documented few, such as "site" or "batch_id", whose integers are category codes. */
    public static boolean isBatch(String name) {
        return matches(BATCH, name);
    }

    /** Whether the name makes category codes plausible, however many distinct values there are. */
    public static boolean suggestsCodes(String name) {
        return matches(CODE, name) || isSampleId(name);
    }

    /** Whether the name is that of a quantity that is commonly recorded as an integer, such as "age". */
    public static boolean isQuantity(String name) {
        return matches(QUANTITY, name) && !suggestsCodes(name);
    }

    private static boolean matches(Pattern pattern, String name) {
        return pattern.matcher(WORD_BOUNDARY.matcher(name).replaceAll(" ").toLowerCase(Locale.ROOT))
                .matches();
    }
}
