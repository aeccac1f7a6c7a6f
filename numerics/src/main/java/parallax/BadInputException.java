package parallax;

/** Data, a model or an option that cannot be used. The message names the cause and, where there is one, the remedy. */
public class BadInputException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    /** Creates the error from a message that is complete without a stack trace. */
    public BadInputException(String message) {
        super(message);
    }

    /** Creates the error from a complete message and the failure behind it. */
    public BadInputException(String message, Throwable cause) {
        super(message, cause);
    }
}
