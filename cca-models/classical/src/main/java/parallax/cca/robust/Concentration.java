package parallax.cca.robust;

import java.util.Arrays;
import java.util.stream.IntStream;
import parallax.Progress;
import parallax.cca.classical.internal.solve.ClosedForm;
import parallax.cca.classical.internal.solve.EckartYoung;
import parallax.cca.classical.internal.solve.MovingCovariance;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Solution;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Selection;

/** Concentration steps (Rousseeuw and Van Driessen 1999) on the Eckart-Young loss of one component. */
final class Concentration {
    private static final int MAX_GUESSES = 40;
    private static final double LOSS_TOLERANCE = 1e-6;

    /** The error in a subset's loss is of the order of this squared. */
    private static final double MULTIPLIER_TOLERANCE = 1e-4;

    /** The first steps leave the random subset, in a direction that later ones do not continue. */
    private static final int PLAIN_STEPS = 2;

    /** With fewer rows a descent ends within a few steps, which momentum would only add to. */
    private static final int MIN_MOMENTUM_ROWS = 1000;

    /** A subset and its best weights. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Result(Solution solution, int[] rows) {
        double getLoss() {
            return solution.objective();
        }

        Result after(int stepCount, boolean converged) {
            return new Result(solution.after(stepCount, converged), rows);
        }
    }

    private final Problem problem;
    private final double c;
    private final MovingCovariance covariance;

    Concentration(Problem problem, double c) {
        this.problem = problem;
        this.c = c;
        covariance = new MovingCovariance(problem);
    }

    /**
     * Reselects and refits until the loss stops falling. Between nearly tied components the weights move a
     * little at each step, so rows are selected at weights that are extrapolated with Nesterov's momentum, which a failure resets.
     */
    Result descend(int[] start, int maxSteps) {
        Result best = refit(start);
        Result previous = best;
        int runLength = 0;
        for (int step = 1; step <= maxSteps; step++) {
            Progress.stopIfInterrupted();
            int acceleratedSteps = problem.rows() < MIN_MOMENTUM_ROWS ? 0 : Math.max(0, runLength - PLAIN_STEPS);
            double momentum = acceleratedSteps / (acceleratedSteps + 2.0);
            Result next = takeStep(best, extrapolate(previous, best, momentum));
            if (next.getLoss() >= best.getLoss() && momentum > 0) {
                runLength = 0;
                next = takeStep(best, best.solution.first());
            }
            if (best.getLoss() - next.getLoss() <= LOSS_TOLERANCE * Math.abs(best.getLoss())) {
                return (next.getLoss() < best.getLoss() ? next : best).after(step, true);
            }
            previous = best;
            best = next;
            runLength++;
        }
        return best.after(maxSteps, false);
    }

    /** Returns the problem within the span of at most {@code size} leading components of all rows. A later descent reuses their covariance. */
    Problem restrict(int size) {
        Solution leading = createClosedForm(Vectors.filled(problem.rows(), 1))
                .withAtMost(size)
                .eckartYoung();
        return EckartYoung.of(problem, c).restrictTo(leading.weights());
    }

    private ClosedForm createClosedForm(double[] rowWeights) {
        return new ClosedForm(covariance.at(rowWeights), Vectors.filled(problem.size(), c), 1);
    }

    private Result takeStep(Result current, double[][] weights) {
        int[] rows = select(current.rows, weights);
        return Arrays.equals(rows, current.rows) ? current : refit(rows);
    }

    /** An eigenvector's sign is arbitrary, so that of {@code previous} is matched first. */
    private static double[][] extrapolate(Result previous, Result current, double momentum) {
        double[][] from = previous.solution.first();
        double[][] to = current.solution.first();
        double sign = Math.signum(IntStream.range(0, to.length)
                .mapToDouble(i -> Vectors.dot(from[i], to[i]))
                .sum());
        for (int i = 0; i < to.length; i++) {
            Vectors.addScaled(-sign * momentum, from[i], Vectors.scale(1 + momentum, to[i]));
        }
        return to;
    }

    private Result refit(int[] rows) {
        return new Result(
                createClosedForm(RobustFit.weightsOf(rows, problem.rows())).eckartYoung(), rows);
    }

    /** A subset's loss is sum(linear) + curvature sum(energy)^2 and a constant, for fixed weights. */
    private int[] select(int[] currentRows, double[][] weights) {
        int n = problem.rows();
        int h = currentRows.length;
        int views = problem.size();
        double[] energy = new double[n];
        double[] total = new double[n];
        double squaredWeights = 0;
        for (int i = 0; i < views; i++) {
            double[] w = weights[i];
            double[] score = problem.design(i).times(w);
            double mean = problem.isCentred() ? Vectors.sum(Matrices.entries(score, currentRows)) / h : 0;
            squaredWeights += Vectors.dot(w, w) / views;
            for (int row = 0; row < n; row++) {
                total[row] += score[row] - mean;
                energy[row] += (score[row] - mean) * (score[row] - mean) / views;
            }
        }
        double ridgeTerm = 2 * c * (1 + (1 - c) * squaredWeights);
        double[] linear = new double[n];
        Arrays.setAll(linear, row -> (ridgeTerm * energy[row] - 2 * total[row] * total[row] / views) / (h - 1));
        return cheapest(linear, energy, Math.pow((1 - c) / (h - 1), 2), currentRows);
    }

    /**
     * Replaces the square by its tangent, and returns the subset of least loss that this gives. The Lagrange multiplier that a subset
     * implies falls as the multiplier that chose it rises, so the two bracket the one at which they agree.
     */
    private static int[] cheapest(double[] linear, double[] energy, double curvature, int[] currentRows) {
        double low = 0;
        double high = Double.MAX_VALUE;
        double multiplier = 2 * curvature * Vectors.sum(Matrices.entries(energy, currentRows));
        int[] best = currentRows;
        double bestLoss = Double.POSITIVE_INFINITY;
        for (int guess = 0; guess < MAX_GUESSES && high - low > MULTIPLIER_TOLERANCE * high; guess++) {
            int[] rows = cheapestAt(linear, energy, multiplier, currentRows.length);
            double totalEnergy = Vectors.sum(Matrices.entries(energy, rows));
            double loss = Vectors.sum(Matrices.entries(linear, rows)) + curvature * totalEnergy * totalEnergy;
            if (loss < bestLoss) {
                best = rows;
                bestLoss = loss;
            }
            double implied = 2 * curvature * totalEnergy;
            low = Math.max(low, Math.min(multiplier, implied));
            high = Math.min(high, Math.max(multiplier, implied));
            multiplier = (low + high) / 2;
        }
        return best;
    }

    private static int[] cheapestAt(double[] linear, double[] energy, double multiplier, int h) {
        double[] costs = linear.clone();
        Vectors.addScaled(multiplier, energy, costs);
        return Selection.smallest(costs, h);
    }
}
