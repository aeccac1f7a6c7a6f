package parallax.inference.internal.initialization;

import java.util.Arrays;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.Progress;
import parallax.density.LogDensity;
import parallax.density.internal.Curvature;
import parallax.inference.internal.Heuristic;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Triangular;
import parallax.numerics.internal.optimization.Lbfgs;

/**
 * Maximises a badly scaled log density by rounds of L-BFGS, each preconditioned by the curvature at its initial point.
 */
public final class PreconditionedLbfgs {
    private static final int FIRST_ROUND_ITERATIONS = 10;

    /** Scales within this factor are alike. */
    private static final double SIMILAR_SCALE_RATIO = 5;

    /** Noise in the scales explains no larger loss of log mass than this, times the root of the dimension. */
    private static final double LOG_MASS_TOLERANCE = 2;

    /**
     * A last round in the units of the whole Hessian finds what correlations hid from L-BFGS. It is taken always up to this
     * dimension, and up to the next if it needs no more gradients than the iterations allowed.
     */
    private static final int SMALL_HESSIAN_DIMENSION = 200;

    private static final int MAX_HESSIAN_DIMENSION = 1000;

    /** The state at the start of a round. {@code objective} is the smoothed log density, and {@code logMass} is roughly the ELBO but for a constant; both are NaN in a mode search. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Iterate(double[] point, double[] scales, double objective, double logMass) {

        boolean hasScalesLike(Iterate other) {
            return IntStream.range(0, scales.length)
                    .allMatch(i -> scales[i] < SIMILAR_SCALE_RATIO * other.scales[i]
                            && other.scales[i] < SIMILAR_SCALE_RATIO * scales[i]);
        }

        /** The two evaluation points can align with a funnel, where the objective rises while the log mass falls. */
        boolean isInNeckBelow(Iterate other) {
            return objective > other.objective
                    && logMass() < other.logMass() - LOG_MASS_TOLERANCE * Math.sqrt(scales.length);
        }
    }

    private final LogDensity density;
    private final UniformRandomProvider random;
    private final boolean smoothed;

    /** Later coordinates are point estimates, which are not smoothed and have no mass. */
    private final int integratedCount;

    private final double tolerance;
    private final double[] scales;
    private final double[] signs;
    private double[] point;
    private int iterationCount;
    private boolean converged;

    private PreconditionedLbfgs(
            LogDensity density, double[] start, UniformRandomProvider random, boolean smoothed, int integratedCount) {
        this.integratedCount = integratedCount;
        this.density = density;
        this.random = random;
        this.smoothed = smoothed;
        this.tolerance = smoothed ? 1e-5 : 1e-11;
        this.point = start.clone();
        this.scales = Vectors.filled(start.length, 0.1);
        this.signs = new double[start.length];
        Arrays.setAll(signs, i -> i >= integratedCount ? 0 : random.nextBoolean() ? 1 : -1);
    }

    /** Finds a mode from a point at which the density is finite. */
    public static PreconditionedLbfgs findMode(
            LogDensity density, double[] start, int iterations, UniformRandomProvider random, Progress progress) {
        return new PreconditionedLbfgs(density, start, random, false, start.length)
                .run(iterations, progress, point -> false);
    }

    /** One round from {@code start}, with the scales of an earlier search for a nearby mode. Returns the final iterate. */
    public static double[] refineMode(LogDensity density, double[] start, double[] scales) {
        PreconditionedLbfgs search = new PreconditionedLbfgs(density, start, RandomStreams.of(0), false, start.length);
        System.arraycopy(scales, 0, search.scales, 0, scales.length);
        search.runRound(FIRST_ROUND_ITERATIONS, null);
        return search.getPoint();
    }

    /**
     * Maximises the mean of the log density at two points, one scale to either side. Like the ELBO, and unlike the
     * density, that does not lead into the neck of a funnel, where there is no mass.
     *
     * @param integratedCount the number of coordinates before any point estimates
     * @param shouldStop asked after each round whether the iterate is good enough
     */
    public static PreconditionedLbfgs findTypicalSet(
            LogDensity density,
            double[] start,
            int integratedCount,
            int iterations,
            UniformRandomProvider random,
            Predicate<double[]> shouldStop) {
        return new PreconditionedLbfgs(density, start, random, true, integratedCount)
                .run(iterations, Progress.NONE, shouldStop);
    }

    /** The final iterate. */
    public double[] getPoint() {
        return point.clone();
    }

    /** Each coordinate's scale there: about its sd given all the others. */
    public double[] getScales() {
        return scales.clone();
    }

    /** The log density's integral about the final iterate, roughly, but for a constant. */
    double estimateLogMass() {
        return computeLogMass(evaluateObjective(point, new double[point.length]));
    }

    int getIntegratedCount() {
        return integratedCount;
    }

    private double computeLogMass(double objective) {
        return objective
                + Arrays.stream(scales, 0, integratedCount).map(Math::log).sum();
    }

    /** Whether the optimiser converged before the iteration limit. */
    public boolean hasConverged() {
        return converged;
    }

    private PreconditionedLbfgs run(int iterations, Progress progress, Predicate<double[]> shouldStop) {
        converged = point.length == 0;
        Iterate iterate = estimateScales();
        Iterate best = iterate;
        double length = FIRST_ROUND_ITERATIONS;
        while (iterationCount < iterations && !converged) {
            progress.report(iterationCount, iterations);
            double gain = runRound((int) Math.min(iterations - iterationCount, length), null);
            if (shouldStop.test(point)) {
                return this;
            }
            // New scales shift the smoothed optimum, so the gain of a round never reaches zero.
            converged = converged && gain < (smoothed ? 0.1 + 0.01 * point.length : 1e-6);
            Iterate last = iterate;
            iterate = estimateScales();
            // While the scales change fast, a longer round would be spent in stale ones.
            length *= iterate.hasScalesLike(last) ? 1.5 : 1;
            best = iterate.logMass() > best.logMass() ? iterate : best;
            if (iterate.isInNeckBelow(best)) {
                point = best.point;
                System.arraycopy(best.scales, 0, scales, 0, scales.length);
                break;
            }
        }
        if (Heuristic.HESSIAN_REFINEMENT.isEnabled()
                && point.length > 0
                && point.length <= Math.min(Math.max(SMALL_HESSIAN_DIMENSION, iterations / 2), MAX_HESSIAN_DIMENSION)) {
            refineWithHessian(Math.min(iterations, 3 * FIRST_ROUND_ITERATIONS));
        }
        progress.report(iterations, iterations);
        return this;
    }

    private Iterate estimateScales() {
        Curvature.equilibrate(density, point, scales, smoothed ? 1 : 0.01, random);
        if (!smoothed) {
            return new Iterate(point, getScales(), Double.NaN, Double.NaN);
        }
        double[] gradient = new double[point.length];
        double objective = evaluateObjective(point, gradient);
        while (!isFinite(objective, gradient) && Vectors.maxAbs(scales) > 0) {
            Vectors.scale(0.5, scales);
            objective = evaluateObjective(point, gradient);
        }
        return new Iterate(point, getScales(), objective, computeLogMass(objective));
    }

    private void refineWithHessian(int iterations) {
        DMatrixRMaj root = Curvature.computePrecision(density, point, scales);
        if (Triangular.cholesky(root)) {
            runRound(iterations, root);
        }
    }

    /** One round of L-BFGS in units of the scales, whitened by the Hessian's Cholesky factor if given. Returns the gain. */
    private double runRound(int iterations, @Nullable DMatrixRMaj root) {
        double[] from = point;
        double[] x = new double[from.length];
        Lbfgs.Objective depth = (step, gradient) -> {
            System.arraycopy(step, 0, x, 0, x.length);
            if (root != null) {
                Triangular.solveLowerTransposed(root, DMatrixRMaj.wrap(x.length, 1, x));
            }
            Arrays.setAll(x, i -> from[i] + x[i] * scales[i]);
            double objective = evaluateObjective(x, gradient);
            Arrays.setAll(gradient, i -> -gradient[i] * scales[i]);
            if (root != null) {
                Triangular.solveLower(root, DMatrixRMaj.wrap(gradient.length, 1, gradient));
            }
            return -objective;
        };
        double[] gradient = new double[from.length];
        double before = depth.evaluate(new double[from.length], gradient);
        if (!isFinite(before, gradient)) {
            iterationCount += iterations;
            return 0;
        }
        Lbfgs.Result result =
                Lbfgs.minimize(depth, new double[from.length], iterations, tolerance / (1 + Math.abs(before)));
        depth.evaluate(result.point(), gradient);
        point = x;
        // A round counts for at least the first, since its scales too cost gradients.
        iterationCount += Math.max(result.iterations(), FIRST_ROUND_ITERATIONS);
        converged = result.converged();
        return before - result.value();
    }

    private double evaluateObjective(double[] x, double[] gradient) {
        if (!smoothed) {
            return density.evaluate(x, gradient);
        }
        double[] beside = new double[x.length];
        double[] other = new double[x.length];
        Arrays.setAll(beside, i -> x[i] + signs[i] * scales[i]);
        double sum = density.evaluate(beside, gradient);
        Arrays.setAll(beside, i -> x[i] - signs[i] * scales[i]);
        sum += density.evaluate(beside, other);
        Arrays.setAll(gradient, i -> (gradient[i] + other[i]) / 2);
        return sum / 2;
    }

    private static boolean isFinite(double value, double[] gradient) {
        return Double.isFinite(value) && Double.isFinite(Vectors.maxAbs(gradient));
    }
}
