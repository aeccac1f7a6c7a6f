package parallax.cca;

import parallax.BadInputException;

/** A fit left a view with no weight at all, as too strong a penalty does. A search over options can skip that point. */
public final class EmptyFitException extends BadInputException {
    private static final long serialVersionUID = 1L;

    private final String view;

    /** Creates the error for a view; {@code cause} says, in whole sentences, why and what to change. */
    public EmptyFitException(String view, String cause) {
        super("Every weight of view \"" + view + "\" is zero. " + cause);
        this.view = view;
    }

    /** Returns the name of the view. */
    public String view() {
        return view;
    }
}
