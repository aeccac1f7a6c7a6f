package parallax.inference.meanfield;

import java.util.Locale;
import java.util.Optional;
import parallax.inference.internal.Heuristic;
import parallax.rewrite.Explanation;

/**
 * The gain of the ELBO under which a sweep counts as converged. The ELBO grows with the rows, while the nats that a factor or a
 * posterior sd is worth do not. So the magnitude to which the tolerance is relative is capped, at a value that rows do not change.
 */
record StoppingRule(double tolerance, double rowCount) {
    /** The cap is this, which makes a tolerance of 1e-7 a hundredth of a nat, or else the ELBO of {@link #REFERENCE_ROWS} wide rows. */
    private static final double MIN_CAP = 1e5;

    private static final double REFERENCE_ROWS = 200;

    /** Smaller relative changes of the ELBO are rounding. */
    private static final double ROUNDING = 1e-14;

    double getThreshold(double elbo) {
        double magnitude = Math.abs(elbo);
        return Math.max(
                tolerance * Math.max(1, Math.min(magnitude, getCap(magnitude))),
                Math.min(tolerance, ROUNDING) * magnitude);
    }

    /** Says so if the cap makes the threshold at {@code elbo} lower than the tolerance alone would. */
    Optional<Explanation.Decision> explainOverride(double elbo) {
        return getThreshold(elbo) < tolerance * Math.abs(elbo)
                ? Optional.of(new Explanation.Decision(
                        "tolerance",
                        String.format(
                                Locale.ROOT,
                                "tightened to a gain of %.2g nats per sweep, so that the number of rows does not loosen it",
                                getThreshold(elbo))))
                : Optional.empty();
    }

    private double getCap(double magnitude) {
        return Heuristic.TOLERANCE_CAP.isEnabled()
                ? Math.max(MIN_CAP, magnitude * REFERENCE_ROWS / rowCount)
                : magnitude;
    }
}
