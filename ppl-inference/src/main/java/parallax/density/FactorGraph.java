package parallax.density;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Tensor;

/** A model's joint density while rewrites work on it: the unknowns that are left, and the terms that score them. */
public final class FactorGraph {
    /**
     * A part of the log density. It equals only itself.
     */
    public static final class Term {
        private final List<Site> sites;
        private final Expr logDensity;

        private Term(List<Site> sites, Expr logDensity) {
            this.sites = List.copyOf(sites);
            this.logDensity = logDensity;
        }

        /** The sites whose densities the term stands for. */
        public List<Site> sites() {
            return sites;
        }

        /** Values whose sum is the term, in terms of the latent sites' variables. */
        public Expr logDensity() {
            return logDensity;
        }

        /** The names of the sites, quoted for a message. */
        @Override
        public String toString() {
            return quoteNames(sites);
        }
    }

    private final Trace trace;
    private final Map<String, UnconstrainedParameter> unknowns = new LinkedHashMap<>();
    private final Map<String, Site.Latent> discrete = new LinkedHashMap<>();
    private final Set<Term> terms = new LinkedHashSet<>();
    private final Map<Expr, Expr> restorers = new HashMap<>();
    private final Set<Expr> removed = new HashSet<>();
    private final Map<Expr, List<Expr>> consumers = new HashMap<>();
    private final Map<Expr, List<Term>> termsAt = new HashMap<>();
    private final Set<Expr> inBounds;
    private final Set<String> kept = new HashSet<>();
    private boolean repeated;

    /** The density as the model states it. */
    public FactorGraph(Trace trace) {
        this.trace = trace;
        for (Site site : trace.sites()) {
            if (site instanceof Site.Latent latent) {
                if (latent.distribution().support() instanceof Support.Continuous support) {
                    unknowns.put(site.name(), UnconstrainedParameter.of(latent, support));
                } else {
                    discrete.put(site.name(), latent);
                }
            }
            if (!(site instanceof Site.Deterministic)) {
                add(List.of(site), site.logDensity());
            }
        }
        inBounds = Graphs.variables(
                unknowns.values().stream().map(UnconstrainedParameter::value).toList());
        // What all rows share cannot be integrated out of the few that stand for them, nor of residuals.
        Stream.concat(trace.standIns().keySet().stream(), trace.residualFractions().keySet().stream())
                .forEach(row -> trace.sites().stream()
                        .filter(site -> !site.shape().contains(row))
                        .map(Site::name)
                        .forEach(kept::add));
    }

    private FactorGraph(FactorGraph other) {
        trace = other.trace;
        inBounds = other.inBounds;
        repeated = other.repeated;
        unknowns.putAll(other.unknowns);
        discrete.putAll(other.discrete);
        restorers.putAll(other.restorers);
        removed.addAll(other.removed);
        kept.addAll(other.kept);
        other.terms.forEach(this::add);
    }

    /** The same density and terms, such that rewriting one leaves the other as it is. */
    public FactorGraph copy() {
        return new FactorGraph(this);
    }

    /** The sites' names, quoted for a message. */
    public static String quoteNames(Collection<? extends Site> sites) {
        return sites.stream().map(site -> '"' + site.name() + '"').collect(Collectors.joining(", "));
    }

    /** The model's trace. */
    public Trace trace() {
        return trace;
    }

    /** The continuous latent sites that are left. */
    public List<UnconstrainedParameter> unknowns() {
        return List.copyOf(unknowns.values());
    }

    /** The discrete latent sites that are left. */
    public List<Site.Latent> discreteSites() {
        return List.copyOf(discrete.values());
    }

    /** The terms that are left. */
    public List<Term> terms() {
        return List.copyOf(terms);
    }

    /** Whether a term has not been replaced. */
    public boolean has(Term term) {
        return terms.contains(term);
    }

    /** Whether some data is a variable, for each batch of rows to fill. Such a density cannot be evaluated alone. */
    public boolean hasUnboundData() {
        Set<Expr> variables =
                Graphs.variables(terms.stream().map(Term::logDensity).toList());
        trace.sites(Site.Latent.class).forEach(site -> variables.remove(site.value()));
        unknowns.values().forEach(unknown -> variables.remove(unknown.coordinates()));
        return !variables.isEmpty();
    }

    /** Refuses a model with a {@code param} on behalf of an engine that integrates over every unknown. */
    public void requirePriors(String engine) {
        for (UnconstrainedParameter unknown : unknowns.values()) {
            if (unknown.site().isPointEstimate()) {
                throw new BadInputException(
                        "Site \"" + unknown.site().name() + "\" is a point estimate, which " + engine
                                + " cannot optimise."
                                + " Fit with `Svi`. Or give it a prior, with m.sample in place of m.param. Or fix its value in the `Model` with intervene.");
            }
        }
    }

    /** Asks the rewrites not to integrate a site out. */
    public void keep(String name) {
        kept.add(name);
    }

    /** Whether a site must not be integrated out. */
    public boolean keeps(Site.Latent site) {
        return kept.contains(site.name());
    }

    /** Whether the bounds of another site depend on this one. */
    public boolean boundsAnother(Site.Latent site) {
        return inBounds.contains(site.value());
    }

    /** The terms that depend on a latent site, its own prior included. */
    public List<Term> termsUsing(Site.Latent site) {
        Set<Term> found = new LinkedHashSet<>();
        Set<Expr> seen = new HashSet<>(List.of(site.value()));
        Queue<Expr> pending = new ArrayDeque<>(seen);
        while (!pending.isEmpty()) {
            Expr node = pending.remove();
            found.addAll(termsAt.getOrDefault(node, List.of()));
            for (Expr consumer : consumers.getOrDefault(node, List.of())) {
                if (seen.add(consumer)) {
                    pending.add(consumer);
                }
            }
        }
        found.retainAll(terms);
        return List.copyOf(found);
    }

    /** Puts one term in place of several, and returns it. */
    public Term replace(Collection<Term> old, Expr logDensity) {
        Set<Site> sites = new LinkedHashSet<>();
        for (Term term : old) {
            terms.remove(term);
            sites.addAll(term.sites());
        }
        return add(List.copyOf(sites), logDensity);
    }

    /** Makes the {@linkplain Trace#standIns pseudo-rows} count for all the rows, once their own latents are gone. */
    public void weightPseudoRows() {
        if (repeated) {
            return;
        }
        repeated = true;
        trace.standIns().forEach((row, total) -> {
            for (UnconstrainedParameter unknown : unknowns()) {
                if (unknown.site().shape().contains(row)) {
                    throw new BadInputException(
                            "Site \"" + unknown.site().name() + "\" was not integrated out, and the rows that it"
                                    + " belongs to are known only by their moments. Leave the collapse rewrite on, or observe the rows.");
                }
            }
            for (Term term : terms()) {
                if (term.sites.stream().anyMatch(site -> site.shape().contains(row))) {
                    replace(List.of(term), term.logDensity.times(total / row.size()));
                }
            }
        });
    }

    /** Takes a site out of the unknowns. {@code conditional} draws it afterwards, given the other sites' variables. */
    public void remove(Site.Latent site, Expr conditional) {
        unknowns.remove(site.name());
        discrete.remove(site.name());
        restorers.put(site.value(), conditional);
        removed.add(site.value());
    }

    /** Reaches a site in another way, or starts it elsewhere. */
    public void update(UnconstrainedParameter unknown) {
        unknowns.replace(unknown.site().name(), unknown);
    }

    /** Puts a site's coordinates after those of all the others. */
    public void moveToEnd(UnconstrainedParameter unknown) {
        unknowns.remove(unknown.site().name());
        unknowns.put(unknown.site().name(), unknown);
    }

    /** Reports {@code value}, which is in terms of coordinates, in place of the value that the density sees. */
    public void restoreAs(Site.Latent site, Expr value) {
        restorers.put(site.value(), value);
    }

    /** Whether a site is reported as something other than the value that the density sees. */
    public boolean isRestored(Site.Latent site) {
        return restorers.containsKey(site.value());
    }

    /** Values in terms of the unknowns' coordinates, as the density sees them. */
    public List<Expr> inCoordinates(List<Expr> values) {
        return Graphs.resolve(values, definitions());
    }

    /** Starts a site at a known value, without any spread. */
    public void startAt(String name, Tensor value, Map<Expr, Expr> otherStarts) {
        UnconstrainedParameter unknown = unknowns.get(trace.site(name).name());
        if (unknown != null && unknown.site().distribution().support() instanceof Support.Continuous support) {
            Expr known = Expr.of(value.arranged(unknown.site().shape()));
            Expr centre = Graphs.substitute(support.unconstrain(known), otherStarts);
            if (!centre.isConstant() || centre.value().find(cell -> !Double.isFinite(cell)) >= 0) {
                throw new BadInputException("Site \"" + name + "\" cannot start at " + value + ": it must be " + support
                        + ", strictly inside, and any site in its bounds needs a start too.");
            }
            update(unknown.startingAt(UnconstrainedParameter.Start.givenAt(centre)));
        }
    }

    /** Each unknown site's variable, as the density sees it. */
    Map<Expr, Expr> definitions() {
        Map<Expr, Expr> definitions = new HashMap<>();
        unknowns.values().forEach(unknown -> definitions.put(unknown.site().value(), unknown.value()));
        return definitions;
    }

    /** What is reported in place of each removed or restored site's variable. */
    public Map<Expr, Expr> restorers() {
        return Collections.unmodifiableMap(restorers);
    }

    Set<Expr> removed() {
        return removed;
    }

    private Term add(List<Site> sites, Expr logDensity) {
        return add(new Term(sites, logDensity));
    }

    private Term add(Term term) {
        Expr logDensity = term.logDensity;
        terms.add(term);
        termsAt.computeIfAbsent(logDensity, root -> new ArrayList<>()).add(term);
        Deque<Expr> pending = new ArrayDeque<>();
        if (consumers.putIfAbsent(logDensity, new ArrayList<>()) == null) {
            pending.push(logDensity);
        }
        while (!pending.isEmpty()) {
            Expr node = pending.pop();
            for (Expr arg : node.args()) {
                if (!consumers.containsKey(arg)) {
                    pending.push(arg);
                }
                consumers.computeIfAbsent(arg, first -> new ArrayList<>()).add(node);
            }
        }
        return term;
    }
}
