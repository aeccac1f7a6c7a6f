package parallax.inference.nuts.internal.adaptation;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.commons.rng.UniformRandomProvider;
import org.jspecify.annotations.Nullable;
import parallax.density.LogDensity;
import parallax.inference.internal.Heuristic;
import parallax.inference.nuts.internal.trajectory.Metric;
import parallax.inference.nuts.internal.trajectory.PhasePoint;
import parallax.inference.nuts.internal.trajectory.PowerTransform;
import parallax.inference.nuts.internal.trajectory.Sampler;
import parallax.posterior.ChainRun;

/**
 * Tunes a sampler. The metric is learnt afresh from each of a series of growing windows, of which the first learn only its scales. In the
 * terminal buffer the metric is fixed, and the step size converges.
 */
public final class Warmup {
    private static final int FIRST_WINDOW = 10;
    private static final int WINDOWS_OF_SCALES = 2;
    private static final int TRANSIENT_WINDOWS = 3;
    private static final double GROWTH = 1.7;
    private static final double TERMINAL_BUFFER = 0.15;

    /** The log density of a stationary chain changes by less than this for each coordinate, even in a funnel. */
    private static final double MAX_LOG_DENSITY_CHANGE = 5;

    /** Far from the posterior a long trajectory learns no more than a short one. */
    private static final int EARLY_DEPTH = 5;

    /** These bound the memory of a window, and the size of the matrices that learning from it decomposes. */
    private static final int MAX_CELLS_KEPT = 2_000_000;

    private static final int MAX_DECOMPOSITION_SIZE = 300;

    private final int iterations;
    private final Deque<Integer> windowEnds;
    private final StepSizeAdaptation stepSize;
    private Sampler sampler;
    private double gradientCost;
    private AdaptationWindow window;
    private @Nullable TrajectorySelection trajectories;

    private int windowsDone;
    private double logDensityBefore;
    private boolean inTransient;

    public Warmup(
            Sampler sampler,
            double gradientCost,
            int iterations,
            double targetAcceptance,
            UniformRandomProvider random) {
        this.sampler = sampler;
        this.gradientCost = gradientCost;
        this.iterations = iterations;
        windowEnds = computeWindowEnds(iterations);
        window = createWindow(sampler.getDensity().dimension());

        stepSize = new StepSizeAdaptation(targetAcceptance);
        stepSize.restart(sampler, random);
    }

    /**
     * Says that the density stays the same between iterations, unlike a conditional one. Warm-up may then replace the sampler by one in
     * transformed coordinates, and choose {@linkplain Sampler#setStaticTime static trajectories}. Returns this.
     */
    public Warmup assumeFixedDensity() {
        if (!windowEnds.isEmpty()) {
            trajectories = new TrajectorySelection(sampler.getCurrentPoint().position, windowEnds.getLast());
        }
        return this;
    }

    public Sampler getSampler() {
        return sampler;
    }

    private static Deque<Integer> computeWindowEnds(int iterations) {
        Deque<Integer> ends = new ArrayDeque<>();
        int last = (int) (iterations * (1 - TERMINAL_BUFFER));
        double length = FIRST_WINDOW;
        for (int end = FIRST_WINDOW; end <= last; end += (int) length) {
            length *= ends.size() < WINDOWS_OF_SCALES ? 1 : GROWTH;
            // A remainder too short for another window goes to this one.
            ends.add(end + (int) length > last ? last : end);
        }
        return ends;
    }

    private static AdaptationWindow createWindow(int dimension) {
        int kept = MAX_CELLS_KEPT / Math.max(dimension, 1);
        return new AdaptationWindow(
                dimension, dimension > MAX_DECOMPOSITION_SIZE ? Math.min(kept, MAX_DECOMPOSITION_SIZE / 2) : kept);
    }

    /** Makes the transition with this number, learns from it, and returns it. */
    public ChainRun.Transition iterate(int iteration, int maxDepth, UniformRandomProvider random) {
        int depth = windowEnds.size() > 1 && Heuristic.EARLY_DEPTH_LIMIT.isEnabled()
                ? Math.min(maxDepth, EARLY_DEPTH + windowsDone / 2)
                : maxDepth;

        // Until the step size is roughly tuned, a large energy error says nothing about the geometry.
        sampler.setRefinesSteps(iteration > iterations / 5);
        ChainRun.Transition transition = sampler.runTransition(stepSize.getStepSize(), depth, random);
        if (sampler.wasUnstable() && Heuristic.RAISE_TARGET_ACCEPTANCE.isEnabled()) {
            stepSize.raiseTargetAcceptance();
        }
        stepSize.update(
                windowEnds.isEmpty() && Heuristic.SYMMETRIC_ACCEPTANCE.isEnabled()
                        ? sampler.getSymmetricAcceptance()
                        : transition.acceptance());

        if (!windowEnds.isEmpty()) {
            window.add(sampler.getCurrentPoint().position, sampler.getCurrentPoint().gradient);

            if (iteration + 1 == windowEnds.element()) {
                closeWindow(random);
            }
        }
        if (trajectories != null && Heuristic.STATIC_TRAJECTORIES.isEnabled()) {
            boolean wasStatic = sampler.isStatic();
            sampler.setStaticTime(trajectories.update(
                    iteration, sampler.getCurrentPoint().position, transition.stepSize() * sampler.getStepCount()));
            if (sampler.isStatic() != wasStatic) {
                stepSize.restart(sampler, random);
            }
        }

        return transition;
    }

    /**
     * Goes on with the same schedule in other coordinates.
     *
     * @param positions the chain's latest positions in those coordinates, which give the metric and begin the current window
     */
    public void moveTo(LogDensity density, List<double[]> positions, UniformRandomProvider random) {
        gradientCost = density.cost();
        window = createWindow(density.dimension());
        double[] gradient = new double[density.dimension()];
        for (double[] position : positions) {
            density.evaluate(position, gradient);
            window.add(position, gradient);
        }
        replaceSampler(density, estimateTransforms());
        sampler.setMetric(estimateMetric());
        stepSize.restart(sampler, random);
    }

    /** Transforms are learnt just before the last window, which then learns the metric in their coordinates. */
    private List<PowerTransform> estimateTransforms() {
        return trajectories != null && windowEnds.size() == 1 && Heuristic.POWER_TRANSFORM.isEnabled()
                ? window.estimateTransforms(gradientCost)
                : List.of();
    }

    /** Continues from the window's latest draw, which is in the coordinates of {@code density}. */
    private void replaceSampler(LogDensity density, List<PowerTransform> transforms) {
        window = window.transform(transforms);
        sampler = new Sampler(density, transforms, window.getLatestPosition());
        logDensityBefore = sampler.getCurrentPoint().logDensity;
        if (trajectories != null) {
            sampler.setStaticTime(trajectories.moveTo(sampler.getCurrentPoint().position));
        }
    }

    private void closeWindow(UniformRandomProvider random) {
        windowEnds.remove();
        List<PowerTransform> transforms = estimateTransforms();
        if (!transforms.isEmpty()) {
            replaceSampler(sampler.getDensity().getOriginal(), transforms);
        }
        sampler.setMetric(
                ++windowsDone > WINDOWS_OF_SCALES || windowEnds.isEmpty()
                        ? estimateMetric()
                        : Metric.diagonal(window.estimateScales(sampler.getMetric().scales)));

        PhasePoint here = sampler.getCurrentPoint();
        inTransient = windowsDone > TRANSIENT_WINDOWS
                && here.logDensity - logDensityBefore > MAX_LOG_DENSITY_CHANGE * (here.position.length + 5);
        logDensityBefore = here.logDensity;
        window = createWindow(sampler.getDensity().dimension());

        stepSize.restart(sampler, random);
    }

    private Metric estimateMetric() {
        return (sampler.isStatic() ? MassMatrixAdaptation.FOR_STATIC_TRAJECTORIES : MassMatrixAdaptation.FOR_NUTS)
                .estimateMetric(window, sampler.getMetric(), gradientCost);
    }

    /** Whether the log density was still rising in the last window, after the initial transient should have ended. */
    public boolean isTransient() {
        return inTransient;
    }

    public double getTargetAcceptance() {
        return stepSize.getTargetAcceptance();
    }

    public double getAveragedStepSize() {
        return stepSize.getAveragedStepSize();
    }
}
