package parallax.cca.robust.internal;

import java.util.Arrays;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.numerics.internal.Vectors;

/** A robust correlation between views' scores, arranged for a search that varies one view at a time. */
@FunctionalInterface
public interface RobustIndex {
    /**
     * Prepares to compare candidates for one view's score with the others' scores. The result makes a function for each
     * thread, which returns the sum of a candidate's correlations with them.
     */
    Supplier<ToDoubleFunction<double[]>> against(double[][] scores, int view);

    /** Returns the mean correlation over all pairs of views. */
    default double mean(double[][] scores) {
        double sum = 0;
        for (int i = 0; i < scores.length; i++) {
            sum += against(scores, i).get().applyAsDouble(scores[i]);
        }
        return sum / (scores.length * (scores.length - 1));
    }

    /** Returns the correlation of mid-ranks. */
    static RobustIndex spearman() {
        return (scores, view) -> {
            Ranker shared = new Ranker(scores[0].length);
            double[][] ranks = new double[scores.length][];
            Arrays.setAll(
                    ranks, j -> Vectors.normalize(shared.centredRanks(scores[j]).clone()));
            double[] others = Multiset.sumOfOthers(ranks, view);
            return () -> {
                Ranker ranker = new Ranker(others.length);
                return candidate -> {
                    double[] own = ranker.centredRanks(candidate);
                    double length = Vectors.norm(own);
                    return length > 0 ? Vectors.dot(own, others) / length : 0;
                };
            };
        };
    }

    /** Returns the MCD correlation, with each candidate starting from the current scores' subset. */
    static RobustIndex mcd(int samples, double fraction) {
        BivariateMcd mcd = new BivariateMcd(samples, fraction);
        return (scores, view) -> {
            int[][] subsets = new int[scores.length][];
            Arrays.setAll(subsets, j -> j == view ? new int[0] : mcd.search(scores[view], scores[j]));
            double[][] fixed = scores.clone();
            return () -> candidate -> IntStream.range(0, fixed.length)
                    .filter(j -> j != view)
                    .mapToDouble(j -> mcd.correlation(candidate, fixed[j], subsets[j]))
                    .sum();
        };
    }
}
