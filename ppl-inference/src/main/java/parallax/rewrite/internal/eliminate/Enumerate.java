package parallax.rewrite.internal.eliminate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.density.FactorGraph;
import parallax.distribution.Categorical;
import parallax.distribution.Integers;
import parallax.distribution.Noise;
import parallax.distribution.internal.series.MissingCells;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.Leaf;
import parallax.graph.Reduce;
import parallax.model.Site;
import parallax.rewrite.Rewrite;
import parallax.rewrite.internal.analysis.FrequencyWeight;
import parallax.rewrite.internal.analysis.RewriteLog;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** See {@link Rewrite#ENUMERATE}. Sites are summed out one at a time: each cell on its own, or along a {@link DiscreteChain}. */
public record Enumerate(FactorGraph joint, RewriteLog log) {
    static final double MAX_CELLS = 1e8;
    private static final int MAX_JOINT_OUTCOMES = 1024;
    private static final String NOT_FINITE = "it does not range over one fixed, finite set of numbers";

    /** The {@code count} whole numbers from {@code smallest} on that each cell of a site ranges over. */
    record Range(int smallest, int count) {
        /** The value of each {@code tied} cell in each outcome: digits of the outcome's index, from the one of weight {@code stride} on. */
        Expr listDigits(Dim outcome, Shape tied, int stride) {
            if (tied.isScalar() && outcome.size() == count) {
                return Indexing.ramp(smallest, 1, outcome);
            }
            return Expr.of(Tensor.generate(
                    Shape.of(outcome).with(tied),
                    cell -> smallest
                            + cell / tied.size() / stride / (int) Math.pow(count, cell % tied.size()) % count));
        }
    }

    /** Sums out every discrete site, or refuses the model. */
    public void applyToAll() {
        for (Site.Latent site : getEliminationOrder()) {
            try {
                if (!joint.restorers().containsKey(site.value())) {
                    sumOutCellsOrChain(site);
                }
            } catch (RewriteNotApplicableException notApplicable) {
                String remedy = site.distribution() instanceof MissingCells
                        ? "It holds missing data that a scan feeds forward. Fit a series without missing cells, and forecast later steps with predict."
                        : "Write its marginal as a factor, or fit a conjugate model with Gibbs or MeanField.";
                throw new BadInputException(
                        "Site \"" + site.name() + "\" is discrete and cannot be summed out, because "
                                + notApplicable.getReason()
                                + ". Gradient engines need that. " + remedy);
            }
        }
        log.recordNotAppliedIfEmpty("no latent is discrete");
    }

    private void sumOutCellsOrChain(Site.Latent site) throws RewriteNotApplicableException {
        Optional<DiscreteChain> chain = findChain(site);
        if (chain.isPresent()) {
            chain.get().sumOut(log);
        } else {
            sumOut(site, Shape.SCALAR);
        }
    }

    /**
     * The Markov chain that a site is part of; empty if its cells are independent, or tied together otherwise. The chain's
     * neighbours whose cells are independent are summed out first, so that they do not multiply its states.
     */
    public Optional<DiscreteChain> findChain(Site.Latent site) throws RewriteNotApplicableException {
        Optional<Dim> time = canSumOut(site) ? Optional.empty() : DiscreteChain.findTime(joint, site);
        if (time.isEmpty()) {
            return Optional.empty();
        }
        List<Site.Latent> coupled = DiscreteChain.findCoupledSites(joint, site, time.get());
        for (Site.Latent other : getEliminationOrder()) {
            if (coupled.contains(other) && canSumOut(other)) {
                sumOut(other, Shape.SCALAR);
            }
        }
        return Optional.of(new DiscreteChain(joint, site, time.get()));
    }

    /** The finest first, and the latest among equals, so that each sum leaves a term that the next can take apart. */
    public List<Site.Latent> getEliminationOrder() {
        List<Site.Latent> sites = new ArrayList<>(joint.discreteSites());
        Collections.reverse(sites);
        sites.sort(Comparator.comparingInt(site -> -site.shape().rank()));
        return sites;
    }

    /** Whether the site can be summed out cell by cell, from the density as it is. */
    public boolean canSumOut(Site.Latent site) {
        try {
            listOutcomes(site, Shape.SCALAR);
            return true;
        } catch (RewriteNotApplicableException notApplicable) {
            return false;
        }
    }

    /** The dimensions of the site along which some operation in the density ties its cells together. */
    public Shape findTiedDims(Site.Latent site) {
        return Graphs.findTiedDims(getDensities(site), site.value());
    }

    private List<Expr> getDensities(Site.Latent site) {
        return joint.termsUsing(site).stream().map(FactorGraph.Term::logDensity).toList();
    }

    /** Every combination of the site's values along the {@code tied} dimensions, with a first dimension that enumerates them. */
    private Expr listOutcomes(Site.Latent site, Shape tied) throws RewriteNotApplicableException {
        Range range = findRange(joint, site);
        if (!tied.containsAll(site.distribution().eventShape())) {
            throw new RewriteNotApplicableException("its " + site.distribution().name() + " ties its cells together");
        }
        double outcomeCount = Math.pow(range.count(), tied.cells());
        if (!tied.isScalar() && outcomeCount > MAX_JOINT_OUTCOMES) {
            throw new RewriteNotApplicableException("its cells are tied together along " + tied
                    + ", and have more than " + MAX_JOINT_OUTCOMES + " combinations");
        }
        Dim outcome = Dim.of(site.name() + " outcome", (int) outcomeCount);
        requireCellwise(getDensities(site), site, site.shape().without(tied), outcome);
        return range.listDigits(outcome, tied, 1);
    }

    private static void requireCellwise(List<Expr> roots, Site.Latent site, Shape cells, Dim outcome)
            throws RewriteNotApplicableException {
        for (Expr node : Graphs.dependents(roots, Set.of(site.value()))) {
            if (!node.equals(site.value())
                    && !node.op().actsOn().sharedWith(cells).isScalar()) {
                throw new RewriteNotApplicableException(
                        "its cells are tied together by " + node.op().name());
            }
            if (node.shape().cells() * outcome.size() > MAX_CELLS) {
                throw new RewriteNotApplicableException(
                        "that would take a table of " + outcome.size() + " times " + node.shape());
            }
        }
    }

    /** The mean of a value over the outcomes of each of a site's {@code cells}, which are {@code values} with these probabilities. */
    static Expr average(Expr value, Site.Latent site, Shape cells, Expr values, Expr probabilities, Dim outcome) {
        try {
            requireCellwise(List.of(value), site, cells, outcome);
        } catch (RewriteNotApplicableException notApplicable) {
            throw new BadInputException("The expectation of " + value + " over site \"" + site.name()
                    + "\" cannot be computed, because " + notApplicable.getReason() + ".");
        }
        Expr byOutcome = Graphs.substitute(value, Map.of(site.value(), values));
        return byOutcome.equals(value)
                ? value
                : byOutcome.onlyWhere(probabilities).dot(probabilities, outcome);
    }

    /**
     * Sums out one site, jointly along the {@code tied} dimensions and cell by cell along its others.
     *
     * @return the expectation over the site, given the other sites, of a value that ties no more of its cells
     */
    public UnaryOperator<Expr> sumOut(Site.Latent site, Shape tied) throws RewriteNotApplicableException {
        Expr values = listOutcomes(site, tied);
        Dim outcome = values.shape().get(0);
        Shape cells = site.shape().without(tied);
        List<FactorGraph.Term> terms = joint.termsUsing(site);
        List<Expr> densities = getDensities(site);
        Iterator<Expr> byOutcome =
                Graphs.substitute(densities, Map.of(site.value(), values)).iterator();
        Expr logits = Expr.fill(0, Shape.of(outcome));
        for (Expr density : densities) {
            logits = logits.plus(Reduce.total(byOutcome.next(), density.shape().without(cells)));
        }
        FrequencyWeight weight = FrequencyWeight.of(site, terms);
        logits = weight.divide(logits);
        joint.replace(terms, weight.multiply(logits.logSumExp(outcome)).expand(cells));
        Expr drawn = Categorical.logits(logits, outcome).draw(Noise.of(site.name() + " given the data", cells));
        joint.remove(site, values.take(outcome, drawn));
        log.recordApplied("summed \"" + site.name() + "\" over its " + outcome.size() + " values");
        Expr probabilities = logits.softmax(outcome);
        return value -> average(value, site, cells, values, probabilities, outcome);
    }

    static Range findRange(FactorGraph joint, Site.Latent site) throws RewriteNotApplicableException {
        if (joint.boundsAnother(site)) {
            throw new RewriteNotApplicableException("it bounds another site");
        } else if (site.distribution().support() instanceof Integers range) {
            int smallest = (int) known(range.smallest());
            return new Range(smallest, (int) known(range.largest()) - smallest + 1);
        }
        throw new RewriteNotApplicableException(NOT_FINITE);
    }

    private static double known(@Nullable Expr bound) throws RewriteNotApplicableException {
        if (bound != null && bound.op() instanceof Leaf.Fill fill && Math.abs(fill.value()) < MAX_CELLS) {
            return fill.value();
        }
        throw new RewriteNotApplicableException(NOT_FINITE);
    }
}
