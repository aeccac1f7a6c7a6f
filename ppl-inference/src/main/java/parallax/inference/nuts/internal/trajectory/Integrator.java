package parallax.inference.nuts.internal.trajectory;

import parallax.density.LogDensity;
import parallax.inference.internal.Heuristic;

/** One step along a trajectory, which a step with the opposite sign undoes. */
enum Integrator {
    /** The most stable for its cost. */
    LEAPFROG(1),

    /**
     * Two leapfrog steps with unequal momentum updates, whose energy errors nearly cancel (McLachlan 1995; Blanes,
     * Casas and Sanz-Serna 2014).
     */
    TWO_STAGE(2),

    /**
     * A leapfrog step whose three shears make an exact rotation of a standard normal's phase space. So its energy error comes only from
     * the posterior's departure from the metric's normal, as under split HMC (Casas, Sanz-Serna and Shaw 2022), but it needs no mean.
     */
    ROTATION(1);

    /** The energy errors of this many coordinates add up to limit a step well before its stability does. */
    private static final int MANY_COORDINATES = 100;

    /** The weight of the outer momentum updates that minimises the energy error. */
    private static final double OUTER_MOMENTUM_WEIGHT = 0.1932;

    /** The gradients that a step takes. */
    final int stages;

    Integrator(int stages) {
        this.stages = stages;
    }

    static Integrator selectFor(int dimension) {
        return dimension < MANY_COORDINATES || !Heuristic.TWO_STAGE_INTEGRATOR.isEnabled() ? LEAPFROG : TWO_STAGE;
    }

    void step(PhasePoint from, double size, LogDensity density, Metric metric, PhasePoint next) {
        double half = size / 2;
        if (this == LEAPFROG) {
            from.advance(half, size, half, density, metric, next);
        } else if (this == ROTATION) {
            double shear = Math.tan(half);
            from.advance(shear, Math.sin(size), shear, density, metric, next);
        } else {
            double outer = OUTER_MOMENTUM_WEIGHT * size;
            from.advance(outer, half, half - outer, density, metric, next);
            next.advance(half - outer, half, outer, density, metric, next);
        }
    }
}
