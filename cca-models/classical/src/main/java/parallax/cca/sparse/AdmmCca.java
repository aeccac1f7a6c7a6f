package parallax.cca.sparse;

import static parallax.cca.classical.internal.solve.SharedOptions.TOL;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.Progress;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.Candidates;
import parallax.cca.classical.internal.solve.Deflation;
import parallax.cca.classical.internal.solve.Design;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Ranks;
import parallax.cca.classical.internal.solve.SharedOptions;
import parallax.cca.classical.internal.solve.Solution;
import parallax.cca.linear.IterativeEstimator;
import parallax.cca.sparse.internal.Alternation;
import parallax.cca.sparse.internal.LinearisedAdmm;
import parallax.cca.sparse.internal.Penalty;
import parallax.cca.sparse.internal.PenaltySearch;
import parallax.cca.sparse.internal.PilotLasso;
import parallax.cca.sparse.internal.Regression;
import parallax.cca.sparse.internal.Restarts;
import parallax.numerics.internal.Vectors;

/**
 * Sparse CCA after Suo et al. (2017): maximises the sum over pairs of
 * w<sub>i</sub>'X<sub>i</sub>'X<sub>j</sub>w<sub>j</sub> less each view's tau |w|<sub>1</sub>, subject to |Xw| at most
 * 1. By its optimality conditions each view's step is a rescaled lasso, which the default solver finds exactly.
 */
public final class AdmmCca extends IterativeEstimator<AdmmCca, SparseFit> {
    /** How each view's step is solved. */
    public enum Solver {
        /** Exactly, as a lasso. */
        LASSO,
        /** By a set number of linearised ADMM iterations, as in the paper. */
        ADMM
    }

    private static final Option<List<Double>> TAU = Option.number(
                    "tau", 0.1, Range.from(0), "The L1 penalty; on standardised data it is roughly a z-score.")
            .perView()
            .automatic(Penalty.AUTOMATIC)
            .withCandidates(shape ->
                    Candidates.listL1Penalties(shape, view -> Math.sqrt(shape.sampleCount() * view.meanVariance())));
    private static final Option<Solver> SOLVER =
            Option.choice("solver", Solver.LASSO, "How each view's step is solved; both reach the same optimum.");
    private static final Option<Double> MU =
            Option.number("mu", 1, Range.above(0), "The weight of the augmented Lagrangian, for the admm solver.");
    private static final Option<Integer> ADMM_ITER =
            Option.integer("admmIter", 50, Range.from(1), "The iterations in each step of the admm solver.");
    private static final Method METHOD = Method.named(
                    "admm",
                    "Sparse CCA with an L1 penalty and the full covariance constraint, as one objective for any "
                            + "number of views.")
            .with(
                    Penalty.standardizeUnlessSet(TAU),
                    TAU,
                    SOLVER,
                    MU,
                    ADMM_ITER,
                    SharedOptions.OUTCOME_WEIGHT,
                    Alternation.MAX_ITER,
                    TOL)
            .takingMoments()
            .imputingCells(true);

    private AdmmCca(Options options) {
        super(METHOD, options, AdmmCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static AdmmCca defaults() {
        return new AdmmCca(METHOD.defaults());
    }

    /** Sets the L1 penalty: one value for all views, or one for each. */
    public AdmmCca tau(double... values) {
        return withEach(TAU, values);
    }

    /** Sets how each view's step is solved. */
    public AdmmCca solver(Solver value) {
        return with(SOLVER, value);
    }

    /** Sets the weight of the augmented Lagrangian, which only {@link Solver#ADMM} reads. */
    public AdmmCca mu(double value) {
        return with(MU, value);
    }

    /** Sets the iterations in each step, which only {@link Solver#ADMM} reads. */
    public AdmmCca admmIter(int value) {
        return with(ADMM_ITER, value);
    }

    @Override
    protected SparseFit train(FitContext context) {
        Problem problem = Problem.of(context).compressed();
        if (!context.options().isSet(TAU)) {
            return new SparseFit(
                    context,
                    Deflation.run(
                            context, problem, (views, progress) -> searchAutomatically(context, views, progress)));
        }
        double[] tau = context.perView(TAU);
        Ranks.refuseTrivial(problem, tau, "Set " + TAU + " above 0.");
        Deflation.Step step = (views, overall) -> Restarts.best(
                Restarts.ridgeWeights(views),
                overall,
                (start, progress) -> search(context, views, tau, start, progress));
        return new SparseFit(context, Deflation.run(context, problem, step));
    }

    /** The target is a sum of unit scores, so the pilot's penalties are multiplied by its length. */
    private static Solution searchAutomatically(FitContext context, Problem views, Progress progress) {
        PilotLasso pilot = PilotLasso.estimate(views);
        double[][] scores = views.scores(pilot.weights());
        Arrays.stream(scores).forEach(Vectors::normalize);
        double[] initial = new double[views.size()];
        Arrays.setAll(initial, i -> pilot.penalties()[i] * Vectors.norm(views.computeTarget(scores, i)));
        return PenaltySearch.findSparseSolution(
                views,
                1,
                initial,
                (confined, tau) -> search(
                        context,
                        confined,
                        tau,
                        Arrays.stream(pilot.weights()).map(double[]::clone).toArray(double[][]::new),
                        progress));
    }

    private static Solution search(
            FitContext context, Problem views, double[] tau, double[][] start, Progress progress) {
        Arrays.setAll(start, i -> withUnitScore(views.design(i), start[i]));
        Alternation alternation = new Alternation(context, views, views.scores(start), progress);
        Solution solution = alternation.run(i -> update(context, views, i, tau[i], start[i]));
        double penalty = IntStream.range(0, tau.length)
                .mapToDouble(i ->
                        tau[i] * CommonOps_DDRM.elementSumAbs(solution.weights().get(i)))
                .sum();
        return solution.withObjective(alternation.agreement() - penalty);
    }

    private static Alternation.Update update(FitContext context, Problem views, int view, double tau, double[] start) {
        Design design = views.design(view);
        Alternation.Update step;
        if (context.get(SOLVER) == Solver.ADMM) {
            LinearisedAdmm admm = new LinearisedAdmm(design, tau, context.get(MU), start);
            step = others -> admm.iterate(others, context.get(ADMM_ITER));
        } else {
            Regression lasso = new Regression(design, tau, 0);
            step = others -> withUnitScore(design, lasso.solve(others));
        }
        return others -> {
            double[] w = step.apply(others);
            if (Vectors.maxAbs(w) == 0) {
                throw Penalty.tooStrong(views.name(view), TAU, Vectors.maxAbs(design.transposeTimes(others)));
            }
            return w;
        };
    }

    private static double[] withUnitScore(Design design, double[] w) {
        double length = Vectors.norm(design.times(w));
        return length > 0 ? Vectors.scale(1 / length, w) : w;
    }
}
