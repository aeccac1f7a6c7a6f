package parallax.graph;

import java.util.ArrayList;
import java.util.List;
import parallax.BadInputException;
import parallax.graph.internal.BlockRunner;
import parallax.numerics.Randomness;
import parallax.tensor.Layout;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Applies an {@link Operation} to each block of its arguments. */
public record Blockwise(Operation operation) implements Op {
    /** Whether the operation is the Cholesky factorisation, whose argument must be positive definite. */
    public boolean isCholesky() {
        return operation instanceof Cholesky;
    }

    /** Whether the operation solves L x = b for a lower triangular L. */
    public boolean isLowerSolve() {
        return operation instanceof TriangularSolve solve && !solve.transposed();
    }

    @Override
    public String name() {
        return operation.name();
    }

    @Override
    public Shape actsOn() {
        Shape dims = operation.output();
        for (Shape input : operation.inputs()) {
            dims = dims.with(input);
        }
        return operation instanceof TriangularSolve solve ? dims.without(solve.columns()) : dims;
    }

    @Override
    public Expr applyTo(List<Expr> args) {
        Operation fitted = operation.fittedTo(args);
        List<Shape> blocks = fitted.inputs();
        if (blocks.size() != args.size()) {
            throw new BadInputException(name() + " takes " + blocks.size() + " arguments, not " + args.size() + ".");
        }
        Shape batch = Shape.SCALAR;
        for (int input = 0; input < args.size(); input++) {
            Shape block = blocks.get(input);
            batch = batch.with(args.get(input).requiring(block).shape().without(block));
        }
        if (!batch.sharedWith(fitted.output()).isScalar()) {
            throw new BadInputException(
                    name() + " cannot both produce and be repeated along " + batch.sharedWith(fitted.output()) + ".");
        }
        return Expr.node(new Blockwise(fitted), args, batch.with(fitted.output()));
    }

    @Override
    public Tensor evaluate(List<Tensor> args, Shape shape, Randomness randomness) {
        List<BlockRunner.Region> inputs = new ArrayList<>();
        for (Tensor arg : args) {
            inputs.add(new BlockRunner.Region(arg.toArray(), Layout.packed(0, arg.shape()), true));
        }
        double[] result = new double[shape.size()];
        new BlockRunner(
                        operation.inputs(),
                        operation.output(),
                        operation::bind,
                        shape,
                        inputs,
                        new BlockRunner.Region(result, Layout.packed(0, shape), false))
                .run();
        return Tensor.wrap(shape, result);
    }

    @Override
    public Pullback pullback(Expr node, Expr gradient, ChainRule rule) {
        Expr whole = gradient.expand(node.shape());
        return input -> {
            Expr part = operation.gradient(input, node, whole);
            return part == null
                    ? null
                    : rule.maskUnusedBlocks(part, whole, operation.output())
                            .sum(part.shape().without(node.arg(input).shape()));
        };
    }
}
