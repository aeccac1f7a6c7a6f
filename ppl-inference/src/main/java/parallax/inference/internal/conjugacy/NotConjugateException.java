package parallax.inference.internal.conjugacy;

/** Why a site's density has no closed-form update. {@link LogJoint} adds the site and the way out. */
final class NotConjugateException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    NotConjugateException(String reason) {
        super(reason);
    }
}
