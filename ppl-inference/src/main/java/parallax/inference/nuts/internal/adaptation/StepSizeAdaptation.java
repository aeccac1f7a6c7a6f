package parallax.inference.nuts.internal.adaptation;

import org.apache.commons.rng.UniformRandomProvider;
import parallax.inference.internal.Heuristic;
import parallax.inference.nuts.internal.trajectory.Sampler;

/** Tunes the step size towards a mean acceptance, by dual averaging (Hoffman and Gelman 2014). */
final class StepSizeAdaptation {
    /** On a posterior that the metric has made standard normal, a longer step would pass the far side of it. */
    private static final double MAX_STEP_SIZE = Math.PI;

    /** Holds the step near where the search put it. Stan's 0.05 lets it oscillate widely, which wastes steps. */
    private static final double GAMMA = 0.12;

    private static final double MAX_TARGET_ACCEPTANCE = 0.95;
    private static final int MAX_SEARCH_STEPS = 100;
    private static final int UPDATES_TO_STEADY = 10;

    private final double gamma = Heuristic.STEP_SIZE_DAMPING.isEnabled() ? GAMMA : 0.05;
    private double target;
    private boolean isStatic;
    private double logAnchor;
    private double logStep;
    private double logAverage = Math.log(0.25);
    private double acceptanceError;
    private int updates;

    StepSizeAdaptation(double target) {
        this.target = target;
    }

    /** Restarts for a new metric, from the step size at which a single step's acceptance crosses the target. */
    void restart(Sampler sampler, UniformRandomProvider random) {
        isStatic = sampler.isStatic();
        double step = getAveragedStepSize();
        boolean grow = sampler.computeTrialAcceptance(step, random) > target;
        for (int i = 0; i < MAX_SEARCH_STEPS; i++) {
            double next = grow ? 2 * step : step / 2;
            boolean crossed = next > MAX_STEP_SIZE || (sampler.computeTrialAcceptance(next, random) > target) != grow;
            step = crossed && grow ? step : next;
            if (crossed) {
                break;
            }
        }
        logAnchor = Math.log(step);
        logStep = logAnchor;
        logAverage = logAnchor;
        acceptanceError = 0;
        updates = 0;
    }

    void update(double acceptance) {
        updates++;
        // A rejection loses a whole static trajectory, where NUTS would take another of its points.
        double goal = isStatic ? (1 + target) / 2 : target;
        acceptanceError += (goal - acceptance - acceptanceError) / (updates + UPDATES_TO_STEADY);
        logStep = Math.min(Math.log(MAX_STEP_SIZE), logAnchor - acceptanceError * Math.sqrt(updates) / gamma);
        logAverage += Math.pow(updates, -0.75) * (logStep - logAverage);
    }

    /**
     * Raises the target after an unstable trajectory. Subdivided steps often end a trajectory, so a chain lingers where most steps need
     * that. Warm-up is short and sees little of such a region, so each sign of one counts for much.
     */
    void raiseTargetAcceptance() {
        if (updates >= UPDATES_TO_STEADY) {
            target = Math.max(target, (target + MAX_TARGET_ACCEPTANCE) / 2);
        }
    }

    double getTargetAcceptance() {
        return target;
    }

    double getStepSize() {
        return Math.exp(logStep);
    }

    double getAveragedStepSize() {
        return Math.exp(logAverage);
    }
}
