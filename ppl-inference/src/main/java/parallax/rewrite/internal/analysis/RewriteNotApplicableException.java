package parallax.rewrite.internal.analysis;

/** Ends a match that has failed. The message is the reason that {@code explain()} gives. */
public final class RewriteNotApplicableException extends Exception {
    private static final long serialVersionUID = 1L;

    public RewriteNotApplicableException(String reason) {
        super(reason, null, false, false);
    }

    public String getReason() {
        return String.valueOf(getMessage());
    }
}
