package parallax.rewrite.internal.eliminate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Noise;
import parallax.graph.Expr;
import parallax.internal.structure.BilinearForm;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.rewrite.Rewrite;
import parallax.rewrite.internal.analysis.FrequencyWeight;
import parallax.rewrite.internal.analysis.GaussianRows;
import parallax.rewrite.internal.analysis.RewriteLog;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;

/**
 * See {@link Rewrite#COLLAPSE}. Latents that share their rows and a likelihood are integrated out together.
 *
 * @param keepsIntercepts whether a table's other latents along its features stay if its loadings do; false only to continue a checkpoint of format 1
 * @param findsEqualRows whether rows are grouped by covariance, and not only by missing cells; false only to continue an older checkpoint
 */
public record Collapse(
        FactorGraph joint, ModelStructure structure, RewriteLog log, boolean keepsIntercepts, boolean findsEqualRows) {
    /** Applies the rewrite, and returns the rows behind each new term that has no weight. */
    public Map<FactorGraph.Term, List<GaussianRows>> apply() {
        List<GaussianLatent> candidates = new ArrayList<>();
        Map<String, String> reasons = new LinkedHashMap<>();
        for (UnconstrainedParameter unknown : joint.unknowns()) {
            Site.Latent site = unknown.site();
            if (GaussianLatent.mayBe(site)) {
                try {
                    candidates.add(GaussianLatent.of(joint, structure, site, false));
                } catch (RewriteNotApplicableException notApplicable) {
                    reasons.put(site.name(), notApplicable.getReason());
                }
            }
        }
        candidates.sort(Comparator.comparingDouble(
                candidate -> -structure.rankAsScores(candidate.children(), candidate.row())));
        Map<FactorGraph.Term, List<GaussianRows>> results = new LinkedHashMap<>();
        for (GaussianLatent first : candidates) {
            if (isIntact(first)) {
                try {
                    collapseLargestSet(first, candidates, results);
                } catch (RewriteNotApplicableException notApplicable) {
                    reasons.put(first.site().name(), notApplicable.getReason());
                }
            }
        }
        reasons.forEach(log::recordReason);
        return results;
    }

    private boolean isIntact(GaussianLatent candidate) {
        return candidate.terms().stream().allMatch(joint::has);
    }

    private void collapseLargestSet(
            GaussianLatent first, List<GaussianLatent> all, Map<FactorGraph.Term, List<GaussianRows>> results)
            throws RewriteNotApplicableException {
        List<GaussianLatent> component = new ArrayList<>(List.of(first));
        for (int i = 0; i < component.size(); i++) {
            for (GaussianLatent other : all) {
                if (other.row().equals(first.row())
                        && !Collections.disjoint(other.terms(), component.get(i).terms())
                        && !component.contains(other)
                        && isIntact(other)) {
                    component.add(other);
                }
            }
        }
        try {
            collapse(component, results);
        } catch (RewriteNotApplicableException notApplicable) {
            if (component.size() == 1) {
                throw notApplicable;
            }
            collapse(List.of(first), results);
        }
    }

    private void collapse(List<GaussianLatent> latents, Map<FactorGraph.Term, List<GaussianRows>> results)
            throws RewriteNotApplicableException {
        Marginal marginal = Marginal.of(joint, latents, findsEqualRows);
        refuseLoadingsOfLargerScores(marginal);
        List<Site.Latent> sites = latents.stream().map(GaussianLatent::site).toList();
        List<FactorGraph.Term> replaced = latents.stream()
                .flatMap(latent -> latent.terms().stream())
                .distinct()
                .toList();
        FrequencyWeight weight = FrequencyWeight.of(sites.get(0), replaced);
        FactorGraph.Term term = joint.replace(replaced, weight.multiply(marginal.logDensity()));
        if (weight.count().isAll(1)) {
            results.put(term, marginal.rows());
        }
        Noise noise = Noise.of(sites.get(0).name() + " given the data", marginal.noiseShape());
        Iterator<Expr> draws = marginal.latentsFrom(noise.normal()).iterator();
        sites.forEach(site -> joint.remove(site, draws.next()));
        log.recordApplied(
                "integrated " + FactorGraph.quoteNames(sites) + " out of " + FactorGraph.quoteNames(marginal.children())
                        + ", row by row along \"" + latents.get(0).row().name() + "\"");
    }

    /** Each row of the smaller side of a product is the better known, so the rotation is best fixed on that side. Integrating out an intercept instead would tie the rows together, and keep the scores from being whitened. */
    private void refuseLoadingsOfLargerScores(Marginal marginal) throws RewriteNotApplicableException {
        int rows = marginal.noiseShape().get(0).size();
        for (BilinearForm product : structure.getBilinearForms()) {
            boolean areLoadings = product.tables().stream()
                    .anyMatch(table -> table.loadings()
                                    .equals(marginal.latents().get(0).site())
                            || (keepsIntercepts
                                    && marginal.children().contains(table.data())
                                    && table.loadings()
                                            .shape()
                                            .contains(marginal.noiseShape().get(0))));

            if (areLoadings && product.row().size() > rows) {
                throw new RewriteNotApplicableException(
                        "it is beside or multiplies \"" + product.scores().name() + "\", which is larger and stays");
            }
        }
    }
}
