package parallax.distribution.internal.support;

/** The tolerances of tests for membership of a support. */
public final class Tolerances {
    /** The relative error allowed in an equality constraint, which admits values that were rounded when saved. */
    public static final double CONSTRAINT = 1e-6;

    private Tolerances() {}
}
