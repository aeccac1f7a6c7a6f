package parallax.graph.internal.sparse;

import java.util.Arrays;
import java.util.List;
import parallax.BadInputException;
import parallax.graph.Expr;
import parallax.numerics.internal.linalg.SparseLdl;
import parallax.tensor.Shape;

/** {@link SparseLdl#factor}. The result is NaN unless the form is positive definite by more than its rounding errors. */
public record SparseFactorization(SparseLdl ldl) implements SparseOperation {
    /** What a step costs beyond its multiply-adds: a division, and loops that are too short to pipeline. */
    private static final int COST_PER_NODE = 10;

    /** A pivot that cancels to this fraction of its diagonal cell has two digits left. */
    private static final double MIN_RELATIVE_PIVOT = 1e-14;

    @Override
    public String name() {
        return "sparseFactor";
    }

    @Override
    public List<Shape> inputs() {
        return List.of(output());
    }

    @Override
    public Shape output() {
        return Shape.of(getValueDim());
    }

    @Override
    public double estimateCost() {
        return ldl.getPattern().countOperations()
                + COST_PER_NODE * (double) getNodeDim().size();
    }

    @Override
    public Runnable bind(double[][] inputs, double[] output) {
        return () -> {
            System.arraycopy(inputs[0], 0, output, 0, output.length);
            if (!ldl.factor(output) || hasLostPivot(inputs[0], output)) {
                Arrays.fill(output, Double.NaN);
            }
        };
    }

    private boolean hasLostPivot(double[] matrix, double[] factor) {
        int freeCount = ldl.getPattern().getFreeCount();
        for (int node = 0; node < freeCount; node++) {
            if (factor[node] < MIN_RELATIVE_PIVOT * matrix[node]) {
                return true;
            }
        }
        return false;
    }

    @Override
    public Expr gradient(int input, Expr result, Expr resultGradient) {
        return new Adjoint(ldl).apply(result, resultGradient);
    }

    private record Adjoint(SparseLdl ldl) implements SparseOperation {
        @Override
        public String name() {
            return "sparseFactorGradient";
        }

        @Override
        public List<Shape> inputs() {
            return List.of(output(), output());
        }

        @Override
        public Shape output() {
            return Shape.of(getValueDim());
        }

        @Override
        public double estimateCost() {
            return 2 * new SparseFactorization(ldl).estimateCost();
        }

        @Override
        public Runnable bind(double[][] inputs, double[] output) {
            return () -> {
                System.arraycopy(inputs[1], 0, output, 0, output.length);
                ldl.differentiate(inputs[0], output);
            };
        }

        @Override
        public Expr gradient(int input, Expr result, Expr resultGradient) {
            throw new BadInputException("The second derivative of a sparse factorisation is not available.");
        }
    }
}
