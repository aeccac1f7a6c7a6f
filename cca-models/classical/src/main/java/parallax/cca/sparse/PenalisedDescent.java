package parallax.cca.sparse;

import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.Progress;
import parallax.cca.EmptyFitException;
import parallax.cca.FitContext;
import parallax.cca.Option;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.Deflation;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.SharedOptions;
import parallax.cca.classical.internal.solve.Solution;
import parallax.cca.sparse.internal.EyCoordinates;
import parallax.cca.sparse.internal.PenaltySearch;
import parallax.cca.sparse.internal.PilotLasso;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;

/**
 * Cyclic descent over the features on a penalised Eckart-Young loss. Zero is a local minimum under any L1 penalty, so it
 * starts from a dense solution and raises the penalty in stages.
 */
final class PenalisedDescent {
    static final Option<List<Double>> ALPHA = ElasticNetEstimator.declareAlpha(
            shape -> computeL1Unit(shape.views().size()));

    private static final String REMEDY =
            "Lower " + ALPHA + ", or set " + Options.STANDARDIZE + ": the penalty depends on the features' units.";
    /** Shrinkage lowers the effective penalty of this loss, which at the lasso's own admits noise features. */
    private static final double PILOT_FACTOR = 1.2;

    private static final double[] STAGES = {0.1, 0.3, 1};
    /** A score with less variance than this is rounding error; a non-degenerate one has about 1. */
    private static final double EMPTY = 1e-14;

    private final FitContext context;
    private final Problem problem;
    private final ElasticNetEstimator.Penalties penalties;
    private final boolean byRow;
    private final boolean positive;
    private final EyCoordinates state;
    private int sweeps;

    private PenalisedDescent(
            FitContext context,
            Problem problem,
            ElasticNetEstimator.Penalties penalties,
            Solution start,
            boolean byRow,
            boolean positive) {
        this.context = context;
        this.problem = problem;
        this.penalties = penalties;
        this.byRow = byRow;
        this.positive = positive;
        state = EyCoordinates.start(problem, start, positive);
    }

    /** Fits with an L1 penalty on each weight, or on the length of each feature's row of weights. */
    static SparseFit fit(FitContext context, boolean byRow, boolean positive) {
        Problem problem = Problem.of(context).compressed();
        int k = context.latentDimensions();
        Solution solution = context.options().isSet(ALPHA)
                ? new PenalisedDescent(
                                context,
                                problem,
                                ElasticNetEstimator.penalties(context, problem),
                                Multiset.ridgeStart(problem, k),
                                byRow,
                                positive)
                        .solve(0)
                : solveAutomatically(context, problem, byRow, positive);
        if (solution.components() < k) {
            context.warn(
                    "Only " + solution.components() + " of " + k + " components have weight in every view. " + REMEDY);
        }
        return new SparseFit(context, solution);
    }

    /** One penalty serves all components, so it is the smallest of their pilots'. That start is sparse, and needs no stages. */
    private static Solution solveAutomatically(FitContext context, Problem problem, boolean byRow, boolean positive) {
        double[] initial = Vectors.filled(problem.size(), Double.POSITIVE_INFINITY);
        double unit = PILOT_FACTOR * computeL1Unit(problem.size()) / Math.sqrt(problem.degrees());
        Solution start = Deflation.run(context, problem, (views, progress) -> {
                    PilotLasso pilot = PilotLasso.estimate(views);
                    Arrays.setAll(initial, i -> Math.min(initial[i], unit * pilot.penalties()[i]));
                    return Solution.ofOne(pilot.weights());
                })
                .solution();
        return PenaltySearch.findSparseSolution(
                problem,
                start.components(),
                initial,
                (confined, l1) -> new PenalisedDescent(
                                context,
                                confined,
                                ElasticNetEstimator.completePenalties(context, problem, l1),
                                start,
                                byRow,
                                positive)
                        .solve(STAGES.length - 1));
    }

    /** Returns the loss's gradient for a feature of variance 1 that equals the other views' scores, each of variance M / 2. */
    private static double computeL1Unit(int viewCount) {
        return 4.0 * (viewCount - 1) / viewCount * Math.sqrt(viewCount / 2.0);
    }

    private Solution solve(int firstStage) {
        boolean converged = false;
        for (int stage = firstStage; stage < STAGES.length; stage++) {
            converged = descend(stage);
        }
        Solution solution =
                Solution.of(state.weights()).withObjective(objective(1)).after(sweeps, converged);
        if (byRow) { // This penalty does not see rotations, so they can order the components.
            DMatrixRMaj rotation = SymmetricEigen.of(state.overlap()).vectors();
            solution = solution.map((i, w) -> Products.times(w, rotation));
        }
        return withoutEmpty(solution);
    }

    /** Sweeps the features that have weight until they converge, and ends when a sweep of all features agrees. */
    private boolean descend(int stage) {
        int maxSweeps = context.get(SharedOptions.MAX_ITER);
        double tolerance = context.get(SharedOptions.TOL);
        double share = STAGES[stage];
        double objective = objective(share);
        boolean all = true;
        for (int sweep = 1; sweep <= maxSweeps; sweep++) {
            Progress.stopIfInterrupted();
            sweep(share, all);
            sweeps++;
            context.progress().report((long) stage * maxSweeps + sweep, (long) STAGES.length * maxSweeps);
            double previous = objective;
            objective = objective(share);
            boolean converged = Math.abs(previous - objective) <= tolerance;
            if (converged && all) {
                return true;
            }
            all = converged;
        }
        return false;
    }

    private void sweep(double share, boolean all) {
        for (int i = 0; i < problem.size(); i++) {
            double[] norms = problem.design(i).squaredNorms();
            for (int j = 0; j < norms.length; j++) {
                if (all ? norms[j] > 0 : squaredRow(i, j) > 0) {
                    state.selectFeature(i, j);
                    if (byRow) {
                        state.shrinkRow(
                                share * penalties.l1()[i], share * penalties.l2()[i]);
                    } else {
                        state.minimizeEach(
                                share * penalties.l1()[i], share * penalties.l2()[i], positive);
                    }
                }
            }
        }
    }

    private double objective(double share) {
        double penalty = 0;
        for (int i = 0; i < problem.size(); i++) {
            DMatrixRMaj w = state.weights().get(i);
            double size = byRow ? 0 : CommonOps_DDRM.elementSumAbs(w);
            for (int j = 0; byRow && j < w.numRows; j++) {
                size += Math.sqrt(squaredRow(i, j));
            }
            penalty += penalties.l1()[i] * size + penalties.l2()[i] * Vectors.dot(w.data, w.data) / 2;
        }
        return state.loss() + share * penalty;
    }

    private double squaredRow(int view, int feature) {
        DMatrixRMaj w = state.weights().get(view);
        return Vectors.dot(w.data, feature * w.numCols, w.data, feature * w.numCols, w.numCols);
    }

    /** Drops the components that lack a view; a penalty on single weights orders the rest by their training score. */
    private Solution withoutEmpty(Solution solution) {
        List<DMatrixRMaj> scores = problem.scores(solution.weights());
        int k = solution.components();
        double[] correlations = new double[k];
        int emptyView = 0;
        for (int d = 0; d < k; d++) {
            double[][] columns = new double[problem.size()][];
            for (int i = 0; i < columns.length; i++) {
                columns[i] = Matrices.column(scores.get(i), d);
                if (Vectors.dot(columns[i], columns[i]) < EMPTY * problem.degrees()) {
                    correlations[d] = Double.NEGATIVE_INFINITY;
                    emptyView = i;
                }
            }
            correlations[d] += Multiset.summedCorrelation(columns);
        }
        int[] order = Arrays.stream(byRow ? Matrices.indices(k) : Matrices.descendingOrder(correlations))
                .filter(d -> Double.isFinite(correlations[d]))
                .toArray();
        if (order.length == 0) {
            throw new EmptyFitException(problem.name(emptyView), REMEDY);
        }
        return solution.map((i, w) -> Matrices.columns(w, order));
    }
}
