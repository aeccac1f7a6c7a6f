package parallax.inference.gibbs.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.inference.internal.conjugacy.LogJoint;
import parallax.inference.internal.family.Node;
import parallax.model.Site;

/**
 * A log joint density as terms that are linear in the statistics of each node, given the non-conjugate sites.
 *
 * @param sites the site of each node by its id. An auxiliary node, a mixture's component or a Polya-gamma variable, has none
 * @param origins what each node measures its site from, by its id
 */
record ConditionalModel(
        FactorGraph graph,
        List<Node> nodes,
        List<Term> terms,
        Map<Integer, Site.Latent> sites,
        Map<Integer, Double> origins) {
    static ConditionalModel of(FactorGraph graph, ConjugatePartition partition) {
        LogJoint joint = partition.joint();
        List<Node> nodes = joint.nodes();
        List<Term> terms = new ArrayList<>();
        joint.densities()
                .forEach((site, monomials) -> monomials.forEach(monomial -> terms.add(Term.of(site, monomial, nodes))));
        Map<Integer, Site.Latent> sites = new HashMap<>();
        Map<Integer, Double> origins = new HashMap<>();
        for (Site.Latent site : graph.trace().sites(Site.Latent.class)) {
            if (!partition.reasons().containsKey(site)) {
                sites.put(joint.nodeOf(site), site);
                origins.put(joint.nodeOf(site), joint.originOf(site));
            }
        }
        return new ConditionalModel(graph, nodes, terms, sites, origins);
    }

    ConditionalModel with(List<Node> otherNodes, List<Term> otherTerms) {
        return new ConditionalModel(graph, otherNodes, otherTerms, sites, origins);
    }

    List<Term> findTerms(Node node) {
        return terms.stream().filter(term -> !term.findUses(node).isEmpty()).toList();
    }

    Optional<Node> findNode(Site.Latent site) {
        return nodes.stream().filter(node -> site.equals(sites.get(node.id()))).findFirst();
    }

    Site.Latent getSite(Node node) {
        return Objects.requireNonNull(sites.get(node.id()));
    }

    double getOrigin(Node node) {
        return origins.getOrDefault(node.id(), 0.0);
    }

    boolean isAuxiliary(Node node) {
        return !sites.containsKey(node.id());
    }

    boolean hasAuxiliaryNode(Term term) {
        return term.uses().stream().anyMatch(use -> use.node() >= 0 && !sites.containsKey(use.node()));
    }

    /** The continuous sites that are not nodes. */
    List<UnconstrainedParameter> listNonConjugate() {
        return graph.unknowns().stream()
                .filter(unknown -> !sites.containsValue(unknown.site()))
                .toList();
    }

    /** The cells of all data, which a sweep visits at least once. */
    double countDataCells() {
        return graph.trace().sites(Site.Observed.class).stream()
                .mapToDouble(site -> site.shape().cells())
                .sum();
    }
}
