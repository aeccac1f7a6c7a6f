package parallax.inference.internal.family;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.Progress;
import parallax.compiler.Program;
import parallax.density.LogDensity;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Noise;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.initialization.PreconditionedLbfgs;
import parallax.model.Site;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.rewrite.internal.eliminate.Marginal;
import parallax.tensor.Shape;

/**
 * The family of all nodes that are functions of point estimates. One vector of unconstrained coordinates sets them together, so they have no
 * update of their own: {@link #maximize} is the M-step of variational EM.
 */
public final class PointEstimateFamily implements Family {
    /** A step need not converge, since it is repeated in every sweep. */
    private static final int MAX_ITERATIONS = 30;

    /** After a step of more of its scales than this in any coordinate, the scales are estimated again. That costs ten times the step. */
    private static final double MAX_STEP_IN_SCALES = 3;

    /**
     * A function's value, and the coordinates that it shares with the other nodes. Pruning removes cells of the value, and no coordinates.
     *
     * @param whole the value before any pruning
     * @param indices the index in {@code whole} of each cell of {@code value}
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record PointMass(Shape shape, DenseArray whole, DenseArray indices, DenseArray value, double[] coordinates)
            implements VariationalFactor {
        @Override
        public DenseArray expected(Statistic statistic) {
            return value;
        }

        @Override
        public double entropy() {
            return 0;
        }

        @Override
        public VariationalFactor select(int axis, int[] positions) {
            return selectCells(indices.select(axis, positions));
        }

        PointMass selectCells(DenseArray others) {
            return new PointMass(shape, whole, others, others.map(index -> whole.cells[(int) index]), coordinates);
        }

        @Override
        public Marginal marginal(Noise noise) {
            Expr known = whole.over(shape.dims());
            return new Marginal(known, known, Expr.fill(0, shape));
        }
    }

    private final List<UnconstrainedParameter> parameters;
    private final List<Expr> functions;
    private final Program.Runner evaluator;

    /** From the coordinates and a weight for each cell of each function to the gradient of their weighted sum. */
    private final Program.Runner objective;

    /** The scale of each coordinate in the latest search that estimated it, and 0 before. */
    private final double[] scales;

    /** The nodes of the family must be in the order of the {@code functions}, which are in terms of the sites' variables. */
    public PointEstimateFamily(List<Site.Latent> sites, List<Expr> functions) {
        parameters = sites.stream()
                .map(site -> UnconstrainedParameter.of(
                        site, (Support.Continuous) site.distribution().support()))
                .toList();
        Map<Expr, Expr> values = new HashMap<>();
        parameters.forEach(parameter -> values.put(parameter.site().value(), parameter.value()));
        this.functions = functions;
        List<Expr> inCoordinates = Graphs.substitute(functions, values);
        List<Expr> blocks =
                parameters.stream().map(UnconstrainedParameter::coordinates).toList();
        evaluator = Program.of(
                        blocks,
                        inCoordinates,
                        functions.stream().map(Expr::shape).toList())
                .newRunner();
        List<Expr> weights = functions.stream()
                .map(function -> Expr.variable("weight", function.shape()))
                .toList();
        Expr total = Expr.of(0);
        for (int i = 0; i < weights.size(); i++) {
            total = total.plus(inCoordinates.get(i).times(weights.get(i)).sum());
        }
        objective = Program.withGradient(blocks, weights, total).newRunner();
        scales = new double
                [blocks.stream().mapToInt(block -> block.shape().size()).sum()];
    }

    @Override
    public boolean has(Statistic statistic) {
        return statistic == Statistic.VALUE;
    }

    @Override
    public VariationalFactor fit(Node node, Messages messages, VariationalFactor before) {
        throw new IllegalStateException("Point estimates are fitted together, by maximize.");
    }

    /** The coordinates of the initial values; those in {@code given}, by variable, replace the model's. */
    public double[] computeInitialCoordinates(Map<Expr, Expr> given) {
        return flatten(parameter -> given.containsKey(parameter.site().value())
                ? ((Support.Continuous) parameter.site().distribution().support())
                        .unconstrain(given.get(parameter.site().value()))
                : parameter.start().centre());
    }

    /** The coordinates, with a jitter on the unconstrained sites that breaks the symmetry of equal weights. */
    public double[] perturb(double[] coordinates, UniformRandomProvider random) {
        double[] perturbed =
                flatten(parameter -> parameter.isPlain() ? parameter.start().radius() : Expr.of(0));
        Arrays.setAll(perturbed, i -> coordinates[i] + perturbed[i] * random.nextDouble(-1, 1));
        return perturbed;
    }

    /** The coordinates behind the variational factor of any node of the family. */
    public double[] getCoordinates(VariationalFactor factor) {
        return ((PointMass) factor).coordinates;
    }

    /** The variational factor of each node at these coordinates. */
    public List<VariationalFactor> createFactors(double[] coordinates) {
        evaluator.run(coordinates, 0);
        List<VariationalFactor> factors = new ArrayList<>();
        int start = 0;
        for (Expr function : functions) {
            DenseArray value = DenseArray.zeros(DenseArray.sizesOf(function.shape()));
            evaluator.copyOutputs(start, value.cells.length, value.cells, 0);
            factors.add(new PointMass(function.shape(), value, value.generate(cell -> cell), value, coordinates));
            start += value.cells.length;
        }
        return factors;
    }

    /** The cells of one of {@link #createFactors} that {@code previous}, of the same node, has left after any pruning. */
    public VariationalFactor selectLike(VariationalFactor created, VariationalFactor previous) {
        return previous instanceof PointMass mass && mass.value != mass.whole
                ? ((PointMass) created).selectCells(mass.indices)
                : created;
    }

    /** The message to the node of {@code factor}, with zeros for the cells that were pruned. */
    public double[] scatterWeights(DenseArray message, VariationalFactor factor) {
        PointMass mass = (PointMass) factor;
        double[] weights = new double[mass.whole.cells.length];
        for (int cell = 0; cell < message.cells.length; cell++) {
            weights[(int) mass.indices.cells[cell]] = message.cells[cell];
        }
        return weights;
    }

    /**
     * Coordinates at which the weighted sum of the functions is at least as high as at {@code start}.
     *
     * @param weights the messages to all the nodes, end to end
     * @param isUpdated by index, the functions whose sites may change
     */
    public double[] maximize(double[] start, double[] weights, IntPredicate isUpdated) {
        Set<Expr> updated = Graphs.variables(IntStream.range(0, functions.size())
                .filter(isUpdated)
                .mapToObj(functions::get)
                .toList());
        double[] isFree =
                flatten(parameter -> Expr.of(updated.contains(parameter.site().value()) ? 1 : 0));
        double[] inputs = Vectors.concatenate(start, weights);
        objective.run(inputs, 0);
        // The coordinates of pruned factors have no gradient, and no curvature to estimate.
        int[] free = IntStream.range(0, start.length)
                .filter(i -> isFree[i] == 1 && objective.output(i) != 0)
                .toArray();
        Consumer<double[]> setFree = x -> IntStream.range(0, free.length).forEach(i -> inputs[free[i]] = x[i]);
        LogDensity density = new LogDensity() {
            @Override
            public int dimension() {
                return free.length;
            }

            @Override
            public double evaluate(double[] x, double[] gradient) {
                setFree.accept(x);
                objective.run(inputs, 0);
                Arrays.setAll(gradient, i -> objective.output(free[i]));
                return objective.output(start.length);
            }
        };
        setFree.accept(search(density, Matrices.entries(start, free), free));
        return Arrays.copyOf(inputs, start.length);
    }

    /** Raises a density of the {@code free} coordinates from {@code start}. */
    private double[] search(LogDensity density, double[] start, int[] free) {
        double[] known = Matrices.entries(scales, free);
        boolean hasScales = Arrays.stream(known).allMatch(scale -> scale > 0);
        double[] refined = hasScales ? PreconditionedLbfgs.refineMode(density, start, known) : start;
        if (hasScales
                && IntStream.range(0, free.length)
                        .allMatch(i -> Math.abs(refined[i] - start[i]) <= MAX_STEP_IN_SCALES * known[i])) {
            return refined;
        }
        PreconditionedLbfgs search =
                PreconditionedLbfgs.findMode(density, refined, MAX_ITERATIONS, RandomStreams.of(0), Progress.NONE);
        double[] estimated = search.getScales();
        IntStream.range(0, free.length).forEach(i -> scales[free[i]] = estimated[i]);
        return search.getPoint();
    }

    private double[] flatten(Function<UnconstrainedParameter, Expr> part) {
        return UnconstrainedParameter.flatten(parameters, part);
    }
}
