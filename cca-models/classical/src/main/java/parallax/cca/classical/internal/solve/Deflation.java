package parallax.cca.classical.internal.solve;

import java.util.ArrayList;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import parallax.Progress;
import parallax.cca.EmptyFitException;
import parallax.cca.FitContext;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/**
 * Finds components one at a time, projecting each view's score out of that view before the next. The directions R apply
 * to the deflated views; the weights R(P'R)<sup>-1</sup> give the same scores from the original ones.
 *
 * @param solution the weights, with the objective and the iterations summed over the components
 * @param directions each view's directions
 */
public record Deflation(Solution solution, List<DMatrixRMaj> directions) {
    /** Finds one component. */
    @FunctionalInterface
    public interface Step {
        /** Returns a solution with one column for the deflated views, or throws {@link EmptyFitException}. */
        Solution solve(Problem deflated, Progress progress);
    }

    /** Runs the step for each component. An empty first component is an error, and a later one ends the fit early. */
    public static Deflation run(FitContext context, Problem problem, Step step) {
        int k = context.latentDimensions();
        List<Solution> found = new ArrayList<>();
        double[][][] loadings = new double[problem.size()][k][];
        Problem current = problem;
        for (int d = 0; d < k; d++) {
            long before = d;
            try {
                found.add(step.solve(
                        current, (done, total) -> context.progress().report(before * total + done, k * total)));
            } catch (EmptyFitException empty) {
                if (d == 0) {
                    throw empty;
                }
                context.warn("Only " + d + " of " + k + " components were found; in the next: " + empty.getMessage());
                break;
            }
            if (d + 1 < k) {
                double[][] scores = current.scores(found.get(d).first());
                current = current.deflated(scores);
                for (int i = 0; i < scores.length; i++) {
                    loadings[i][d] = current.isOutcome(i)
                            ? new double[current.design(i).columns()]
                            : Vectors.scale(
                                    1 / Vectors.norm(scores[i]),
                                    current.design(i).lastLoading().clone());
                }
            }
        }
        return assemble(found, loadings);
    }

    /** P'R is a unit upper triangle, so each weight is its direction less a share of the earlier weights. */
    private static Deflation assemble(List<Solution> found, double[][][] loadings) {
        List<DMatrixRMaj> directions = new ArrayList<>();
        List<DMatrixRMaj> weights = new ArrayList<>();
        for (int i = 0; i < loadings.length; i++) {
            double[][] r = new double[found.size()][];
            double[][] w = new double[found.size()][];
            for (int d = 0; d < r.length; d++) {
                r[d] = found.get(d).weights().get(i).data;
                w[d] = r[d].clone();
                for (int e = 0; e < d; e++) {
                    Vectors.addScaled(-Vectors.dot(loadings[i][e], r[d]), w[e], w[d]);
                }
            }
            directions.add(Matrices.ofColumns(r[0].length, r));
            weights.add(Matrices.ofColumns(w[0].length, w));
        }
        Solution solution = Solution.of(weights)
                .withObjective(found.stream().mapToDouble(Solution::objective).sum())
                .after(
                        found.stream().mapToInt(Solution::iterations).sum(),
                        found.stream().allMatch(Solution::converged));
        return new Deflation(solution, directions);
    }
}
