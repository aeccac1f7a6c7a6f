package parallax.cca.sparse.internal;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import parallax.Progress;
import parallax.cca.EmptyFitException;
import parallax.cca.FitContext;
import parallax.cca.Option;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.SharedOptions;
import parallax.cca.classical.internal.solve.Solution;
import parallax.numerics.internal.Vectors;

/**
 * Finds one component by updating each view in turn against the sum of the other views' scores, until no view's weights
 * change by more than {@code tol} of their length.
 *
 * <p>Like a power iteration, this crawls when components are nearly tied, so the scores jump to where {@link
 * Extrapolation} sees them heading. That leaves the fixed points as they are, and only a sweep can end the iteration.
 */
public final class Alternation {
    public static final Option<Integer> MAX_ITER = SharedOptions.MAX_ITER.byDefault(500);

    /** One view's rule. */
    @FunctionalInterface
    public interface Update {
        /** Returns new weights, given the sum of the other views' scores, which it may change. */
        double[] apply(double[] others);
    }

    private final Problem problem;
    private final int maxSweeps;
    private final double tolerance;
    private final Progress progress;
    private final double[][] weights;
    private final double[][] scores;
    private int sweeps;

    /** Starts from a score for each view. */
    public Alternation(FitContext context, Problem problem, double[][] start, Progress progress) {
        this.problem = problem;
        this.progress = progress;
        maxSweeps = context.get(MAX_ITER);
        tolerance = context.get(SharedOptions.TOL);
        weights = Arrays.stream(problem.widths()).mapToObj(double[]::new).toArray(double[][]::new);
        scores = start;
    }

    /** Sweeps with each view's rule until convergence or {@code maxIter}. */
    public Solution run(IntFunction<Update> rules) {
        List<Update> updates =
                IntStream.range(0, weights.length).mapToObj(rules).toList();
        Extrapolation extrapolation = new Extrapolation();
        while (hasSweepsLeft()) {
            double[] before = state();
            if (sweep(updates)) {
                return solution(true);
            }
            if (hasSweepsLeft()) {
                setState(extrapolation.next(before, state()));
            }
        }
        return solution(false);
    }

    /** Makes one sweep, and returns whether the weights have converged. */
    public boolean sweep(List<Update> updates) {
        Progress.stopIfInterrupted();
        boolean converged = true;
        for (int i = 0; i < weights.length; i++) {
            double[] next =
                    problem.isOutcome(i) ? updateOutcome(i) : updates.get(i).apply(problem.computeTarget(scores, i));
            double length = Vectors.norm(next);
            if (length == 0) {
                throw new EmptyFitException(problem.name(i), "It has no covariance with the other views.");
            }
            converged &= Vectors.distance(next, weights[i]) <= tolerance * length;
            weights[i] = next;
            scores[i] = problem.design(i).times(next);
        }
        progress.report(++sweeps, maxSweeps);
        return converged;
    }

    public boolean hasSweepsLeft() {
        return sweeps < maxSweeps;
    }

    public Solution solution(boolean converged) {
        return Solution.ofOne(weights).after(sweeps, converged);
    }

    public double[][] scores() {
        return scores;
    }

    /** Returns the sum over pairs of views of the inner product of their scores. */
    public double agreement() {
        return Multiset.summedProduct(scores);
    }

    /** Returns the weights of largest covariance, without a penalty. Their score has the mean length of the others. */
    private double[] updateOutcome(int view) {
        double[] direction = problem.design(view).transposeTimes(problem.computeTarget(scores, view));
        double length = Vectors.norm(problem.design(view).times(direction));
        double total = IntStream.range(0, view)
                .mapToDouble(i -> Vectors.norm(scores[i]))
                .sum();
        return length == 0 ? direction : Vectors.scale(total / view / length, direction);
    }

    /** All that a sweep reads: the scores after the first view's, end to end. */
    private double[] state() {
        double[] state = new double[(scores.length - 1) * problem.rows()];
        for (int i = 1; i < scores.length; i++) {
            System.arraycopy(scores[i], 0, state, (i - 1) * problem.rows(), problem.rows());
        }
        return state;
    }

    private void setState(double[] state) {
        for (int i = 1; i < scores.length; i++) {
            System.arraycopy(state, (i - 1) * problem.rows(), scores[i], 0, problem.rows());
        }
    }
}
