package parallax.internal.local;

import parallax.distribution.Normal;
import parallax.numerics.internal.Vectors;

/** The mode of one block and the curvature there, by a damped Newton method with a line search. One thread reuses it for many blocks. */
final class LaplaceFit implements Whitening {
    private static final int MAX_ITERATIONS = 200;
    /** A step that gains this much is 0.14 standard deviations long. The importance weights correct what is left. */
    private static final double MIN_GAIN = 0.01;

    private static final double MIN_DAMPING = 0.02;
    private static final double MAX_DAMPING = 1e12;
    private static final int MAX_TRIALS = 100;
    private static final double SUFFICIENT_GAIN = 0.1;
    /** A quadratic gains half the decrement. More shows that the curvature falls, as it does down an exponential. */
    private static final double EXPANSION_GAIN = 0.6;

    private final BlockDensity.Evaluator density;
    private final boolean isGaussian;
    private final int size;
    private final EnvelopeCholesky cholesky;
    private final double[] mode;
    private final double[] step;
    private final double[] trial;
    private final double[] products;
    private double logDensity;
    private double logDeterminant;
    private double damping;

    LaplaceFit(BlockDensity density, BlockDensity.Evaluator evaluator) {
        this.density = evaluator;
        isGaussian = density.isGaussian();
        size = density.getPattern().size();
        cholesky = new EnvelopeCholesky(density.getPattern());
        mode = new double[size];
        step = new double[size];
        trial = new double[size];
        products = new double[size * density.getPattern().countProbes()];
    }

    /** Searches from the point at {@code points[start]}, and returns false if it meets a derivative that is not finite, or an improper Gaussian. */
    boolean fit(double[] points, int start) {
        System.arraycopy(points, start, mode, 0, size);
        logDensity = density.computeValue(mode);
        for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
            if (logDensity == Double.NEGATIVE_INFINITY || !density.computeHessian(mode, step, products)) {
                return false;
            }
            damping = 0;
            while (!cholesky.factorize(products, damping)) {
                damping = Math.max(MIN_DAMPING, 4 * damping);
                if (damping > MAX_DAMPING) {
                    return false;
                }
            }
            cholesky.solveLower(step);
            double decrement = Vectors.dot(step, step);
            cholesky.solveUpper(step, 0);
            double before = logDensity;
            // At a kink the decrement stays large, and only the gain shows that the mode is near.
            if (!searchLine(decrement) || isGaussian || (logDensity - before < MIN_GAIN && damping == 0)) {
                break;
            }
        }
        logDeterminant = cholesky.computeLogDeterminant();
        return !isGaussian || isConcave();
    }

    /** Moves the mode along the step, and returns false if no length gains enough. */
    private boolean searchLine(double decrement) {
        double length = 1;
        double value = evaluateAt(length);
        if (value - logDensity > EXPANSION_GAIN * decrement && !isGaussian) {
            for (int trials = 0; trials < MAX_TRIALS; trials++, length *= 2) {
                double further = evaluateAt(2 * length);
                if (!(further > value)) {
                    break;
                }
                value = further;
            }
        }
        for (int trials = 0; !isGaussian && !(value - logDensity > SUFFICIENT_GAIN * length * decrement); trials++) {
            if (trials == MAX_TRIALS || length * decrement < 1e-9) {
                return false;
            }
            // The maximum of the parabola through both values, with the derivative at the mode.
            double fraction = length * decrement / (2 * (logDensity + length * decrement - value));
            length *= fraction > 0.1 ? Math.min(0.5, fraction) : 0.1;
            value = evaluateAt(length);
        }
        Vectors.addScaled(length, step, mode);
        logDensity = value;
        return true;
    }

    private double evaluateAt(double length) {
        for (int i = 0; i < size; i++) {
            trial[i] = mode[i] + length * step[i];
        }
        return density.computeValue(trial);
    }

    /** Whether the search ended where the Hessian is negative definite. It does not in a flat or unbounded direction. */
    boolean isConcave() {
        return damping == 0;
    }

    /** The mode itself, which the caller must not change. */
    double[] getMode() {
        return mode;
    }

    @Override
    public double computeSquaredDistance(double[] points, int start) {
        whiten(points, start, trial);
        return Vectors.dot(trial, trial);
    }

    /** Overwrites {@code whitened} with the point at {@code points[start]}, in whitened coordinates. */
    void whiten(double[] points, int start, double[] whitened) {
        for (int i = 0; i < size; i++) {
            whitened[i] = points[start + i] - mode[i];
        }
        cholesky.multiplyUpper(whitened);
    }

    /** The log density at the mode. */
    double getLogDensity() {
        return logDensity;
    }

    /** The log of the integral of the normal approximation. */
    double computeLogMass() {
        return logDensity + size * Normal.LOG_TWO_PI / 2 - logDeterminant;
    }

    @Override
    public double getLogDeterminant() {
        return logDeterminant;
    }

    @Override
    public void unwhiten(double[] points, int start) {
        cholesky.solveUpper(points, start);
        for (int i = 0; i < size; i++) {
            points[start + i] += mode[i];
        }
    }

    /** Maps a gradient in place, to coordinates in which the approximation is standard normal. */
    void whitenGradient(double[] gradient) {
        cholesky.solveLower(gradient);
    }
}
