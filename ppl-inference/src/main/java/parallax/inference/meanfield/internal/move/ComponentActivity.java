package parallax.inference.meanfield.internal.move;

import parallax.numerics.internal.linalg.Matrices;

/** A measure of how active each factor of a product is. It only selects what to propose, and the ELBO decides. */
interface ComponentActivity {
    /** A factor with this ratio is no candidate for pruning. */
    double MAX_CANDIDATE_RATIO = 4;

    /** Factors with a lower ratio are pruned together, without a test for each. */
    double PRUNE_THRESHOLD = 0.75;

    /** Each factor's ratio of what it explains to what it costs, up to {@link #MAX_CANDIDATE_RATIO}. */
    double[] computeRatios();

    /** Whether a factor has all but vanished. */
    boolean isNegligible(int factor);

    default boolean isBelowPruneThreshold(int factor) {
        return computeRatios()[factor] < PRUNE_THRESHOLD;
    }

    /** The factor with the lowest ratio, or -1 if none is a candidate for pruning. */
    default int findWeakestCandidate() {
        double[] ratios = computeRatios();
        int weakest = Matrices.descendingOrder(ratios)[ratios.length - 1];
        return ratios[weakest] < MAX_CANDIDATE_RATIO ? weakest : -1;
    }
}
