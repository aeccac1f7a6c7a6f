package parallax.inference.meanfield;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import parallax.distribution.MeanAndVariance;
import parallax.distribution.Noise;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.internal.transform.Recurrences;
import parallax.inference.internal.conjugacy.LogJoint;
import parallax.inference.internal.family.GammaFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.PointEstimateFamily;
import parallax.inference.internal.family.VariationalFactor;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.JointFamily;
import parallax.inference.meanfield.internal.formulation.Formulation;
import parallax.inference.meanfield.internal.formulation.SiteCoordinates;
import parallax.inference.meanfield.internal.move.AscentState;
import parallax.inference.meanfield.internal.move.FactorProduct;
import parallax.inference.meanfield.internal.structured.SpikeAndSlabFamily;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** The draws and exact moments of the sites under a fitted approximation, with any factors that were removed put back as {@link MeanFieldRun} describes. */
final class SiteMarginals {
    private final Elbo whole;
    private final Elbo elbo;
    private final List<FactorProduct> pruned;
    private final Map<String, List<Integer>> kept;
    private final VariationalPosterior approximation;
    private final Map<Integer, VariationalFactor.Marginal> marginals = new HashMap<>();
    private final Map<Expr, Expr> draws = new HashMap<>();
    private final Map<Expr, Expr> pointEstimates = new HashMap<>();
    private final Map<Expr, Posterior.Exact> moments = new HashMap<>();

    /** {@code approximation} has the rows of {@code whole}, and only the {@code kept} factors. */
    SiteMarginals(
            Trace trace,
            Formulation formulation,
            Elbo whole,
            List<FactorProduct> products,
            Map<String, List<Integer>> kept,
            VariationalPosterior approximation) {
        LogJoint joint = formulation.getJoint();
        this.whole = whole;
        this.kept = kept;
        this.approximation = approximation;
        pruned = products.stream()
                .filter(product -> kept.containsKey(product.whole().name()))
                .toList();
        elbo = AscentState.select(whole, pruned, kept);
        Map<Integer, Expr> variables = new HashMap<>();
        for (Site.Latent site : trace.sites(Site.Latent.class)) {
            variables.put(joint.nodeOf(site), site.value());
            addSite(site, whole.node(joint.nodeOf(site)), joint.originOf(site), formulation.getCoordinates(site));
        }
        List<Expr> sites = List.copyOf(draws.keySet());
        Iterator<Expr> resolved = Recurrences.resolve(sites, draws).iterator();
        sites.forEach(site -> draws.put(site, resolved.next()));
        for (Node node : whole.nodes(SpikeAndSlabFamily.class)) {
            List<Expr> pair = Elbo.getDependents(node).stream()
                    .map(id -> Objects.requireNonNull(variables.get(id)))
                    .toList();
            VariationalFactor.Marginal effect = restoreFactors(node);
            moments.put(pair.get(0).times(pair.get(1)), new Posterior.Exact(effect.mean(), effect.variance()));
        }
    }

    /** A draw of each site, by its variable. */
    Map<Expr, Expr> getDraws() {
        return draws;
    }

    /** The moments that have a closed form: those of sites, and of each switch times its slab. */
    Map<Expr, Posterior.Exact> getMoments() {
        return moments;
    }

    /** A site's draw may be in terms of other sites. */
    private void addSite(Site.Latent site, Node node, double origin, SiteCoordinates coordinates) {
        VariationalFactor.Marginal own = restoreFactors(node);
        if (site.isPointEstimate()) {
            pointEstimates.put(site.value(), own.mean().plus(origin).expand(site.shape()));
        }
        Expr isKept = scatter(Expr.of(1), node);
        Expr removedDraw = Expr.of(node.family() instanceof GammaFamily ? MeanFieldRun.PRECISION_OF_REMOVED : 0);
        Optional<MeanAndVariance> ofRemoved = Optional.of(new MeanAndVariance(removedDraw, Expr.of(0)));
        if (!isKept.isAll(1) && followsPrior(site, node)) {
            removedDraw = site.distribution().draw(Noise.of(site.name() + " removed", site.shape()));
            ofRemoved = site.distribution()
                    .meanAndVariance()
                    .map(prior -> new MeanAndVariance(
                            Graphs.substitute(prior.mean(), pointEstimates),
                            Graphs.substitute(prior.variance(), pointEstimates)))
                    .filter(prior ->
                            prior.mean().isConstant() && prior.variance().isConstant());
        }
        Expr keptDraw = Graphs.substitute(
                coordinates.value(), Map.of(coordinates.variable(), own.draw().expand(site.shape())));
        draws.put(
                site.value(),
                Expr.where(isKept, keptDraw, removedDraw).plus(origin).expand(site.shape()));
        ofRemoved.ifPresent(removed -> coordinates
                .computeMoments(own.mean(), own.variance())
                .ifPresent(ofKept -> moments.put(
                        site.value(),
                        new Posterior.Exact(
                                Expr.where(isKept, ofKept.mean(), removed.mean())
                                        .plus(origin),
                                Expr.where(isKept, ofKept.variance(), removed.variance())))));
    }

    /** In a removed factor, the precisions are infinite, and the loadings, the switches and whatever those precisions scale are zero. */
    private boolean followsPrior(Site.Latent site, Node node) {
        Node owner = whole.getOwner(node);
        return site.distribution().isNormalised()
                && !(node.family() instanceof GammaFamily)
                && !(owner.family() instanceof SpikeAndSlabFamily)
                && pruned.stream()
                        .noneMatch(product -> product.listMembers().contains(owner.id())
                                && !(product.modes().get(0).contains(owner.id())
                                        && product.findRelevances(List.of(owner.id()), whole)
                                                .isEmpty()));
    }

    /** The marginal of a node, with zeros in the factors that were removed. */
    private VariationalFactor.Marginal restoreFactors(Node node) {
        if (scatter(Expr.of(1), node).isAll(0)) {
            return new VariationalFactor.Marginal(Expr.of(0), Expr.of(0), Expr.of(0));
        }
        VariationalFactor.Marginal own = getMarginal(node.id());
        return new VariationalFactor.Marginal(
                scatter(own.draw(), node), scatter(own.mean(), node), scatter(own.variance(), node));
    }

    /** Computed once, so that a node whose draws depend on another's sees the same ones. */
    private VariationalFactor.Marginal getMarginal(int id) {
        VariationalFactor.Marginal marginal = marginals.get(id);
        if (marginal == null) {
            marginal = computeMarginal(id);
            marginals.put(id, marginal);
        }
        return marginal;
    }

    private VariationalFactor.Marginal computeMarginal(int id) {
        Node node = elbo.node(id);
        Node owner = elbo.getOwner(node);
        Noise noise = Noise.of(node.name() + " approximation", node.shape());
        Optional<VariationalFactor.Marginal> joint = owner.family() instanceof JointFamily family
                ? family.findMarginal(id, owner, approximation, noise, this::getMarginal)
                : Optional.empty();
        return joint.orElseGet(() -> approximation.get(id).marginal(noise));
    }

    /** A value over the kept factors of a node, at their indices among all factors. A point estimate has them all. */
    private Expr scatter(Expr value, Node node) {
        if (node.family() instanceof PointEstimateFamily) {
            return value;
        }
        Expr scattered = value;
        for (Dim factor : node.shape()) {
            List<Integer> indices = kept.get(factor.name());
            if (indices != null && indices.isEmpty()) {
                return Expr.of(0);
            } else if (indices != null) {
                Dim fewer = Dim.of(factor.name(), indices.size());
                Dim spare = fewer.named(factor.name() + " kept");
                scattered = scattered
                        .expand(Shape.of(fewer))
                        .rename(fewer, spare)
                        .sumByGroup(factor, Expr.of(AscentState.positions(indices), spare));
            }
        }
        return scattered;
    }
}
