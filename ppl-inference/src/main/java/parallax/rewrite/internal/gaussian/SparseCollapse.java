package parallax.rewrite.internal.gaussian;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import parallax.density.FactorGraph;
import parallax.distribution.Noise;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.rewrite.internal.analysis.RewriteLog;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.rewrite.internal.reparameterize.ParameterizationStore;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * The part of {@link Rewrite#COLLAPSE} for latents that tie rows together: chains, and nested or crossed effects. The marginal density
 * is the joint density at their conditional mean, over the conditional density there. Unlike a difference of two sums of squares,
 * that loses no digits to data far from zero.
 *
 * @param estimator gives a rough estimate of each block of a density's coordinates
 */
public record SparseCollapse(
        FactorGraph joint,
        ModelStructure structure,
        RewriteLog log,
        ParameterizationStore store,
        Function<FactorGraph, Map<Expr, Tensor>> estimator) {
    /** Without the latents, a trajectory typically has a twentieth of the steps for each effective draw. */
    private static final double MAX_COST_RATIO = 20;

    /** Without {@code takesCompanions}, latents that are easy to sample stay, such as fixed effects. */
    public void apply(boolean takesCompanions) {
        BlockChoice.resolve(joint, store, () -> choose(takesCompanions), (block, origin) -> {
            eliminate(joint, block, origin);
            block.getSites().forEach(site -> log.retractReason(site.name()));
            log.recordApplied("integrated " + FactorGraph.quoteNames(block.getSites())
                    + " out together, by a sparse factorisation");
        });
    }

    private Optional<BlockChoice.Chosen> choose(boolean takesCompanions) {
        BlockCandidates candidates = BlockCandidates.find(
                joint, site -> !BlockCandidates.isFactor(structure, site) || BlockCandidates.isLongChain(joint, site));
        BlockSelector selector = new BlockSelector(
                joint,
                takesCompanions ? candidates : new BlockCandidates(candidates.seeds(), List.of()),
                this::requireGaussian);
        Optional<GaussianBlock> selected = selector.select(MAX_COST_RATIO);

        selector.getReasons().forEach((site, reason) -> log.recordReason(site.name(), reason));
        return selected.flatMap(block -> {
            try {
                return Optional.of(new BlockChoice.Chosen(block, estimateAndCheck(block)));
            } catch (RewriteNotApplicableException notApplicable) {
                block.getSites().forEach(site -> log.recordReason(site.name(), notApplicable.getReason()));
                return Optional.empty();
            }
        });
    }

    private List<Product> requireGaussian(GaussianBlock block) throws RewriteNotApplicableException {
        for (FactorGraph.Term term : block.getNonQuadraticTerms()) {
            throw new RewriteNotApplicableException("the density of " + term + " is not Gaussian in it");
        }

        if (!joint.trace().subsamples().isEmpty() || joint.hasUnboundData()) {
            throw new RewriteNotApplicableException("it would tie together rows that come in batches");
        }
        return List.of();
    }

    /** Estimates the sites, and declines a block that is not accurate there. */
    private SiteEstimate estimateAndCheck(GaussianBlock block) throws RewriteNotApplicableException {
        FactorGraph trial = joint.copy();
        GaussianSystem system = eliminate(trial, block, block.getStarts(SiteEstimate.ofStart(joint)));
        SiteEstimate estimate = SiteEstimate.find(trial, estimator);
        system.requireAccuracy(estimate);
        return estimate.with(block.bind(estimate.evaluate(system.getDetachedMeans())));
    }

    /** The log of the integral over these sites of the terms that use them, if those are Gaussian in them. It changes {@code joint}. */
    public static Optional<Expr> computeLogMarginal(FactorGraph joint, List<Site.Latent> sites) {
        GaussianBlock block = new GaussianBlock(joint, sites, false);
        if (!block.getNonQuadraticTerms().isEmpty()) {
            return Optional.empty();
        }
        try {
            eliminate(joint, block, block.fillVariables(0));
            return Optional.of(joint.terms().get(joint.terms().size() - 1).logDensity());
        } catch (RewriteNotApplicableException notApplicable) {
            return Optional.empty();
        }
    }

    private static GaussianSystem eliminate(FactorGraph joint, GaussianBlock block, List<Expr> origin)
            throws RewriteNotApplicableException {
        GaussianSystem system = block.createSystem(origin, List.of());

        Expr atMeans =
                Graphs.substitute(List.copyOf(block.getDensities().values()), block.bind(system.getDetachedMeans()))
                        .stream()
                        .map(Expr::sum)
                        .reduce(Expr.of(0), Expr::plus);
        Dim cell = system.getCellDim();
        joint.replace(
                block.getDensities().keySet(),
                atMeans.plus(system.getLogDeterminant()).plus(cell.size() * Normal.LOG_TWO_PI / 2));
        Noise noise = Noise.of(block.getSites().get(0).name() + " given the data", Shape.of(cell));
        Iterator<Expr> draws =
                block.computeSiteValues(system.transform(noise.normal())).iterator();
        block.getSites().forEach(site -> joint.remove(site, draws.next()));
        return system;
    }
}
