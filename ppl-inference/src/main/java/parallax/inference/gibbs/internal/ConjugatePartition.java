package parallax.inference.gibbs.internal;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Support;
import parallax.inference.internal.conjugacy.LogJoint;
import parallax.inference.internal.conjugacy.NonConjugateSiteException;
import parallax.inference.internal.family.GammaShapeFamily;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.internal.structure.ModelStructure;
import parallax.internal.structure.UnsupportedModelException;
import parallax.model.Site;
import parallax.model.Trace;

/**
 * The latent sites that have no closed-form conditional, and the analysis of the others given those.
 *
 * @param reasons why each such site has none
 */
record ConjugatePartition(LogJoint joint, Map<Site.Latent, String> reasons) {
    /** The Cholesky factor of a larger block takes longer than the gradients of a NUTS trajectory. */
    private static final int MAX_BLOCK_SIZE = 1000;

    private static final String LARGE_BLOCK_REASON = "it has more than " + MAX_BLOCK_SIZE + " dependent cells";

    /** Wherever the analysis fails, it gives up the fewest and smallest sites that let it go on. */
    static ConjugatePartition of(FactorGraph graph) {
        ModelStructure structure = ModelStructure.of(graph.trace());
        Map<Site.Latent, String> reasons = new LinkedHashMap<>();
        for (UnconstrainedParameter unknown : graph.unknowns()) {
            if (graph.boundsAnother(unknown.site())
                    || !unknown.site().distribution().support().anyMember().isConstant()) {
                reasons.put(unknown.site(), "it bounds another site, or has an unknown bound");
            } else if (unknown.site().distribution().eventShape().cells() > MAX_BLOCK_SIZE) {
                reasons.put(unknown.site(), LARGE_BLOCK_REASON);
            }
        }
        graph.discreteSites().stream().filter(graph::boundsAnother).forEach(site -> {
            throw createRefusal(site, "it is discrete and bounds another site");
        });
        while (true) {
            try {
                LogJoint joint = LogJoint.conditionOn(structure, reasons.keySet());
                Map<Site.Latent, String> unsupported = findUnsupportedNodes(graph, joint, reasons.keySet());
                if (unsupported.isEmpty()) {
                    return new ConjugatePartition(joint, reasons);
                }
                reasons.putAll(unsupported);
            } catch (NonConjugateSiteException failure) {
                Site site = graph.trace().site(failure.getSiteName());
                for (Site.Latent cause : findCauses(structure, site, reasons.keySet(), failure)) {
                    reasons.put(
                            cause,
                            cause.equals(site)
                                    ? "its " + cause.distribution().name() + " prior is not conjugate"
                                    : "the density of \"" + site.name() + "\" is not conjugate to it");
                }
            }
        }
    }

    private static Map<Site.Latent, String> findUnsupportedNodes(
            FactorGraph graph, LogJoint joint, Set<Site.Latent> conditioned) {
        Map<Site.Latent, String> reasons = new LinkedHashMap<>();
        List<Node> nodes = joint.nodes();
        for (Site.Latent site : graph.trace().sites(Site.Latent.class)) {
            if (conditioned.contains(site)) {
                continue;
            }
            Node node = nodes.get(joint.nodeOf(site));
            if (node.multiplicity() != 1) {
                throw createRefusal(site, "its rows have frequency weights, so each copy needs a latent of its own");
            } else if (node.family() instanceof GammaShapeFamily) {
                reasons.put(site, "it is a shape, whose conditional has no closed form");
            } else if (node.family() instanceof GaussianFamily && node.block().cells() > MAX_BLOCK_SIZE) {
                reasons.put(site, LARGE_BLOCK_REASON);
            }
        }
        return reasons;
    }

    /** A minimal set of continuous latents given which the density of {@code site} is conjugate. */
    private static List<Site.Latent> findCauses(
            ModelStructure structure, Site site, Set<Site.Latent> conditioned, NonConjugateSiteException failure) {
        List<Site.Latent> causes = new ArrayList<>(structure.trace().parents(site));
        if (site instanceof Site.Latent latent) {
            causes.add(latent);
        }
        causes.removeIf(latent ->
                conditioned.contains(latent) || !(latent.distribution().support() instanceof Support.Continuous));
        if (causes.isEmpty()) {
            throw createRefusal(
                    site,
                    site instanceof Site.Latent latent
                                    && !(latent.distribution().support() instanceof Support.Continuous)
                            ? "it is discrete, and its " + latent.distribution().name()
                                    + " prior has no closed-form conditional"
                            : String.valueOf(failure.getMessage()));
        }
        causes.sort(Comparator.comparingDouble(latent -> -latent.shape().cells()));
        for (Site.Latent candidate : List.copyOf(causes)) {
            Set<Site.Latent> others = new HashSet<>(conditioned);
            others.addAll(causes);
            others.remove(candidate);
            if (causes.size() > 1 && isConjugateThrough(site, structure, others)) {
                causes.remove(candidate);
            }
        }
        return causes;
    }

    private static boolean isConjugateThrough(Site site, ModelStructure structure, Set<Site.Latent> conditioned) {
        try {
            LogJoint.conditionOn(structure, conditioned);
            return true;
        } catch (NonConjugateSiteException failure) {
            Trace trace = structure.trace();
            return trace.sites().indexOf(trace.site(failure.getSiteName()))
                    > trace.sites().indexOf(site);
        }
    }

    private static UnsupportedModelException createRefusal(Site site, String reason) {
        return new UnsupportedModelException(
                "No Gibbs update for \"" + site.name() + "\": " + reason + ". Fit with `Nuts` or `Svi`.");
    }
}
