package parallax.cca.robust;

import static parallax.cca.classical.internal.solve.SharedOptions.RIDGES;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.cca.AbstractEstimator;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Ranks;
import parallax.cca.classical.internal.solve.Reduction;
import parallax.cca.classical.internal.solve.RowSpaceEstimator;
import parallax.cca.classical.internal.solve.Solution;
import parallax.cca.robust.internal.RandomSubset;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Statistics;

/**
 * Random sample consensus (after Fischler and Bolles 1981). Each trial fits {@link parallax.cca.linear.MultisetCca} to
 * a random subset and measures every row's agreement, the mean product of its standardised scores. The trial with the
 * largest sum of positive agreements chooses the inliers, which are fitted again. The fit's iterations are its trials.
 * They also stop once the sums differ by far less than their sampling error, and then the fit of all rows is a last trial.
 *
 * <p>It resists ordinary rows with a wrong relationship, but huge rows that agree capture it: for those use {@link
 * HuberCca}.
 */
public final class RansacCca extends AbstractEstimator<RansacCca, RobustFit> implements RowSpaceEstimator {
    private static final Option<Double> MIN_SAMPLES = Option.of(
            "minSamples",
            0.25,
            "a share in (0, 1] or a whole number",
            Double::valueOf,
            value -> value > 0 && (value <= 1 || value % 1 == 0),
            "The rows in each trial: a share of all rows if at most 1, and otherwise a count.");
    private static final Option<Double> THRESHOLD =
            Option.number("residualThreshold", 0, Range.ANY, "The least agreement of an inlier: larger is stricter.");
    private static final Option<Integer> MAX_TRIALS =
            Option.integer("maxTrials", 200, Range.from(1), "The most random subsets to try.");
    private static final Option<Double> STOP_PROBABILITY = Option.number(
            "stopProbability",
            0.99,
            Range.from(0).to(1),
            "Stop once a subset of only inliers has been drawn with this probability. 1 runs every trial.");
    private static final int TRIALS_AT_ONCE = 8;

    /** Trials are equivalent if their supports span less than this many standard errors of a support. */
    private static final double EQUIVALENT_RANGE = 0.1;

    /** Each row's agreement under one trial's fit, and the sum of the positive ones. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Trial(double[] agreements, double support) {
        static final Trial FAILED = new Trial(new double[0], -1);

        int[] inliers(double threshold) {
            return IntStream.range(0, agreements.length)
                    .filter(row -> agreements[row] >= threshold)
                    .toArray();
        }
    }

    private static final Method METHOD = Method.named(
                    "ransac",
                    "CCA on the rows that agree with the best of many random subsets. For mismatched or "
                            + "mislabelled rows, not for huge ones.")
            .with(RIDGES.byDefault(List.of(0.1)), MIN_SAMPLES, THRESHOLD, MAX_TRIALS, STOP_PROBABILITY);

    private RansacCca(Options options) {
        super(METHOD, options, RansacCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static RansacCca defaults() {
        return new RansacCca(METHOD.defaults());
    }

    /** Sets the ridge in [0, 1]: one value for all views, or one for each. */
    public RansacCca c(double... ridges) {
        return withEach(RIDGES, ridges);
    }

    /** Sets the rows in each trial: a share of all rows if at most 1, and otherwise a count. */
    public RansacCca minSamples(double value) {
        return with(MIN_SAMPLES, value);
    }

    /** Sets the least agreement of an inlier. */
    public RansacCca residualThreshold(double value) {
        return with(THRESHOLD, value);
    }

    /** Sets the most random subsets to try. */
    public RansacCca maxTrials(int value) {
        return with(MAX_TRIALS, value);
    }

    /** Sets the probability of having drawn a subset of only inliers at which to stop. */
    public RansacCca stopProbability(double value) {
        return with(STOP_PROBABILITY, value);
    }

    @Override
    protected RobustFit train(FitContext context) {
        Problem given = Problem.of(context);
        double[] ridges = context.perView(RIDGES);
        int size = subsetSize(context);
        Ranks.refuseTrivial(given, size, ridges, "Set " + RIDGES + " above 0, or raise " + MIN_SAMPLES + ".");
        Reduction reduction = given.reduced(ridges);
        Trial best = Trial.FAILED;
        DoubleSummaryStatistics supports = new DoubleSummaryStatistics();
        int done = 0;
        for (int needed = context.get(MAX_TRIALS);
                done < needed;
                context.progress().report(done, context.get(MAX_TRIALS))) {
            Trial[] trials = new Trial[Math.min(TRIALS_AT_ONCE, needed - done)];
            int first = done;
            Parallel.forEach(
                    trials.length,
                    t -> trials[t] = trial(
                            context,
                            reduction.problem(),
                            RandomSubset.of(given.rows(), size, context.seed(), first + t)));
            for (int t = 0; t < trials.length && done < needed; t++, done++) {
                supports.accept(trials[t].support);
                if (trials[t].support > best.support) {
                    best = trials[t];
                    needed = trialsNeeded(context, best, size);
                }
            }
            if (done < needed && context.get(STOP_PROBABILITY) < 1 && areEquivalent(supports, best)) {
                // Every subset represents all the rows, whose own fit has the least noise.
                Trial pooled = trial(context, reduction.problem(), Matrices.indices(given.rows()));
                best = pooled.support > best.support ? pooled : best;
                needed = done;
            }
        }
        int[] inliers = best.inliers(context.get(THRESHOLD));
        if (inliers.length <= context.latentDimensions() + 1) {
            throw new BadInputException("Only " + inliers.length + " rows agree with the best trial. Lower " + THRESHOLD
                    + ", or raise " + MIN_SAMPLES + ".");
        }
        Problem kept = reduction.problem().select(inliers);
        Ranks.refuseTrivial(kept, ridges, "Set " + RIDGES + " above 0, or lower " + THRESHOLD + " to keep more rows.");
        Solution solution = reduction.lift(Multiset.solve(kept, ridges, context.latentDimensions()));
        return new RobustFit(context, solution.after(done, true), RobustFit.weightsOf(inliers, given.rows()));
    }

    private static int subsetSize(FitContext context) {
        int n = context.views().samples();
        double requested = context.get(MIN_SAMPLES);
        if (requested > n) {
            throw new BadInputException(
                    MIN_SAMPLES + " is " + (long) requested + ", but there are only " + n + " samples.");
        }
        return (int) Math.min(
                n, Math.max(context.latentDimensions() + 1, requested <= 1 ? Math.rint(requested * n) : requested));
    }

    private static int trialsNeeded(FitContext context, Trial best, int size) {
        double share = (double) best.inliers(context.get(THRESHOLD)).length / best.agreements.length;
        double needed = Math.log1p(-context.get(STOP_PROBABILITY)) / Math.log1p(-Math.pow(share, size));
        return needed < context.get(MAX_TRIALS) ? (int) Math.ceil(needed) : context.get(MAX_TRIALS);
    }

    /** Large subsets all give nearly one fit, and more trials would then choose among supports that the data cannot tell apart. */
    private static boolean areEquivalent(DoubleSummaryStatistics supports, Trial best) {
        if (supports.getMin() == Trial.FAILED.support) {
            return false;
        }
        double[] terms = Arrays.stream(best.agreements)
                .map(agreement -> Math.max(0, agreement))
                .toArray();
        double standardError = Math.sqrt(terms.length * Statistics.variance(terms));
        return supports.getMax() - supports.getMin() < EQUIVALENT_RANGE * standardError;
    }

    private static Trial trial(FitContext context, Problem problem, int[] rows) {
        Solution fit;
        try {
            fit = Multiset.solve(problem.select(rows), context.perView(RIDGES), context.latentDimensions());
        } catch (BadInputException rankTooLow) {
            return Trial.FAILED;
        }
        int n = problem.rows();
        double perPair = 2.0 * n / (problem.size() * (problem.size() - 1));
        double[] agreements = new double[n];
        List<DMatrixRMaj> scores = problem.scores(fit.weights());
        for (int d = 0; d < fit.components(); d++) {
            double[] earlier = new double[n];
            for (DMatrixRMaj view : scores) {
                double[] unit = Vectors.normalize(Matrices.column(view, d));
                Vectors.addScaled(perPair, Vectors.product(unit, earlier), agreements);
                Vectors.addScaled(1, unit, earlier);
            }
        }
        return new Trial(
                agreements,
                Arrays.stream(agreements).filter(agreement -> agreement > 0).sum());
    }
}
