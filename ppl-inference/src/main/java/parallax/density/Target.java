package parallax.density;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.compiler.Program;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.model.Model;
import parallax.model.Site;
import parallax.model.Subsample;
import parallax.model.Trace;
import parallax.tensor.Tensor;

/** What a gradient engine fits: a log density over flat coordinates, and the way from those back to the sites. */
public final class Target {

    /** What follows the message about a parameter that has left its domain. */
    public static final String INVALID_VALUE_REMEDY =
            " Constrain the sites that it depends on, or use a link function such as sigmoid or exp.";

    private final Trace trace;
    private final List<UnconstrainedParameter> unknowns;
    private final List<Expr> coordinates;
    private final List<FactorGraph.Term> terms;
    private final Map<Expr, Expr> inDensity;
    private final Map<Expr, Expr> restorers;
    private final Set<Expr> removed;
    private final boolean withJacobian;
    private final boolean isLongRunning;
    private @Nullable Program program;

    private Target(FactorGraph joint, boolean withJacobian, boolean isLongRunning) {
        joint.weightPseudoRows();
        for (Site.Latent site : joint.discreteSites()) {
            throw new BadInputException(
                    "Site \"" + site.name() + "\" is discrete, so it has no gradient, and it was not"
                            + " summed out. Leave the enumerate rewrite on, or fit a conjugate model with Gibbs or MeanField.");
        }
        this.trace = joint.trace();
        this.unknowns = joint.unknowns();
        this.coordinates =
                unknowns.stream().map(UnconstrainedParameter::coordinates).toList();
        this.terms = joint.terms();
        this.restorers = Map.copyOf(joint.restorers());
        this.removed = Set.copyOf(joint.removed());
        this.withJacobian = withJacobian;
        this.isLongRunning = isLongRunning;
        this.inDensity = joint.definitions();
    }

    /** The density of a model as written, without rewrites. */
    public static Target of(Model model) {
        return of(new FactorGraph(model.trace()));
    }

    /** The density of the coordinates, Jacobians included. */
    public static Target of(FactorGraph joint) {
        return new Target(joint, true, false);
    }

    /** The same density, compiled for the many thousands of gradients that a sampler takes. */
    public static Target forSampling(FactorGraph joint) {
        return new Target(joint, true, true);
    }

    /** The density of the sites themselves, whose mode is the MAP estimate, as a function of the coordinates. */
    public static Target withoutJacobian(FactorGraph joint) {
        return new Target(joint, false, false);
    }

    /** The model's trace. */
    public Trace trace() {
        return trace;
    }

    /** Refuses a subsampled model on behalf of an engine that needs the exact density. */
    public void requireAllRows(String engine) {
        requireAllRows(trace, engine);
    }

    /** The same, for an engine that has no target. */
    public static void requireAllRows(Trace trace, String engine) {
        for (Subsample subsample : trace.subsamples()) {
            throw new BadInputException("Dimension \"" + subsample.dim().name() + "\" is subsampled, and " + engine
                    + " needs the exact density. Fit the whole model, or fit this one with Svi.");
        }
    }

    /** The sites that have coordinates, in the order of those. */
    public List<UnconstrainedParameter> unknowns() {
        return unknowns;
    }

    /** The variables that lie end to end in a point. */
    public List<Expr> coordinates() {
        return coordinates;
    }

    /** The length of a point. */
    public int dimension() {
        return coordinates.stream().mapToInt(block -> block.shape().size()).sum();
    }

    /** Values whose sums add up to the log density, in terms of the coordinates. */
    public List<Expr> terms() {
        List<Expr> all =
                new ArrayList<>(terms.stream().map(FactorGraph.Term::logDensity).toList());
        if (withJacobian) {
            unknowns.forEach(unknown -> all.add(unknown.logJacobian()));
        }
        return Graphs.resolve(all, inDensity);
    }

    /** Every latent site's variable in terms of the coordinates. What a rewrite removed is drawn at random. */
    public Map<Expr, Expr> siteValues() {
        Map<Expr, Expr> definitions = new HashMap<>(inDensity);
        definitions.putAll(restorers);
        List<Expr> variables =
                trace.sites(Site.Latent.class).stream().map(Site::value).toList();
        Iterator<Expr> values = Graphs.resolve(variables, definitions).iterator();
        variables.forEach(variable -> definitions.put(variable, values.next()));
        return definitions;
    }

    /** The variables of the sites that were integrated or summed out. */
    public Set<Expr> removedVariables() {
        return removed;
    }

    /** The compiled density, with buffers for one thread. The first call compiles it. */
    public synchronized LogDensity newDensity() {
        if (program == null) {
            Expr total = Expr.of(0);
            for (Expr term : terms()) {
                total = total.plus(term.sum());
            }
            // An irregular point near the start, since its exact centre may be a zero of its own.
            double[] centre = flatten(unknown -> unknown.start().centre());
            double[] radius = flatten(unknown -> unknown.start().radius());
            double[] typical = new double[centre.length];
            Arrays.setAll(typical, i -> centre[i] + radius[i] * Math.sin(i + 1) / 4);
            program = (isLongRunning
                            ? Program.withLongRunningGradient(coordinates, total)
                            : Program.withGradient(coordinates, total))
                    .optimiseFor(typical);
        }
        return new Compiled(program.newRunner(), program.inputSize(), program.cost());
    }

    /** A point's coordinates, block by block. */
    public Map<Expr, Tensor> split(double[] point) {
        Map<Expr, Tensor> blocks = new HashMap<>();
        int start = 0;
        for (Expr block : coordinates) {
            int end = start + block.shape().size();
            blocks.put(block, Tensor.wrap(block.shape(), Arrays.copyOfRange(point, start, end)));
            start = end;
        }
        return blocks;
    }

    /** Says which site makes the density or its gradient non-finite at a point. */
    public String diagnose(double[] point) {
        double[] gradient = new double[point.length];
        newDensity().evaluate(point, gradient);
        return new NonFiniteDensityDiagnostic(terms, inDensity, split(point)).explain(unknowns, split(gradient));
    }

    /** Locates a NaN or infinite constant that makes the density non-finite at a point, with the remedy. */
    public Optional<String> findNonFiniteConstant(double[] point) {
        return trace.findNonFiniteConstant(
                new NonFiniteDensityDiagnostic(terms, inDensity, split(point)).evaluateSites());
    }

    /** Names the site and the parameter or observed value that is invalid at a point, with the remedy, unless the point overflows. */
    public Optional<String> findInvalidValue(double[] point) {
        NonFiniteDensityDiagnostic diagnosis = new NonFiniteDensityDiagnostic(terms, inDensity, split(point));
        return diagnosis.hasSaturatedSite(unknowns)
                ? Optional.empty()
                : diagnosis.findInvalidValue().map(cause -> cause + INVALID_VALUE_REMEDY);
    }

    /** A constant for each unknown, laid out as its coordinates are in a point. */
    public double[] flatten(Function<UnconstrainedParameter, Expr> part) {
        return UnconstrainedParameter.flatten(unknowns, part);
    }

    private record Compiled(Program.Runner runner, int dimension, double cost) implements LogDensity {
        @Override
        public double evaluate(double[] x, double[] gradient) {
            runner.run(x, 0);
            runner.copyOutputs(0, dimension, gradient, 0);
            return runner.output(dimension);
        }
    }
}
