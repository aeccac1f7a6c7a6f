package parallax.rewrite.internal.gaussian;

import java.util.List;
import java.util.stream.IntStream;
import parallax.graph.Expr;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.rewrite.internal.gaussian.Predictor.Parabola;

/** Finds the mode of a block's variables given the other unknowns, by Newton's method with backtracking. */
record ConditionalMode(GaussianBlock block, LikelihoodExpansion expansion) {
    /** From above, each step lowers a Poisson log rate by 1 at most. */
    private static final int MAX_STEPS = 30;

    private static final int MAX_HALVINGS = 30;

    /** The search ends at a step that gains less log density than this. */
    private static final double MIN_GAIN = 0.1;

    /** The point with the block's variables at their mode, or as near to it as the search came. */
    SiteEstimate find(SiteEstimate start) throws RewriteNotApplicableException {
        SiteEstimate point = start;
        for (int step = 0; step < MAX_STEPS; step++) {
            List<Expr> origin = point.evaluate(block.getVariables());
            List<Parabola> tangents = expansion.fitTangents(point).parabolas();
            List<Expr> means = point.evaluate(
                    block.createSystem(origin, expansion.toProducts(tangents)).getDetachedMeans());
            double logDensity = computeLogDensity(point);
            point = backtrack(point, means, logDensity);
            if (!(computeLogDensity(point) > logDensity + MIN_GAIN)) {
                break;
            }
        }
        return point;
    }

    /** The first point that exceeds {@code logDensity} as the step to {@code means} is halved, or else {@code point}. */
    private SiteEstimate backtrack(SiteEstimate point, List<Expr> means, double logDensity) {
        List<Expr> origin = point.evaluate(block.getVariables());
        for (int halvings = 0; halvings <= MAX_HALVINGS; halvings++) {
            double fraction = Math.scalb(1.0, -halvings);
            SiteEstimate next = point.with(block.bind(IntStream.range(0, origin.size())
                    .mapToObj(index -> origin.get(index)
                            .plus(means.get(index).minus(origin.get(index)).times(fraction)))
                    .toList()));
            if (computeLogDensity(next) > logDensity) {
                return next;
            }
        }
        return point;
    }

    private double computeLogDensity(SiteEstimate point) {
        return point.evaluate(List.copyOf(block.getDensities().values())).stream()
                .mapToDouble(density -> density.sum().value().get())
                .sum();
    }
}
