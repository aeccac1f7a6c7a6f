package parallax.internal.structure;

import parallax.BadInputException;

/** An engine's refusal of a model's structure, after which another engine may still fit it. */
public final class UnsupportedModelException extends BadInputException {
    private static final long serialVersionUID = 1L;

    public UnsupportedModelException(String message) {
        super(message);
    }

    public UnsupportedModelException(String message, Throwable cause) {
        super(message, cause);
    }
}
