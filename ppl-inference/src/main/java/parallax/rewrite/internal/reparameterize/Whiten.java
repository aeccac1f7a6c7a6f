package parallax.rewrite.internal.reparameterize;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.rewrite.Rewrite;
import parallax.rewrite.internal.analysis.GaussianRows;
import parallax.rewrite.internal.analysis.RewriteLog;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.rewrite.internal.eliminate.GaussianLatent;
import parallax.rewrite.internal.eliminate.Marginal;

/**
 * See {@link Rewrite#WHITEN}. The Gaussian data is scored as if the latent were integrated out, and the other terms see it
 * as its posterior mean given that data, plus scaled noise. That noise hardly depends on the loadings, as the latent did.
 */
public record Whiten(FactorGraph joint, ModelStructure structure, RewriteLog log, boolean findsEqualRows) {
    /** Applies the rewrite to the sites that have no given start, and returns the rows behind each new Gaussian term. */
    public Map<FactorGraph.Term, List<GaussianRows>> apply(Set<String> started) {
        Map<FactorGraph.Term, List<GaussianRows>> results = new LinkedHashMap<>();
        for (UnconstrainedParameter unknown : joint.unknowns()) {
            Site.Latent site = unknown.site();
            if (GaussianLatent.mayBe(site) && !started.contains(site.name())) {
                try {
                    whiten(GaussianLatent.of(joint, structure, site, true), results);
                } catch (RewriteNotApplicableException expected) {
                    // Collapse has said why the site stays.
                }
            }
        }
        log.recordNotAppliedIfEmpty(
                "no per-row latent with a fixed prior is seen mostly, but not only, by Gaussian data");
        return results;
    }

    private void whiten(GaussianLatent latent, Map<FactorGraph.Term, List<GaussianRows>> results)
            throws RewriteNotApplicableException {
        // Where other terms pin the latent down, or its prior moves, the noise would depend on the rest more than it
        // does.
        int otherCells = cellsOf(
                latent.others().stream().flatMap(term -> term.sites().stream()).toList());
        if (otherCells == 0
                || otherCells > cellsOf(latent.children())
                || !ModelStructure.hasKnownParameters(latent.site())
                || Marginal.mustKeepRows(joint, List.of(latent))) {
            return;
        }
        Site.Latent site = latent.site();
        Marginal marginal = Marginal.of(joint, List.of(latent), findsEqualRows);
        Expr noise = Expr.variable(site.name(), marginal.noiseShape());
        Expr value = marginal.latentsFrom(noise).get(0).expand(site.shape());
        results.put(joint.replace(latent.terms(), marginal.logDensity()), marginal.rows());
        joint.update(new UnconstrainedParameter(
                site,
                noise,
                value,
                Normal.standard().logDensity(noise),
                new UnconstrainedParameter.Start(Expr.of(0), Expr.of(1))));
        log.recordApplied("sampled \"" + site.name() + "\" about its posterior given "
                + FactorGraph.quoteNames(marginal.children()));
    }

    private static int cellsOf(List<? extends Site> sites) {
        return sites.stream().mapToInt(site -> site.shape().size()).sum();
    }
}
