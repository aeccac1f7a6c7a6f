package parallax.rewrite.internal.eliminate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import parallax.density.FactorGraph;
import parallax.distribution.NonCentrable;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.rewrite.internal.analysis.FrequencyWeight;
import parallax.rewrite.internal.analysis.GaussianNoise;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * A Gaussian latent that has a value per row of some Gaussian data, and enters only its mean.
 *
 * @param terms its prior and that data's terms
 * @param children that data
 * @param others the other terms that use it
 */
public record GaussianLatent(
        Site.Latent site,
        Dim row,
        List<FactorGraph.Term> terms,
        List<Site.Observed> children,
        List<FactorGraph.Term> others) {
    /** Each row costs the cube of its latent's cell count. Above this count, a longer plate takes the place of the row plate. */
    private static final int MAX_CELLS_PER_ROW = 30;

    public static boolean mayBe(Site.Latent site) {
        return !site.shape().isScalar()
                && GaussianNoise.meanOf(site.distribution()).isPresent();
    }

    /** What a site may be non-centred on. A summed-out latent has no value, and a whitened or jointly standardised one may come from its own child. */
    public static Set<Expr> possibleParents(FactorGraph joint) {
        return joint.unknowns().stream()
                .filter(unknown -> unknown.isPlain()
                        || !unknown.site().distribution().support().equals(Support.real()))
                .map(unknown -> unknown.site().value())
                .collect(Collectors.toSet());
    }

    public static GaussianLatent of(
            FactorGraph joint, ModelStructure structure, Site.Latent site, boolean othersMayUseIt)
            throws RewriteNotApplicableException {
        if (joint.keeps(site)) {
            throw new RewriteNotApplicableException("the guide samples it");
        }
        if ((othersMayUseIt && !site.scale().isAll(1)) || joint.boundsAnother(site)) {
            throw new RewriteNotApplicableException("it is scaled, or bounds another site");
        }
        List<FactorGraph.Term> terms = new ArrayList<>(joint.termsUsing(site));
        List<FactorGraph.Term> others = new ArrayList<>();
        List<Site.Observed> children = new ArrayList<>();
        Shape rows = site.shape().without(site.distribution().eventShape());
        for (FactorGraph.Term term : terms) {
            if (term.sites().equals(List.of(site))) {
                continue;
            }
            try {
                Site.Observed child = asGaussianData(term, site);
                children.add(child);
                rows = rows.sharedWith(child.shape())
                        .without(child.distribution().eventShape());
            } catch (RewriteNotApplicableException notApplicable) {
                if (!othersMayUseIt) {
                    throw notApplicable;
                }
                others.add(term);
            }
        }
        terms.removeAll(others);
        if (children.isEmpty() || rows.isScalar()) {
            throw new RewriteNotApplicableException("it does not have one value per row of any Gaussian data");
        }
        List<Dim> plates = Shape.of(structure.getPlates(children.get(0)).dims())
                .sharedWith(rows)
                .dims();
        Dim row = site.shape().without(plates.get(0)).size() <= MAX_CELLS_PER_ROW || structure.isBinding(plates.get(0))
                ? plates.get(0)
                : Collections.max(plates, Comparator.comparingInt(Dim::size));
        GaussianLatent latent = new GaussianLatent(site, row, terms, children, others);
        if (!site.scale().shape().without(latent.row()).isScalar()) {
            throw new RewriteNotApplicableException(
                    "its weight varies within a row of \"" + latent.row().name() + "\"");
        }
        if (latent.isCoefficient(structure)) {
            throw new RewriteNotApplicableException(
                    "it is a coefficient of \"" + children.get(0).name() + "\", whose rows compress instead");
        }
        return latent;
    }

    private static Site.Observed asGaussianData(FactorGraph.Term term, Site.Latent latent)
            throws RewriteNotApplicableException {
        Site user = term.sites().get(0);
        if (term.sites().size() > 1
                || !(user instanceof Site.Observed child)
                || GaussianNoise.meanOf(child.distribution()).isEmpty()) {
            throw new RewriteNotApplicableException("\"" + user.name() + "\" uses it and is not Gaussian data");
        }
        if (!FrequencyWeight.isShared(child, latent)
                || !child.value().isConstant()
                || !child.present().isConstant()) {
            throw new RewriteNotApplicableException(
                    "\"" + user.name() + "\" is scaled by another weight, or its data or mask depends on an unknown");
        }
        if (Graphs.variables(GaussianNoise.findScales(child)).contains(latent.value())) {
            throw new RewriteNotApplicableException("the noise of \"" + user.name() + "\" depends on it");
        }
        return child;
    }

    /**
     * A regression with several outcomes has coefficients per outcome, but its true rows are longer and free of unknowns.
     * Under a fixed prior there is no funnel to remove, and collapsing would only put those rows back in every gradient.
     */
    private boolean isCoefficient(ModelStructure structure) {
        Dim longest = structure.getPlates(children.get(0)).findLongest().orElseThrow();
        return longest.size() > row.size()
                && ModelStructure.hasKnownParameters(site)
                && structure.trace().sites(Site.Latent.class).stream()
                        .noneMatch(latent -> latent.shape().contains(longest));
    }

    /** Enumerates the entries of one row. */
    Dim basis() {
        return Dim.of(site.name() + " basis", site.shape().without(row).size());
    }

    NonCentrable prior() {
        return (NonCentrable) site.distribution();
    }
}
