package parallax.graph.internal.sparse;

import java.util.List;
import parallax.graph.Expr;
import parallax.numerics.internal.linalg.SparseLdl;
import parallax.tensor.Shape;

/** {@link SparseLdl#substituteBackward}, or its transpose, from the multipliers and a value for each node. */
public record SparseSubstitution(SparseLdl ldl, boolean backward) implements SparseOperation {
    @Override
    public String name() {
        return backward ? "sparseSubstituteBackward" : "sparseSubstituteForward";
    }

    @Override
    public List<Shape> inputs() {
        return List.of(Shape.of(getEntryDim()), output());
    }

    @Override
    public Shape output() {
        return Shape.of(getNodeDim());
    }

    @Override
    public double estimateCost() {
        return 2.0 * (getNodeDim().size() + getEntryDim().size());
    }

    @Override
    public Runnable bind(double[][] inputs, double[] output) {
        return () -> {
            System.arraycopy(inputs[1], 0, output, 0, output.length);
            if (backward) {
                ldl.substituteBackward(inputs[0], 0, output);
            } else {
                ldl.substituteForward(inputs[0], 0, output);
            }
        };
    }

    @Override
    public Expr gradient(int input, Expr result, Expr resultGradient) {
        Expr byNodes = new SparseSubstitution(ldl, !backward).apply(result.arg(0), resultGradient);
        if (input == 1) {
            return byNodes;
        }
        Expr columns = Expr.of(ldl.getPattern().getColumns(), getEntryDim());
        Expr rows = Expr.of(ldl.getPattern().getRows(), getEntryDim());
        return byNodes.take(getNodeDim(), backward ? columns : rows)
                .times(result.take(getNodeDim(), backward ? rows : columns));
    }
}
