package parallax.inference.meanfield.internal.structured;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.family.BernoulliFamily;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.Term;
import parallax.tensor.Shape;

/** Finds each Bernoulli node that enters only as a factor of one Gaussian node, and replaces their product by the node of a {@link SpikeAndSlabFamily}. */
public final class SpikeAndSlabPass {
    private final Elbo elbo;
    private final Node switches;
    private final Node slab;

    private SpikeAndSlabPass(Elbo elbo, Node switches, Node slab) {
        this.elbo = elbo;
        this.switches = switches;
        this.slab = slab;
    }

    public static Elbo apply(Elbo original) {
        Elbo elbo = original;
        for (Node switches : original.nodes(BernoulliFamily.class)) {
            Elbo current = elbo;
            // A switch for each factor multiplies both scores and loadings, and either would do.
            elbo = elbo.nodes(GaussianFamily.class).stream()
                    .sorted(Comparator.comparingDouble(node -> node.shape().cells()))
                    .map(slab -> new SpikeAndSlabPass(current, switches, slab))
                    .filter(SpikeAndSlabPass::matches)
                    .findFirst()
                    .map(SpikeAndSlabPass::merge)
                    .orElse(elbo);
        }
        return elbo;
    }

    private boolean matches() {
        return elbo.getOwner(slab).equals(slab)
                && slab.shape().containsAll(switches.shape())
                && switches.shape().containsAll(slab.block())
                && slab.multiplicity() == switches.multiplicity()
                && elbo.termsOf(slab.id()).stream().anyMatch(term -> !isPrior(term))
                && elbo.terms().stream().allMatch(this::isSupported);
    }

    private boolean isPrior(Term term) {
        return term.site().name().equals(slab.name());
    }

    /** Whether the term belongs to the prior of one slab, or else has a statistic of the product or one switch alone. */
    private boolean isSupported(Term term) {
        Use ofSwitch = term.findUse(switches.id());
        Use ofSlab = term.findUse(slab.id());
        if (isPrior(term)) {
            return ofSwitch == null
                    && findSwitchAxes(term).size() == switches.shape().rank()
                    && (ofSlab == null || listCells(ofSlab, slab, slab.shape()).size() == 1);
        } else if (ofSlab == null) {
            return ofSwitch == null || ofSwitch.is(Statistic.VALUE);
        }
        return ofSwitch != null
                && listCells(ofSwitch, switches, switches.shape()).equals(listCells(ofSlab, slab, switches.shape()));
    }

    /** The axes of a term of the prior along the dimensions of the switches. The sum over a site's cells comes last. */
    private List<Axis> findSwitchAxes(Term term) {
        return switches.shape().dims().stream()
                .flatMap(dim -> term.monomial().summed().stream()
                        .filter(axis -> axis.dim().equals(dim))
                        .reduce((earlier, later) -> later)
                        .stream())
                .toList();
    }

    /** The axes along {@code dims} of the one or two cells that a statistic multiplies. */
    private static Set<List<Axis>> listCells(Use use, Node node, Shape dims) {
        List<List<Axis>> byDim =
                dims.dims().stream().map(dim -> use.listAxes(node, dim)).toList();
        return IntStream.range(0, use.is(Statistic.SQUARE) ? 2 : 1)
                .mapToObj(side -> byDim.stream().map(axes -> axes.get(side)).toList())
                .collect(Collectors.toSet());
    }

    private Elbo merge() {
        List<Node> nodes = new ArrayList<>(elbo.nodes());
        Node effect = new Node(
                nodes.size(),
                switches.name() + " * " + slab.name(),
                new SpikeAndSlabFamily(switches.id(), slab.id()),
                slab.plates(),
                slab.block(),
                slab.multiplicity());
        nodes.add(effect);
        for (Node node : List.of(switches, slab)) {
            nodes.set(
                    node.id(),
                    new Node(node.id(), node.name(), node.family(), node.shape(), Shape.SCALAR, node.multiplicity()));
        }
        return new Elbo(
                nodes, elbo.terms().stream().map(term -> rewrite(term, effect)).toList());
    }

    private Term rewrite(Term term, Node effect) {
        List<Use> uses = new ArrayList<>(term.uses());
        if (isPrior(term)) {
            uses.replaceAll(use -> use.node() == slab.id()
                    ? new Use(use.atom(), use.axes().subList(0, slab.shape().rank()))
                    : use);
            uses.add(new Use(new Atom.Expected(switches.id(), Statistic.VALUE), findSwitchAxes(term)));
        } else if (term.positionOf(slab.id()) >= 0) {
            uses.removeIf(use -> use.node() == switches.id());
            uses.replaceAll(use -> use.atom() instanceof Atom.Expected expected && expected.node() == slab.id()
                    ? new Use(new Atom.Expected(effect.id(), expected.statistic()), use.axes())
                    : use);
        }
        return term.with(term.monomial().with(uses));
    }
}
