package parallax.rewrite.internal.eliminate;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import parallax.density.FactorGraph;
import parallax.distribution.Markov;
import parallax.distribution.Noise;
import parallax.distribution.internal.series.MissingCells;
import parallax.distribution.internal.special.ForwardBackward;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.Reduce;
import parallax.graph.internal.transform.Selection;
import parallax.internal.structure.SiteDraws;
import parallax.model.Site;
import parallax.rewrite.internal.analysis.FrequencyWeight;
import parallax.rewrite.internal.analysis.RewriteLog;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Discrete latent sites that form a Markov chain: every term reads them at one step and the step before it. Sites that share a
 * term, and cells that a term ties together, make one joint state. The chain repeats along the remaining dimensions.
 */
public final class DiscreteChain {
    private final FactorGraph joint;
    private final Dim time;
    private final List<Site.Latent> sites;

    /** The summands of each term, which has its sums along the sites' dimensions undone. */
    private final Map<FactorGraph.Term, Expr> summands = new LinkedHashMap<>();

    private final List<Expr> lags = new ArrayList<>();
    private final Shape batch;
    private final Dim state;

    /** Each site's cells in each joint state. */
    private final Map<Expr, Expr> outcomes = new HashMap<>();

    private final FrequencyWeight weight;

    /** The chain along {@code time} that a site is part of. */
    DiscreteChain(FactorGraph joint, Site.Latent site, Dim time) throws RewriteNotApplicableException {
        this.joint = joint;
        this.time = time;
        sites = findCoupledSites(joint, site, time);
        List<Expr> values = sites.stream().map(SiteDraws::getCells).toList();
        List<FactorGraph.Term> terms = sites.stream()
                .flatMap(member -> joint.termsUsing(member).stream())
                .distinct()
                .toList();
        Set<Expr> dependents =
                findDependents(terms.stream().map(FactorGraph.Term::logDensity).toList(), values);
        for (FactorGraph.Term term : terms) {
            summands.put(term, undoSums(term.logDensity(), Expr.spanOf(values), dependents));
        }
        batch = findBatch(values);
        state = listOutcomes();
        FrequencyWeight shared = FrequencyWeight.of(site, terms);
        weight = batch.containsAll(shared.count().shape()) ? shared : new FrequencyWeight(Expr.of(1));
    }

    /** The chain that a site is part of, if it is part of one that can be summed out. */
    public static Optional<DiscreteChain> find(FactorGraph joint, Site.Latent site) {
        Optional<Dim> time = findTime(joint, site);
        try {
            return time.isEmpty() ? Optional.empty() : Optional.of(new DiscreteChain(joint, site, time.get()));
        } catch (RewriteNotApplicableException notApplicable) {
            return Optional.empty();
        }
    }

    /** The longest dimension of a site along which its terms read the previous step of a discrete site, if any. */
    static Optional<Dim> findTime(FactorGraph joint, Site.Latent site) {
        if (site.distribution() instanceof Markov chain) {
            return Optional.of(chain.time());
        }
        Set<Expr> discrete = joint.discreteSites().stream().map(Site::value).collect(Collectors.toSet());
        List<Expr> densities = joint.termsUsing(site).stream()
                .map(FactorGraph.Term::logDensity)
                .toList();
        return Graphs.dependents(densities, discrete).stream()
                .flatMap(node -> Indexing.findLagDim(node).stream())
                .filter(SiteDraws.getCells(site).shape()::contains)
                .max(Comparator.comparingInt(Dim::size));
    }

    /** The discrete sites along {@code time} that are linked to a site through terms, that site first. */
    static List<Site.Latent> findCoupledSites(FactorGraph joint, Site.Latent site, Dim time) {
        List<Site.Latent> coupled = new ArrayList<>(List.of(site));
        for (int index = 0; index < coupled.size(); index++) {
            List<FactorGraph.Term> terms = joint.termsUsing(coupled.get(index));
            for (Site.Latent other : joint.discreteSites()) {
                if (SiteDraws.getCells(other).shape().contains(time)
                        && !coupled.contains(other)
                        && !Collections.disjoint(terms, joint.termsUsing(other))) {
                    coupled.add(other);
                }
            }
        }
        return coupled;
    }

    private static Set<Expr> findDependents(Collection<Expr> roots, Collection<Expr> sources) {
        return Graphs.dependents(roots, Set.copyOf(sources));
    }

    /** A value that gives {@code node} when summed along the dimensions that it adds, which are among {@code dims}. */
    private static Expr undoSums(Expr node, Shape dims, Set<Expr> dependents) {
        Shape absent = dims.without(node.shape());
        if (absent.isScalar() || !dependents.contains(node)) {
            return node;
        } else if (node.op() instanceof Reduce reduce && reduce.kind() == Reduce.Kind.SUM) {
            return undoSums(node.arg(0), absent, dependents).sum(reduce.over().without(absent));
        } else if (node.op() instanceof Dot dot
                && !dot.over().sharedWith(absent).isScalar()) {
            return node.arg(0).times(node.arg(1)).sum(dot.over().without(absent));
        } else if (node.is(Functions.ADD) || node.is(Functions.SUBTRACT) || node.is(Functions.RESTRICT)) {
            List<Expr> parts = node.args().stream()
                    .map(arg -> undoSums(arg, absent, dependents))
                    .toList();
            Shape added = Expr.spanOf(parts).without(node.shape());
            return node.over(parts.stream()
                    .map(part -> part.dividedBy(added.without(part.shape()).cells()))
                    .toList());
        }
        boolean isScaled = node.is(Functions.MULTIPLY) || node.is(Functions.MASK) || node.is(Functions.DIVIDE);
        if (isScaled && !dependents.contains(node.arg(1))) {
            return node.over(List.of(undoSums(node.arg(0), absent, dependents), node.arg(1)));
        } else if (node.is(Functions.MULTIPLY) && !dependents.contains(node.arg(0))) {
            return node.arg(0).times(undoSums(node.arg(1), absent, dependents));
        }
        return node;
    }

    /** Collects the lags, and returns the dimensions along which the chains are independent. */
    private Shape findBatch(List<Expr> values) throws RewriteNotApplicableException {
        Shape independent =
                values.stream().map(Expr::shape).reduce(Shape::sharedWith).orElseThrow();
        for (Expr node : findDependents(summands.values(), values)) {
            if (Indexing.findLagDim(node).filter(time::equals).isPresent()) {
                lags.add(node);
            } else if (!values.contains(node)) {
                independent = independent.without(node.op().actsOn());
                if (!independent.contains(time)) {
                    throw new RewriteNotApplicableException("its steps along \"" + time.name()
                            + "\" are tied together by " + node.op().name() + ", and so form no Markov chain");
                }
            }
        }
        if (!findDependents(lags.stream().map(lag -> lag.arg(0)).toList(), lags).isEmpty()) {
            throw new RewriteNotApplicableException(
                    "a step along \"" + time.name() + "\" depends on more than the one before it");
        }
        return independent.without(time);
    }

    /** Fills {@link #outcomes} with the digits of the joint state, whose dimension it returns. */
    private Dim listOutcomes() throws RewriteNotApplicableException {
        List<Enumerate.Range> ranges = new ArrayList<>();
        double stateCount = 1;
        for (Site.Latent site : sites) {
            Enumerate.Range range = Enumerate.findRange(joint, site);
            ranges.add(range);
            stateCount *= Math.pow(range.count(), findTiedDims(site).cells());
        }
        requireMemory(stateCount);
        Dim dim = Dim.of(sites.get(0).name() + " state", (int) stateCount);
        int stride = 1;
        for (int i = 0; i < sites.size(); i++) {
            Shape tied = findTiedDims(sites.get(i));
            outcomes.put(SiteDraws.getCells(sites.get(i)), ranges.get(i).listDigits(dim, tied, stride));
            stride *= (int) Math.pow(ranges.get(i).count(), tied.cells());
        }
        return dim;
    }

    private Shape findTiedDims(Site.Latent site) {
        return SiteDraws.getCells(site).shape().without(batch).without(time);
    }

    private void requireMemory(double stateCount) throws RewriteNotApplicableException {
        Set<Expr> pairwise = findDependents(summands.values(), lags);
        double cells = batch.with(time).cells() * stateCount * stateCount;
        for (Expr node : findDependents(
                summands.values(), sites.stream().map(SiteDraws::getCells).toList())) {
            // A table of the transitions is per pair of states, unless it only passes on the previous one.
            boolean isPerPair = pairwise.contains(node) && summands.containsValue(node);
            cells = Math.max(cells, node.shape().cells() * stateCount * (isPerPair ? stateCount : 1));
        }
        if (cells > Enumerate.MAX_CELLS) {
            throw new RewriteNotApplicableException(String.format(
                    Locale.ROOT,
                    "a chain with %.3g joint states along %s would take a table of %.3g cells",
                    stateCount,
                    time,
                    cells));
        }
    }

    /** The sites whose cells make the state. */
    public List<Site.Latent> getSites() {
        return sites;
    }

    /** The terms that depend on the chain. */
    public Set<FactorGraph.Term> getTerms() {
        return summands.keySet();
    }

    /**
     * The log density of each row of some terms' data, given the other rows, if the rows are steps or whole chains.
     *
     * @param usesLaterSteps whether a step is given all others, and not only those before it
     */
    public Optional<Expr> computeLogPredictive(List<FactorGraph.Term> data, Shape rows, boolean usesLaterSteps) {
        boolean hasOtherChildren =
                getTerms().stream().anyMatch(term -> !data.contains(term) && !sites.containsAll(term.sites()));
        if (!batch.with(time).containsAll(rows)
                || sites.stream().anyMatch(site -> site.distribution() instanceof MissingCells)
                || (hasOtherChildren && !usesLaterSteps)) {
            return Optional.empty();
        }
        ForwardBackward posterior = tabulate(term -> true);
        ForwardBackward prior = tabulate(term -> !data.contains(term));
        Expr density = rows.contains(time)
                ? posterior.computeLogPredictive(prior, usesLaterSteps)
                : posterior.computeLogNormalizer().minus(prior.computeLogNormalizer());
        return Optional.of(weight.multiply(density).expand(batch));
    }

    /** Replaces the chain's terms by their marginal, and its sites by draws given the others. */
    public void sumOut(RewriteLog log) {
        ForwardBackward chain = tabulate(term -> true);
        Expr logNormalizer = hasImpossibleTransition(chain) ? chain.sumPathsInLogs() : chain.computeLogNormalizer();
        joint.replace(getTerms(), weight.multiply(logNormalizer).expand(batch));
        Expr path = chain.drawPath(Noise.of(sites.get(0).name() + " given the data", batch.with(time))
                .uniform());
        for (Site.Latent site : sites) {
            Expr cells = Objects.requireNonNull(outcomes.get(SiteDraws.getCells(site)))
                    .take(state, path);
            joint.remove(
                    site, site.distribution() instanceof MissingCells missing ? missing.selectMissing(cells) : cells);
        }
        log.recordApplied("summed " + FactorGraph.quoteNames(sites) + " along \"" + time.name()
                + "\" by the forward algorithm, over " + state.size() + " states");
    }

    /** A transition that is impossible at one point usually is at all, and then trying to rescale probabilities only wastes time. */
    private boolean hasImpossibleTransition(ForwardBackward chain) {
        Map<Expr, Expr> point = new HashMap<>();
        for (Site.Latent site : joint.trace().sites(Site.Latent.class)) {
            Expr member = site.distribution().support().withKnownBounds().anyMember();
            point.put(site.value(), member.expand(site.shape()));
        }
        Expr logTransition = Graphs.substitute(chain.logTransition(), point);
        return logTransition.isConstant() && logTransition.value().find(Double::isInfinite) >= 0;
    }

    /** The log potentials of some of the terms, by state and by pair of consecutive states. */
    private ForwardBackward tabulate(Predicate<FactorGraph.Term> isIncluded) {
        Map<Expr, Expr> atFirstStep = new HashMap<>(outcomes);
        Map<Expr, Expr> atLaterSteps = new HashMap<>(outcomes);
        Map<Expr, Expr> previousOutcomes = new HashMap<>(outcomes);
        previousOutcomes.replaceAll((cells, values) -> values.rename(state, state.twin()));
        for (Expr lag : lags) {
            atFirstStep.put(lag, Graphs.substitute(lag.arg(0), outcomes));
            Expr previous = Graphs.substitute(lag.arg(0), previousOutcomes);
            atLaterSteps.put(lag, previous.shape().contains(time) ? previous.take(time, lag.arg(1)) : previous);
        }
        Set<Expr> pairwise = findDependents(summands.values(), lags);
        Expr initial = Expr.of(0);
        Expr transition = Expr.of(0);
        Expr emission = requireObservedCells();
        for (FactorGraph.Term term : getTerms().stream().filter(isIncluded).toList()) {
            Expr summand = Objects.requireNonNull(summands.get(term));
            Shape summed = summand.shape().without(batch).without(time);
            if (pairwise.contains(summand)) {
                Expr first = Selection.take(List.of(Graphs.substitute(summand, atFirstStep)), time, Expr.of(0))
                        .get(0);
                initial = initial.plus(Reduce.total(first, summed));
                transition =
                        transition.plus(Reduce.total(dropFirstStep(Graphs.substitute(summand, atLaterSteps)), summed));
            } else {
                emission = emission.plus(Reduce.total(Graphs.substitute(summand, outcomes), summed));
            }
        }
        return new ForwardBackward(
                weight.divide(initial), weight.divide(transition), weight.divide(emission), state, time);
    }

    /** Minus infinity for each state that contradicts data, where the sites are that data's missing cells. */
    private Expr requireObservedCells() {
        Expr penalty = Expr.of(0);
        for (Site.Latent site : sites) {
            if (site.distribution() instanceof MissingCells cells) {
                Expr agrees = cells.data().equalTo(Objects.requireNonNull(outcomes.get(cells.completed())));
                penalty = penalty.plus(Functions.REQUIRE
                        .apply(agrees)
                        .onlyWhere(cells.findPresent())
                        .sum(findTiedDims(site)));
            }
        }
        return penalty;
    }

    /** The same values at all steps but the first. Where only that one differs, as in a homogeneous chain, they no longer span time. */
    private Expr dropFirstStep(Expr root) {
        Function<Expr, List<Expr>> getCellwiseInputs =
                node -> node.shape().contains(time) && !node.op().actsOn().contains(time) ? node.args() : List.of();
        Map<Expr, Expr> rebuilt = new HashMap<>();
        for (Expr node : Graphs.inOrder(List.of(root), getCellwiseInputs)) {
            List<Expr> args = Graphs.lookUp(getCellwiseInputs.apply(node), rebuilt);
            if (args.isEmpty()) {
                rebuilt.put(node, dropTimeIfUniform(node));
            } else if (node.is(Functions.MASK) && args.get(1).isConstant()) {
                // Any number but 0 is true, as in where(index(time), ...).
                rebuilt.put(
                        node,
                        args.get(0)
                                .onlyWhere(dropTimeIfUniform(args.get(1).abs().sign())));
            } else {
                rebuilt.put(node, node.over(args));
            }
        }
        return Objects.requireNonNull(rebuilt.get(root));
    }

    private Expr dropTimeIfUniform(Expr node) {
        if (!node.isConstant() || !node.shape().contains(time)) {
            return node;
        }
        Expr last = node.at(time, time.size() - 1);
        return node.equalTo(last).equalTo(0).onlyWhere(Expr.index(time)).isAll(0) ? last : node;
    }
}
