package parallax.inference.nuts.internal.trajectory;

import parallax.density.LogDensity;

/**
 * Takes a macro step as the fewest micro steps, a power of 2, that keep the energy within a tolerance (WALNUTS; Bou-Rabee, Carpenter,
 * Kleppe and Liu 2025). A step that needs no halving costs nothing extra. Any other is valid only if the step back chooses the same
 * number, which makes the map reversible.
 */
final class AdaptiveIntegrator {
    /** A tuned step on a normal posterior seldom has so large an energy error. */
    private static final double TOLERANCE = 2;

    private static final int MAX_HALVINGS = 10;

    /** An energy that is still not finite after so many halvings comes from a boundary of the support, not from an overflow. */
    private static final int MAX_NON_FINITE_HALVINGS = 3;

    /** An error that two halvings in a row change by less than this fraction comes from a discontinuity. */
    private static final double MIN_ERROR_CHANGE = 0.02;

    private static final int UNRESOLVED = -1;

    private final LogDensity density;
    private final PhasePoint reversed;
    private Integrator integrator;
    private int gradientCount;
    private int microStepCount;
    private boolean refined;

    AdaptiveIntegrator(LogDensity density, int dimension) {
        this.density = density;
        integrator = Integrator.selectFor(dimension);
        reversed = new PhasePoint(dimension);
    }

    void setIntegrator(Integrator newIntegrator) {
        integrator = newIntegrator;
    }

    /** The gradients of the latest {@link #step}. */
    int getGradientCount() {
        return gradientCount;
    }

    /** The micro steps that make up the latest {@link #step}. */
    int getMicroStepCount() {
        return microStepCount;
    }

    /** Whether the latest {@link #step} tried micro steps. */
    boolean wasRefined() {
        return refined;
    }

    /** Writes the end of the macro step to {@code next}, and returns whether the step is reversible. */
    boolean step(PhasePoint from, double size, boolean mayRefine, Metric metric, PhasePoint next) {
        gradientCount = 0;
        if (!mayRefine) {
            integrate(from, size, 1, metric, next);
        }
        int halvings = mayRefine ? findHalvings(from, size, UNRESOLVED, metric, next) : 0;
        microStepCount = 1 << Math.max(halvings, 0);
        refined = halvings != 0;
        if (halvings == UNRESOLVED) {
            // A plain step can cross a discontinuity.
            integrate(from, size, 1, metric, next);
        }
        return !refined
                || (Double.isFinite(next.energy) && findHalvings(next, -size, halvings, metric, reversed) == halvings);
    }

    /**
     * The fewest halvings that meet the tolerance, with the end of that step in {@code next}.
     *
     * @param sufficient a number that is known to meet it, since the step retraces one that did, and is not tried
     */
    private int findHalvings(PhasePoint from, double size, int sufficient, Metric metric, PhasePoint next) {
        double previousError = 0;
        int repeatCount = 0;
        for (int count = 0; count <= MAX_HALVINGS; count++) {
            double error = count == sufficient ? 0 : integrate(from, size, 1 << count, metric, next);
            if (error <= TOLERANCE) {
                return count;
            }
            repeatCount = Math.abs(error - previousError) < MIN_ERROR_CHANGE * error ? repeatCount + 1 : 0;
            if (repeatCount == 2 || (Double.isInfinite(error) && count >= MAX_NON_FINITE_HALVINGS)) {
                break;
            }
            previousError = error;
        }
        return UNRESOLVED;
    }

    /** Returns the range of the energy, and stops as soon as that exceeds the tolerance. */
    private double integrate(PhasePoint from, double size, int stepCount, Metric metric, PhasePoint next) {
        double lowest = from.energy;
        double highest = from.energy;
        for (int step = 0; step < stepCount && highest - lowest <= TOLERANCE; step++) {
            integrator.step(step == 0 ? from : next, size / stepCount, density, metric, next);
            gradientCount += integrator.stages;
            lowest = Math.min(lowest, next.energy);
            highest = Math.max(highest, next.energy);
        }
        return highest - lowest;
    }
}
