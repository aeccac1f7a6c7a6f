package parallax.cca.sparse;

import static parallax.cca.classical.internal.solve.SharedOptions.TOL;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import parallax.Progress;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.Deflation;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.SharedOptions;
import parallax.cca.classical.internal.solve.Solution;
import parallax.cca.linear.IterativeEstimator;
import parallax.cca.sparse.internal.Alternation;
import parallax.cca.sparse.internal.BicLasso;
import parallax.cca.sparse.internal.Penalty;
import parallax.cca.sparse.internal.PenaltySearch;
import parallax.cca.sparse.internal.PilotComponent;
import parallax.numerics.internal.linalg.Matrices;

/**
 * Sparse alternating regression (Wilms and Croux 2015): alternating lasso regressions, each with its penalty chosen by
 * BIC. From the second component on, the weights are a BIC lasso of the deflated score on the original view, so scores
 * are only nearly uncorrelated.
 */
public final class SarCca extends IterativeEstimator<SarCca, SparseFit> {
    private static final Option<Integer> N_LAMBDA =
            Option.integer("nLambda", 100, Range.from(2), "The number of penalties that BIC chooses among.");
    private static final Option<List<Integer>> MAX_FEATURES = Option.integer(
                    "maxFeatures",
                    1,
                    Range.from(1),
                    "The most features that BIC may select, if that is under half the samples.")
            .perView()
            .automatic(Penalty.AUTOMATIC);
    private static final Method METHOD = Method.named(
                    "sar", "Sparse CCA that chooses its own penalties by BIC, so there is nothing to tune.")
            .with(
                    Penalty.standardizeUnlessSet(MAX_FEATURES),
                    N_LAMBDA,
                    MAX_FEATURES,
                    SharedOptions.OUTCOME_WEIGHT,
                    Alternation.MAX_ITER,
                    TOL)
            .takingMoments()
            .imputingCells(true);

    private SarCca(Options options) {
        super(METHOD, options, SarCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static SarCca defaults() {
        return new SarCca(METHOD.defaults());
    }

    /** Sets the number of penalties that BIC chooses among. */
    public SarCca nLambda(int value) {
        return with(N_LAMBDA, value);
    }

    /** Sets the most features that BIC may select: one value for all views, or one for each. */
    public SarCca maxFeatures(int... values) {
        return withEach(MAX_FEATURES, values);
    }

    @Override
    protected SparseFit train(FitContext context) {
        Problem problem = Problem.of(context).compressed();
        Deflation found = Deflation.run(context, problem, (views, progress) -> component(context, views, progress));
        Solution sparse = found.solution().map((i, w) -> {
            double[][] columns = new double[w.numCols][];
            Arrays.setAll(columns, d -> Matrices.column(w, d));
            for (int d = 1; d < columns.length; d++) {
                columns[d] = new BicLasso(problem, i, context.get(N_LAMBDA), Integer.MAX_VALUE)
                        .choose(problem.design(i).times(columns[d]));
            }
            return Matrices.ofColumns(w.numRows, columns);
        });
        return new SparseFit(context, new Deflation(sparse, found.directions()));
    }

    private static Solution component(FitContext context, Problem views, Progress progress) {
        if (context.options().isSet(MAX_FEATURES)) {
            double[] maxFeatures = context.perView(MAX_FEATURES);
            return alternate(context, views, Multiset.ridgeScores(views), i -> (int) maxFeatures[i], progress);
        }
        PilotComponent pilot = PilotComponent.estimate(views);
        return PenaltySearch.findSparseSolution(
                views,
                1,
                new double[0],
                (confined, none) -> alternate(context, confined, pilot.copyScores(), pilot::countSupport, progress));
    }

    /**
     * A path costs a hundred regressions, so between paths the iteration settles at the places last chosen. It ends when a
     * path confirms them, or when the choices cycle, with the cycle's best-scoring weights.
     */
    private static Solution alternate(
            FitContext context, Problem views, double[][] start, IntUnaryOperator maxFeatures, Progress progress) {
        List<BicLasso> lassos = IntStream.range(0, views.size())
                .mapToObj(i -> new BicLasso(views, i, context.get(N_LAMBDA), maxFeatures.applyAsInt(i)))
                .toList();
        List<Alternation.Update> paths =
                lassos.stream().<Alternation.Update>map(lasso -> lasso::choose).toList();
        Alternation alternation = new Alternation(context, views, start, progress);
        List<List<Integer>> choices = new ArrayList<>();
        List<Solution> solutions = new ArrayList<>();
        while (alternation.hasSweepsLeft()) {
            if (alternation.sweep(paths)) {
                return alternation.solution(true);
            }
            List<Integer> choice = lassos.stream().map(BicLasso::choice).toList();
            if (choices.contains(choice)) {
                Solution best = Collections.max(
                        solutions.subList(choices.indexOf(choice), solutions.size()),
                        Comparator.comparingDouble(Solution::objective));
                return best.withObjective(Double.NaN)
                        .after(alternation.solution(true).iterations(), true);
            }
            choices.add(choice);
            solutions.add(alternation
                    .run(i -> lassos.get(i)::repeat)
                    .withObjective(Multiset.summedCorrelation(alternation.scores())));
        }
        return alternation.solution(false);
    }
}
