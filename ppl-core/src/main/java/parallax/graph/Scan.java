package parallax.graph;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import parallax.BadInputException;
import parallax.numerics.Randomness;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * A recurrence along a dimension. Its result holds the state at each of the size + 1 boundaries between steps.
 *
 * <p>The first argument is the initial state, and the others are the values that the body reads. The body is a closed
 * graph for one step, over placeholders. Whatever does not depend on the state is computed outside, for all steps at
 * once.
 *
 * @param time the dimension of the steps
 * @param backwards whether the steps run from the last position to the first
 * @param initial the dimensions of the initial state
 * @param state stands for the state before a step
 * @param inputs stand for the other arguments, at that step
 * @param body the state after the step
 */
public record Scan(Dim time, boolean backwards, Shape initial, Expr state, List<Expr> inputs, Expr body) implements Op {
    static Expr of(Dim time, boolean backwards, Expr initial, UnaryOperator<Expr> step) {
        requireInitialState(time, initial);
        Expr state = Expr.variable("state", initial.shape());
        Expr next = step.apply(state);
        // A state broadcasts against what the step reads, and may so turn out wider than its initial value.
        while (!state.shape().containsAll(next.shape().without(time))) {
            state = Expr.variable("state", state.shape().with(next.shape().without(time)));
            next = step.apply(state);
        }
        List<Expr> args = new ArrayList<>(List.of(initial));
        Map<Expr, Expr> placeholders = new LinkedHashMap<>();
        for (Expr input : readBy(next, state, time)) {
            args.add(input);
            placeholders.put(input, Expr.variable("input", input.shape().without(time)));
        }
        Expr body = Graphs.substitute(next, placeholders);
        return new Scan(time, backwards, initial.shape(), state, List.copyOf(placeholders.values()), body)
                .nodeOver(args);
    }

    static void requireInitialState(Dim time, Expr initial) {
        if (initial.shape().contains(time)) {
            throw new BadInputException("The initial state of a scan cannot vary along \"" + time.name() + "\".");
        }
    }

    /** The values, free of the state, that the step reads directly. */
    private static Set<Expr> readBy(Expr next, Expr state, Dim time) {
        Set<Expr> inside = Graphs.dependents(List.of(next), Set.of(state));
        Set<Expr> read = new LinkedHashSet<>(List.of(next));
        for (Expr node : inside) {
            if (node.op().actsOn().contains(time)) {
                throw new BadInputException("A step of a scan sees its state at one position of \"" + time.name()
                        + "\" only, so it cannot apply " + node.op().name() + " to it.");
            }
            read.addAll(node.args());
        }
        read.removeIf(node -> inside.contains(node)
                || (node.isConstant()
                        && !(node.op() instanceof Leaf.Data)
                        && !node.shape().contains(time)));
        return read;
    }

    private Expr nodeOver(List<Expr> args) {
        Shape shape = Shape.of(boundaries()).with(state.shape());
        return Graphs.isRandom(body) ? new Expr(this, args, shape) : Expr.node(this, args, shape);
    }

    /** The dimension of the boundaries between steps, the two ends included. */
    public Dim boundaries() {
        return boundariesOf(time);
    }

    /** The {@link #boundaries} of any scan along {@code time}. */
    public static Dim boundariesOf(Dim time) {
        return Dim.of(time.name() + "+1", time.size() + 1);
    }

    /** The dimension along which a node passes values from one step to the next, if it is a scan or a lag. */
    public static Optional<Dim> findStepDim(Expr node) {
        return node.op() instanceof Scan scan ? Optional.of(scan.time()) : Indexing.findLagDim(node);
    }

    /** The boundary that holds the initial state. */
    public int firstBoundary() {
        return backwards ? time.size() : 0;
    }

    Expr before(Expr history) {
        return history.slice(boundaries(), backwards ? 1 : 0, time);
    }

    Expr after(Expr history) {
        return history.slice(boundaries(), backwards ? 0 : 1, time);
    }

    @Override
    public String name() {
        return "scan[" + time + "]";
    }

    @Override
    public Shape actsOn() {
        Shape dims = Shape.of(time, boundaries());
        for (Expr node : Graphs.inOrder(List.of(body))) {
            dims = node.op() instanceof Leaf.Variable
                    ? dims
                    : dims.with(node.op().actsOn());
        }
        return dims;
    }

    @Override
    public Expr applyTo(List<Expr> args) {
        boolean fits = initial.hasSameDims(args.get(0).shape());
        for (int i = 0; i < inputs.size(); i++) {
            fits &= args.get(i + 1)
                    .shape()
                    .without(time)
                    .hasSameDims(inputs.get(i).shape());
        }
        if (fits) {
            return nodeOver(args);
        }
        return of(time, backwards, args.get(0), previous -> Graphs.substitute(body, bind(previous, args)));
    }

    /** Pairs the placeholders with the previous state and with the arguments. */
    public Map<Expr, Expr> bind(Expr previous, List<Expr> args) {
        Map<Expr, Expr> bindings = new HashMap<>(Map.of(state, previous));
        for (int i = 0; i < inputs.size(); i++) {
            bindings.put(inputs.get(i), args.get(i + 1));
        }
        return bindings;
    }

    @Override
    public Tensor evaluate(List<Tensor> args, Shape shape, Randomness randomness) {
        double[] history = new double[shape.size()];
        Tensor current = args.get(0).arranged(state.shape());
        current.copyTo(history, firstBoundary() * current.size());
        for (int step = 0; step < time.size(); step++) {
            int t = backwards ? time.size() - 1 - step : step;
            Map<Expr, Tensor> values = new HashMap<>(Map.of(state, current));
            for (int i = 0; i < inputs.size(); i++) {
                Tensor input = args.get(i + 1);
                values.put(inputs.get(i), input.shape().contains(time) ? input.at(time, t) : input);
            }
            current = Graphs.evaluate(List.of(body), values, randomness).get(0).arranged(state.shape());
            current.copyTo(history, (backwards ? t : t + 1) * current.size());
        }
        return Tensor.wrap(shape, history);
    }

    /** Only the gradient for the state is a recurrence. With that known, the others follow for all steps at once. */
    @Override
    public Pullback pullback(Expr node, Expr gradient, ChainRule rule) {
        if (Graphs.isRandom(body)) {
            throw new BadInputException("A scan whose state feeds a random draw cannot be differentiated.");
        }
        Expr seed = Expr.variable("seed", state.shape());
        List<Expr> placeholders = new ArrayList<>(inputs);
        placeholders.add(0, state);
        Expr next = body.expand(state.shape());
        List<Expr> inOneStep = Gradients.pullBack(next, seed, placeholders, rule);

        Map<Expr, Expr> forward = bind(before(node), node.args());
        if (!next.args().isEmpty()) {
            forward.put(next, after(node));
        }
        BiFunction<Integer, Expr, Expr> inEveryStep = (argument, byNext) -> {
            forward.put(seed, byNext);
            return Graphs.substitute(inOneStep.get(argument), forward);
        };
        Expr direct = gradient.expand(Shape.of(boundaries()));
        Expr directByNext = after(direct);
        Expr zero = Expr.fill(0, state.shape());
        Expr carried = of(time, !backwards, zero, later -> inEveryStep.apply(0, directByNext.plus(later)));
        Expr byNext = directByNext.plus(after(carried));
        return argument -> {
            Shape shape = node.arg(argument).shape();
            if (argument == 0) {
                Expr byInitial =
                        direct.at(boundaries(), firstBoundary()).plus(carried.at(boundaries(), firstBoundary()));
                return Reduce.total(byInitial, state.shape().without(shape));
            }
            return Reduce.total(
                    inEveryStep.apply(argument, byNext), Shape.of(time).without(shape));
        };
    }
}
