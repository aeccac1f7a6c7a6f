package parallax.compiler.loop;

import java.util.List;
import parallax.graph.ScalarFunction;

/**
 * The body of a loop over separate arrays, all at the same index, in single-assignment form.
 *
 * @param nodes each computed from earlier ones
 * @param outputs the stores, which follow all loads
 */
public record VectorKernel(List<Node> nodes, List<Output> outputs) {
    public sealed interface Node {}

    /** The current cell of the array operand with this index. */
    public record Cell(int array) implements Node {}

    /** The scalar operand with this index. */
    public record Scalar(int scalar) implements Node {}

    public record Apply(ScalarFunction function, List<Integer> args) implements Node {}

    public record Output(int node, int array) {}
}
