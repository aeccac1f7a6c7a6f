package parallax.graph.internal.dense;

import java.util.Arrays;
import java.util.List;
import parallax.graph.Expr;
import parallax.graph.Operation;
import parallax.numerics.internal.linalg.NativeCholesky;
import parallax.numerics.internal.linalg.NativeCholeskyAdjoint;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** The Cholesky factor of a {@link PackedTriangle}, in OpenBLAS. NaN if the matrix is not positive definite. */
public record PackedCholesky(Dim dim) implements Operation {
    @Override
    public String name() {
        return "packedCholesky";
    }

    @Override
    public List<Shape> inputs() {
        return List.of(Shape.of(new PackedTriangle(dim).getCellDim()));
    }

    /** Column after column. */
    @Override
    public Shape output() {
        return Shape.of(dim.twin(), dim);
    }

    @Override
    public Runnable bind(double[][] inputs, double[] output) {
        NativeCholesky solver = new NativeCholesky(dim.size(), 1);
        return () -> {
            if (solver.factor(inputs[0])) {
                solver.copyFactor(output);
            } else {
                Arrays.fill(output, Double.NaN);
            }
        };
    }

    @Override
    public Expr gradient(int input, Expr result, Expr resultGradient) {
        return new Adjoint(this).apply(result, resultGradient);
    }

    private record Adjoint(PackedCholesky of) implements Operation {
        @Override
        public String name() {
            return "packedCholeskyGradient";
        }

        @Override
        public List<Shape> inputs() {
            return List.of(of.output(), of.output());
        }

        @Override
        public Shape output() {
            return of.inputs().get(0);
        }

        @Override
        public Runnable bind(double[][] inputs, double[] output) {
            NativeCholeskyAdjoint adjoint = new NativeCholeskyAdjoint(of.dim().size());
            return () -> adjoint.differentiate(inputs[0], inputs[1], output);
        }

        @Override
        public Expr gradient(int input, Expr result, Expr resultGradient) {
            throw new UnsupportedOperationException("A compiled gradient is not differentiated again.");
        }
    }
}
