package parallax.cca.robust;

import static parallax.cca.classical.internal.solve.SharedOptions.MAX_ITER;
import static parallax.cca.classical.internal.solve.SharedOptions.RIDGE;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import parallax.Progress;
import parallax.cca.AbstractEstimator;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Ranks;
import parallax.cca.classical.internal.solve.Reduction;
import parallax.cca.classical.internal.solve.RowSpaceEstimator;
import parallax.cca.robust.internal.RandomSubset;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;

/**
 * Minimises the Eckart-Young loss of one component over both the weights and a subset of the rows, by concentration
 * steps from random subsets.
 *
 * <p>It resists ordinary rows with a wrong relationship, but huge rows that agree capture it: for those use {@link
 * HuberCca}.
 */
public final class TrimmedCca extends AbstractEstimator<TrimmedCca, RobustFit> implements RowSpaceEstimator {
    private static final Option<Integer> ONE_COMPONENT = Option.of(
            Options.LATENT_DIMENSIONS.name(),
            1,
            "1 for this method",
            Integer::valueOf,
            k -> k == 1,
            "The number of components.");
    private static final Option<Double> H_FRAC = Option.number(
                    "hFrac",
                    0.75,
                    Range.above(0).to(1),
                    "The share of rows kept: too high forces bad rows in, too low wastes good ones.")
            .withCandidates(shape -> List.of(0.55, 0.75, 0.9));
    private static final Option<Integer> N_STARTS =
            Option.integer("nStarts", 10, Range.from(1), "The number of random subsets to start from.");
    private static final Option<Integer> MAX_STEPS = MAX_ITER.byDefault(30);
    private static final Comparator<Concentration.Result> BY_LOSS =
            Comparator.comparingDouble(Concentration.Result::getLoss);

    private static final int MIN_RESTRICTED_ROWS = 5000;
    private static final int MIN_RESTRICTED_FEATURES = 60;
    private static final int SUBSPACE_SIZE = 10;
    private static final int SCREENING_STEPS = 2;
    private static final int FINALIST_COUNT = 2;

    /** As a share of the loss. */
    private static final double MAX_REFINEMENT_GAIN = 0.02;

    private static final Method METHOD = Method.named(
                    "trimmed",
                    "One component of CCA on the share of the rows that fits best. For mismatched rows when you "
                            + "know roughly how many there are.")
            .with(ONE_COMPONENT, RIDGE.byDefault(0.1), H_FRAC, N_STARTS, MAX_STEPS);

    private TrimmedCca(Options options) {
        super(METHOD, options, TrimmedCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static TrimmedCca defaults() {
        return new TrimmedCca(METHOD.defaults());
    }

    /** Sets the ridge in [0, 1]. */
    public TrimmedCca c(double ridge) {
        return with(RIDGE, ridge);
    }

    /** Sets the share of rows that is kept. */
    public TrimmedCca hFrac(double value) {
        return with(H_FRAC, value);
    }

    /** Sets the number of random subsets to start from. */
    public TrimmedCca nStarts(int value) {
        return with(N_STARTS, value);
    }

    /** Sets the most concentration steps from each start. */
    public TrimmedCca maxIter(int value) {
        return with(MAX_STEPS, value);
    }

    @Override
    protected RobustFit train(FitContext context) {
        Problem given = Problem.of(context);
        int n = given.rows();
        int h = (int) Math.max(2, Math.rint(context.get(H_FRAC) * n));
        double[] ridges = Vectors.filled(given.size(), context.get(RIDGE));
        Ranks.refuseTrivial(given, h, ridges, "Set " + RIDGE + " above 0, or raise " + H_FRAC + ".");
        Reduction reduction = given.reduced(ridges);
        Problem problem = reduction.problem();
        boolean isLarge = h < n
                && n >= MIN_RESTRICTED_ROWS
                && Arrays.stream(problem.widths()).sum() >= MIN_RESTRICTED_FEATURES;
        Concentration.Result best = isLarge ? searchSubspace(context, problem, h) : searchStarts(context, problem, h);
        return new RobustFit(context, reduction.lift(best.solution()), RobustFit.weightsOf(best.rows(), n));
    }

    private static Concentration.Result searchStarts(FitContext context, Problem problem, int h) {
        return descendEach(
                        context, problem, drawStarts(context, problem, h), context.get(MAX_STEPS), context.progress())
                .get(0);
    }

    /**
     * The fit of a large random subset lies near the leading components of all rows, so the starts descend within their span. As in
     * FAST-MCD, only the best continue after a few steps. If all features then gain much, the span lacked the solution, and every start is tried without it.
     */
    private static Concentration.Result searchSubspace(FitContext context, Problem problem, int h) {
        int maxSteps = context.get(MAX_STEPS);
        Concentration unrestricted = new Concentration(problem, context.get(RIDGE));
        Problem subspace = unrestricted.restrict(SUBSPACE_SIZE);
        List<int[]> finalists = descendEach(
                        context,
                        subspace,
                        drawStarts(context, problem, h),
                        Math.min(maxSteps, SCREENING_STEPS),
                        context.progress())
                .stream()
                .limit(FINALIST_COUNT)
                .map(Concentration.Result::rows)
                .toList();
        Concentration.Result restricted = descendEach(context, subspace, finalists, maxSteps, Progress.NONE)
                .get(0);
        Concentration.Result refined = unrestricted.descend(restricted.rows(), maxSteps);
        return restricted.getLoss() - refined.getLoss() <= MAX_REFINEMENT_GAIN * Math.abs(restricted.getLoss())
                ? refined
                : Collections.min(List.of(refined, searchStarts(context, problem, h)), BY_LOSS);
    }

    private static List<int[]> drawStarts(FitContext context, Problem problem, int h) {
        return IntStream.range(0, h == problem.rows() ? 1 : context.get(N_STARTS))
                .mapToObj(start -> RandomSubset.of(problem.rows(), h, context.seed(), start))
                .toList();
    }

    /** Returns the end of each descent, the best first. */
    private static List<Concentration.Result> descendEach(
            FitContext context, Problem problem, List<int[]> starts, int maxSteps, Progress progress) {
        Concentration.Result[] results = new Concentration.Result[starts.size()];
        AtomicInteger done = new AtomicInteger();
        Parallel.forEach(results.length, start -> {
            results[start] = new Concentration(problem, context.get(RIDGE)).descend(starts.get(start), maxSteps);
            progress.report(done.incrementAndGet(), results.length);
        });
        return Stream.of(results).sorted(BY_LOSS).toList();
    }
}
