package parallax.graph;

import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.decomposition.lu.LUDecompositionAlt_DDRM;
import org.ejml.dense.row.linsol.lu.LinearSolverLu_DDRM;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** What a pivoted LU decomposition gives for a general square matrix. */
record LuOperation(Dim dim, Result result) implements Operation {
    enum Result {
        INVERSE,
        LOG_DETERMINANT
    }

    @Override
    public String name() {
        return result == Result.INVERSE ? "inverse" : "logDeterminant";
    }

    @Override
    public List<Shape> inputs() {
        return List.of(Shape.of(dim, dim.twin()));
    }

    @Override
    public Shape output() {
        return result == Result.INVERSE ? inputs().get(0) : Shape.SCALAR;
    }

    @Override
    public Runnable bind(double[][] inputs, double[] output) {
        int n = dim.size();
        DMatrixRMaj matrix = DMatrixRMaj.wrap(n, n, inputs[0]);
        LUDecompositionAlt_DDRM decomposition = new LUDecompositionAlt_DDRM();
        LinearSolverLu_DDRM solver = new LinearSolverLu_DDRM(decomposition);
        DMatrixRMaj inverse = result == Result.INVERSE ? DMatrixRMaj.wrap(n, n, output) : null;
        return () -> {
            solver.setA(matrix);
            double logDeterminant = 0;
            for (int i = 0; i < n; i++) {
                logDeterminant += Math.log(Math.abs(decomposition.getLU().get(i, i)));
            }
            if (inverse == null) {
                output[0] = logDeterminant;
            } else if (Double.isFinite(logDeterminant)) {
                solver.invert(inverse);
            } else {
                Arrays.fill(output, Double.NaN);
            }
        };
    }

    @Override
    public Expr gradient(int input, Expr value, Expr valueGradient) {
        if (result == Result.LOG_DETERMINANT) {
            return LinearAlgebra.transpose(LinearAlgebra.inverse(value.arg(0), dim), dim)
                    .times(valueGradient);
        }
        Expr transposed = LinearAlgebra.transpose(value, dim);
        return LinearAlgebra.multiply(LinearAlgebra.multiply(transposed, valueGradient, dim), transposed, dim)
                .negate();
    }
}
