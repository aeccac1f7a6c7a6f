package parallax.compiler.schedule;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import parallax.BadInputException;
import parallax.compiler.loop.CompilerMode;
import parallax.compiler.loop.Kernel;
import parallax.compiler.loop.Step;
import parallax.compiler.loop.Task;
import parallax.compiler.loop.Value;
import parallax.compiler.memory.Memory;
import parallax.compiler.optimize.LogSums;
import parallax.compiler.optimize.Optimizer;
import parallax.compiler.optimize.ScatterSums;
import parallax.graph.Blockwise;
import parallax.graph.Dot;
import parallax.graph.Draw;
import parallax.graph.Elementwise;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Gather;
import parallax.graph.Graphs;
import parallax.graph.Leaf;
import parallax.graph.MatrixProduct;
import parallax.graph.Op;
import parallax.graph.Reduce;
import parallax.graph.ScalarFunction;
import parallax.graph.Scan;
import parallax.graph.Scatter;
import parallax.numerics.internal.blas.Products;
import parallax.tensor.Dim;
import parallax.tensor.Layout;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Turns the nodes of a lowered graph into tasks over planned memory. A scan's body has a planner of its own. */
public final class Planner {
    private final Memory memory;
    private final List<Kernel> kernels;
    private final Map<Expr, Value> values;
    private final CompilerMode compilerMode;
    private final List<Task> tasks = new ArrayList<>();

    /** Starts a plan in which the given unknowns are already in memory. New kernels are added to {@code kernels}. */
    public Planner(Memory memory, List<Kernel> kernels, Map<Expr, Value> inputs, CompilerMode compilerMode) {
        this.compilerMode = compilerMode;
        this.memory = memory;
        this.kernels = kernels;
        this.values = new HashMap<>(inputs);
    }

    /** The steps that compute each root and store it in the value at the same index in {@code outputs}. */
    public List<Step> plan(List<Expr> roots, List<Value> outputs) {
        List<Value> results = compute(roots);
        for (int i = 0; i < roots.size(); i++) {
            store(
                    results.get(i),
                    outputs.get(i),
                    outputs.get(i).shape(),
                    outputs.get(i).layout(),
                    List.of());
        }
        return Scheduler.schedule(tasks, memory, compilerMode);
    }

    private List<Value> compute(List<Expr> roots) {
        List<Expr> lowered = Optimizer.lower(roots, compilerMode);
        List<Expr> order = Graphs.inOrder(lowered);
        Map<Expr, Expr> sums = ScatterSums.find(order, lowered);
        for (Expr node : order) {
            Expr sum = sums.get(node);
            if (sum != null) {
                values.put(node, values.computeIfAbsent(sum, total -> buffer(total.shape())));
                if (node.op() instanceof Scatter scatter) {
                    scatter(scatter, node, valueOf(node));
                }
            } else if (!node.isConstant() && !values.containsKey(node)) {
                values.put(node, plan(node));
            }
        }
        return valuesOf(lowered);
    }

    private Value plan(Expr node) {
        Op op = node.op();
        if (op instanceof Elementwise elementwise) {
            return elementwise(elementwise.function(), node);
        } else if (op instanceof Reduce reduce) {
            return fold(reduce.kind() == Reduce.Kind.SUM ? LogSums.modeFor(node.arg(0)) : Task.Mode.MAX, node);
        } else if (op instanceof Dot dot) {
            MatrixProduct product = dot.asMatrixProduct(
                            node.arg(0).shape(), node.arg(1).shape())
                    .repeatedOn(node.arg(0), node.arg(1));
            return shouldUseBlas(product)
                    ? call(node, (args, out) -> Kernel.of(product, args, out))
                    : fold(Task.Mode.SUM, node);
        } else if (op instanceof Gather gather) {
            return gather(gather, node);
        } else if (op instanceof Blockwise blockwise) {
            return call(node, (args, out) -> Kernel.of(blockwise.operation(), args, out));
        } else if (op instanceof Draw draw) {
            return call(node, (args, out) -> Kernel.of(draw, args, out));
        } else if (op instanceof Scan scan) {
            return scan(scan, node);
        }
        throw new BadInputException("\"" + op.name() + "\" has no value here. Is it a site of another model?");
    }

    /** A generated loop is faster than EJML, and on a vector also than OpenBLAS, unless that can read the matrix in place. */
    private boolean shouldUseBlas(MatrixProduct product) {
        double rows = product.rows().cells();
        double inner = product.inner().cells();
        double columns = product.columns().cells();
        if (Math.min(rows, columns) == 1) {
            boolean isFixed = rows == 1 ? product.fixedRight() : product.fixedLeft();
            return compilerMode == CompilerMode.LONG_RUNNING
                    && isFixed
                    && Products.multipliesVectorInOpenBlas(rows * columns, inner);
        }
        return inner > 1 && Products.multipliesInOpenBlas(rows * inner * columns);
    }

    private Value elementwise(ScalarFunction function, Expr node) {
        if (function == LogSums.DEFERRED_LOG || function == LogSums.DEFERRED_LOG1P) {
            return valueOf(node.arg(0));
        } else if (function == Functions.ADD && node.arg(1).isAll(0)) {
            Value repeated = valueOf(node.arg(0)).stored(memory);
            return repeated.viewedAs(repeated.layout(), node.shape());
        }
        return add(new Task.Apply(function, valuesOf(node.args()), Value.inRegister(node.shape())));
    }

    private Value fold(Task.Mode mode, Expr node) {
        Value result = buffer(node.shape());
        return add(new Task.Fold(
                mode, Expr.spanOf(node.args()), valuesOf(node.args()), result.layout(), List.of(), result));
    }

    private Value gather(Gather gather, Expr node) {
        Value source = valueOf(node.arg(0)).stored(memory);
        List<Task.Index> computed = new ArrayList<>();
        Value view = source.viewedAs(indexed(source.layout(), gather.dims(), node, computed), node.shape());
        return computed.isEmpty() ? view : add(new Task.Pick(view, computed, Value.inRegister(node.shape())));
    }

    private void scatter(Scatter scatter, Expr node, Value result) {
        List<Task.Index> computed = new ArrayList<>();
        Layout target = indexed(result.layout(), scatter.dims(), node, computed);
        List<Value> factors = List.of(valueOf(node.arg(0)));
        add(new Task.Fold(Task.Mode.SCATTER, Expr.spanOf(node.args()), factors, target, computed, result));
    }

    /** Folds a node's evenly spaced indices into the layout, and adds its other indices to {@code computed}. */
    private Layout indexed(Layout layout, Shape dims, Expr node, List<Task.Index> computed) {
        int offset = layout.offset();
        Map<Dim, Integer> strides = new HashMap<>(layout.strides());
        strides.keySet().removeAll(dims.dims());
        for (int axis = 0; axis < dims.rank(); axis++) {
            int stride = layout.stride(dims.get(axis));
            Expr index = node.arg(axis + 1);
            if (index.op() instanceof Leaf.Fill fill) {
                offset += stride * (int) fill.value();
            } else if (index.op() instanceof Leaf.Ramp ramp) {
                offset += stride * ramp.steps().offset();
                for (Dim dim : ramp.shape()) {
                    strides.put(
                            dim,
                            strides.getOrDefault(dim, 0) + stride * ramp.steps().stride(dim));
                }
            } else {
                computed.add(
                        new Task.Index(valueOf(index), stride, dims.get(axis).size(), index.isConstant()));
            }
        }
        return new Layout(offset, strides);
    }

    private Value call(Expr node, BiFunction<List<Value>, Value, Kernel> kernel) {
        List<Value> args = storedArgs(node);
        Value result = buffer(node.shape());
        kernels.add(kernel.apply(args, result));
        return add(new Task.Call(kernels.size() - 1, args, result));
    }

    /** Each step reads its state from the history, and writes the next boundary of that history. */
    private Value scan(Scan scan, Expr node) {
        Dim boundaries = scan.boundaries();
        Shape state = scan.state().shape();
        Value history = buffer(node.shape());
        int stride = history.layout().stride(boundaries);
        List<Value> args = storedArgs(node);
        store(args.get(0), history, state, shifted(history, scan.firstBoundary() * stride), List.of());

        Expr position = Expr.variable("position", Shape.SCALAR);
        Expr past = Expr.variable("history", node.shape());
        Value counter = buffer(Shape.SCALAR);
        Map<Expr, Value> given =
                new HashMap<>(Map.of(position, counter, past, Value.at(history.address(), node.shape())));
        List<Expr> atStep = new ArrayList<>();
        for (Value arg : args) {
            Expr input = Expr.variable("input", arg.shape());
            given.put(input, Value.at(arg.address(), arg.shape()));
            atStep.add(arg.shape().contains(scan.time()) ? input.take(scan.time(), position) : input);
        }
        Expr previous =
                past.slice(boundaries, scan.backwards() ? 1 : 0, scan.time()).take(scan.time(), position);

        Planner step = new Planner(memory, kernels, given, compilerMode);
        Value next = step.compute(List.of(Graphs.substitute(scan.body(), scan.bind(previous, atStep))))
                .get(0);
        List<Task.Index> atPosition =
                List.of(new Task.Index(counter, stride, scan.time().size(), true));
        Layout after = shifted(history, scan.backwards() ? 0 : stride);
        step.store(next, Value.at(history.address(), state), state, after, atPosition);

        Value whole = Value.at(history.address(), node.shape());
        args.add(history);
        return add(new Task.Repeat(scan, counter, Scheduler.schedule(step.tasks, memory, compilerMode), args, whole));
    }

    private static Layout shifted(Value value, int distance) {
        return new Layout(value.layout().offset() + distance, value.layout().strides());
    }

    private void store(Value value, Value result, Shape domain, Layout target, List<Task.Index> indices) {
        add(new Task.Fold(Task.Mode.STORE, domain, List.of(value), target, indices, result));
    }

    private Value add(Task task) {
        tasks.add(task);
        task.result().producers().add(task);
        return task.result();
    }

    private Value buffer(Shape shape) {
        return Value.at(memory.reserve(Memory.ordered(shape)), shape);
    }

    private List<Value> storedArgs(Expr node) {
        List<Value> args = new ArrayList<>();
        for (Expr arg : node.args()) {
            args.add(valueOf(arg).stored(memory));
        }
        return args;
    }

    private List<Value> valuesOf(List<Expr> nodes) {
        List<Value> found = new ArrayList<>();
        for (Expr node : nodes) {
            found.add(valueOf(node));
        }
        return found;
    }

    /** Constants get their memory on first use, since those that serve only as indices need none. */
    private Value valueOf(Expr node) {
        Value value = values.get(node);
        if (value == null) {
            Tensor cells = node.op() instanceof Leaf.Fill fill ? Tensor.of(fill.value()) : node.value();
            value = Value.at(memory.constant(cells), node.shape());
            values.put(node, value);
        }
        return value;
    }
}
