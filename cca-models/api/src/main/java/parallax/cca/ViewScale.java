package parallax.cca;

/** What a view is divided by as a whole, so that none leads a fit by its units or its width. */
public enum ViewScale {
    /** Nothing. */
    NONE,
    /** The number that makes the mean variance of its features 1. */
    MEAN,
    /** The number that makes the total variance of its features 1, so that a wide view counts as much as a narrow one. */
    TOTAL
}
