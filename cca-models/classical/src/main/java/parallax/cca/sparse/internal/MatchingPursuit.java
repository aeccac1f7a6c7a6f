package parallax.cca.sparse.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.ejml.data.DMatrixRMaj;
import parallax.Progress;
import parallax.cca.FitContext;
import parallax.cca.classical.internal.solve.ClosedForm;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.SharedOptions;
import parallax.cca.classical.internal.solve.Solution;
import parallax.numerics.internal.linalg.Matrices;

/** Greedy choice of each view's features for the Eckart-Young loss, in rounds that each end with the closed form. */
public final class MatchingPursuit {
    private static final int REFIT_SWEEPS = 20;

    private final FitContext context;
    private final Problem problem;
    private final int[] counts;

    public MatchingPursuit(FitContext context, Problem problem, int[] counts) {
        this.context = context;
        this.problem = problem;
        this.counts = counts;
    }

    /** Returns the best round, once a choice of features repeats. */
    public Solution solve(Solution start) {
        int maxRounds = context.get(SharedOptions.MAX_ITER);
        List<DMatrixRMaj> weights = EyCoordinates.start(problem, start, false).weights();
        List<Solution> rounds = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        boolean repeated = false;
        while (!repeated && rounds.size() < maxRounds) {
            int[][] supports = new int[problem.size()][];
            for (int i = 0; i < supports.length; i++) {
                List<DMatrixRMaj> cleared = new ArrayList<>(weights);
                cleared.set(i, weights.get(i).createLike());
                EyCoordinates state = new EyCoordinates(problem, cleared);
                supports[i] = choose(state, i);
                weights = state.weights();
            }
            repeated = !seen.add(Arrays.deepToString(supports));
            rounds.add(closedForm(supports));
            weights = rounds.get(rounds.size() - 1).weights();
            context.progress().report(rounds.size(), maxRounds);
        }
        return Collections.min(rounds, Comparator.comparingDouble(Solution::objective))
                .after(rounds.size(), repeated);
    }

    private int[] choose(EyCoordinates state, int view) {
        double tolerance = context.get(SharedOptions.TOL);
        double[] unused = problem.design(view).squaredNorms().clone();
        int[] support = new int[counts[view]];
        for (int size = 1; size <= support.length; size++) {
            Progress.stopIfInterrupted();
            double[] gradient = state.gradientSizes(view);
            int best = -1;
            for (int j = 0; j < gradient.length; j++) {
                best = unused[j] > 0 && (best < 0 || gradient[j] > gradient[best]) ? j : best;
            }
            unused[best] = 0;
            support[size - 1] = best;
            double gain = Double.POSITIVE_INFINITY;
            for (int sweep = 0; sweep < REFIT_SWEEPS && gain > tolerance; sweep++) {
                gain = state.loss();
                for (int at = 0; at < size; at++) {
                    state.selectFeature(view, support[at]);
                    state.minimizeEach(0, 0, false);
                }
                gain -= state.loss();
            }
        }
        Arrays.sort(support);
        return support;
    }

    private Solution closedForm(int[][] supports) {
        Problem chosen = problem.map(i -> problem.design(i).select(supports[i]));
        double[] noRidge = new double[supports.length];
        int k = context.latentDimensions();
        return ClosedForm.solve(chosen, noRidge, k, ClosedForm::eckartYoung)
                .map((i, w) ->
                        Matrices.scatteredRows(w, supports[i], problem.design(i).columns()));
    }
}
