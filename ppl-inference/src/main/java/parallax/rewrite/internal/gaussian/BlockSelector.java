package parallax.rewrite.internal.gaussian;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import parallax.density.FactorGraph;
import parallax.graph.Expr;
import parallax.model.Site;
import parallax.rewrite.internal.analysis.GraphCost;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;

/** Chooses, by a count of arithmetic, the largest block of latents whose factorisation repays its cost. */
final class BlockSelector {
    /** A factorisation of this many multiply-adds takes a tenth of a second, and its indices up to 200 MB. */
    private static final double MAX_OPERATIONS = 5e7;

    /** A latent that is easy to sample joins a block only if a gradient then costs at most this many times as much. */
    private static final double MAX_COMPANION_RATIO = 2;

    /** What an engine spends on a step besides the gradient, which is all that counts in a small model. */
    private static final double STEP_COST = 1000;

    /** What a rewrite needs of a block. */
    @FunctionalInterface
    interface Requirement {
        /** Declines a block, or returns products with the pattern of those that will approximate its other terms. */
        List<Product> check(GaussianBlock block) throws RewriteNotApplicableException;
    }

    private final FactorGraph joint;
    private final BlockCandidates candidates;
    private final Requirement requirement;
    private final List<Expr> densities;
    private final Map<Site.Latent, String> reasons = new LinkedHashMap<>();
    private List<Site.Latent> sites = List.of();
    private @Nullable GaussianBlock block;
    private double cost;

    BlockSelector(FactorGraph joint, BlockCandidates candidates, Requirement requirement) {
        this.joint = joint;
        this.candidates = candidates;
        this.requirement = requirement;
        densities = joint.terms().stream().map(FactorGraph.Term::logDensity).toList();
    }

    /** Selects once. With its seeds, a gradient costs at most {@code maxRatio} times what it does as written. */
    Optional<GaussianBlock> select(double maxRatio) {
        if (!candidates.seeds().isEmpty()) {
            addAffordable(candidates.seeds(), maxRatio * (STEP_COST + GraphCost.estimate(densities)));
        }
        if (block != null) {
            Set<FactorGraph.Term> terms = block.getDensities().keySet();
            addAffordable(
                    candidates.companions().stream()
                            .filter(site -> !Collections.disjoint(joint.termsUsing(site), terms))
                            .toList(),
                    MAX_COMPANION_RATIO * cost);
            candidates.companions().forEach(reasons::remove);
        }
        return Optional.ofNullable(block);
    }

    /** Why each of the other seeds is left out. */
    Map<Site.Latent, String> getReasons() {
        return Collections.unmodifiableMap(reasons);
    }

    private void addAffordable(List<Site.Latent> more, double maxCost) {
        if (more.size() > 1 && tryToAdd(more, maxCost).isEmpty()) {
            return;
        }
        for (Site.Latent site : more) {
            tryToAdd(List.of(site), maxCost).ifPresent(reason -> reasons.put(site, reason));
        }
    }

    /** Adds the sites to the block, or returns the reason why not. */
    private Optional<String> tryToAdd(List<Site.Latent> more, double maxCost) {
        List<Site.Latent> all = joint.trace().sites(Site.Latent.class).stream()
                .filter(site -> sites.contains(site) || more.contains(site))
                .toList();
        Optional<String> reason = tryBlock(new GaussianBlock(joint, all, true), maxCost);
        if (reason.isPresent() && all.stream().anyMatch(GaussianBlock::prefersNoise)) {
            reason = tryBlock(new GaussianBlock(joint, all, false), maxCost);
        }
        if (reason.equals(Optional.of(PrecisionAssembler.TOO_COSTLY))) {
            GaussianBlock separated = new GaussianBlock(joint, all, true, true);
            return separated.hasDenseRows() ? tryBlock(separated, maxCost) : reason;
        }
        return reason;
    }

    private Optional<String> tryBlock(GaussianBlock trial, double maxCost) {
        try {
            List<Product> approximations = requirement.check(trial);
            requireChildren(trial);
            GaussianSystem system =
                    trial.createSystem(trial.fillVariables(1), approximations, Math.min(maxCost, MAX_OPERATIONS));
            List<Expr> roots = new ArrayList<>(densities);
            roots.addAll(system.getDetachedMeans());
            double trialCost = STEP_COST + GraphCost.estimate(roots);
            if (trialCost > maxCost) {
                throw PrecisionAssembler.createCostException();
            }
            if (trial.hasDenseRows()) {
                system.requireAccuracy(SiteEstimate.ofStart(joint));
            }
            block = trial;
            sites = trial.getSites();
            cost = trialCost;
            return Optional.empty();
        } catch (RewriteNotApplicableException notApplicable) {
            return Optional.of(notApplicable.getReason());
        }
    }

    /** A seed cannot be non-centred on a parent that is removed, or that is computed from it. */
    private void requireChildren(GaussianBlock trial) throws RewriteNotApplicableException {
        for (Site.Latent seed : candidates.seeds()) {
            if (!trial.getSites().contains(seed)
                    && trial.getDensities().keySet().stream()
                            .anyMatch(term -> term.sites().equals(List.of(seed)))) {
                throw new RewriteNotApplicableException("it is in the prior of \"" + seed.name() + "\", which stays");
            }
        }
    }
}
