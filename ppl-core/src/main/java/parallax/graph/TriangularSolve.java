package parallax.graph;

import java.util.List;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.linalg.Triangular;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Solves L x = b, or L' x = b, for lower triangular L.
 *
 * @param dim the dimension of the system
 * @param transposed whether to solve with L'
 * @param columns the dimensions that only b has, all solved at once
 */
record TriangularSolve(Dim dim, boolean transposed, Shape columns) implements Operation {
    @Override
    public String name() {
        return transposed ? "solveLowerTransposed" : "solveLower";
    }

    @Override
    public List<Shape> inputs() {
        return List.of(Shape.of(dim, dim.twin()), output());
    }

    @Override
    public Shape output() {
        return Shape.of(dim).with(columns);
    }

    @Override
    public boolean isLinearIn(int input) {
        return input == 1;
    }

    @Override
    public Operation fittedTo(List<Expr> args) {
        Shape batch = args.get(0).shape().without(dim.twin());
        return new TriangularSolve(
                dim, transposed, args.get(1).shape().without(batch).without(dim));
    }

    @Override
    public Runnable bind(double[][] inputs, double[] output) {
        DMatrixRMaj lower = DMatrixRMaj.wrap(dim.size(), dim.size(), inputs[0]);
        DMatrixRMaj solution = DMatrixRMaj.wrap(dim.size(), columns.size(), output);
        return () -> {
            System.arraycopy(inputs[1], 0, output, 0, output.length);
            if (transposed) {
                Triangular.solveLowerTransposed(lower, solution);
            } else {
                Triangular.solveLower(lower, solution);
            }
        };
    }

    @Override
    public Expr gradient(int input, Expr result, Expr resultGradient) {
        Expr byRightSide = new TriangularSolve(dim, !transposed, columns).apply(result.arg(0), resultGradient);
        if (input == 1) {
            return byRightSide;
        }
        // The columns may include the twin, so the outer product is formed on a spare dimension.
        Dim spare = Indexing.spare(dim, result.shape());
        Expr alongRows = transposed ? result : byRightSide;
        Expr alongColumns = (transposed ? byRightSide : result).rename(dim, spare);
        Expr outer = alongRows.dot(alongColumns, columns).rename(spare, dim.twin());
        return outer.negate().onlyWhere(Expr.index(dim.twin()).atMost(Expr.index(dim)));
    }
}
