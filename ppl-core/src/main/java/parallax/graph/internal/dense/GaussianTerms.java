package parallax.graph.internal.dense;

import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.graph.LinearAlgebra;
import parallax.graph.Operation;
import parallax.numerics.internal.linalg.CholeskySolver;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * The two terms of a multivariate normal density, log det A and b' inv(A) b for each column of b, from a {@link PackedTriangle} of A and
 * from b. All are NaN unless A is positive definite.
 *
 * <p>The result goes on with inv(A) b and the packed inv(A). Only the gradient may read those, since they are not differentiated.
 */
public record GaussianTerms(Dim dim, Shape columns) implements Operation {
    @Override
    public String name() {
        return "gaussianTerms";
    }

    @Override
    public List<Shape> inputs() {
        return List.of(Shape.of(getCellDim()), Shape.of(dim).with(columns));
    }

    @Override
    public Shape output() {
        return Shape.of(
                Dim.of("Gaussian term", getInverseOffset() + getCellDim().size()));
    }

    public Expr getLogDeterminant(Expr result) {
        return getPart(result, 0, Shape.SCALAR);
    }

    public Expr getQuadraticForms(Expr result) {
        return getPart(result, 1, columns);
    }

    private Expr getPart(Expr result, int offset, Shape shape) {
        return result.take(output().get(0), shape.isScalar() ? Expr.of(offset) : Indexing.flatIndex(offset, shape));
    }

    private Dim getCellDim() {
        return new PackedTriangle(dim).getCellDim();
    }

    private int getSolutionOffset() {
        return 1 + columns.size();
    }

    private int getInverseOffset() {
        return getSolutionOffset() + dim.size() * columns.size();
    }

    @Override
    public Runnable bind(double[][] inputs, double[] output) {
        int size = dim.size();
        int columnCount = columns.size();
        int solutionOffset = getSolutionOffset();
        int inverseOffset = getInverseOffset();
        CholeskySolver solver = CholeskySolver.create(size, columnCount);
        DMatrixRMaj solution = new DMatrixRMaj(size, columnCount);
        return () -> {
            if (!solver.factor(inputs[0])) {
                Arrays.fill(output, Double.NaN);
                return;
            }
            System.arraycopy(inputs[1], 0, solution.data, 0, solution.data.length);
            solver.solve(solution, false);
            Arrays.fill(output, 0, solutionOffset, 0);
            for (int row = 0; row < size; row++) {
                output[0] += 2 * Math.log(solver.getDiagonal(row));
                for (int column = 0; column < columnCount; column++) {
                    double whitened = solution.data[row * columnCount + column];
                    output[1 + column] += whitened * whitened;
                }
            }
            solver.solve(solution, true);
            System.arraycopy(solution.data, 0, output, solutionOffset, solution.data.length);
            solver.invert(output, inverseOffset);
        };
    }

    @Override
    public Expr gradient(int input, Expr result, Expr resultGradient) {
        Expr solution = getPart(result, getSolutionOffset(), inputs().get(1));
        Expr weighted = solution.times(getQuadraticForms(resultGradient));
        if (input == 1) {
            return weighted.times(2);
        }
        PackedTriangle triangle = new PackedTriangle(dim);
        Expr inverse = getPart(result, getInverseOffset(), inputs().get(0));
        Expr outer = triangle.pack(Dot.contract(weighted, solution.rename(dim, dim.twin()), columns));
        // A cell off the diagonal stands for its mirror image too.
        Expr multiplicity = triangle.pack(Expr.of(2).minus(LinearAlgebra.identity(dim)));
        return inverse.times(getLogDeterminant(resultGradient)).minus(outer).times(multiplicity);
    }
}
