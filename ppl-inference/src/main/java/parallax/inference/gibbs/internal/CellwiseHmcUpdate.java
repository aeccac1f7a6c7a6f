package parallax.inference.gibbs.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Noise;
import parallax.graph.Expr;
import parallax.graph.Gradients;
import parallax.graph.Graphs;
import parallax.tensor.Shape;

/**
 * Hamiltonian Monte Carlo for each cell of a site whose cells are conditionally independent. Each has its own step size and acceptance, so two
 * leapfrog steps serve any number of cells, where a joint trajectory would grow with it.
 *
 * @param logStepSize the state's variable for each cell's log step size
 * @param adaptationRate how far that moves towards the step size which suits the latest curvature; 0 after warm-up
 */
record CellwiseHmcUpdate(UnconstrainedParameter unknown, Expr logStepSize, Expr adaptationRate) implements Update {
    private static final int LEAPFROG_STEPS = 2;

    /**
     * How far a trajectory turns in the phase space of a normal conditional. At 90 degrees it would end independent of its start. Beyond that it
     * over-relaxes, which offsets rejections and the dependence on other sites, and doubles the ESS of a factor model's noise.
     */
    private static final double TRAJECTORY_ANGLE = Math.toRadians(115);

    /** The step size for that angle, in sds. */
    private static final double STANDARD_STEP = 2 * Math.sin(TRAJECTORY_ANGLE / 2 / LEAPFROG_STEPS);

    @Override
    public void apply(SweepState state) {
        Expr coordinates = unknown.coordinates();
        PartialDensity density = PartialDensity.of(state, List.of(unknown), coordinates.shape());
        List<Expr> template = List.of(
                density.logDensity(),
                Gradients.of(density.logDensity().sum(), List.of(coordinates)).get(0));
        Function<Expr, List<Expr>> evaluate = position -> {
            Map<Expr, Expr> inputs = new HashMap<>(density.statistics());
            inputs.put(coordinates, position);
            return Graphs.substitute(template, inputs);
        };
        Noise noise = Noise.of(unknown.site().name() + " trajectory", coordinates.shape());
        // The jitter has mean 1, and is sometimes small, for a region that is far more curved than the average.
        Expr stepSize = logStepSize
                .exp()
                .times(noise.over(Shape.SCALAR).uniform().pow(8).complement())
                .times(9.0 / 8);
        Expr start = state.evaluate(coordinates);
        List<Expr> first = evaluate.apply(start);
        Expr initialMomentum = noise.normal();
        Expr position = start;
        Expr momentum = initialMomentum;
        List<Expr> last = first;
        for (int step = 0; step < LEAPFROG_STEPS; step++) {
            momentum = momentum.plus(last.get(1).times(stepSize).times(0.5));
            position = position.plus(momentum.times(stepSize));
            last = evaluate.apply(position);
            momentum = momentum.plus(last.get(1).times(stepSize).times(0.5));
        }
        Expr logRatio = last.get(0)
                .minus(first.get(0))
                .plus(initialMomentum.square().minus(momentum.square()).times(0.5));
        state.setCoordinates(
                unknown, Expr.where(noise.exponential().plus(logRatio).greaterThan(0), position, start));
        Expr curvature =
                last.get(1).minus(first.get(1)).dividedBy(position.minus(start)).abs();
        state.setVariable(
                logStepSize,
                logStepSize.plus(computeAdaptation(curvature, logRatio).times(adaptationRate)));
    }

    /** An unstable trajectory shrinks the step, whatever curvature its ends show. */
    private Expr computeAdaptation(Expr curvature, Expr logRatio) {
        Expr error = curvature.log().times(-0.5).plus(Math.log(STANDARD_STEP)).minus(logStepSize);
        Expr bounded = Expr.where(error.equalTo(error), error.max(-2).min(1), Expr.of(1));
        return Expr.where(logRatio.greaterThan(-3), bounded, bounded.min(-1));
    }

    @Override
    public String describe() {
        return "each cell of \"" + unknown.site().name() + "\" by Hamiltonian Monte Carlo";
    }
}
