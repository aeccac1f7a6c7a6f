package parallax.cca.robust;

import static parallax.cca.classical.internal.solve.SharedOptions.MAX_ITER;
import static parallax.cca.classical.internal.solve.SharedOptions.TOL;
import static parallax.cca.classical.internal.solve.SharedOptions.USE_PENALTY;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.Progress;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.Deflation;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Ranks;
import parallax.cca.classical.internal.solve.Solution;
import parallax.cca.linear.IterativeEstimator;
import parallax.cca.linear.LinearFit;
import parallax.cca.robust.internal.GridSearch;
import parallax.cca.robust.internal.RobustIndex;
import parallax.cca.robust.internal.SmoothedSearch;
import parallax.numerics.RandomStreams;

/**
 * Projection pursuit (Branco et al. 2005; Alfons, Croux and Filzmoser 2017): maximises the mean pairwise robust
 * correlation of the scores by a grid search, with at most {@code maxIter} sweeps at each of ten levels. From 1000 rows
 * on, gradient ascent of a smoothed Spearman index comes first, and on large tall data it replaces that index's grid. Deflation is
 * by least squares, so later components are less robust than the first.
 */
public final class ProjectionPursuitCca extends IterativeEstimator<ProjectionPursuitCca, LinearFit> {
    /** The robust correlation. */
    public enum Index {
        /** The correlation of mid-ranks. */
        SPEARMAN,
        /** The correlation of a reweighted minimum covariance determinant fit; it starts from Spearman's solution. */
        MCD
    }

    private static final Option<Index> INDEX =
            Option.choice("projectionIndex", Index.SPEARMAN, "The robust correlation to maximise.");
    private static final Option<Double> SUPPORT = Option.number(
            "mcdSupportFraction", 0.75, Range.from(0.5).to(1), "The share of rows that the mcd index rests on.");
    private static final Option<Integer> N_RESTARTS =
            Option.integer("nRestarts", 1, Range.from(1), "The number of starts; all but the first are random.");
    private static final Comparator<Solution> BY_INDEX = Comparator.comparingDouble(Solution::objective);

    /** From this size, a grid after the smoothed search would take seconds to gain far less than the sampling error of the index. */
    private static final int MIN_SMOOTHED_ONLY_ROWS = 5000;

    private static final long MIN_SMOOTHED_ONLY_CELLS = 1_000_000;

    private static final Method METHOD = Method.named(
                    "projection-pursuit",
                    "Maximises a rank or MCD correlation, so neither huge rows nor monotone distortions mislead "
                            + "it. For up to about a hundred features, or more with thousands of rows.")
            .with(INDEX, SUPPORT, N_RESTARTS, MAX_ITER.byDefault(10), TOL);

    private ProjectionPursuitCca(Options options) {
        super(METHOD, options, ProjectionPursuitCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static ProjectionPursuitCca defaults() {
        return new ProjectionPursuitCca(METHOD.defaults());
    }

    /** Sets the robust correlation to maximise. */
    public ProjectionPursuitCca projectionIndex(Index value) {
        return with(INDEX, value);
    }

    /** Sets the share of rows that {@link Index#MCD} rests on. */
    public ProjectionPursuitCca mcdSupportFraction(double value) {
        return with(SUPPORT, value);
    }

    /** Sets the number of starts; all but the first are random. */
    public ProjectionPursuitCca nRestarts(int value) {
        return with(N_RESTARTS, value);
    }

    @Override
    protected LinearFit train(FitContext context) {
        Problem problem = Problem.of(context);
        Ranks.refuseTrivial(problem, new double[problem.size()], USE_PENALTY);
        return new LinearFit(
                context,
                Deflation.run(context, problem, (views, progress) -> component(context, views, progress))
                        .solution());
    }

    private static Solution component(FitContext context, Problem views, Progress progress) {
        if (views.rows() < GridSearch.SMOOTH_ROWS) {
            GridSearch grid = new GridSearch(views, context.get(MAX_ITER), context.get(TOL));
            return searchGrid(context, views, grid, listStarts(context, grid.rankStart(), grid::randomStart), progress);
        }
        int maxSteps = (int) Math.min(Integer.MAX_VALUE, (long) GridSearch.LEVELS * context.get(MAX_ITER));
        boolean hasGrid = !listGridIndices(context, views).isEmpty();
        SmoothedSearch smoothed =
                new SmoothedSearch(views, maxSteps, context.get(TOL), hasGrid ? Progress.NONE : progress);
        List<Solution> ends = listStarts(context, smoothed.computeStart(), smoothed::drawStart).stream()
                .map(smoothed::maximizeIndex)
                .toList();
        if (!hasGrid) {
            return Collections.max(ends, BY_INDEX);
        }
        GridSearch grid = new GridSearch(views, context.get(MAX_ITER), context.get(TOL));
        return searchGrid(
                context,
                views,
                grid,
                ends.stream().map(end -> grid.scaleDirections(end.first())).toList(),
                progress);
    }

    private static List<double[][]> listStarts(
            FitContext context, double[][] first, Function<UniformRandomProvider, double[][]> drawStart) {
        return IntStream.range(0, context.get(N_RESTARTS))
                .mapToObj(start -> start == 0 ? first : drawStart.apply(RandomStreams.of(context.seed(), start)))
                .toList();
    }

    private static Solution searchGrid(
            FitContext context, Problem views, GridSearch grid, List<double[][]> starts, Progress progress) {
        List<RobustIndex> stages = listGridIndices(context, views);
        AtomicLong levels = new AtomicLong();
        Runnable levelDone = () ->
                progress.report(levels.incrementAndGet(), (long) starts.size() * stages.size() * GridSearch.LEVELS);
        List<Solution> ends = new ArrayList<>();
        for (double[][] start : starts) {
            Solution solution = Solution.ofOne(start);
            for (RobustIndex index : stages) {
                solution = grid.maximizeIndex(solution.first(), index, levelDone);
            }
            ends.add(solution);
        }
        return grid.unscaled(Collections.max(ends, BY_INDEX));
    }

    private static List<RobustIndex> listGridIndices(FitContext context, Problem views) {
        List<RobustIndex> indices = new ArrayList<>();
        long cellCount = (long) views.rows() * Arrays.stream(views.widths()).sum();
        if (views.rows() < MIN_SMOOTHED_ONLY_ROWS || cellCount < MIN_SMOOTHED_ONLY_CELLS) {
            indices.add(RobustIndex.spearman());
        }
        if (context.get(INDEX) == Index.MCD) {
            indices.add(RobustIndex.mcd(views.rows(), context.get(SUPPORT)));
        }
        return indices;
    }
}
