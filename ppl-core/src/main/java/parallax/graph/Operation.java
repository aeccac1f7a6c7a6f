package parallax.graph;

import java.util.List;
import org.jspecify.annotations.Nullable;
import parallax.tensor.Shape;

/**
 * An operation on whole vectors or matrices, with its derivative. Implement this to add one of your own. It is repeated
 * along any dimension of its arguments that it does not name.
 */
public interface Operation {
    /** A short name for printing. */
    String name();

    /** The dimensions of one block of each input, in the order that {@link #bind} sees them. */
    List<Shape> inputs();

    /** The dimensions of one block of the result. */
    Shape output();

    /**
     * Returns the task that overwrites {@code output} from what {@code inputs} hold when it runs. It must not change the
     * inputs, should not allocate, and marks a failure with NaN. Each thread binds its own arrays.
     */
    Runnable bind(double[][] inputs, double[] output);

    /**
     * The gradient with respect to one input, or null if it is zero. The inputs are {@code result.args()}. Dimensions
     * along which the input was only repeated may be left in, and are summed for you.
     */
    @Nullable
    Expr gradient(int input, Expr result, Expr resultGradient);

    /** Whether the result is a linear function of one input while the others stay fixed, which rewrites can exploit. */
    default boolean isLinearIn(int input) {
        return false;
    }

    /** The operation to use on these arguments, for one that widens its blocks to cover more of them at once. */
    default Operation fittedTo(List<Expr> args) {
        return this;
    }

    /** Applies this operation. */
    default Expr apply(Expr... args) {
        return new Blockwise(this).applyTo(List.of(args));
    }
}
