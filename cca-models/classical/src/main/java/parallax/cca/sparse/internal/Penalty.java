package parallax.cca.sparse.internal;

import java.util.Locale;
import parallax.cca.EmptyFitException;
import parallax.cca.Option;
import parallax.cca.Options;

/** What the declarations and errors of penalised estimators share. */
public final class Penalty {
    /** The default of a penalty, as the help states it. */
    public static final String AUTOMATIC =
            "auto, which selects the features that correlate clearly with the other views";

    private Penalty() {}

    /** Returns {@code standardize} with the default true unless {@code penalty} is set, since that has the data's units. */
    public static Option<Boolean> standardizeUnlessSet(Option<?> penalty) {
        return Options.STANDARDIZE.byDefault(
                options -> !options.isSet(penalty), "true, unless " + penalty + " is given");
    }

    /** Returns the error for a penalty that is at or above the {@code ceiling} where a view loses all weight. */
    public static EmptyFitException tooStrong(String view, Option<?> option, double ceiling) {
        return new EmptyFitException(
                view,
                String.format(Locale.ROOT, "Lower %s: on these data it must be under about %.3g.", option, ceiling));
    }
}
