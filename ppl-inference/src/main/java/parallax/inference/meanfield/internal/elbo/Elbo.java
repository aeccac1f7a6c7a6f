package parallax.inference.meanfield.internal.elbo;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import parallax.Progress;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.conjugacy.LogJoint;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.CategoricalFamily;
import parallax.inference.internal.family.Family;
import parallax.inference.internal.family.GammaShapeFamily;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianMomentsFamily;
import parallax.inference.internal.family.LogisticBound;
import parallax.inference.internal.family.NaturalParameters;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.PointEstimateFamily;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalFactor;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.tensor.Dim;

/** The evidence lower bound as a function of the variational factors, and the update of each node that maximises it. */
public final class Elbo {
    private final List<Node> nodes;
    private final List<Term> terms;
    private final List<List<Term>> termsByNode = new ArrayList<>();

    /** The node of a {@link JointFamily} that updates each dependent. */
    private final Map<Integer, Node> owners = new HashMap<>();

    private final Map<Integer, List<Node>> collapsedParents = new HashMap<>();
    private @Nullable List<Node> streamedTables;

    public Elbo(List<Node> nodes, List<Term> terms) {
        this.nodes = List.copyOf(nodes);
        this.terms = List.copyOf(terms);
        for (Node node : nodes) {
            termsByNode.add(new ArrayList<>());
            getDependents(node).forEach(id -> owners.put(id, node));
        }
        for (Term term : terms) {
            for (Use use : term.uses()) {
                if (use.node() >= 0) {
                    termsByNode.get(use.node()).add(term);
                }
            }
        }
    }

    public static Elbo of(LogJoint joint) {
        List<Term> terms = new ArrayList<>();
        joint.densities()
                .forEach((site, monomials) -> monomials.forEach(monomial -> terms.add(new Term(site, monomial))));
        return new Elbo(joint.nodes(), terms);
    }

    public List<Node> nodes() {
        return nodes;
    }

    /** The nodes of one family. */
    public List<Node> nodes(Class<? extends Family> family) {
        return nodes.stream().filter(node -> family.isInstance(node.family())).toList();
    }

    public Node node(int id) {
        return nodes.get(id);
    }

    /** The node whose update sets this one's variational factor: the node itself, unless it is a dependent of a {@link JointFamily}. */
    public Node getOwner(Node node) {
        return owners.getOrDefault(node.id(), node);
    }

    /** The ids of the dependents of a node of a {@link JointFamily}, and otherwise none. */
    public static List<Integer> getDependents(Node node) {
        return node.family() instanceof JointFamily joint ? joint.getDependents() : List.of();
    }

    /** The approximation with a provisional variational factor for its node, and with any dependents made to agree with that. */
    public VariationalPosterior assign(GaussianFactor provisional, VariationalPosterior approximation) {
        Node node = nodes.get(provisional.node().id());
        VariationalPosterior assigned = approximation.with(node.id(), provisional);
        return node.family() instanceof JointFamily joint ? joint.propagate(node, this, assigned) : assigned;
    }

    public List<Term> terms() {
        return terms;
    }

    public List<Term> termsOf(int node) {
        return termsByNode.get(node);
    }

    /** The part of the bound that some terms make up. */
    public Elbo only(Predicate<Term> kept) {
        return new Elbo(nodes, terms.stream().filter(kept).toList());
    }

    /**
     * The bound for variational factors that have all been fitted.
     *
     * @throws NonFiniteElboException naming a site that makes it infinite or NaN
     */
    public double value(VariationalPosterior approximation) {
        double value = 0;
        for (Node node : nodes) {
            value += node.multiplicity()
                    * requireFinite(approximation.get(node.id()).entropy(), node.name());
        }
        // Last sites first, since non-finite data also makes the terms of its parents non-finite.
        for (int i = terms.size() - 1; i >= 0; i--) {
            Term term = terms.get(i);
            value += isSurrogate(term)
                    ? 0
                    : requireFinite(term.expectation(approximation), term.site().name());
        }
        return value;
    }

    private static double requireFinite(double part, String site) {
        if (!(Math.abs(part) < -LogJoint.LOG_OF_ZERO / 1e10)) {
            throw new NonFiniteElboException(site);
        }
        return part;
    }

    /** Whether some density has a {@link SurrogateFamily}, so that a sweep may lower the bound. */
    public boolean hasSurrogates() {
        return nodes.stream().anyMatch(node -> node.family() instanceof SurrogateFamily);
    }

    public boolean isSurrogate(Term term) {
        return term.uses().stream()
                .anyMatch(use ->
                        use.node() >= 0 && getOwner(nodes.get(use.node())).family() instanceof SurrogateFamily);
    }

    private VariationalPosterior updateNode(Node node, VariationalPosterior approximation, double stepSize) {
        VariationalPosterior updated = node.family() instanceof JointFamily joint
                ? joint.update(node, this, approximation, stepSize)
                : CollapsedGammaUpdate.apply(this, node, getCollapsedParents(node), approximation)
                        .orElseGet(() -> approximation.with(node.id(), fit(node, approximation, stepSize)));
        requireFinite(updated.get(node.id()).entropy(), node.name());
        return updated;
    }

    /** One node's best variational factor given the others, or that {@code stepSize} of the way to it. */
    VariationalFactor fit(Node node, VariationalPosterior approximation, double stepSize) {
        Family.Messages messages = getMessages(node, approximation);
        VariationalFactor before = approximation.get(node.id());
        if (before instanceof GaussianFactor gaussian
                && CountIntercepts.isIntercept(node, this)
                && hasExpandedSurrogates(approximation)) {
            return node.family().fit(node, CountIntercepts.damp(gaussian, messages, stepSize), before);
        }
        return node.family()
                .fit(
                        node,
                        stepSize < 1 && before instanceof GaussianFactor gaussian
                                ? NaturalParameters.of(gaussian).stepTowards(messages, stepSize)
                                : messages,
                        before);
    }

    /** Whether the surrogates have replaced their initial pseudo-data by an expansion of their densities. */
    private boolean hasExpandedSurrogates(VariationalPosterior approximation) {
        return nodes(SurrogateFamily.class).stream()
                .noneMatch(node -> Double.isNaN(approximation.get(node.id()).entropy()));
    }

    /** What multiplies each statistic of a node, computed on demand. */
    public Family.Messages getMessages(Node node, VariationalPosterior approximation) {
        for (Node table : listStreamedTables()) {
            if (meets(node, table) && getOwner(node).id() != table.id()) {
                ((SurrogateFamily) table.family()).prefetch(table, node, this, approximation);
            }
        }
        return new NodeMessages(node, termsOf(node.id()), approximation);
    }

    /** Whether some term has both nodes. */
    boolean meets(Node node, Node other) {
        return termsOf(node.id()).stream().anyMatch(term -> term.positionOf(other.id()) >= 0);
    }

    /** The nodes that are {@linkplain SurrogateFamily#isStreamed streamed}. */
    public List<Node> listStreamedTables() {
        if (streamedTables == null) {
            streamedTables = nodes.stream()
                    .filter(node -> node.family() instanceof SurrogateFamily family && family.isStreamed(node, this))
                    .toList();
        }
        return streamedTables;
    }

    public List<Node> getCollapsedParents(Node node) {
        return collapsedParents.computeIfAbsent(node.id(), id -> CollapsedGammaUpdate.findParents(this, node));
    }

    /** The nodes that a {@link CollapsedGammaUpdate} moves along with their children. */
    public Set<Node> findCollapsedParents() {
        return nodes.stream()
                .flatMap(node -> getCollapsedParents(node).stream())
                .collect(Collectors.toSet());
    }

    public VariationalPosterior update(List<Node> some, VariationalPosterior approximation) {
        return update(some, approximation, 1);
    }

    /**
     * Updates the nodes in turn, and releases each variational factor that it replaces. The point estimates among them follow together,
     * and surrogates go last. Unless it has a joint family, each step of a node that is listed several times begins at its first value.
     *
     * @param stepSize the length of the natural-gradient step of each node that meets a surrogate
     */
    public VariationalPosterior update(List<Node> some, VariationalPosterior approximation, double stepSize) {
        List<Node> estimated = new ArrayList<>();
        List<Node> surrogates = new ArrayList<>();
        Map<Integer, VariationalFactor> origins = new HashMap<>();
        for (Node node : some) {
            Progress.stopIfInterrupted();
            if (node.family() instanceof PointEstimateFamily) {
                estimated.add(node);
            } else if (node.family() instanceof SurrogateFamily) {
                surrogates.add(node);
            } else {
                if (!(node.family() instanceof JointFamily) && Collections.frequency(some, node) > 1) {
                    origins.putIfAbsent(node.id(), approximation.get(node.id()));
                    approximation = approximation.with(node.id(), Objects.requireNonNull(origins.get(node.id())));
                }
                approximation = updateNode(
                        nodes.get(node.id()), approximation, stepSize < 1 && meetsSurrogate(node) ? stepSize : 1);
            }
        }
        if (!estimated.isEmpty()) {
            approximation = PointEstimates.find(this).orElseThrow().update(estimated, approximation, stepSize);
        }
        for (Node node : surrogates) {
            approximation = updateNode(node, approximation, 1);
        }
        return approximation;
    }

    public boolean meetsSurrogate(Node node) {
        return Monomial.joined(List.of(node.id()), getDependents(node)).stream()
                .flatMap(id -> termsOf(id).stream())
                .anyMatch(this::isSurrogate);
    }

    /**
     * The order of a sweep: nodes that are conditional on a choice, local choices and bounds, then Gaussians, then their scales and the rest, which can then
     * reuse the Gaussians' passes over the data. Collapsed parents come after their children, and shapes last, since a stale rate would distort them.
     */
    public List<Node> schedule() {
        Set<Node> parents = findCollapsedParents();
        ToIntFunction<Node> priority = node -> {
            Family family = node.family();
            if (parents.contains(node)) {
                return family instanceof GammaShapeFamily ? 4 : 3;
            }
            if (family instanceof JointFamily joint && joint.isConditional()) {
                return -1;
            }
            return family instanceof LogisticBound || family instanceof CategoricalFamily
                    ? 0
                    : family instanceof GaussianMomentsFamily ? 1 : 2;
        };

        // The nodes on one side of a streamed table share a pass over it.
        Predicate<Node> isAlongRows = node -> listStreamedTables().stream()
                .anyMatch(table -> node.shape().contains(table.shape().get(0)));
        return nodes.stream()
                .filter(node -> !owners.containsKey(node.id()))
                .sorted(Comparator.comparingInt(priority).thenComparing(isAlongRows.negate()::test))
                .toList();
    }

    /** What multiplies a statistic of a node; see {@link Family.Messages}. */
    public DenseArray message(int id, Statistic statistic, VariationalPosterior approximation) {
        return getMessages(nodes.get(id), approximation).to(statistic);
    }

    /** The precision of each cell of a node with a square, given all other cells. */
    public DenseArray computeCellPrecisions(Node node, VariationalPosterior approximation) {
        int k = node.block().size();
        DenseArray weights = message(node.id(), Statistic.SQUARE, approximation);
        return DenseArray.zeros(Arrays.copyOf(weights.sizes, node.shape().rank()))
                .generate(cell -> -2 * weights.cells[cell * k + cell % k])
                .broadcast(node.sizes(Statistic.VALUE));
    }

    /** The bound of the model in which each position of a dimension occurs this many times. */
    public Elbo repeating(Dim dim, double times) {
        return new Elbo(
                nodes.stream()
                        .map(node -> node.plates().contains(dim)
                                ? node.resized(dim, dim, times * node.multiplicity())
                                : node)
                        .toList(),
                terms.stream()
                        .map(term -> term.site().shape().contains(dim)
                                ? term.with(term.monomial().times(times))
                                : term)
                        .toList());
    }

    /** The bound of the model that has only these positions of a dimension. */
    public Elbo select(Dim dim, int[] positions) {
        Dim fewer = Dim.of(dim.name(), positions.length);
        List<Term> cut = new ArrayList<>();
        for (Term term : terms) {
            if (term.monomial().summed().stream().noneMatch(axis -> axis.dim().equals(dim))) {
                cut.add(term);
                continue;
            }
            List<Use> uses =
                    term.uses().stream().map(use -> select(use, dim, positions)).toList();
            cut.add(term.with(term.monomial()
                    .with(uses)
                    .renaming(axis -> axis.dim().equals(dim) ? new Axis(fewer, axis.copy()) : axis)));
        }
        return new Elbo(
                nodes.stream()
                        .map(node -> node.family() instanceof SurrogateFamily family
                                ? node.withFamily(family.select(dim, positions))
                                : node)
                        .map(node -> node.resized(dim, fewer, node.multiplicity()))
                        .toList(),
                cut);
    }

    private static Use select(Use use, Dim dim, int[] positions) {
        if (!(use.atom() instanceof Atom.Known known)) {
            return use;
        }
        DenseArray array = known.array();
        for (int axis = 0; axis < array.sizes.length; axis++) {
            array = use.axes().get(axis).dim().equals(dim) ? array.select(axis, positions) : array;
        }
        return new Use(
                new Atom.Known(array, known.selects() && !use.last().dim().equals(dim)), use.axes());
    }
}
