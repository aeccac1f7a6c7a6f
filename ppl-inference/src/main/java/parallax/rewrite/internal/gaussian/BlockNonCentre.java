package parallax.rewrite.internal.gaussian;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.rewrite.internal.analysis.RewriteLog;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.rewrite.internal.gaussian.Predictor.Parabola;
import parallax.rewrite.internal.reparameterize.ParameterizationStore;
import parallax.tensor.Tensor;

/**
 * The part of {@link Rewrite#NON_CENTRE} that takes latents jointly. They are sampled as the standard normal noise of their conditional
 * distribution under a Gaussian approximation of the likelihood: its precision is the prior's, as the other unknowns have it, plus a fixed
 * curvature. Any curvature gives exact coordinates.
 */
public final class BlockNonCentre {
    private static final double MAX_COST_RATIO = 10;

    private final FactorGraph joint;
    private final RewriteLog log;
    private final ParameterizationStore store;
    /** Null in a replay, which takes the parabolas from the store. */
    private @Nullable GaussianApproximation fitted;

    private boolean hasDenseRows;

    public BlockNonCentre(FactorGraph joint, RewriteLog log, ParameterizationStore store) {
        this.joint = joint;
        this.log = log;
        this.store = store;
    }

    /**
     * Applies the rewrite to the sites that have no given start.
     *
     * @param estimator gives a rough estimate of each block of a density's coordinates
     * @return the new coordinates of each site that it changed, in terms of the sites' variables
     */
    public Map<Site.Latent, Expr> apply(ModelStructure structure, Function<FactorGraph, Map<Expr, Tensor>> estimator) {
        Map<Site.Latent, Expr> inverses = new HashMap<>();
        BlockChoice.resolve(joint, store, () -> choose(structure, estimator), (block, origin) -> {
            LikelihoodExpansion expansion = new LikelihoodExpansion(block);
            GaussianSystem system = block.createSystem(origin, expansion.toProducts(resolveParabolas(expansion)));
            List<UnconstrainedParameter> asWritten = joint.unknowns();
            List<Expr> starts = block.getStarts(SiteEstimate.ofStart(joint));
            block.standardize(joint, system);
            hasDenseRows = block.hasDenseRows();
            if (fitted != null && !fitted.isConcave()) {
                keepStartRanges(asWritten, block, system, fitted.point().with(block.bind(starts)));
            }
            Iterator<Expr> coordinates = Graphs.substitute(
                            system.invertTransform(), block.bind(block.computeVariables()))
                    .iterator();
            block.getSites().forEach(site -> inverses.put(site, coordinates.next()));
            log.recordApplied("standardised " + FactorGraph.quoteNames(block.getSites())
                    + " together, by the prior's precision plus the likelihood's curvature");
        });
        return inverses;
    }

    /** Whether the block that {@link #apply} standardised has a {@link DenseRow}. */
    public boolean hasDenseRows() {
        return hasDenseRows;
    }

    private Optional<BlockChoice.Chosen> choose(
            ModelStructure structure, Function<FactorGraph, Map<Expr, Tensor>> estimator) {
        BlockCandidates candidates = BlockCandidates.find(
                joint,
                site -> !BlockCandidates.isFactor(structure, site)
                        && !store.getStartedSites().contains(site.name()));
        BlockSelector selector = new BlockSelector(joint, candidates, BlockNonCentre::requireExpansion);
        Optional<GaussianBlock> selected = selector.select(MAX_COST_RATIO);
        selector.getReasons().forEach((site, reason) -> recordNotApplied(List.of(site), reason));
        return selected.flatMap(block -> {
            try {
                fitted = GaussianApproximation.fit(joint, block, estimator);
                return Optional.of(new BlockChoice.Chosen(block, fitted.point()));
            } catch (RewriteNotApplicableException notApplicable) {
                recordNotApplied(block.getSites(), notApplicable.getReason());
                return Optional.empty();
            }
        });
    }

    private void recordNotApplied(List<Site.Latent> sites, String reason) {
        log.recordNotApplied("no joint factorisation of " + FactorGraph.quoteNames(sites) + ", because " + reason);
    }

    private static List<Product> requireExpansion(GaussianBlock block) throws RewriteNotApplicableException {
        for (FactorGraph.Term term : block.getNonQuadraticTerms()) {
            if (term.sites().size() > 1 && term.sites().stream().anyMatch(Site.Latent.class::isInstance)) {
                throw new RewriteNotApplicableException("it is in the marginal density of " + term);
            } else if (!Collections.disjoint(term.sites(), block.getSites())) {
                throw new RewriteNotApplicableException("the prior of " + term + " is not Gaussian in it");
            }
        }
        return new LikelihoodExpansion(block).createPattern();
    }

    private List<Parabola> resolveParabolas(LikelihoodExpansion expansion) {
        List<Parabola> parabolas = new ArrayList<>();
        for (Predictor predictor : expansion.getPredictors()) {
            int index = parabolas.size();
            Supplier<Parabola> own =
                    () -> Objects.requireNonNull(fitted).parabolas().get(index);
            Tensor derivative = store.resolveTensor(
                    "derivative/" + index,
                    predictor.value().shape(),
                    () -> own.get().derivative().value());
            Tensor curvature = store.resolveTensor(
                    "curvature/" + index,
                    predictor.getCurvatureShape(),
                    () -> own.get().curvature().value());
            parabolas.add(new Parabola(Expr.of(derivative), Expr.of(curvature)));
        }
        return parabolas;
    }

    /** The likelihood may have other modes, which starts near the approximation would never find. */
    private void keepStartRanges(
            List<UnconstrainedParameter> asWritten, GaussianBlock block, GaussianSystem system, SiteEstimate start) {
        List<Expr> centres = start.evaluate(system.invertTransform());
        List<Expr> sds = start.evaluate(system.getConditionalSds());
        List<UnconstrainedParameter> standardised = joint.unknowns();
        for (int position = 0; position < asWritten.size(); position++) {
            int index = block.getSites().indexOf(asWritten.get(position).site());
            if (index >= 0) {
                Expr radius = asWritten
                        .get(position)
                        .start()
                        .radius()
                        .dividedBy(sds.get(index))
                        .max(1);
                joint.update(standardised.get(position).startingAt(centres.get(index), radius));
            }
        }
    }
}
