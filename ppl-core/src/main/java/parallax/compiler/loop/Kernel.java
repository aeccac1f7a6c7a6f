package parallax.compiler.loop;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import parallax.graph.ChainRule;
import parallax.graph.Draw;
import parallax.graph.Expr;
import parallax.graph.MatrixProduct;
import parallax.graph.Operation;
import parallax.graph.internal.BlockRunner;
import parallax.graph.internal.sparse.SparseOperation;
import parallax.numerics.Randomness;
import parallax.tensor.Shape;

/** Library code that generated code calls: a decomposition, a large product, a user's operation or a random draw. */
public record Kernel(Function<Randomness, Operation> operation, List<Value> args, Value result) implements Subroutine {
    /** The time for one cell of a matrix that OpenBLAS multiplies by a vector, against one step of a generated loop. */
    private static final double VECTOR_PRODUCT_CELL = 0.4;

    public static Kernel of(Operation operation, List<Value> args, Value result) {
        return new Kernel(randomness -> operation, args, result);
    }

    public static Kernel of(Draw draw, List<Value> args, Value result) {
        return new Kernel(randomness -> new DrawOperation(draw, result.shape(), args.size(), randomness), args, result);
    }

    /** A rough count of the arithmetic in one call. */
    public double estimateCost() {
        Operation bound = operation.apply(new Randomness(0));
        if (bound instanceof MatrixProduct product
                && Math.min(product.rows().cells(), product.columns().cells()) == 1) {
            return VECTOR_PRODUCT_CELL
                    * result.shape().cells()
                    * product.inner().cells();
        }
        return bound instanceof SparseOperation sparse
                ? sparse.estimateCost()
                : result.shape().cells() * Math.sqrt(args.get(0).shape().cells());
    }

    @Override
    public Runnable bind(double[] work, double[] constants, Randomness randomness) {
        List<BlockRunner.Region> inputs = new ArrayList<>();
        for (Value arg : args) {
            boolean constant = arg.address().constant();
            inputs.add(new BlockRunner.Region(constant ? constants : work, arg.layout(), constant));
        }
        BlockRunner.Region output = new BlockRunner.Region(work, result.layout(), false);
        Operation bound = operation.apply(randomness);
        return new BlockRunner(bound.inputs(), bound.output(), bound::bind, result.shape(), inputs, output);
    }

    private record DrawOperation(Draw draw, Shape output, int arity, Randomness randomness) implements Operation {
        @Override
        public String name() {
            return draw.name();
        }

        @Override
        public List<Shape> inputs() {
            return Collections.nCopies(arity, output);
        }

        @Override
        public Runnable bind(double[][] inputs, double[] result) {
            return () -> draw.fill(inputs, result, randomness);
        }

        @Override
        public @Nullable Expr gradient(int input, Expr result, Expr resultGradient) {
            return draw.pullback(result, resultGradient, ChainRule.IEEE).to(input);
        }
    }
}
