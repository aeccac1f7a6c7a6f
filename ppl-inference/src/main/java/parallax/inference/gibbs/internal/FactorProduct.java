package parallax.inference.gibbs.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Interval;
import parallax.distribution.Normal;
import parallax.distribution.Parameter;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.graph.Reduce;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Scores times loadings, where nothing but their own zero-mean normal priors sees them apart. So the likelihood stays the same when the scores are
 * scaled and the loadings are scaled back.
 */
record FactorProduct(Site.Latent scores, Dim factor, List<Table> tables) {
    /**
     * One occurrence of the product.
     *
     * @param site the site in whose density it is
     * @param product its node
     * @param weights what multiplies the scores: the loadings, or those times something else such as switches
     */
    record Table(Site site, Expr product, Expr weights, Site.Latent loadings) {}

    /** The products of a model, each site in at most one. */
    static List<FactorProduct> findAll(FactorGraph graph) {
        Map<Expr, Site.Latent> normals = new HashMap<>();
        for (UnconstrainedParameter unknown : graph.unknowns()) {
            Site.Latent site = unknown.site();
            if (site.distribution() instanceof Normal prior
                    && prior.mean().isAll(0)
                    && site.scale().isAll(1)) {
                normals.put(site.value(), site);
            }
        }
        Map<Map.Entry<Site.Latent, Dim>, List<Table>> candidates = new LinkedHashMap<>();
        for (FactorGraph.Term term : graph.terms()) {
            for (Expr node : Graphs.inOrder(List.of(term.logDensity()))) {
                List<Expr> sides = findSides(node);
                for (int side = 0; side < sides.size(); side++) {
                    Site.Latent scores = normals.get(sides.get(side));
                    Expr weights = sides.get(1 - side);
                    Optional<Site.Latent> loadings = (weights.is(Functions.MULTIPLY)
                                    ? weights.args()
                                    : List.of(weights))
                            .stream().map(normals::get).filter(Objects::nonNull).findFirst();
                    Dim factor = node.op().actsOn().get(0);
                    if (scores != null
                            && loadings.filter(site ->
                                            !site.equals(scores) && site.shape().contains(factor))
                                    .isPresent()) {
                        candidates
                                .computeIfAbsent(Map.entry(scores, factor), key -> new ArrayList<>())
                                .add(new Table(term.sites().get(0), node, weights, loadings.orElseThrow()));
                    }
                }
            }
        }
        ModelStructure structure = ModelStructure.of(graph.trace());
        Set<String> local = structure.findLocalLatents(structure.getData()).keySet();
        Set<Site.Latent> taken = new HashSet<>();
        List<FactorProduct> products = new ArrayList<>();
        candidates.forEach((key, tables) -> products.add(new FactorProduct(key.getKey(), key.getValue(), tables)));
        products.sort(Comparator.comparingDouble(
                product -> -product.tables.size() - (local.contains(product.scores.name()) ? 0.5 : 0)));
        products.removeIf(product -> !product.isInvariant(graph)
                || !Collections.disjoint(taken, product.listMembers())
                || !taken.addAll(product.listMembers()));
        return products;
    }

    /** The two sides of a sum of products along one dimension that both have; otherwise none. */
    private static List<Expr> findSides(Expr node) {
        boolean sumsProduct = node.op() instanceof Reduce reduce
                && reduce.kind() == Reduce.Kind.SUM
                && node.arg(0).is(Functions.MULTIPLY);
        List<Expr> sides = node.op() instanceof Dot
                ? node.args()
                : sumsProduct ? node.arg(0).args() : List.of();
        Shape summed = node.op().actsOn();
        return summed.rank() == 1
                        && sides.stream().allMatch(side -> side.shape().containsAll(summed))
                ? sides
                : List.of();
    }

    private boolean isInvariant(FactorGraph graph) {
        Map<Expr, List<Expr>> otherInputs = new HashMap<>();
        for (Table table : tables) {
            List<Expr> inputs = new ArrayList<>(table.weights.args());
            inputs.remove(table.loadings.value());
            otherInputs.put(table.product, inputs);
        }
        return factor.size() > 0 && isOnlyUsedWithin(graph, listMembers(), otherInputs);
    }

    /**
     * Whether {@code sites} occur nowhere but as the values of their own normal priors, and under some nodes.
     *
     * @param otherInputs for each of those nodes, its inputs that must be free of the sites too
     */
    static boolean isOnlyUsedWithin(FactorGraph graph, List<Site.Latent> sites, Map<Expr, List<Expr>> otherInputs) {
        List<Expr> roots = new ArrayList<>();
        for (FactorGraph.Term term : graph.terms()) {
            if (term.sites().get(0) instanceof Site.Latent latent && sites.contains(latent)) {
                latent.distribution().parameters().forEach(parameter -> roots.add(parameter.value()));
            } else {
                roots.add(term.logDensity());
            }
        }
        Set<Expr> reached = Set.copyOf(Graphs.inOrder(roots, node -> otherInputs.getOrDefault(node, node.args())));
        return sites.stream().noneMatch(site -> reached.contains(site.value()) || graph.boundsAnother(site));
    }

    List<Site.Latent> listLoadings() {
        return tables.stream().map(Table::loadings).distinct().toList();
    }

    List<Site.Latent> listMembers() {
        return Monomial.joined(List.of(scores), listLoadings());
    }

    /** Whether any invertible matrix may act on the factors, and not only a diagonal one. */
    boolean isLinear() {
        return tables.stream().allMatch(table -> table.weights.equals(table.loadings.value()));
    }

    static Normal getPrior(Site.Latent member) {
        return (Normal) member.distribution();
    }

    /** The positive site that is itself the scale parameter of a member's prior. */
    static Optional<Site.Latent> findScaleSite(Trace trace, Site.Latent member) {
        Expr scale = getScale(member).value();
        return trace.sites(Site.Latent.class).stream()
                .filter(site -> site.value().equals(scale)
                        && site.distribution().eventShape().isScalar()
                        && site.distribution().support() instanceof Interval interval
                        && interval.upper() == null
                        && interval.lower() != null
                        && interval.lower().isAll(0))
                .findFirst();
    }

    static Parameter getScale(Site.Latent member) {
        return ModelStructure.findScales(member).get(0);
    }

    @Override
    public String toString() {
        return "\"" + scores.name() + "\" against " + FactorGraph.quoteNames(listLoadings());
    }
}
