package parallax.inference.internal.initialization;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.compiler.Program;
import parallax.density.FactorGraph;
import parallax.density.Target;
import parallax.density.UnconstrainedParameter;
import parallax.graph.Expr;
import parallax.graph.internal.transform.Recurrences;
import parallax.inference.InitStrategy;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.Setting;
import parallax.inference.internal.Settings;
import parallax.internal.structure.SiteDraws;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.rewrite.Explanation;
import parallax.rewrite.Rewrite;
import parallax.rewrite.internal.RewritePipeline;
import parallax.rewrite.internal.reparameterize.CurvatureForm;
import parallax.rewrite.internal.reparameterize.Parameterization;
import parallax.rewrite.internal.reparameterize.ParameterizationStore;
import parallax.tensor.Tensor;

/**
 * A model as a gradient engine takes it: rewritten, with a start for each unknown, and with any point estimates last.
 *
 * @param standardization the result of the rewrites
 * @param priorDraws under {@link InitStrategy#fromPrior}, a random expression for each block of coordinates that no rewrite changed
 * @param factorSearch what the {@link FactorSearch} found, if it ran
 */
public record PreparedModel(
        Standardization standardization, Map<Expr, Expr> priorDraws, Optional<String> factorSearch) {
    /** Takes the rewrites, the strategy and the seed from an engine's settings. The density must still be as the model states it. */
    public static PreparedModel of(FactorGraph joint, Settings settings) {
        return prepare(joint, settings, createStore(settings, false), false);
    }

    /** The same for a mode, which depends on what is integrated out. So fixed effects stay, whatever they would cost. */
    public static PreparedModel ofMode(FactorGraph joint, Settings settings) {
        return prepare(joint, settings, createStore(settings, false), true);
    }

    /** Applies these rewrites, under the default strategy and seed. */
    public static PreparedModel of(Trace trace, Set<Rewrite> rewrites) {
        return of(new FactorGraph(trace), Settings.taking(rewrites.toArray(new Rewrite[0])));
    }

    /** In the coordinates of an earlier run. If they were not saved, as in checkpoint format 1, they are computed as that release did. */
    public static PreparedModel replay(FactorGraph joint, Settings settings, @Nullable Parameterization saved) {
        return saved == null
                ? Program.compileInOrder(
                        () -> prepare(joint, settings.with(Setting.SEED, 0L), createStore(settings, true), false))
                : prepare(joint, settings, ParameterizationStore.createReplaying(saved), false);
    }

    /** What is left to fit. */
    public FactorGraph joint() {
        return standardization.getJoint();
    }

    /** What the rewrites and the search for factors did. */
    public Explanation explanation() {
        Explanation rewrites = standardization.getExplanation();
        return factorSearch
                .map(text -> rewrites.withDecision("factor search", text))
                .orElse(rewrites);
    }

    /** What {@link #replay} needs to reproduce the coordinates. */
    public Parameterization parameterization() {
        return standardization.getParameterization();
    }

    /** Draws initial points for a target of this model. */
    public StartSampler createStartSampler(Target target) {
        return new StartSampler(target, priorDraws);
    }

    private static PreparedModel prepare(
            FactorGraph joint, Settings settings, ParameterizationStore store, boolean seeksMode) {
        InitStrategy strategy = settings.get(Setting.INIT_STRATEGY);
        long seed = settings.get(Setting.SEED);
        Set<Expr> originalValues =
                joint.unknowns().stream().map(UnconstrainedParameter::value).collect(Collectors.toSet());
        Map<Expr, Expr> given = new HashMap<>();
        strategy.values()
                .forEach((name, value) -> given.put(joint.trace().site(name).value(), Expr.of(value)));

        List<UnconstrainedParameter> pointEstimates = joint.unknowns().stream()
                .filter(unknown -> unknown.site().isPointEstimate())
                .toList();
        pointEstimates.forEach(joint::moveToEnd);
        Function<FactorGraph, Map<Expr, Tensor>> pilot =
                density -> new PilotEstimate(density, PilotEstimate.ROUGH_ITERATIONS, seed).getEstimate();
        RewritePipeline rewrites = new RewritePipeline(joint, settings.get(Setting.REWRITES), store, pilot);
        Set<Expr> uninitialized = Heuristic.DATA_SCALE_START.isEnabled()
                ? new DataScaleInitializer(joint).initialize()
                : joint.unknowns().stream()
                        .map(unknown -> unknown.site().value())
                        .collect(Collectors.toSet());
        rewrites.simplify();
        List<LowRankInitializer> factorStarts = Heuristic.LOW_RANK_START.isEnabled()
                ? rewrites.getProducts().stream().map(LowRankInitializer::new).toList()
                : List.of();
        factorStarts.forEach(initializer -> initializer.startAtSvd(joint));
        // A point estimate keeps the initial value that the model states.
        pointEstimates.forEach(joint::update);
        strategy.values().forEach((name, value) -> joint.startAt(name, value, given));
        if (Heuristic.HIERARCHY_START.isEnabled()) {
            new HierarchyInitializer(
                            joint, rewrites.getProducts(), strategy.values().keySet())
                    .apply(uninitialized, seed);
        }

        rewrites.collapseBlocks(!seeksMode);
        Map<Expr, Expr> radii = new HashMap<>();
        joint.unknowns()
                .forEach(unknown -> radii.put(unknown.value(), unknown.start().radius()));

        boolean searches = strategy.kind() == InitStrategy.Kind.PILOT
                && !store.isReplay()
                && !store.isFormatOne()
                && Heuristic.MULTI_START.isEnabled();
        Optional<FactorSearch.Result> search =
                searches ? FactorSearch.run(joint, factorStarts, seeksMode, seed) : Optional.empty();
        Supplier<Map<Expr, Tensor>> estimator =
                () -> search.flatMap(result -> result.findEstimate(joint)).orElseGet(() -> pilot.apply(joint));
        rewrites.fixRotation(
                store.isFormatOne()
                        ? () -> FormatOneEstimates.estimateLoadings(joint, rewrites.getProducts())
                        : estimator);
        RewritePipeline base = rewrites.copy();
        CurvatureForm form = rewrites.standardize(CurvatureForm.BLOCK, estimator, Map.of());

        List<UnconstrainedParameter> free = joint.unknowns().stream()
                .filter(unknown -> !given.containsKey(unknown.site().value())
                        && !unknown.site().isPointEstimate())
                .toList();
        for (UnconstrainedParameter unknown : free) {
            // A rewrite narrows the starts to its estimate, which may lie in a minor mode.
            UnconstrainedParameter.Start start = strategy.kind() == InitStrategy.Kind.UNIFORM
                    ? UnconstrainedParameter.Start.wide()
                    : new UnconstrainedParameter.Start(
                            unknown.start().centre(),
                            radii.getOrDefault(unknown.value(), unknown.start().radius()));
            joint.update(unknown.startingAt(start.centre(), start.radius()));
        }
        return new PreparedModel(
                new Standardization(base, rewrites, form),
                strategy.kind() == InitStrategy.Kind.PRIOR
                        ? drawFromPrior(
                                joint.trace(),
                                free.stream()
                                        .filter(unknown -> originalValues.contains(unknown.value()))
                                        .toList(),
                                given)
                        : Map.of(),
                search.map(FactorSearch.Result::description));
    }

    private static Map<Expr, Expr> drawFromPrior(
            Trace trace, List<UnconstrainedParameter> unknowns, Map<Expr, Expr> given) {
        Map<Expr, Expr> siteValues = new HashMap<>(given);
        for (Site.Latent site : trace.sites(Site.Latent.class)) {
            try {
                if (!given.containsKey(site.value())) {
                    siteValues.putAll(SiteDraws.define(site));
                }
            } catch (BadInputException improper) {
                throw new BadInputException(
                        "Site \"" + site.name() + "\" cannot start from its prior. "
                                + Objects.requireNonNullElse(improper.getCause(), improper)
                                        .getMessage()
                                + " Or give it a value with `startingAt`.",
                        improper);
            }
        }

        Iterator<Expr> coordinates = Recurrences.resolve(
                        unknowns.stream()
                                .map(unknown -> UnconstrainedParameter.unconstrain(unknown.site()))
                                .toList(),
                        siteValues)
                .iterator();
        Map<Expr, Expr> draws = new HashMap<>();
        unknowns.forEach(unknown -> draws.put(unknown.coordinates(), coordinates.next()));
        return draws;
    }

    private static ParameterizationStore createStore(Settings settings, boolean isFormatOne) {
        return ParameterizationStore.createRecording(
                settings.get(Setting.INIT_STRATEGY).values().keySet(), isFormatOne);
    }
}
