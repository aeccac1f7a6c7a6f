package parallax.graph;

import java.util.List;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;
import parallax.numerics.Randomness;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Applies a function cell by cell, with the arguments broadcast by dimension. */
public record Elementwise(ScalarFunction function) implements Op {
    @Override
    public String name() {
        return function.name();
    }

    @Override
    public Shape actsOn() {
        return Shape.SCALAR;
    }

    @Override
    public Expr applyTo(List<Expr> args) {
        Shape shape = Expr.spanOf(args);
        Expr first = args.get(0);
        Expr last = args.get(args.size() - 1);
        if (first.op() instanceof Leaf.Fill x && last.op() instanceof Leaf.Fill y) {
            return Expr.fill(function.compute(x.value(), y.value()), shape);
        }
        Expr simpler = Identities.simplify(function, first, last);
        if (simpler != null && simpler.shape().hasSameDims(shape)) {
            return simpler;
        }
        return applyToSparse(first, last)
                .filter(result -> result.shape().equals(shape))
                .map(Expr::of)
                .orElseGet(() -> Expr.node(this, args, shape));
    }

    /** The result as a sparse tensor, if one argument is sparse and the other is a number or has the same matrix. */
    private Optional<Tensor> applyToSparse(Expr first, Expr last) {
        Tensor x = findSparse(first);
        Tensor y = findSparse(last);
        if (x != null && last.op() instanceof Leaf.Fill fill) {
            return Optional.of(x.map(cell -> function.compute(cell, fill.value())));
        } else if (y != null && first.op() instanceof Leaf.Fill fill) {
            return Optional.of(y.map(cell -> function.compute(fill.value(), cell)));
        }
        return x == null || y == null ? Optional.empty() : x.combineSparse(y, function::compute);
    }

    private static @Nullable Tensor findSparse(Expr value) {
        return value.op() instanceof Leaf.Data data
                        && data.values().findSparseCells().isPresent()
                ? data.values()
                : null;
    }

    @Override
    public Tensor evaluate(List<Tensor> args, Shape shape, Randomness randomness) {
        IntToDoubleFunction x = reader(args.get(0), shape);
        IntToDoubleFunction y = args.size() == 1 ? x : reader(args.get(1), shape);
        return Tensor.generate(shape, cell -> function.compute(x.applyAsDouble(cell), y.applyAsDouble(cell)));
    }

    private static IntToDoubleFunction reader(Tensor values, Shape shape) {
        double[] cells = (values.size() == 1 ? values : values.arranged(shape)).sharedCells();
        return values.size() == 1 ? cell -> cells[0] : cell -> cells[cell];
    }

    @Override
    public Pullback pullback(Expr node, Expr gradient, ChainRule rule) {
        return argument -> {
            Expr derivative = function.derivative(argument, node);
            if (derivative == null) {
                return null;
            }
            Expr product =
                    node.is(Functions.MASK) ? gradient.onlyWhere(node.arg(1)) : chain(gradient, derivative, rule);
            Shape repeated = node.shape().without(node.arg(argument).shape());
            Expr total = Reduce.total(product, repeated);
            return repeated.isScalar() ? total : total.onlyWhere(Gradients.inUse(product, total.shape()));
        };
    }

    /** Multiplies under any mask, so that NaN in a branch not taken never reaches a gradient. */
    private static Expr chain(Expr gradient, Expr derivative, ChainRule rule) {
        if (gradient.is(Functions.MASK)) {
            return chain(gradient.arg(0), derivative, rule).onlyWhere(gradient.arg(1));
        }
        // A known mask on a known gradient has already been folded into zeros.
        Expr product = rule.multiply(gradient, derivative);
        return gradient.isConstant() ? product.onlyWhere(gradient) : product;
    }
}
