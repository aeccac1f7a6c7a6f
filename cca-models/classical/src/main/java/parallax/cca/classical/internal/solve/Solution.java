package parallax.cca.classical.internal.solve;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.linalg.Matrices;

/**
 * What a solver found, on the fitted scale and before the sign rule.
 *
 * @param weights each view's weights, a column for each component
 * @param eigenvalues those of the problem solved; empty if it is not an eigenproblem
 * @param objective the value reached; NaN if the method defines none
 * @param iterations the iterations taken; 0 for a closed form
 * @param converged whether the stopping rule was met
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Solution(
        List<DMatrixRMaj> weights, double[] eigenvalues, double objective, int iterations, boolean converged) {
    /** Returns a solution that is only its weights. */
    public static Solution of(List<DMatrixRMaj> weights) {
        return new Solution(weights, new double[0], Double.NaN, 0, true);
    }

    /** Returns a solution of one component. */
    public static Solution ofOne(double[][] weights) {
        return of(Arrays.stream(weights)
                .map(w -> DMatrixRMaj.wrap(w.length, 1, w))
                .toList());
    }

    /** Returns the number of components. */
    public int components() {
        return weights.get(0).numCols;
    }

    /** Returns this solution with other weights. */
    Solution withWeights(List<DMatrixRMaj> others) {
        return new Solution(others, eigenvalues, objective, iterations, converged);
    }

    /** Returns this solution with each view's weights changed. */
    public Solution map(BiFunction<Integer, DMatrixRMaj, DMatrixRMaj> change) {
        List<DMatrixRMaj> changed = new ArrayList<>();
        for (int i = 0; i < weights.size(); i++) {
            changed.add(change.apply(i, weights.get(i)));
        }
        return withWeights(changed);
    }

    /** Returns this solution with another objective. */
    public Solution withObjective(double value) {
        return new Solution(weights, eigenvalues, value, iterations, converged);
    }

    /** Returns this solution as the end of an iteration. */
    public Solution after(int steps, boolean metRule) {
        return new Solution(weights, eigenvalues, objective, steps, metRule);
    }

    /** Returns the first component's weights for each view. */
    public double[][] first() {
        return component(0);
    }

    /** Returns one component's weights for each view. */
    public double[][] component(int index) {
        return weights.stream().map(w -> Matrices.column(w, index)).toArray(double[][]::new);
    }
}
