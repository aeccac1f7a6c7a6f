package parallax.cca.linear.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.Progress;
import parallax.cca.classical.internal.solve.ClosedForm;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Solution;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;

/**
 * Alternating least squares for a CP model of the mean outer product of the whitened rows. The tensor is never built: a
 * sweep costs two passes over the data.
 */
public final class CpDecomposition {
    private final Problem problem;
    private final ClosedForm whitened;
    /** Each view's unit directions in whitened coordinates, and their scores. */
    private final List<DMatrixRMaj> factors = new ArrayList<>();

    private final List<DMatrixRMaj> scores = new ArrayList<>();
    private final int k;

    public CpDecomposition(Problem problem, ClosedForm whitened) {
        this.problem = problem;
        this.whitened = whitened;
        Solution start = whitened.whitenedMultiset();
        k = start.components();
        for (int i = 0; i < problem.size(); i++) {
            factors.add(unitColumns(start.weights().get(i)));
            scores.add(problem.design(i).times(weights(i)));
        }
    }

    public Solution solve(int maxSweeps, double tolerance, Progress progress) {
        double objective = objective();
        boolean converged = problem.size() == 2; // For a matrix CP is not unique, and the start is the SVD.
        int sweeps = 0;
        while (!converged && sweeps < maxSweeps) {
            Progress.stopIfInterrupted();
            for (int i = 0; i < problem.size(); i++) {
                DMatrixRMaj contracted =
                        whitened.whitener(i).whiten(problem.design(i).transposeTimes(scoreProduct(i)));
                factors.set(i, unitColumns(Products.times(contracted, inverseOverlap(i))));
                scores.set(i, problem.design(i).times(weights(i)));
            }
            double previous = objective;
            objective = objective();
            converged = Math.abs(objective - previous) <= tolerance * objective;
            progress.report(++sweeps, maxSweeps);
        }
        return ordered().withObjective(objective).after(sweeps, converged);
    }

    /** Orders the components by the size of their coefficient, and turns each view to agree with the first. */
    private Solution ordered() {
        double[] sizes = Matrices.times(inverseOverlap(-1), moments());
        Arrays.setAll(sizes, d -> Math.abs(sizes[d]));
        int[] order = Matrices.descendingOrder(sizes);
        return Solution.of(factors).map((i, u) -> {
            double[] signs = Matrices.diagonal(Products.transposeTimes(scores.get(i), scores.get(0)));
            Arrays.setAll(signs, d -> signs[d] < 0 ? -1 : 1);
            return Matrices.columns(Matrices.scaledColumns(weights(i), signs), order);
        });
    }

    /** The squared norm of the tensor's projection onto the components. */
    private double objective() {
        double[] moments = moments();
        return Vectors.dot(moments, Matrices.times(inverseOverlap(-1), moments));
    }

    private double[] moments() {
        return Vectors.scale(1 / problem.count(), CommonOps_DDRM.sumCols(scoreProduct(-1), null).data);
    }

    private DMatrixRMaj scoreProduct(int skipped) {
        return hadamard(skipped, scores::get);
    }

    private DMatrixRMaj inverseOverlap(int skipped) {
        DMatrixRMaj inverse = new DMatrixRMaj(k, k);
        CommonOps_DDRM.pinv(hadamard(skipped, j -> Products.gram(factors.get(j))), inverse);
        return inverse;
    }

    private DMatrixRMaj hadamard(int skipped, IntFunction<DMatrixRMaj> matrix) {
        return IntStream.range(0, problem.size())
                .filter(j -> j != skipped)
                .mapToObj(matrix)
                .reduce((a, b) -> CommonOps_DDRM.elementMult(a, b, null))
                .orElseThrow();
    }

    private DMatrixRMaj weights(int view) {
        return whitened.whitener(view).weights(factors.get(view));
    }

    private static DMatrixRMaj unitColumns(DMatrixRMaj matrix) {
        double[][] columns = new double[matrix.numCols][];
        Arrays.setAll(columns, d -> Vectors.normalize(Matrices.column(matrix, d)));
        return Matrices.ofColumns(matrix.numRows, columns);
    }
}
