package parallax.cca.sparse.internal;

import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.cca.EmptyFitException;
import parallax.cca.classical.internal.solve.Design;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Solution;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.statistics.Selection;

/** Corrects a fit at automatic penalties that, having moved away from its pilot estimate, selects no feature or all. */
public final class PenaltySearch {
    private static final int MAX_ATTEMPTS = 10;

    private PenaltySearch() {}

    /**
     * Halves the penalties while there are under {@code componentCount} components, and confines a view in which a component
     * selects every feature to the stronger half of them. After {@link #MAX_ATTEMPTS} it returns the last solution.
     *
     * @param initial the first penalties; empty for a solver that chooses its own
     * @param solver fits views at a penalty for each
     */
    public static Solution findSparseSolution(
            Problem views, int componentCount, double[] initial, BiFunction<Problem, double[], Solution> solver) {
        double[] penalties = initial.clone();
        Problem current = views;
        for (int attempt = 1; attempt < MAX_ATTEMPTS; attempt++) {
            try {
                Solution solution = solver.apply(current, penalties);
                if (solution.components() == componentCount) {
                    if (IntStream.range(0, views.size()).noneMatch(view -> isDense(views, solution, view))) {
                        return solution;
                    }
                    Problem previous = current;
                    current = previous.map(view -> isDense(views, solution, view)
                            ? keepStrongerHalf(
                                    previous.design(view), solution.weights().get(view))
                            : previous.design(view));
                    continue;
                }
            } catch (EmptyFitException empty) {
                if (penalties.length == 0) {
                    throw empty;
                }
            }
            Vectors.scale(0.5, penalties);
        }
        return solver.apply(current, penalties);
    }

    /** A view with no more features than there are components has none to omit. */
    private static boolean isDense(Problem views, Solution solution, int view) {
        int varying = views.design(view).varying();
        return !views.isOutcome(view)
                && varying > solution.components()
                && IntStream.range(0, solution.components())
                        .anyMatch(component -> Arrays.stream(solution.component(component)[view])
                                        .filter(weight -> weight != 0)
                                        .count()
                                >= varying);
    }

    /** Returns the design with zeros for the features that add least to the scores. */
    private static Design keepStrongerHalf(Design design, DMatrixRMaj weights) {
        double[] sizes = Vectors.product(
                design.squaredNorms(),
                CommonOps_DDRM.sumRows(CommonOps_DDRM.elementMult(weights, weights, null), null).data);
        double[] mask = new double[sizes.length];
        for (int feature : Selection.largestMagnitudes(sizes, Math.max(weights.numCols, (design.varying() + 1) / 2))) {
            mask[feature] = 1;
        }
        return design.scaled(mask);
    }
}
