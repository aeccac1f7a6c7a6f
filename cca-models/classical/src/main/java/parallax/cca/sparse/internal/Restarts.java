package parallax.cca.sparse.internal;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import parallax.Progress;
import parallax.cca.EmptyFitException;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Solution;

/** A sparse objective has a local optimum near each of several nearly tied components, so one start may not find the best. */
public final class Restarts {
    /** Objectives that differ by less than this share are one optimum, reached twice. */
    private static final double SAME = 1e-6;

    /** An eigenvalue is nearly tied with the largest from this share of it on. */
    private static final double TIED = 0.9;

    private static final int MAX_TIED = 5;

    private Restarts() {}

    /** The end of highest objective. An empty fit is an error from the first start, and passed over from the others. */
    public static Solution best(
            List<double[][]> starts, Progress progress, BiFunction<double[][], Progress, Solution> search) {
        Solution best = search.apply(starts.get(0), progress);
        for (double[][] start : starts.subList(1, starts.size())) {
            try {
                Solution end = search.apply(start, Progress.NONE);
                if (end.converged() && end.objective() > best.objective() + SAME * Math.abs(best.objective())) {
                    best = end;
                }
            } catch (EmptyFitException weaker) {
                // The penalty leaves nothing of this component.
            }
        }
        return best;
    }

    /** Whether ties among ridge components mean anything. With few rows for the features, all of them correlate almost fully. */
    private static boolean showsTies(Problem views) {
        return views.suitsClosedForm()
                && views.count() >= 2L * Arrays.stream(views.widths()).sum();
    }

    /** Each view's weights in the first ridge component, and in any that are nearly tied with it. */
    public static List<double[][]> ridgeWeights(Problem views) {
        int narrowest = IntStream.range(0, views.size())
                .map(i -> views.design(i).varying())
                .min()
                .orElseThrow();
        Solution ridge = Multiset.ridgeStart(views, showsTies(views) ? Math.max(1, Math.min(MAX_TIED, narrowest)) : 1);
        return IntStream.range(0, ridge.components())
                .filter(k -> k == 0 || ridge.eigenvalues()[k] > TIED * ridge.eigenvalues()[0])
                .mapToObj(ridge::component)
                .toList();
    }

    /** The scores of {@link #ridgeWeights}. */
    public static List<double[][]> ridgeScores(Problem views) {
        return showsTies(views)
                ? ridgeWeights(views).stream().map(views::scores).toList()
                : List.<double[][]>of(Multiset.ridgeScores(views));
    }
}
