package parallax.cca.classical.internal.solve;

import java.util.List;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;

/** Options that several estimators declare, each with its own default where that differs. */
public final class SharedOptions {
    /** The ridge, one for all views. */
    public static final Option<Double> RIDGE = Option.number(
                    "c", 0, Range.from(0).to(1), "The ridge: 0 maximises correlation, 1 covariance.")
            .withCandidates(Candidates::listCommonRidges);

    /** The ridge, for each view. */
    public static final Option<List<Double>> RIDGES = RIDGE.perView().withCandidates(Candidates::listRidges);

    /** The cap on iterations. */
    public static final Option<Integer> MAX_ITER =
            Option.integer("maxIter", 1000, Range.from(1), "The most iterations; reaching them is a warning.");

    /** The stopping rule's tolerance. */
    public static final Option<Double> TOL =
            Option.number("tol", 1e-6, Range.from(0), "The change under which an iteration has converged.");

    private static final double DEFAULT_OUTCOME_WEIGHT = 10;

    /** The counterpart of DIABLO's design matrix, for the sparse methods that alternate between the views. */
    public static final Option<Double> OUTCOME_WEIGHT = Option.number(
                    "outcomeWeight",
                    DEFAULT_OUTCOME_WEIGHT,
                    Range.above(0),
                    "With an outcome and several views: how many times as much as all the other views it counts in a view's target.")
            .automatic("10");

    /** What to do about a trivial fit, for a method that has a ridge. */
    public static final String RAISE_RIDGE = "Set " + RIDGE + " above 0, or use a sparse method such as pmd.";

    /** What to do about a trivial fit, for a method that has no penalty. */
    public static final String USE_PENALTY = "Use fewer features, a ridge (rcca, mcca) or a sparse method such as pmd.";

    private SharedOptions() {}

    static double getOutcomeWeight(Options options) {
        return options.declares(OUTCOME_WEIGHT) ? options.find(OUTCOME_WEIGHT).orElse(DEFAULT_OUTCOME_WEIGHT) : 1;
    }
}
