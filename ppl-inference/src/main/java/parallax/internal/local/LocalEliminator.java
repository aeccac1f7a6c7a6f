package parallax.internal.local;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Mixture;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.rewrite.Rewrite;
import parallax.rewrite.internal.analysis.FrequencyWeight;
import parallax.rewrite.internal.analysis.RewriteLog;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.rewrite.internal.eliminate.Collapse;
import parallax.rewrite.internal.eliminate.DiscreteChain;
import parallax.rewrite.internal.eliminate.Enumerate;
import parallax.rewrite.internal.eliminate.ScaleMixture;
import parallax.tensor.Shape;

/** Eliminates local latents from a factor graph one step after another, and keeps the conditional distribution of each step. */
final class LocalEliminator {
    /** The distribution of some sites given those that are eliminated later, and the inputs. */
    private interface Conditional {
        LocalEstimate computeExpectations(List<Expr> integrands);

        /** The values with a draw in place of the sites. */
        LocalEstimate draw(List<Expr> values);
    }

    /** A mixture in each cell gives a block many minor modes, which a few points miss without any sign in their weights. */
    private static final int MIN_MIXTURE_POINT_COUNT = 256;

    private static final double START_OFFSET = 0.03;

    private final ModelStructure structure;
    private final List<Site.Latent> locals;
    private final int pointCount;
    private final Expr seed;
    private final List<Conditional> conditionals = new ArrayList<>();
    private final List<Expr> marginalFailures = new ArrayList<>();
    private FactorGraph joint;

    LocalEliminator(ModelStructure structure, List<Site.Latent> locals, boolean collapses, int pointCount, Expr seed) {
        this.structure = structure;
        this.locals = locals;
        this.pointCount = pointCount;
        this.seed = seed;
        joint = new FactorGraph(structure.trace());
        for (FactorGraph.Term term : joint.terms()) {
            if (!(term.sites().get(0) instanceof Site.Latent site)) {
                continue;
            }
            if (!locals.contains(site)) {
                joint.keep(site.name());
                joint.replace(List.of(term), Expr.of(0));
            } else if (!Graphs.variables(List.of(term.logDensity())).contains(site.value())) {
                // A uniform prior folds into a constant, which the marginal needs. Adding this 0 links it to its site.
                Expr zero = Functions.REQUIRE.apply(site.value().equalTo(site.value()));
                joint.replace(
                        List.of(term),
                        term.logDensity().plus(zero.sum(site.distribution().eventShape())));
            }
        }
        if (collapses) {
            collapse(structure);
        }
        findContinuous(joint)
                .forEach(unknown -> ScaleMixture.find(joint, unknown.site()).ifPresent(this::integrateOut));
        while (!findContinuous(joint).isEmpty()) {
            List<UnconstrainedParameter> component = findComponent();
            Shape batch = new Continuous(component).batch;
            // A discrete site with one outcome per block is summed out last, so that each outcome gets its own mode.
            Optional<Site.Latent> finer = findDiscrete().stream()
                    .filter(site -> !batch.containsAll(
                                    site.shape().without(createEnumerator().findTiedDims(site)))
                            && !Collections.disjoint(joint.termsUsing(site), findTerms(component)))
                    .findFirst();
            finer.ifPresentOrElse(this::sumOut, () -> integrateOut(component));
        }
        findDiscrete().forEach(this::sumOut);
    }

    /** The terms that hold data, with the local latents eliminated. */
    List<FactorGraph.Term> getLikelihoodTerms() {
        return joint.terms().stream().filter(LocalEliminator::holdsData).toList();
    }

    /** The same terms without discrete chains: see {@link ChainLikelihoods}. */
    List<FactorGraph.Term> sumOutChains(boolean usesLaterSteps) {
        return ChainLikelihoods.sumOutChains(structure, getLikelihoodTerms(), locals, usesLaterSteps);
    }

    static boolean holdsData(FactorGraph.Term term) {
        return term.sites().stream().anyMatch(Site.Observed.class::isInstance);
    }

    List<Expr> getMarginalFailures() {
        return marginalFailures;
    }

    LocalEstimate computeExpectations(List<Expr> integrands) {
        return applyInOrder(integrands, Conditional::computeExpectations);
    }

    LocalEstimate draw(List<Expr> values) {
        return applyInOrder(values, Conditional::draw);
    }

    /** The failures of one step depend on the sites of later steps, and so pass through them beside the values. */
    private LocalEstimate applyInOrder(List<Expr> values, BiFunction<Conditional, List<Expr>, LocalEstimate> step) {
        List<Expr> all = values;
        for (Conditional conditional : conditionals) {
            LocalEstimate estimate = step.apply(conditional, all);
            all = Stream.concat(estimate.values().stream(), estimate.failures().stream())
                    .toList();
        }
        return new LocalEstimate(all.subList(0, values.size()), all.subList(values.size(), all.size()));
    }

    /** The collapsed density is kept only if no continuous latent is left, since it would be slow to integrate again. */
    private void collapse(ModelStructure structure) {
        FactorGraph collapsed = joint.copy();
        new Collapse(collapsed, structure, new RewriteLog(Rewrite.COLLAPSE, new ArrayList<>()), true, true).apply();
        if (findContinuous(collapsed).isEmpty()) {
            joint = collapsed;
            Map<Expr, Expr> draws = Map.copyOf(collapsed.restorers());
            conditionals.add(new Exact(draws, integrand -> {
                throw new IllegalStateException("Expectations need an elimination without Collapse.");
            }));
        }
    }

    private void sumOut(Site.Latent site) {
        if (!joint.discreteSites().contains(site)) {
            // It was part of another site's chain.
            return;
        }
        try {
            UnaryOperator<Expr> expectation =
                    createEnumerator().sumOut(site, createEnumerator().findTiedDims(site));
            conditionals.add(new Exact(
                    Map.of(
                            site.value(),
                            Objects.requireNonNull(joint.restorers().get(site.value()))),
                    expectation));
            marginalFailures.replaceAll(expectation);
        } catch (RewriteNotApplicableException notApplicable) {
            sumOutChain(DiscreteChain.find(joint, site)
                    .orElseThrow(() -> new BadInputException("Site \"" + site.name() + "\" is discrete and cannot be"
                            + " inferred for new data, because " + notApplicable.getReason()
                            + ". Write its marginal distribution instead.")));
        }
    }

    /** A chain gives exact draws, and no expectations. */
    private void sumOutChain(DiscreteChain chain) {
        chain.sumOut(new RewriteLog(Rewrite.ENUMERATE, new ArrayList<>()));
        Map<Expr, Expr> draws = new HashMap<>(joint.restorers());
        draws.keySet().retainAll(chain.getSites().stream().map(Site::value).toList());
        conditionals.add(new Exact(draws, integrand -> {
            if (Collections.disjoint(Graphs.variables(List.of(integrand)), draws.keySet())) {
                return integrand;
            }
            throw new BadInputException("The expectation over the Markov chain "
                    + FactorGraph.quoteNames(chain.getSites()) + " cannot be computed for new data. Use conditionOn.");
        }));
        marginalFailures.replaceAll(failures -> Graphs.substitute(failures, draws));
    }

    private void integrateOut(ScaleMixture mixture) {
        Expr draw = mixture.draw();
        joint.replace(mixture.terms(), mixture.logMarginal());
        joint.remove(mixture.site(), draw);
        conditionals.add(new Exact(Map.of(mixture.site().value(), draw), mixture::computeExpectation));
    }

    private void integrateOut(List<UnconstrainedParameter> component) {
        Continuous conditional = new Continuous(component);
        LocalEstimate marginal = BlockOperation.integrate(
                conditional.buildProblem(conditional.weight, List.of()), conditional.countPoints(pointCount), seed);
        joint.replace(
                conditional.terms, conditional.weight.multiply(marginal.values().get(0)));
        component.forEach(unknown -> joint.remove(unknown.site(), unknown.value()));
        marginalFailures.addAll(marginal.failures());
        conditionals.add(conditional);
    }

    private Enumerate createEnumerator() {
        return new Enumerate(joint, new RewriteLog(Rewrite.ENUMERATE, new ArrayList<>()));
    }

    private List<Site.Latent> findDiscrete() {
        return createEnumerator().getEliminationOrder().stream()
                .filter(locals::contains)
                .toList();
    }

    private List<UnconstrainedParameter> findContinuous(FactorGraph graph) {
        return graph.unknowns().stream()
                .filter(unknown -> locals.contains(unknown.site()))
                .toList();
    }

    /** The first continuous latent, and all that are linked to it through terms. */
    private List<UnconstrainedParameter> findComponent() {
        List<UnconstrainedParameter> all = findContinuous(joint);
        List<UnconstrainedParameter> component = all.subList(0, 1);
        for (int size = 0; size < component.size(); ) {
            size = component.size();
            UnconstrainedParameter first = component.get(0);
            List<FactorGraph.Term> terms = findTerms(component);
            component = all.stream()
                    .filter(unknown ->
                            unknown.equals(first) || !Collections.disjoint(joint.termsUsing(unknown.site()), terms))
                    .toList();
        }
        return component;
    }

    private List<FactorGraph.Term> findTerms(List<UnconstrainedParameter> unknowns) {
        return unknowns.stream()
                .flatMap(unknown -> joint.termsUsing(unknown.site()).stream())
                .distinct()
                .toList();
    }

    private record Exact(Map<Expr, Expr> draws, UnaryOperator<Expr> expectation) implements Conditional {
        @Override
        public LocalEstimate computeExpectations(List<Expr> integrands) {
            return new LocalEstimate(integrands.stream().map(expectation).toList(), List.of());
        }

        @Override
        public LocalEstimate draw(List<Expr> values) {
            return new LocalEstimate(Graphs.resolve(values, draws), List.of());
        }
    }

    private final class Continuous implements Conditional {
        private final List<UnconstrainedParameter> unknowns;
        private final List<FactorGraph.Term> terms;
        private final Shape batch;
        private final FrequencyWeight weight;
        private final Map<Expr, Expr> constrained = new HashMap<>();

        Continuous(List<UnconstrainedParameter> unknowns) {
            this.unknowns = unknowns;
            terms = findTerms(unknowns);
            unknowns.forEach(unknown -> constrained.put(unknown.site().value(), unknown.value()));
            FrequencyWeight none = new FrequencyWeight(Expr.of(1));
            batch = buildProblem(none, List.of()).findBatch();
            FrequencyWeight shared = FrequencyWeight.of(unknowns.get(0).site(), terms);
            // A weight that varies within a block cannot count copies of it, and only raises the density to a power.
            weight = batch.containsAll(shared.count().shape()) ? shared : none;
        }

        LocalProblem buildProblem(FrequencyWeight copies, List<Expr> integrands) {
            List<Expr> roots = new ArrayList<>();
            terms.forEach(term -> roots.add(copies.divide(term.logDensity())));
            for (UnconstrainedParameter unknown : unknowns) {
                // A row of weight 0 has no density left, and gets a standard normal one.
                Expr isAbsent = copies.count().equalTo(0);
                roots.add(unknown.logJacobian().onlyWhere(isAbsent.complement()));
                roots.add(unknown.coordinates().square().times(-0.5).onlyWhere(isAbsent));
            }
            roots.removeIf(term -> term.isAll(0));
            int termCount = roots.size();
            roots.addAll(integrands);
            List<Expr> resolved = Graphs.resolve(roots, constrained);
            Map<Expr, Expr> starts = new HashMap<>(constrained);
            unknowns.forEach(unknown -> starts.put(unknown.coordinates(), findStart(unknown)));
            List<Expr> coordinates =
                    unknowns.stream().map(UnconstrainedParameter::coordinates).toList();
            return new LocalProblem(
                    coordinates,
                    Graphs.resolve(coordinates, starts),
                    Graphs.resolve(unknowns.stream().map(Continuous::findScale).toList(), starts),
                    resolved.subList(0, termCount),
                    resolved.subList(termCount, resolved.size()));
        }

        int countPoints(int requested) {
            boolean hasMixture = terms.stream()
                    .flatMap(term -> term.sites().stream())
                    .anyMatch(site -> site instanceof Site.Random random
                            && (random.distribution() instanceof Mixture
                                    || (site instanceof Site.Latent
                                            && !(random.distribution().support() instanceof Support.Continuous))));
            return hasMixture ? Math.max(requested, MIN_MIXTURE_POINT_COUNT) : requested;
        }

        /** Near the prior's location, which may be far from 0 in units of its scale. At the location itself may be a kink or a saddle. */
        private static Expr findStart(UnconstrainedParameter unknown) {
            return ModelStructure.findLocation(unknown.site())
                    .filter(location -> unknown.isPlain())
                    .orElse(Expr.of(0))
                    .plus(findScale(unknown).times(START_OFFSET))
                    .expand(unknown.coordinates().shape());
        }

        /** The scale of a univariate prior on the real line, and otherwise 1. */
        private static Expr findScale(UnconstrainedParameter unknown) {
            return ModelStructure.findScales(unknown.site()).stream()
                    .filter(scale -> unknown.isPlain()
                            && unknown.site().distribution().eventShape().isScalar())
                    .map(scale -> scale.value().pow(1.0 / scale.power()))
                    .findFirst()
                    .orElse(Expr.of(1));
        }

        @Override
        public LocalEstimate computeExpectations(List<Expr> integrands) {
            Set<Expr> dependents = Graphs.dependents(integrands, constrained.keySet());
            List<Expr> varying =
                    integrands.stream().filter(dependents::contains).toList();
            if (varying.isEmpty()) {
                return new LocalEstimate(integrands, List.of());
            }
            LocalEstimate estimate =
                    BlockOperation.integrate(buildProblem(weight, varying), countPoints(pointCount), seed);
            return new LocalEstimate(
                    integrands.stream()
                            .map(integrand -> dependents.contains(integrand)
                                    ? estimate.values().get(1 + varying.indexOf(integrand))
                                    : integrand)
                            .toList(),
                    estimate.failures());
        }

        @Override
        public LocalEstimate draw(List<Expr> values) {
            LocalEstimate drawn = BlockOperation.draw(
                    buildProblem(weight, List.of()),
                    countPoints(BlockDensity.POINTS_PER_RUN),
                    unknowns.get(0).site().name() + " given the data");
            Map<Expr, Expr> definitions = new HashMap<>(constrained);
            for (int i = 0; i < unknowns.size(); i++) {
                definitions.put(unknowns.get(i).coordinates(), drawn.values().get(i));
            }
            return new LocalEstimate(Graphs.resolve(values, definitions), drawn.failures());
        }
    }
}
