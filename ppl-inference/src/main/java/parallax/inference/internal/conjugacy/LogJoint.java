package parallax.inference.internal.conjugacy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import parallax.distribution.Categorical;
import parallax.distribution.Distribution;
import parallax.distribution.Mixture;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Leaf;
import parallax.graph.internal.transform.Speculation;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.family.BernoulliFamily;
import parallax.inference.internal.family.CategoricalFamily;
import parallax.inference.internal.family.Family;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.PointEstimateFamily;
import parallax.inference.internal.family.Statistic;
import parallax.internal.structure.AffineForm;
import parallax.internal.structure.ModelStructure;
import parallax.internal.structure.UnsupportedModelException;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Reads a trace as nodes and monomials, or refuses it with the site that is not conjugate. */
public final class LogJoint {
    /** Stands in for the log of an impossible outcome, since 0 times minus infinity is not 0. */
    public static final double LOG_OF_ZERO = -1e100;

    /**
     * A squared residual is multiplied out, and its parts cancel. This share of the squared data is added to it, so that
     * rounding never leaves it negative.
     */
    public static final double ROUNDING = 1e-12;

    /** An intercept is measured from the mean of data that lies this many ranges from zero, so that rounding error stays below the noise. */
    private static final double FAR = 100;

    private final ModelStructure structure;
    private final Trace trace;
    private final List<Node> nodes = new ArrayList<>();
    private final Map<Expr, Node> byVariable = new HashMap<>();
    private final Map<Expr, Double> origins = new HashMap<>();
    private final Map<Site, List<Monomial>> densities = new LinkedHashMap<>();

    /** The order of each node's axes in a polynomial, which is that from before any coupling. */
    private final List<Shape> declared = new ArrayList<>();

    private final FamilySelector families;
    private final ParametricAtoms parametric;

    /** Null unless the analysis is {@linkplain #conditionOn conditional}. */
    private final @Nullable Set<Site.Latent> conditioned;

    private final Substitutions substitutions;

    public LogJoint(ModelStructure structure) {
        this(structure, Substitutions.NONE);
    }

    public LogJoint(ModelStructure structure, Substitutions substitutions) {
        this(structure, null, substitutions);
    }

    /**
     * The exact analysis of the other latents given some continuous ones, which must include those in any site's bounds. Functions of
     * the given ones stay {@link Atom.Parametric}, and so does a whole density that depends on nothing else.
     *
     * @throws NonConjugateSiteException for the first site whose density is not conjugate
     */
    public static LogJoint conditionOn(ModelStructure structure, Set<Site.Latent> sites) {
        return new LogJoint(structure, sites, Substitutions.NONE);
    }

    private LogJoint(ModelStructure structure, @Nullable Set<Site.Latent> conditioned, Substitutions substitutions) {
        this.substitutions = substitutions;
        this.structure = structure;
        this.conditioned = conditioned;
        trace = structure.trace();
        families = new FamilySelector(trace);
        parametric =
                new ParametricAtoms(trace, conditioned == null ? Site.Latent::isPointEstimate : conditioned::contains);
        trace.sites(Site.Observed.class).forEach(this::findOrigin);
        for (Substitutions.Variable variable : substitutions.variables()) {
            Shape plates = variable.value().shape().without(variable.block());
            byVariable.put(variable.value(), add(variable.name(), variable.family(), plates, variable.block(), 1));
        }
        // The density of a site in other coordinates may depend on later sites.
        List<Site> sites = new ArrayList<>(trace.sites());
        sites.sort(Comparator.comparing(substitutions.coordinates()::containsKey));
        for (Site site : sites) {
            try {
                densities.put(
                        site,
                        logDensity(site).plus(expandAddedTerms(site)).monomials().stream()
                                .map(this::pairSelectors)
                                .map(this::mergeValueAndLog)
                                .toList());
                densities.get(site).forEach(this::couple);
            } catch (NotConjugateException refusal) {
                if (conditioned != null) {
                    throw new NonConjugateSiteException(site, refusal);
                }
                String reason = site instanceof Site.Latent latent
                                && latent.scale().isAll(1)
                                && trace.parents(site).isEmpty()
                        ? FamilySelector.describeNonConjugatePrior(latent.distribution())
                        : refusal.getMessage();
                throw new UnsupportedModelException(
                        "No closed-form update for \"" + site.name() + "\": " + reason
                                + ". Fit with `Svi` or `Nuts`. Or give the `Model` conjugate priors.",
                        refusal);
            }
        }
        densities.replaceAll((site, monomials) -> monomials.stream()
                .map(this::stored)
                .map(monomial -> conditioned == null ? parametric.merge(monomial, site, nodes.size()) : monomial)
                .toList());
        if (conditioned == null) {
            addPointEstimateNodes();
        }
    }

    /** They follow all other nodes. Each site has one of its own, which no term uses, to report its value. */
    private void addPointEstimateNodes() {
        Map<Expr, Integer> ids = new HashMap<>();
        parametric
                .getSites()
                .forEach(site -> ids.put(
                        site.value(),
                        nodes.size() + parametric.register(site.value().minus(originOf(site)))));
        if (!ids.isEmpty()) {
            Family family = new PointEstimateFamily(parametric.getSites(), parametric.getFunctions());
            parametric
                    .getFunctions()
                    .forEach(function -> add(function.toString(), family, function.shape(), Shape.SCALAR, 1));
            ids.forEach((variable, id) -> byVariable.put(variable, nodes.get(id)));
        }
    }

    /** The log density without its branches for extreme values. */
    public static Expr createLogDensity(Distribution distribution, Expr x) {
        return Speculation.of(List.of(distribution.exponentialFamilyLogDensity(x)))
                .roots()
                .get(0);
    }

    public List<Node> nodes() {
        return List.copyOf(nodes);
    }

    /** The monomials of each site's log density. Each is summed along all of its axes, and has one statistic of a node at most. */
    public Map<Site, List<Monomial>> densities() {
        return Collections.unmodifiableMap(densities);
    }

    public int nodeOf(Site.Latent site) {
        return nodeOf(substitutions.coordinates().getOrDefault(site, site.value()));
    }

    public int nodeOf(Expr variable) {
        return Objects.requireNonNull(byVariable.get(variable)).id();
    }

    /** What a site's node measures it from. */
    public double originOf(Site.Latent site) {
        return origins.getOrDefault(site.value(), 0.0);
    }

    private Polynomial logDensity(Site site) {
        if (conditioned != null
                && !(site instanceof Site.Deterministic)
                && dependsOnConditionedAlone(site, conditioned)) {
            Expr density = site.logDensity();
            return Polynomial.of(new Atom.Parametric(density), density.shape()).sum(density.shape());
        }
        if (site instanceof Site.Latent latent
                && (conditioned == null || !conditioned.contains(latent))
                && !substitutions.coordinates().containsKey(site)) {
            if (latent.isPointEstimate()) {
                return Polynomial.ZERO;
            }
            Distribution prior = latent.distribution();
            Shape block = prior instanceof Categorical outcomes ? Shape.of(outcomes.category()) : prior.eventShape();
            Family family = families.selectFamily(prior, site.value());
            double copies = countCopies(latent);
            byVariable.put(
                    site.value(), add(site.name(), family, site.shape().without(prior.eventShape()), block, copies));
            if (copies != 1 && !substitutions.replaced().contains(site)) {
                return expand(new Site.Latent(site.name(), site.shape(), site.value(), prior, Expr.of(1)))
                        .times(copies);
            }
        }
        if (substitutions.replaced().contains(site)) {
            return Polynomial.ZERO;
        } else if (site instanceof Site.Random random) {
            return expand(random);
        }
        Expansion expansion = new Expansion(byVariable, origins, parametric, Expr.of(1), 0);
        return site instanceof Site.Factor
                ? expansion.sum(expansion.value(substitutions.rewrite().apply(site.value())), site.shape())
                : Polynomial.ZERO;
    }

    private Polynomial expandAddedTerms(Site site) {
        Expr present = site instanceof Site.Observed observed ? observed.present() : Expr.of(1);
        Expansion expansion = new Expansion(byVariable, origins, parametric, present, 0);
        return substitutions.addedTerms().getOrDefault(site, List.of()).stream()
                .map(term -> expansion.sum(expansion.value(term), term.shape()))
                .reduce(Polynomial.ZERO, Polynomial::plus);
    }

    private boolean dependsOnConditionedAlone(Site site, Set<Site.Latent> given) {
        List<Expr> inputs = new ArrayList<>(List.of(site.value()));
        if (site instanceof Site.Random random) {
            inputs.add(ModelStructure.buildSymbolicDensity(random));
            inputs.add(random.scale());
            inputs.add(site instanceof Site.Observed observed ? observed.present() : Expr.of(1));
        }
        Set<Expr> variables = Graphs.variables(inputs);
        List<Site.Latent> others = trace.sites(Site.Latent.class).stream()
                .filter(latent -> variables.contains(latent.value()) && !given.contains(latent))
                .toList();
        if (others.stream().anyMatch(latent -> !latent.equals(site) && !byVariable.containsKey(latent.value()))) {
            throw new NotConjugateException("it depends on a site that is declared after it");
        }
        return others.isEmpty();
    }

    private Polynomial expand(Site.Random site) {
        double inflation = site.value().isConstant() ? ROUNDING : 0;
        return new SiteTerms(
                        site,
                        present -> new Expansion(byVariable, origins, parametric, present, inflation),
                        this::addAuxiliaryNode,
                        substitutions.rewrite())
                .expand();
    }

    /** A weight on a row's latent and on all of its data is a frequency: each copy of the row has a latent, and an entropy, of its own. */
    private double countCopies(Site.Latent latent) {
        if (latent.scale().isAll(1)) {
            return 1;
        }
        List<Site.Observed> data = trace.sites(Site.Observed.class).stream()
                .filter(site -> trace.parents(site).contains(latent))
                .toList();
        if (data.stream().anyMatch(site -> site.scale().isAll(1))
                || !structure.findLocalLatents(data).containsKey(latent.name())) {
            return 1;
        }
        double count = latent.scale().isConstant() ? latent.scale().value().cell(0) : Double.NaN;
        if (!(count > 0 && latent.scale().equalTo(count).isAll(1)) || latent.distribution() instanceof Mixture) {
            throw new NotConjugateException(
                    "its rows have frequency weights that are not one positive number, or its prior is a mixture");
        }
        return count;
    }

    private Node add(String name, Family family, Shape plates, Shape block, double multiplicity) {
        Node node = new Node(nodes.size(), name, family, plates, block, multiplicity);
        nodes.add(node);
        declared.add(node.shape());
        return node;
    }

    private Polynomial addAuxiliaryNode(String name, Family family, Shape plates, Shape block) {
        Node node = add(name, family, plates, block, 1);
        return Polynomial.of(new Atom.Expected(node.id(), Statistic.VALUE), node.shape());
    }

    private void findOrigin(Site.Observed site) {
        Optional<Expr> intercept = ModelStructure.findLocation(site).stream()
                .flatMap(location -> AffineForm.findSummands(location).entrySet().stream())
                .filter(summand -> summand.getValue() == 1 && isRealLatent(summand.getKey()))
                .map(Map.Entry::getKey)
                .findFirst();
        // Sparse data holds zeros, so it is never far from zero.
        if (intercept.isEmpty()
                || !site.value().isConstant()
                || site.value().value().findSparseCells().isPresent()) {
            return;
        }
        DoubleSummaryStatistics data = Arrays.stream(site.value().value().sharedCells())
                .filter(Double::isFinite)
                .summaryStatistics();
        if (data.getCount() > 1 && Math.abs(data.getAverage()) > FAR * (data.getMax() - data.getMin())) {
            origins.putIfAbsent(intercept.get(), data.getAverage());
        }
    }

    private boolean isRealLatent(Expr node) {
        return node.op() instanceof Leaf.Variable
                && trace.site(node.op().name()) instanceof Site.Latent latent
                && latent.distribution().support().equals(Support.real())
                && !substitutions.coordinates().containsKey(latent);
    }

    /** Indicators of one choice multiply to zero unless they agree, and a switch is its own square. */
    private Monomial pairSelectors(Monomial monomial) {
        List<Use> uses = monomial.uses();
        for (int second = 1; second < uses.size(); second++) {
            for (int first = 0; first < second; first++) {
                Use a = uses.get(first);
                Use b = uses.get(second);
                if (a.atom().equals(b.atom())) {
                    Family family = a.node() < 0 ? null : nodes.get(a.node()).family();
                    Monomial fewer = monomial.with(monomial.usesBesides(second, second));
                    int last = a.axes().size() - 1;
                    if (family instanceof BernoulliFamily && a.equals(b)) {
                        return pairSelectors(fewer);
                    } else if ((family instanceof CategoricalFamily
                                    || (a.atom() instanceof Atom.Known k && k.selects()))
                            && a.axes().subList(0, last).equals(b.axes().subList(0, last))) {
                        return pairSelectors(fewer.renaming(b.last(), a.last()));
                    }
                }
            }
        }
        return monomial;
    }

    /** A shape that is also a factor of the rate multiplies its own logarithm. */
    private Monomial mergeValueAndLog(Monomial monomial) {
        for (Use log : monomial.uses()) {
            if (log.is(Statistic.LOG) && nodes.get(log.node()).family().has(Statistic.VALUE_TIMES_LOG)) {
                int value =
                        monomial.uses().indexOf(new Use(new Atom.Expected(log.node(), Statistic.VALUE), log.axes()));
                if (value >= 0) {
                    List<Use> uses = monomial.usesBesides(value, monomial.uses().indexOf(log));
                    uses.add(new Use(new Atom.Expected(log.node(), Statistic.VALUE_TIMES_LOG), log.axes()));
                    return monomial.with(uses);
                }
            }
        }
        return monomial;
    }

    /** Cells of a node that multiply each other are dependent, so their dimensions join its block. */
    private void couple(Monomial monomial) {
        usesByNode(monomial).forEach((id, uses) -> {
            Node node = nodes.get(id);
            if (uses.size() > 2 || (uses.size() == 2 && !node.family().has(Statistic.SQUARE))) {
                throw new NotConjugateException(
                        "it multiplies \"" + node.name() + "\" by itself, which is not conjugate to its prior");
            }
            if (uses.get(0).is(Statistic.LOG_FACTORIAL)) {
                throw new NotConjugateException(
                        "it needs the log factorial of \"" + node.name() + "\", which has no closed form");
            }
            Shape order = declared.get(id);
            for (int axis = 0; uses.size() == 2 && axis < order.rank(); axis++) {
                if (!uses.get(0).axes().get(axis).equals(uses.get(1).axes().get(axis))) {
                    nodes.set(id, nodes.get(id).coupling(Shape.of(order.get(axis))));
                }
            }
        });
        if (monomial.summed().size() > Monomial.MAX_AXES) {
            throw new NotConjugateException(
                    "one of its products runs along more than " + Monomial.MAX_AXES + " dimensions");
        }
    }

    private static Map<Integer, List<Use>> usesByNode(Monomial monomial) {
        return monomial.uses().stream()
                .filter(use -> use.node() >= 0)
                .collect(Collectors.groupingBy(Use::node, TreeMap::new, Collectors.toList()));
    }

    /** The monomial with one statistic of each node, whose axes are in the node's storage order. */
    private Monomial stored(Monomial monomial) {
        List<Use> stored = new ArrayList<>(
                monomial.uses().stream().filter(use -> use.node() < 0).toList());
        usesByNode(monomial).forEach((id, uses) -> {
            Node node = nodes.get(id);
            Use first = uses.get(0);
            if (!node.family().has(Statistic.SQUARE)) {
                stored.add(first);
                return;
            }
            List<Axis> axes = axesAlong(first, node.shape());
            stored.add(
                    uses.size() == 1
                            ? new Use(first.atom(), axes)
                            : new Use(
                                    new Atom.Expected(id, Statistic.SQUARE),
                                    Monomial.joined(axes, axesAlong(uses.get(1), node.block()))));
        });
        return monomial.with(stored);
    }

    private List<Axis> axesAlong(Use use, Shape dims) {
        List<Dim> order = declared.get(use.node()).dims();
        return dims.dims().stream()
                .map(dim -> use.axes().get(order.indexOf(dim)))
                .toList();
    }
}
