package parallax.inference.internal.conjugacy;

import parallax.model.Site;

/** The first site at which {@link LogJoint#conditionOn} fails. The message is the reason. */
public final class NonConjugateSiteException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String siteName;

    NonConjugateSiteException(Site site, NotConjugateException refusal) {
        super(refusal.getMessage(), refusal);
        siteName = site.name();
    }

    public String getSiteName() {
        return siteName;
    }
}
