package parallax.inference.nuts.internal.trajectory;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import parallax.density.LogDensity;
import parallax.inference.internal.Heuristic;
import parallax.numerics.RandomStreams;
import parallax.posterior.ChainRun;

/**
 * One chain's transitions: multinomial NUTS (Betancourt 2017), or static HMC mixed with it. It holds no tuning, and allocates no vectors
 * as it runs.
 */
public final class Sampler {
    /** An energy error this large means that the integrator has left the posterior. */
    private static final double DIVERGENCE_THRESHOLD = 1000;

    /** Varying the time of static trajectories by this share lets their mean number of steps vary smoothly with the step size. */
    private static final double TIME_JITTER = 0.12;

    /** Among static trajectories, one in so many is of NUTS, which reaches what a fixed time would miss, such as a long tail. */
    private static final int NUTS_INTERVAL = 10;

    private final TransformedDensity density;
    private final AdaptiveIntegrator integrator;
    private final Deque<PhasePoint> pointPool = new ArrayDeque<>();
    private final List<Span> spans = new ArrayList<>();
    private Metric metric;
    private PhasePoint current;
    private int minDepth;
    private double staticTime;
    private boolean refinesSteps = Heuristic.STEP_REFINEMENT.isEnabled();

    // The transition under way.
    private UniformRandomProvider random = RandomStreams.of(0);
    private double initialEnergy;
    private final AcceptanceStatistic acceptance = new AcceptanceStatistic();
    private int steps;
    private int gradientCount;
    private boolean mayRefine;
    private boolean unstable;
    private long maxMicroSteps;
    private double largestError;

    public Sampler(LogDensity density, double[] start) {
        this(density, List.of(), start);
    }

    /** A sampler that moves in transformed coordinates, as do {@code start}, its points and its metric. */
    public Sampler(LogDensity original, List<PowerTransform> transforms, double[] start) {
        density = new TransformedDensity(original, transforms);
        integrator = new AdaptiveIntegrator(density, start.length);
        current = retain(new PhasePoint(start.length));
        System.arraycopy(start, 0, current.position, 0, start.length);
        current.logDensity = density.evaluate(current.position, current.gradient);
        // Before adaptation, a coordinate with a large gradient gets a small scale.
        metric = Metric.diagonal(Arrays.stream(current.gradient)
                .map(gradient -> 1 / Math.sqrt(Math.max(1, Math.abs(gradient))))
                .toArray());
        setMetric(metric);
    }

    public PhasePoint getCurrentPoint() {
        return current;
    }

    /** A copy of the current position, in the coordinates of the original density. */
    public double[] getOriginalPosition() {
        return density.toOriginal(current.position, new double[current.position.length]);
    }

    public TransformedDensity getDensity() {
        return density;
    }

    public Metric getMetric() {
        return metric;
    }

    public void setMetric(Metric newMetric) {
        metric = newMetric;
        metric.apply(current.gradient, current.acceleration);
    }

    public int minDepth() {
        return minDepth;
    }

    /**
     * Ignores U-turns in spans of fewer than 2^depth points. The rule looks at a span alone, so it is as valid as NUTS's. Only a saved checkpoint sets one.
     */
    public void minDepth(int depth) {
        minDepth = depth;
    }

    /** Sets whether a step with a large energy error is {@linkplain AdaptiveIntegrator subdivided}, as it is by default. */
    public void setRefinesSteps(boolean refines) {
        refinesSteps = refines && Heuristic.STEP_REFINEMENT.isEnabled();
    }

    /** The mean integration time of static trajectories, or 0 if all are of NUTS. */
    public double getStaticTime() {
        return staticTime;
    }

    /** Makes most trajectories last about this time, or none if it is 0. It suits a posterior that the metric makes nearly standard normal. */
    public void setStaticTime(double time) {
        staticTime = time;
        integrator.setIntegrator(isStatic() ? Integrator.ROTATION : Integrator.selectFor(current.position.length));
    }

    public boolean isStatic() {
        return staticTime > 0;
    }

    /** The steps of the latest transition, before any are subdivided. */
    public int getStepCount() {
        return steps;
    }

    /** The latest transition's mean acceptance, in a form that counts a gain in energy like a loss and so varies less. */
    public double getSymmetricAcceptance() {
        return acceptance.getSymmetricMean();
    }

    /** Whether a step of the latest transition was halved more than once, which never happens at a stable step size. */
    public boolean wasUnstable() {
        return unstable;
    }

    /** Moves the chain once. A static trajectory shortens its steps to divide its time evenly. */
    public ChainRun.Transition runTransition(double stepSize, int maxDepth, UniformRandomProvider stream) {
        beginTransition(stream, refinesSteps);
        if (!isStatic()) {
            return runNuts(stepSize, maxDepth);
        }
        double time = staticTime * random.nextDouble(1 - TIME_JITTER, 1 + TIME_JITTER);
        double stepCount = Math.ceil(time / stepSize);
        return random.nextInt(NUTS_INTERVAL) == 0 || stepCount >= 1L << maxDepth
                ? runNuts(time / stepCount, maxDepth)
                : runStatic(time / stepCount, (int) stepCount);
    }

    /** Moves to the end of a trajectory, by the Metropolis rule. */
    private ChainRun.Transition runStatic(double stepSize, int stepCount) {
        Span end = span(0);
        end.start(current, 0, 0);
        boolean isValid = true;
        boolean wasRefined = false;
        while (isValid && steps < stepCount) {
            isValid = buildLeaf(end.last, stepSize, end);
            wasRefined |= integrator.wasRefined();
        }
        if (isValid && random.nextDouble() < Math.exp(end.logUnit)) {
            current = replace(current, end.last);
        }
        acceptance.clear();
        acceptance.add(end.logUnit, wasRefined || !isValid);
        return describeTransition(stepSize, Integer.SIZE - Integer.numberOfLeadingZeros(stepCount));
    }

    /** Doubles a trajectory until it makes a U-turn, and moves to one of its points. */
    private ChainRun.Transition runNuts(double stepSize, int maxDepth) {

        maxMicroSteps = 1L << maxDepth;
        Span whole = span(0);
        Span added = span(1);
        whole.start(current, 0, 0);
        boolean lastIsForward = true;
        int depth = 0;
        boolean continues = true;
        while (continues && depth < maxDepth) {
            boolean forward = random.nextBoolean();
            if (forward != lastIsForward) {
                whole.reverse();
                lastIsForward = forward;
            }
            if (!buildTree(depth, whole.last, forward ? stepSize : -stepSize, added)) {
                break;
            }
            depth++;
            // Favouring the new half moves the chain further, and still leaves the posterior invariant.
            continues = whole.append(added, true) || depth < minDepth;
        }
        current = replace(current, whole.proposal);
        return describeTransition(stepSize, depth);
    }

    private ChainRun.Transition describeTransition(double stepSize, int depth) {
        return new ChainRun.Transition(
                current.logDensity - density.computeLogJacobian(current.position),
                acceptance.getMean(),
                stepSize,
                depth,
                gradientCount,
                largestError > DIVERGENCE_THRESHOLD,
                current.energy);
    }

    /** The acceptance probability of one step of this size, with a fresh momentum. The chain stays where it is. */
    public double computeTrialAcceptance(double stepSize, UniformRandomProvider stream) {
        beginTransition(stream, false);
        buildTree(0, current, stepSize, span(1));
        return acceptance.getMean();
    }

    private void beginTransition(UniformRandomProvider stream, boolean refines) {
        mayRefine = refines;
        random = stream;
        current.resampleMomentum(metric, ZigguratSampler.NormalizedGaussian.of(stream));
        initialEnergy = current.energy;
        acceptance.clear();
        steps = 0;
        gradientCount = 0;
        unstable = false;
        largestError = 0;
    }

    /** Fills {@code result} with 2^depth steps, and returns whether they were reversible, and neither diverged nor made a U-turn. */
    private boolean buildTree(int depth, PhasePoint from, double step, Span result) {
        if (depth == 0) {
            return buildLeaf(from, step, result);
        }
        Span second = span(depth + 1);
        return buildTree(depth - 1, from, step, result)
                && buildTree(depth - 1, result.last, step, second)
                && (result.append(second, false) || depth < minDepth);
    }

    private boolean buildLeaf(PhasePoint from, double step, Span result) {
        PhasePoint next = pointPool.isEmpty() ? new PhasePoint(from.position.length) : pointPool.pop();
        boolean reversible = integrator.step(from, step, mayRefine, metric, next);
        gradientCount += integrator.getGradientCount();
        unstable |= integrator.getMicroStepCount() > 2;
        double logWeight = initialEnergy - next.energy;
        steps++;
        acceptance.add(logWeight, integrator.wasRefined());

        largestError = Math.max(largestError, -logWeight);
        result.start(next, logWeight, integrator.getMicroStepCount());
        return reversible && largestError <= DIVERGENCE_THRESHOLD;
    }

    private Span span(int number) {
        while (spans.size() <= number) {
            spans.add(new Span());
        }
        return spans.get(number);
    }

    private static PhasePoint retain(PhasePoint point) {
        point.referenceCount++;
        return point;
    }

    private PhasePoint replace(PhasePoint old, PhasePoint point) {
        retain(point);
        if (--old.referenceCount == 0) {
            pointPool.push(old);
        }
        return point;
    }

    /** Consecutive points of a trajectory, with one of them drawn in proportion to its weight. */
    private final class Span {
        final double[] momentumSum = new double[current.position.length];
        PhasePoint first = retain(current);
        PhasePoint last = retain(current);
        PhasePoint proposal = retain(current);

        /** The total weight is {@code weight * exp(logUnit)}. Merging in this form needs no logarithm. */
        double logUnit;

        double weight;

        /** The micro steps that led to the first point. */
        int entrySteps;

        /** Those between the points. Like a U-turn, their limit depends on the span alone, and so keeps detailed balance. */
        long innerSteps;

        void start(PhasePoint point, double logWeight, int microStepCount) {
            entrySteps = microStepCount;
            innerSteps = 0;
            first = replace(first, point);
            last = replace(last, point);
            proposal = replace(proposal, point);
            logUnit = logWeight;
            weight = 1;
            System.arraycopy(point.momentum, 0, momentumSum, 0, momentumSum.length);
        }

        void reverse() {
            PhasePoint end = first;
            first = last;
            last = end;
        }

        /** Takes in the span that follows, and returns whether the two together make no U-turn and are within the limit of steps. */
        boolean append(Span next, boolean favourNext) {
            double ratio = Math.exp(-Math.abs(logUnit - next.logUnit));
            double own = logUnit < next.logUnit ? weight * ratio : weight;
            double other = logUnit < next.logUnit ? next.weight : next.weight * ratio;
            if (random.nextDouble() * (favourNext ? own : own + other) < other) {
                proposal = replace(proposal, next.proposal);
            }
            logUnit = Math.max(logUnit, next.logUnit);
            weight = own + other;
            boolean continues = addMomenta(next);
            last = replace(last, next.last);
            innerSteps += next.entrySteps + next.innerSteps;
            return continues && innerSteps < maxMicroSteps;
        }

        /**
         * Checks the whole, and each half with the other's nearest point, which detects a U-turn across their boundary.
         */
        private boolean addMomenta(Span next) {
            double wholeAtFirst = 0;
            double wholeAtLast = 0;
            double frontAtFirst = 0;
            double frontAtSeam = 0;
            double backAtSeam = 0;
            double backAtLast = 0;
            for (int i = 0; i < momentumSum.length; i++) {
                double front = momentumSum[i] + next.first.momentum[i];
                double back = next.momentumSum[i] + last.momentum[i];
                double whole = momentumSum[i] + next.momentumSum[i];
                momentumSum[i] = whole;
                wholeAtFirst += whole * first.velocity[i];
                wholeAtLast += whole * next.last.velocity[i];
                frontAtFirst += front * first.velocity[i];
                frontAtSeam += front * next.first.velocity[i];
                backAtSeam += back * last.velocity[i];
                backAtLast += back * next.last.velocity[i];
            }
            return wholeAtFirst > 0
                    && wholeAtLast > 0
                    && frontAtFirst > 0
                    && frontAtSeam > 0
                    && backAtSeam > 0
                    && backAtLast > 0;
        }
    }
}
