package parallax.cca.robust.internal;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.ejml.data.DMatrixRMaj;
import parallax.Progress;
import parallax.cca.classical.internal.solve.Design;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Solution;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Selection;

/**
 * Maximises a robust correlation by turning each view's direction towards one feature at a time, over ever finer grids of
 * angles (Alfons, Croux and Filzmoser 2017). Features are first scaled by their median absolute deviation.
 */
public final class GridSearch {
    public static final int LEVELS = 10;
    private static final int HALF_GRID = 12;
    private static final double START_RIDGE = 0.5;
    private static final int PARALLEL_ROWS = 400;

    /** With this many rows the index is nearly smooth, so a side of the grid is left once it has fallen twice running. */
    public static final int SMOOTH_ROWS = 1000;

    private static final int MAX_DECREASES = 2;

    private final Problem problem;
    private final int maxSweeps;
    private final double tolerance;
    /** By view and feature: the scaled column, and the factor that scaled it, which is 0 for a constant. */
    private final double[][][] columns;

    private final double[][] factors;

    public GridSearch(Problem problem, int maxSweeps, double tolerance) {
        this.problem = problem;
        this.maxSweeps = maxSweeps;
        this.tolerance = tolerance;
        columns = new double[problem.size()][][];
        factors = new double[problem.size()][];
        for (int i = 0; i < columns.length; i++) {
            Design design = problem.design(i);
            columns[i] = new double[design.columns()][];
            factors[i] = new double[design.columns()];
            for (int j = 0; j < design.columns(); j++) {
                double[] column = design.column(j).clone();
                factors[i][j] =
                        design.squaredNorms()[j] > 0 ? inverse(Selection.spread(column, Selection.median(column))) : 0;
                columns[i][j] = Vectors.scale(factors[i][j], column);
            }
        }
    }

    /** Returns multiset CCA with a ridge on the columns' ranks. */
    public double[][] rankStart() {
        Ranker ranker = new Ranker(problem.rows());
        Problem ranks = problem.map(i -> {
            double[][] ranked = new double[columns[i].length][];
            Arrays.setAll(ranked, j -> ranker.centredRanks(columns[i][j]).clone());
            Design design = Design.of(Matrices.ofColumns(problem.rows(), ranked));
            return design.scaled(design.normalizers(Math.sqrt(problem.degrees())));
        });
        return Multiset.solve(ranks, Vectors.filled(problem.size(), START_RIDGE), 1)
                .first();
    }

    public double[][] randomStart(UniformRandomProvider random) {
        ZigguratSampler.NormalizedGaussian normal = ZigguratSampler.NormalizedGaussian.of(random);
        return Arrays.stream(factors)
                .map(view -> Arrays.stream(view)
                        .map(factor -> factor > 0 ? normal.sample() : 0)
                        .toArray())
                .toArray(double[][]::new);
    }

    /** Climbs from directions on the scaled columns; it has converged if its finest level did. */
    public Solution maximizeIndex(double[][] start, RobustIndex index, Runnable levelDone) {
        double[][] w = Arrays.stream(start)
                .map(double[]::clone)
                .map(Vectors::normalize)
                .toArray(double[][]::new);
        double[][] scores = new double[w.length][];
        Arrays.setAll(scores, i -> score(i, w[i]));
        int sweeps = 0;
        double gain = 0;
        for (int level = 1; level <= LEVELS; level++) {
            gain = Double.POSITIVE_INFINITY;
            for (int sweep = 0; sweep < maxSweeps && gain > tolerance; sweep++, sweeps++) {
                gain = 0;
                for (int i = 0; i < w.length; i++) {
                    gain += turnView(i, w[i], Math.PI / (1 << level), index.against(scores, i))
                            * 2
                            / (w.length * (w.length - 1));
                    scores[i] = score(i, w[i]);
                }
            }
            levelDone.run();
        }
        return Solution.ofOne(w).withObjective(index.mean(scores)).after(sweeps, gain <= tolerance);
    }

    /** Returns directions on the view's own columns as directions on the scaled ones. */
    public double[][] scaleDirections(double[][] directions) {
        double[][] scaled = new double[directions.length][];
        Arrays.setAll(
                scaled,
                i -> Vectors.product(
                        directions[i],
                        Arrays.stream(factors[i]).map(GridSearch::inverse).toArray()));
        return scaled;
    }

    /** Returns directions on the scaled columns as unit directions on the view's own. */
    public Solution unscaled(Solution solution) {
        return solution.map((i, w) -> new DMatrixRMaj(Vectors.normalize(Vectors.product(w.data, factors[i]))));
    }

    /** Tries every feature's plane in turn, changes {@code w} in place, and returns the gain. */
    private double turnView(int view, double[] w, double span, Supplier<ToDoubleFunction<double[]>> index) {
        List<ToDoubleFunction<double[]>> sides = List.of(index.get(), index.get());
        double[] score = score(view, w);
        double before = sides.get(0).applyAsDouble(score);
        double best = before;
        double[] values = new double[2 * HALF_GRID];
        int maxDecreases = score.length < SMOOTH_ROWS ? HALF_GRID : MAX_DECREASES;
        for (int j = 0; j < w.length; j++) {
            Progress.stopIfInterrupted();
            if (factors[view][j] == 0) {
                continue;
            }
            double[] column = columns[view][j];
            double[] current = score;
            double here = best;
            Arrays.fill(values, Double.NEGATIVE_INFINITY);
            IntConsumer side = half -> {
                double[] candidate = new double[current.length];
                double last = here;
                for (int at = half * HALF_GRID, decreases = 0;
                        at < (half + 1) * HALF_GRID && decreases < maxDecreases;
                        at++) {
                    values[at] =
                            sides.get(half).applyAsDouble(rotateScore(current, column, angle(at, span), candidate));
                    decreases = values[at] < last ? decreases + 1 : 0;
                    last = values[at];
                }
            };
            if (current.length >= PARALLEL_ROWS) {
                Parallel.forEach(2, side);
            } else {
                IntStream.range(0, 2).forEach(side);
            }
            int at = Matrices.descendingOrder(values)[0];
            double[] next = Vectors.scale(Math.cos(angle(at, span)), w.clone());
            next[j] += Math.sin(angle(at, span));
            double length = Vectors.norm(next);
            if (values[at] > best && length > 1e-8) {
                best = values[at];
                System.arraycopy(Vectors.scale(1 / length, next), 0, w, 0, w.length);
                score = Vectors.scale(
                        1 / length, rotateScore(current, column, angle(at, span), new double[current.length]));
            }
        }
        return best - before;
    }

    /** The grid runs outwards on the positive side and then on the negative, so that ties go to the smaller angle. */
    private static double angle(int at, double span) {
        return (at < HALF_GRID ? at + 1 : HALF_GRID - 1 - at) * span / HALF_GRID;
    }

    private static double[] rotateScore(double[] score, double[] column, double angle, double[] out) {
        double cosine = Math.cos(angle);
        double sine = Math.sin(angle);
        for (int row = 0; row < out.length; row++) {
            out[row] = cosine * score[row] + sine * column[row];
        }
        return out;
    }

    private double[] score(int view, double[] w) {
        double[] score = new double[problem.rows()];
        for (int j = 0; j < w.length; j++) {
            Vectors.addScaled(w[j], columns[view][j], score);
        }
        return score;
    }

    private static double inverse(double spread) {
        return spread > 0 ? 1 / spread : 0;
    }
}
