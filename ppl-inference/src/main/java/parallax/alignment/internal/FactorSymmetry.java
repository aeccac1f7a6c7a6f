package parallax.alignment.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import parallax.density.FactorGraph;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.numerics.Randomness;
import parallax.posterior.Posterior;
import parallax.posterior.internal.FirstDraw;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.rewrite.internal.analysis.RotationSymmetry;
import parallax.tensor.Dim;
import parallax.tensor.Tensor;

/** The largest group of moves along the factors that alignment may use, since it leaves the model's predictions as they are. */
public enum FactorSymmetry {
    /** Any orthogonal matrix. */
    ROTATION,
    /** Reordering and changes of sign, as where a sparse prior identifies the axes. */
    SIGNED_PERMUTATION,
    /** Reordering alone, as where scores are positive or skewed. */
    PERMUTATION,
    /** Changes of sign alone, as where each factor loads on features of its own. */
    SIGNS,
    /** No move. */
    NONE;

    private static final double TOLERANCE = 1e-8;

    /**
     * Tests each group at one draw.
     *
     * @param sites the latent sites along {@code factor}
     * @param scales those of their variables that a move only reorders
     * @param overridesPriors whether to rotate even where the priors of the loadings identify the axes
     */
    static FactorSymmetry find(
            Posterior posterior, Dim factor, List<Site.Latent> sites, Set<Expr> scales, boolean overridesPriors) {
        if (scales.isEmpty() && isProvedRotationInvariant(posterior.trace(), sites, factor)) {
            return ROTATION;
        }
        ModelStructure structure = ModelStructure.of(posterior.trace());
        Set<String> local = structure.findLocalLatents(structure.getData()).keySet();
        Predicate<Site> isGlobalPrior = site -> site instanceof Site.Latent && !local.contains(site.name());
        List<Site> predictive = posterior.trace().sites().stream()
                .filter(isGlobalPrior.negate())
                .toList();
        List<Site> identifying = posterior.trace().sites().stream()
                .filter(site ->
                        !isGlobalPrior.test(site) || !(overridesPriors || isRelevancePrior((Site.Latent) site, factor)))
                .toList();
        Test test = new Test(FirstDraw.read(posterior), factor, sites, scales);
        Expr index = Expr.index(factor);
        Expr twinIndex = Expr.index(factor.twin());
        Expr identity = index.equalTo(twinIndex);
        Expr cycle = index.equalTo(twinIndex.plus(1)).plus(index.equalTo(twinIndex.plus(1 - factor.size())));
        // A Householder reflection about a generic axis stands for all orthogonal matrices.
        Expr axis = index.plus(2).sqrt();
        Expr reflection = identity.minus(axis.times(twinIndex.plus(2).sqrt())
                .times(2)
                .dividedBy(axis.square().sum(factor)));
        if (test.preserves(identifying, reflection, identity)) {
            return ROTATION;
        }
        boolean flips = test.preserves(
                predictive, identity.times(index.equalTo(0).times(2).complement()), identity);
        if (test.preserves(predictive, cycle, cycle)) {
            return flips ? SIGNED_PERMUTATION : PERMUTATION;
        }
        return flips && test.preserves(predictive, identity.negate(), identity) ? SIGNS : NONE;
    }

    private static boolean isProvedRotationInvariant(Trace trace, List<Site.Latent> sites, Dim factor) {
        try {
            RotationSymmetry.prove(new FactorGraph(trace).terms(), sites, factor);
            return true;
        } catch (RewriteNotApplicableException unproved) {
            return false;
        }
    }

    /** A normal prior with one scale for each factor separates only groups of factors, within which alignment still rotates. */
    private static boolean isRelevancePrior(Site.Latent site, Dim factor) {
        return site.distribution() instanceof Normal normal
                && normal.sd().shape().without(factor).isScalar();
    }

    private record Test(Map<Expr, Tensor> draw, Dim factor, List<Site.Latent> sites, Set<Expr> scales) {
        /** Whether the log density of {@code terms} stays when {@code rotation} moves the sites, and {@code order} their scales. */
        boolean preserves(List<Site> terms, Expr rotation, Expr order) {
            Map<Expr, Tensor> moved = new HashMap<>(draw);
            for (Site.Latent site : sites) {
                Expr matrix = scales.contains(site.value()) ? order : rotation;
                Expr value = Expr.of(Objects.requireNonNull(draw.get(site.value())));
                moved.put(
                        site.value(),
                        FactorAlignment.multiply(value, matrix, factor).value());
            }
            List<Expr> densities =
                    terms.stream().map(site -> site.logDensity().sum()).toList();
            List<Tensor> before = Graphs.evaluate(densities, draw, new Randomness(0));
            List<Tensor> after = Graphs.evaluate(densities, moved, new Randomness(0));
            return IntStream.range(0, densities.size())
                    .allMatch(i -> isClose(before.get(i).get(), after.get(i).get()));
        }

        private static boolean isClose(double before, double after) {
            return Double.compare(before, after) == 0 || Math.abs(after - before) <= TOLERANCE * (1 + Math.abs(before));
        }
    }
}
