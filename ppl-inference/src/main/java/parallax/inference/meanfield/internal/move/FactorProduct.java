package parallax.inference.meanfield.internal.move;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.family.GammaFamily;
import parallax.inference.internal.family.GaussianMomentsFamily;
import parallax.inference.internal.family.LogisticBound;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.PointEstimateFamily;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.AuxiliaryFamily;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.Term;
import parallax.inference.meanfield.internal.structured.PositiveNormalFamily;
import parallax.inference.meanfield.internal.structured.SpikeAndSlabFamily;
import parallax.tensor.Dim;

/**
 * A sum over factors of products of two or more Gaussian unknowns: scores times loadings, or the modes of a tensor decomposition.
 *
 * @param whole the dimension of the factors, before any is removed
 * @param modes the ids of the nodes in each position of the product. The first holds the scores
 * @param bilinear the same product, if any invertible map of the factors leaves it unchanged
 */
public record FactorProduct(
        Dim whole, List<List<Integer>> modes, @Nullable BilinearProduct bilinear) {
    /** One product for each of the {@code bilinears}, and one for each other dimension along which the squares of two nodes multiply. */
    public static List<FactorProduct> findAll(Elbo elbo, List<BilinearProduct> bilinears) {
        List<FactorProduct> products = new ArrayList<>();
        bilinears.forEach(product -> products.add(new FactorProduct(
                product.factor(elbo), List.of(List.of(product.scores()), product.loadings()), product)));
        Map<Dim, Map<Integer, Set<Integer>>> partners = new LinkedHashMap<>();
        for (Term term : elbo.terms()) {
            List<Use> squares = term.uses().stream()
                    .filter(use ->
                            use.is(Statistic.SQUARE) && elbo.node(use.node()).family() instanceof GaussianMomentsFamily)
                    .toList();
            for (Use use : squares) {
                Node node = elbo.node(use.node());
                for (Dim dim : node.block()) {
                    squares.stream()
                            .filter(other ->
                                    other.node() != node.id() && other.axes().containsAll(use.listAxes(node, dim)))
                            .forEach(other -> partners.computeIfAbsent(dim, key -> new TreeMap<>())
                                    .computeIfAbsent(node.id(), key -> new TreeSet<>())
                                    .add(other.node()));
                }
            }
        }
        products.forEach(product -> partners.remove(product.whole));
        partners.forEach((dim, byNode) -> products.add(new FactorProduct(dim, groupIntoModes(byNode, elbo), null)));
        return products;
    }

    /** Nodes that never multiply each other share a mode. */
    private static List<List<Integer>> groupIntoModes(Map<Integer, Set<Integer>> partners, Elbo elbo) {
        List<List<Integer>> modes = new ArrayList<>();
        partners.entrySet().stream()
                .sorted(Comparator.comparingDouble(
                        entry -> -elbo.node(entry.getKey()).plates().cells()))
                .forEachOrdered(entry -> modes.stream()
                        .filter(mode -> Collections.disjoint(mode, entry.getValue()))
                        .findFirst()
                        .ifPresentOrElse(
                                mode -> mode.add(entry.getKey()),
                                () -> modes.add(new ArrayList<>(List.of(entry.getKey())))));
        return modes.stream().map(List::copyOf).toList();
    }

    public List<Integer> listMembers() {
        return modes.stream().flatMap(List::stream).toList();
    }

    /** The dimension of the factors that {@code elbo} has left. */
    public Dim getFactor(Elbo elbo) {
        return elbo.node(modes.get(0).get(0)).block().dims().stream()
                .filter(dim -> dim.name().equals(whole.name()))
                .findFirst()
                .orElseThrow();
    }

    /** These members and their dependents, as far as they hold Gaussian moments. The prior of a member may be that of a dependent. */
    static List<Node> listGaussianNodes(List<Integer> members, Elbo elbo) {
        return members.stream()
                .flatMap(id -> Stream.concat(Stream.of(id), Elbo.getDependents(elbo.node(id)).stream()))
                .map(elbo::node)
                .filter(node -> node.family() instanceof GaussianMomentsFamily)
                .toList();
    }

    /** The Gamma nodes along the factors that scale a zero-mean prior of any of {@code members}: the precisions that can switch a factor off. */
    public List<Node> findRelevances(List<Integer> members, Elbo elbo) {
        List<Node> gaussians = listGaussianNodes(members, elbo);
        return elbo.nodes(GammaFamily.class).stream()
                .filter(node -> {
                    List<Use> uses = elbo.termsOf(node.id()).stream()
                            .flatMap(term -> term.uses().stream())
                            .filter(use -> gaussians.stream().anyMatch(gaussian -> gaussian.id() == use.node()))
                            .toList();
                    return node.shape().contains(getFactor(elbo))
                            && !uses.isEmpty()
                            && uses.stream().allMatch(use -> use.is(Statistic.SQUARE));
                })
                .toList();
    }

    List<Node> findRelevances(Elbo elbo) {
        return findRelevances(listMembers(), elbo);
    }

    /** The members that are products of a switch and a slab. */
    List<Node> listSparseMembers(Elbo elbo) {
        return listMembers().stream()
                .map(elbo::node)
                .filter(node -> node.family() instanceof SpikeAndSlabFamily)
                .toList();
    }

    /** Whether a member is constrained to positive values, which a rotation would not respect. */
    boolean hasPositiveMember(Elbo elbo) {
        return listMembers().stream().anyMatch(id -> elbo.node(id).family() instanceof PositiveNormalFamily);
    }

    /** Why no factor may be removed, if none may. */
    public Optional<String> findNonPruningReason(Elbo elbo) {
        Dim factor = getFactor(elbo);
        if (findRelevances(elbo).isEmpty() && listSparseMembers(elbo).isEmpty()) {
            return Optional.of("no zero-mean prior in the product has a Gamma precision for each factor, or a switch");
        } else if (elbo.terms().stream()
                .anyMatch(term -> term.isLikelihood() && term.site().shape().contains(factor))) {
            return Optional.of("the data runs along them");
        }
        for (Node node : elbo.nodes()) {
            if (node.family() instanceof PointEstimateFamily && !hasOwnAxesAlong(factor, node, elbo)) {
                return Optional.of("a function of point estimates multiplies them by each other");
            } else if (node.shape().contains(factor)) {
                String name = '"' + node.name() + '"';
                if (!isSeparableAlong(factor, node)) {
                    return Optional.of("the variational factor of " + name + " cannot drop an index");
                }
                for (Term term : elbo.termsOf(node.id())) {
                    if (term.listAxes(node, factor).stream()
                            .anyMatch(axis -> !axis.dim().equals(factor))) {
                        return Optional.of("those of " + name + " are renamed or picked by index");
                    } else if (!term.site().shape().contains(factor) && isOutsideProduct(node, term, elbo)) {
                        return Optional.of('"' + term.site().name() + "\" uses " + name + " outside the product");
                    }
                }
            }
        }
        return Optional.empty();
    }

    /** Whether each of the node's uses runs along {@code factor} only where the node itself does. */
    private static boolean hasOwnAxesAlong(Dim factor, Node node, Elbo elbo) {
        return elbo.termsOf(node.id()).stream()
                .allMatch(term -> Objects.requireNonNull(term.findUse(node.id())).axes().stream()
                        .filter(axis -> axis.dim().equals(factor))
                        .allMatch(term.listAxes(node, factor)::contains));
    }

    private static boolean isSeparableAlong(Dim factor, Node node) {
        return node.family() instanceof GaussianMomentsFamily
                || !(node.block().contains(factor)
                        || node.family() instanceof AuxiliaryFamily
                        || node.family() instanceof LogisticBound);
    }

    /** Whether the node would still count in this term if the loadings of a factor were zero. */
    private boolean isOutsideProduct(Node node, Term term, Elbo elbo) {
        Dim factor = getFactor(elbo);
        return term.listAxes(node, factor).stream()
                .anyMatch(axis -> listMembers().stream()
                        .skip(modes.get(0).size())
                        .noneMatch(id -> term.listAxes(elbo.node(id), factor).contains(axis)));
    }

    /** Whether a {@link FactorBirthMove} can return a factor that was removed. */
    public boolean supportsBirth(Elbo elbo) {
        if (bilinear == null) {
            return false;
        }
        List<Node> gaussians = new ArrayList<>(listGaussianNodes(listMembers(), elbo));
        bilinear.findPriorMean(elbo).ifPresent(mean -> gaussians.add(mean.coefficients()));
        return elbo.nodes(GaussianMomentsFamily.class).stream()
                .allMatch(node -> gaussians.contains(node) || !node.shape().contains(getFactor(elbo)));
    }

    ComponentActivity measureActivity(Elbo elbo, VariationalPosterior approximation) {
        return bilinear == null
                ? new ComponentSignalToNoise(this, elbo, approximation)
                : new ComponentBayesFactors(bilinear, elbo, approximation);
    }
}
