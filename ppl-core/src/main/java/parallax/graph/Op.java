package parallax.graph;

import java.util.List;
import org.jspecify.annotations.Nullable;
import parallax.numerics.Randomness;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * What a node of the graph does. Each kind states its arithmetic and its derivative once, and repeats itself along any
 * dimension that it does not name. To add your own, see {@link ScalarFunction} and {@link Operation}.
 */
public sealed interface Op permits Leaf, Elementwise, Reduce, Dot, Gather, Scatter, Blockwise, Draw, Scan {
    /** A short name for printing. */
    String name();

    /** The dimensions along which this operation mixes or moves cells. Along any other it works cell by cell. */
    Shape actsOn();

    /** This operation on the given arguments, simplified where that is trivial. */
    Expr applyTo(List<Expr> args);

    /** The plain, uncompiled result over {@code shape}. */
    Tensor evaluate(List<Tensor> args, Shape shape, Randomness randomness);

    /** Passes the gradient with respect to {@code node} back to its arguments. */
    Pullback pullback(Expr node, Expr gradient, ChainRule rule);

    /** Gradients with respect to a node's arguments. A gradient may lack the dimensions along which it is constant. */
    @FunctionalInterface
    interface Pullback {
        /** The gradient with respect to one argument, or null if it is zero. */
        @Nullable
        Expr to(int argument);
    }
}
