package parallax.inference.gibbs.internal;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import parallax.distribution.Noise;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.graph.LinearAlgebra;
import parallax.graph.Reduce;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.model.Site;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Draws switches with the normal slab that they multiply integrated out, and then the slab.
 *
 * <p>An excluded cell of the slab affects nothing but its own prior, so it stays integrated out in every other update too: the state holds 0
 * there, and the posterior draws it from the prior on demand.
 */
record SpikeAndSlabUpdate(Node switches, Node slab, Site.Latent slabSite, Normal prior, double overrelaxation)
        implements Update {
    /** The update of these nodes, if the slab is only ever multiplied by the switches, and those interact only through it. */
    static Optional<SpikeAndSlabUpdate> find(ConditionalModel model, Node switches, Node slab) {
        Site.Latent site = model.getSite(slab);
        if (!(site.distribution() instanceof Normal prior)
                || !site.scale().isAll(1)
                || !slab.shape().containsAll(switches.shape())
                || !switches.shape().containsAll(slab.block())) {
            return Optional.empty();
        }
        SpikeAndSlabUpdate update = new SpikeAndSlabUpdate(switches, slab, site, prior, 0);
        boolean isSwitched =
                model.findTerms(slab).stream().anyMatch(term -> !term.site().equals(site));
        return isSwitched && model.terms().stream().allMatch(update::isPaired) ? Optional.of(update) : Optional.empty();
    }

    SpikeAndSlabUpdate withOverrelaxation(double correlation) {
        return new SpikeAndSlabUpdate(switches, slab, slabSite, prior, correlation);
    }

    private boolean isPaired(Term term) {
        List<Use> switchUses = term.findUses(switches);
        if (term.site().equals(slabSite)) {
            return switchUses.isEmpty();
        }
        Set<Use> expected = term.findUses(slab).stream()
                .map(use -> createSwitchUse(Term.mapAxes(use, slab.shape())))
                .collect(Collectors.toSet());
        return expected.isEmpty() ? switchUses.size() < 2 : expected.equals(Set.copyOf(switchUses));
    }

    private Use createSwitchUse(Map<Dim, Axis> axes) {
        return new Use(
                new Atom.Expected(switches.id(), Statistic.VALUE),
                switches.shape().dims().stream().map(axes::get).toList());
    }

    /** The model in which the slab's node is 0 where it is excluded, and has no prior there. */
    ConditionalModel integrateExcludedCells(ConditionalModel model) {
        return model.with(
                model.nodes(),
                model.terms().stream().map(this::integrateExcludedCells).toList());
    }

    private Term integrateExcludedCells(Term term) {
        if (!term.findUses(slab).isEmpty()) {
            return new Term(term.site(), term.omit(term.findUses(switches)));
        } else if (!term.site().equals(slabSite)) {
            return term;
        }
        // A site's density is summed along its own dimensions last.
        List<Axis> summed = term.monomial().summed();
        Map<Dim, Axis> axes = new HashMap<>();
        summed.subList(summed.size() - slab.shape().rank(), summed.size()).forEach(axis -> axes.put(axis.dim(), axis));
        return term.with(Monomial.joined(term.uses(), List.of(createSwitchUse(axes))));
    }

    @Override
    public void apply(SweepState state) {
        List<Term> terms = state.getModel().terms().stream()
                .filter(term -> !term.site().equals(slabSite))
                .toList();
        NodeVector vector = NodeVector.of(slab, slab.plates());
        Shape group = slab.shape().without(switches.shape());
        Expr precision = state.evaluate(prior.precision());
        Expr mean = state.evaluate(prior.mean());
        Expr logNormaliser =
                precision.log().minus(precision.times(mean.square())).times(0.5);
        Shape batch = slab.plates().without(group);
        Expr logOdds = state.computeMessage(terms, switches, Statistic.VALUE).plus(Reduce.total(logNormaliser, group));
        Expr matrices = vector.computePrecision(state, terms)
                .plus(LinearAlgebra.diagonalMatrix(vector.flatten(precision), vector.dim()));
        InclusionScan scan = new InclusionScan(
                batch, group, vector.dim(), matrices.shape().sharedWith(batch).isScalar(), overrelaxation);
        Expr[] inputs = {
            vector.flatten(state.getValue(switches)),
            vector.flatten(logOdds),
            matrices,
            vector.computeLinearPart(state, terms).plus(vector.flatten(precision.times(mean))),
            vector.flatten(state.getValue(slab)),
            Noise.of(slab.name() + " conditional", Shape.SCALAR).uniform()
        };
        Arrays.setAll(inputs, index -> inputs[index].expand(scan.inputs().get(index)));
        Expr draws = vector.unflatten(scan.apply(inputs));
        state.setValue(
                switches,
                Indexing.take(draws.at(InclusionScan.PART, 0), group, Collections.nCopies(group.rank(), Expr.of(0))));
        state.setValue(slab, draws.at(InclusionScan.PART, 1));
    }

    @Override
    public String describe() {
        return "\"" + switches.name() + "\" with its slab \"" + slab.name() + "\" integrated out, and then the slab";
    }
}
