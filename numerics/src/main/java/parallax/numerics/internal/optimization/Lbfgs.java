package parallax.numerics.internal.optimization;

import java.util.ArrayDeque;
import java.util.Deque;
import parallax.BadInputException;
import parallax.Progress;
import parallax.numerics.internal.Vectors;

/** Limited-memory BFGS (Nocedal and Wright 2006, chapter 7) with a line search for the weak Wolfe conditions. */
public final class Lbfgs {
    private static final int HISTORY_SIZE = 10;
    private static final int MAX_TRIALS = 60;
    private static final double SUFFICIENT_DECREASE = 1e-4;
    private static final double CURVATURE = 0.9;

    /** A smooth function to minimise. */
    @FunctionalInterface
    public interface Objective {
        /** Returns the value at {@code x} and overwrites {@code gradient}. A non-finite value makes the line search backtrack. */
        double evaluate(double[] x, double[] gradient);
    }

    /** The best point found, its value, and whether the search ended before {@code maxIterations}. */
    @SuppressWarnings("ArrayRecordComponent") // Results are never compared or hashed.
    public record Result(double[] point, double value, int iterations, boolean converged) {}

    @SuppressWarnings("ArrayRecordComponent")
    private record Point(double[] x, double value, double[] gradient) {
        static Point at(Objective f, double[] x) {
            double[] gradient = new double[x.length];
            return new Point(x, f.evaluate(x, gradient), gradient);
        }

        boolean isFinite() {
            return Double.isFinite(value) && Double.isFinite(Vectors.maxAbs(gradient));
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Secant(double[] step, double[] gradientChange, double curvature) {}

    private Lbfgs() {}

    /**
     * Minimises {@code f} from {@code start}, which is left as it is. It has converged when two steps in a row each
     * lower the value by at most {@code tolerance} of its magnitude, or when rounding allows no further decrease.
     *
     * @throws BadInputException if the value or the gradient at the start is not finite
     */
    public static Result minimize(Objective f, double[] start, int maxIterations, double tolerance) {
        Point point = Point.at(f, start.clone());
        if (!point.isFinite()) {
            throw new BadInputException("The objective or its gradient is not finite at the start of the search.");
        }
        Deque<Secant> history = new ArrayDeque<>();
        int smallSteps = 0;
        for (int iteration = 1; iteration <= maxIterations; iteration++) {
            Progress.stopIfInterrupted();
            Point next = searchLine(f, point, computeDirection(point.gradient, history));
            double decrease = point.value - next.value;
            if (decrease > 0) {
                updateHistory(history, point, next);
                point = next;
            } else if (history.isEmpty()) {
                return new Result(point.x, point.value, iteration, true);
            } else {
                history.clear();
            }
            smallSteps = decrease <= tolerance * Math.abs(point.value) ? smallSteps + 1 : 0;
            if (smallSteps == 2) {
                return new Result(point.x, point.value, iteration, true);
            }
        }
        return new Result(point.x, point.value, maxIterations, false);
    }

    /** The two-loop recursion; without history, a step of unit length down the gradient. */
    private static double[] computeDirection(double[] gradient, Deque<Secant> history) {
        double[] direction = Vectors.scale(-1, gradient.clone());
        if (history.isEmpty()) {
            return Vectors.scale(1 / Math.max(Vectors.norm(gradient), Double.MIN_NORMAL), direction);
        }
        Secant[] newestFirst = history.toArray(new Secant[0]);
        double[] alpha = new double[newestFirst.length];
        for (int i = 0; i < alpha.length; i++) {
            alpha[i] = Vectors.dot(newestFirst[i].step, direction) / newestFirst[i].curvature;
            Vectors.addScaled(-alpha[i], newestFirst[i].gradientChange, direction);
        }
        Secant newest = newestFirst[0];
        Vectors.scale(newest.curvature / Vectors.dot(newest.gradientChange, newest.gradientChange), direction);
        for (int i = alpha.length - 1; i >= 0; i--) {
            double beta = Vectors.dot(newestFirst[i].gradientChange, direction) / newestFirst[i].curvature;
            Vectors.addScaled(alpha[i] - beta, newestFirst[i].step, direction);
        }
        return direction;
    }

    /** Brackets a Wolfe step by doubling and bisection; returns {@code from} if nothing lower is found. */
    private static Point searchLine(Objective f, Point from, double[] direction) {
        double directionalDerivative = Vectors.dot(from.gradient, direction);
        Point best = from;
        double lowerStep = 0;
        double upperStep = Double.POSITIVE_INFINITY;
        double length = 1;
        for (int trial = 0; trial < MAX_TRIALS && from.value + length * directionalDerivative < from.value; trial++) {
            double[] x = from.x.clone();
            Vectors.addScaled(length, direction, x);
            Point to = Point.at(f, x);
            if (!to.isFinite() || to.value > from.value + SUFFICIENT_DECREASE * length * directionalDerivative) {
                upperStep = length;
            } else if (Vectors.dot(to.gradient, direction) < CURVATURE * directionalDerivative) {
                best = to;
                lowerStep = length;
            } else {
                return to;
            }
            length = Double.isInfinite(upperStep) ? 2 * length : (lowerStep + upperStep) / 2;
        }
        return best;
    }

    private static void updateHistory(Deque<Secant> history, Point from, Point to) {
        double[] step = Vectors.difference(to.x, from.x);
        double[] gradientChange = Vectors.difference(to.gradient, from.gradient);
        double curvature = Vectors.dot(step, gradientChange);
        if (curvature > 0) {
            history.addFirst(new Secant(step, gradientChange, curvature));
        }
        if (history.size() > HISTORY_SIZE) {
            history.removeLast();
        }
    }
}
