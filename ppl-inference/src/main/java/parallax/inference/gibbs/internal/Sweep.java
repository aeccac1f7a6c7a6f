package parallax.inference.gibbs.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.rng.UniformRandomProvider;
import org.jspecify.annotations.Nullable;
import parallax.compiler.Program;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.internal.transform.Speculation;
import parallax.inference.InitStrategy;
import parallax.inference.internal.Setting;
import parallax.inference.internal.Settings;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.family.CategoricalFamily;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.numerics.internal.Vectors;
import parallax.posterior.DrawSource;
import parallax.posterior.Posterior;
import parallax.posterior.Run;
import parallax.rewrite.Explanation;
import parallax.rewrite.Rewrite;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * The compiled sweep of a model: every update but NUTS as one program from state to state. It is immutable, and chains share it.
 *
 * <p>A state holds the coordinates of the NUTS block, the other stored sites, what is not stored, and last the adaptation rate. The program's outputs
 * are the state without that rate, the log density, and the statistics that the NUTS block's density takes.
 */
public final class Sweep {
    private final SweepPlan plan;
    private final InitialValues initialValues;
    private final List<Explanation.Decision> decisions = new ArrayList<>();

    /** The program's input for each variable of a node's site, and each block of coordinates. */
    private final Map<Expr, Expr> inputs = new LinkedHashMap<>();

    private final List<Expr> stored;
    private final Program program;
    private final @Nullable Program nutsDensity;

    public Sweep(FactorGraph graph, Settings settings) {
        ConjugatePartition partition = ConjugatePartition.of(graph);
        InitStrategy strategy = settings.get(Setting.INIT_STRATEGY);
        plan = new SweepPlan(
                ConditionalModel.of(graph, partition),
                settings.get(Setting.REWRITES).contains(Rewrite.COMPRESS),
                strategy.values().keySet());
        initialValues = new InitialValues(plan, strategy);
        ConditionalModel model = plan.getModel();
        Stream.concat(plan.getNutsBlock().stream(), model.listNonConjugate().stream())
                .forEach(unknown -> inputs.putIfAbsent(unknown.coordinates(), unknown.coordinates()));
        Optional<Integer> unstored = plan.findUnstoredNode().map(Node::id);
        model.nodes().stream()
                .filter(node -> !model.isAuxiliary(node))
                .sorted(Comparator.comparing(node -> unstored.equals(Optional.of(node.id()))))
                .forEach(node -> {
                    Shape shape = node.family() instanceof CategoricalFamily ? node.plates() : node.shape();
                    inputs.put(model.getSite(node).value(), Expr.variable(node.name(), shape));
                });
        stored = List.copyOf(inputs.values()).subList(0, inputs.size() - (unstored.isPresent() ? 1 : 0));
        plan.getCellwiseUpdates().forEach(update -> inputs.put(update.logStepSize(), update.logStepSize()));

        SweepState state = new SweepState(model, inputs);
        List<Update> updates = plan.createUpdates();
        updates.forEach(update -> update.apply(state));
        List<Expr> outputs =
                new ArrayList<>(inputs.keySet().stream().map(state::evaluate).toList());
        List<Shape> layouts =
                new ArrayList<>(inputs.values().stream().map(Expr::shape).toList());
        outputs.add(computeLogDensity(state));
        PartialDensity density = PartialDensity.of(state, plan.getNutsBlock(), Shape.SCALAR);
        outputs.addAll(density.statistics().values());
        outputs.subList(layouts.size(), outputs.size()).forEach(output -> layouts.add(output.shape()));
        // A speculative program would draw again after an unlikely value, and so make it rarer.
        List<Expr> general = Graphs.transform(outputs, node -> node.is(Speculation.UNLIKELY) ? node.arg(0) : node);
        program = Program.of(
                Monomial.joined(List.copyOf(inputs.values()), List.of(plan.getAdaptationRate())), general, layouts);
        nutsDensity = plan.getNutsBlock().isEmpty()
                ? null
                : Program.withGradient(
                        plan.getNutsBlock().stream()
                                .map(UnconstrainedParameter::coordinates)
                                .toList(),
                        List.copyOf(density.statistics().keySet()),
                        density.logDensity());

        partition
                .reasons()
                .forEach((site, reason) -> decisions.add(
                        new Explanation.Decision("not conjugate", "\"" + site.name() + "\", because " + reason)));
        updates.forEach(update -> decisions.add(new Explanation.Decision("update", update.describe())));
        if (nutsDensity != null) {
            decisions.add(new Explanation.Decision(
                    "update",
                    FactorGraph.quoteNames(plan.getNutsBlock().stream()
                                    .map(UnconstrainedParameter::site)
                                    .toList()) + " by NUTS"));
        }
    }

    /** The terms reuse the sweep's products. Only a site that has auxiliary nodes needs its own density. */
    private static Expr computeLogDensity(SweepState state) {
        ConditionalModel model = state.getModel();
        Set<Site> augmented = model.terms().stream()
                .filter(model::hasAuxiliaryNode)
                .map(Term::site)
                .collect(Collectors.toCollection(LinkedHashSet::new));
        return SweepState.sum(Stream.concat(
                        augmented.stream()
                                .map(site -> state.evaluate(site.logDensity().sum())),
                        model.terms().stream()
                                .filter(term -> !augmented.contains(term.site()))
                                .map(term -> state.sumProduct(term.monomial(), Map.of())))
                .toList());
    }

    public Explanation getExplanation() {
        return new Explanation(plan.getNotes(), decisions);
    }

    /** The number of cells at the start of a state that make up a draw. */
    public int getStoredSize() {
        return countCells(stored);
    }

    /** Whether the model has a mixture or a low-rank product, whose local modes a chain never leaves. */
    public boolean mayHaveLocalModes() {
        return !plan.getProducts().isEmpty()
                || plan.getModel().nodes().stream().anyMatch(node -> node.family() instanceof CategoricalFamily);
    }

    public Program getProgram() {
        return program;
    }

    /** The gradient and then the log density, from the NUTS block's coordinates and then its statistics. Null if the block is empty. */
    public @Nullable Program getNutsDensity() {
        return nutsDensity;
    }

    private static int countCells(Collection<Expr> variables) {
        return variables.stream().mapToInt(variable -> variable.shape().size()).sum();
    }

    /** A random state, in which factors begin at the SVD of the data if {@code usesSvd}, and otherwise in random directions. */
    public double[] drawInitialState(UniformRandomProvider random, boolean usesSvd) {
        Map<Expr, Tensor> values = initialValues.draw(random, usesSvd);
        double[] state = new double[program.inputSize()];
        int start = 0;
        for (Map.Entry<Expr, Expr> input : inputs.entrySet()) {
            Shape shape = input.getValue().shape();
            Tensor value = values.get(input.getKey());
            // Step sizes start at 1, and the latents of compressed rows are drawn before they are read.
            if (value != null && value.shape().hasSameDims(shape)) {
                value.arranged(shape).copyTo(state, start);
            }
            start += shape.size();
        }
        return state;
    }

    /** Says why a sweep ended at {@code state} with a log density that is not finite. */
    public String describeFailure(double[] state) {
        Trace trace = plan.getModel().graph().trace();
        String subject = "log density";
        int start = 0;
        for (Expr input : inputs.values()) {
            int end = start + input.shape().size();
            if (!Double.isFinite(Vectors.maxAbs(Arrays.copyOfRange(state, start, end)))) {
                subject = "draw of \"" + input.op().name() + "\"";
                break;
            }
            start = end;
        }
        return trace.findNonFiniteConstant(Map.of())
                .orElse("The " + subject
                        + " is not finite. Check that the data and covariates are present, possible and not enormous."
                        + " In the `Model`, give a proper prior to anything that the data does not identify.");
    }

    /** The posterior of stored draws, each the start of a state. */
    public Posterior createPosterior(DrawSource source, double[][] draws, Run run) {
        ConditionalModel model = plan.getUncompressedModel();
        SweepState state = new SweepState(model, inputs);
        plan.findUnstoredNode()
                .ifPresent(node -> (node.family() instanceof GaussianFamily
                                ? GaussianUpdate.of(node)
                                : new ConjugateUpdate(node))
                        .apply(state));
        Trace trace = model.graph().trace();
        Map<Expr, Expr> definitions = new HashMap<>();
        trace.sites(Site.Latent.class).forEach(site -> definitions.put(site.value(), state.getValue(site)));
        for (SpikeAndSlabUpdate slab : plan.getSlabs()) {
            Site.Latent site = slab.slabSite();
            definitions.put(
                    site.value(),
                    Expr.where(state.getValue(slab.switches()), state.getValue(site), state.evaluate(site.draw())));
        }
        Set<Expr> local = plan.findLocalLatents().keySet().stream()
                .map(name -> trace.site(name).value())
                .collect(Collectors.toSet());
        return Posterior.of(trace, source.storing(stored, draws), definitions, local, run);
    }
}
