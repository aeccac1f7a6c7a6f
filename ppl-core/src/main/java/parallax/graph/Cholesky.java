package parallax.graph;

import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.numerics.internal.linalg.Triangular;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** The lower Cholesky factor of a symmetric matrix, read from its lower triangle. NaN if not positive definite. */
record Cholesky(Dim dim) implements Operation {
    @Override
    public String name() {
        return "cholesky";
    }

    @Override
    public List<Shape> inputs() {
        return List.of(output());
    }

    @Override
    public Shape output() {
        return Shape.of(dim, dim.twin());
    }

    @Override
    public Runnable bind(double[][] inputs, double[] output) {
        DMatrixRMaj factor = DMatrixRMaj.wrap(dim.size(), dim.size(), output);
        return () -> {
            System.arraycopy(inputs[0], 0, output, 0, output.length);
            if (!Triangular.cholesky(factor)) {
                Arrays.fill(output, Double.NaN);
            }
        };
    }

    @Override
    public Expr gradient(int input, Expr result, Expr resultGradient) {
        return new Sweep(this).apply(result, resultGradient);
    }

    /** From the gradient for L to that for the lower triangle of A. */
    private record Sweep(Cholesky of) implements Operation {
        @Override
        public String name() {
            return "choleskyGradient";
        }

        @Override
        public List<Shape> inputs() {
            return List.of(output(), output());
        }

        @Override
        public Shape output() {
            return of.output();
        }

        @Override
        public Runnable bind(double[][] inputs, double[] output) {
            return () -> {
                System.arraycopy(inputs[1], 0, output, 0, output.length);
                Triangular.differentiateCholesky(of.dim().size(), inputs[0], output);
            };
        }

        @Override
        public Expr gradient(int input, Expr result, Expr resultGradient) {
            throw new BadInputException("The second derivative of a Cholesky factor is not available.");
        }
    }
}
