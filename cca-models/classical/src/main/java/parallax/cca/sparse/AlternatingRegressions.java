package parallax.cca.sparse;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import parallax.Progress;
import parallax.cca.FitContext;
import parallax.cca.Option;
import parallax.cca.classical.internal.solve.Deflation;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Solution;
import parallax.cca.sparse.internal.Alternation;
import parallax.cca.sparse.internal.Penalty;
import parallax.cca.sparse.internal.PenaltySearch;
import parallax.cca.sparse.internal.PilotLasso;
import parallax.cca.sparse.internal.Regression;
import parallax.cca.sparse.internal.Restarts;
import parallax.numerics.internal.Vectors;

/** What {@link IplsCca} and {@link WaaijenborgCca} share: each view is regressed on the others' score of unit length. */
record AlternatingRegressions(
        FitContext context, Problem views, ElasticNetEstimator.Penalties penalties, boolean unitVariance) {
    static final Option<List<Double>> ALPHA =
            ElasticNetEstimator.declareAlpha(shape -> 1 / Math.sqrt(shape.sampleCount()));

    static SparseFit fit(FitContext context, boolean unitVariance) {
        Problem problem = Problem.of(context).compressed();
        if (!context.options().isSet(ALPHA)) {
            return new SparseFit(
                    context,
                    Deflation.run(
                            context,
                            problem,
                            (views, progress) -> searchAutomatically(context, views, unitVariance, progress)));
        }
        ElasticNetEstimator.Penalties penalties = ElasticNetEstimator.penalties(context, problem);
        return new SparseFit(context, Deflation.run(context, problem, (views, progress) -> {
            AlternatingRegressions regressions = new AlternatingRegressions(context, views, penalties, unitVariance);
            // The sweeps raise no one objective, so the one that ranks their ends is not reported.
            return Restarts.best(Restarts.ridgeScores(views), progress, regressions::search)
                    .withObjective(Double.NaN);
        }));
    }

    private static Solution searchAutomatically(
            FitContext context, Problem views, boolean unitVariance, Progress progress) {
        PilotLasso pilot = PilotLasso.estimate(views);
        double[] initial = Vectors.scale(1 / views.count(), pilot.penalties().clone());
        return PenaltySearch.findSparseSolution(
                        views,
                        1,
                        initial,
                        (confined, l1) -> new AlternatingRegressions(
                                        context,
                                        confined,
                                        ElasticNetEstimator.completePenalties(context, views, l1),
                                        unitVariance)
                                .search(views.scores(pilot.weights()), progress))
                .withObjective(Double.NaN);
    }

    private Solution search(double[][] start, Progress progress) {
        Alternation alternation = new Alternation(context, views, start, progress);
        Solution end = alternation.run(this::update);
        double[][] weights = end.first();
        return end.withObjective(IntStream.range(0, weights.length)
                .mapToDouble(view -> explained(view, weights[view], alternation.scores()))
                .sum());
    }

    private Alternation.Update update(int view) {
        Regression regression = new Regression(views.design(view), l1(view), l2(view));
        return others -> {
            double[] w = regression.solve(Vectors.normalize(others));
            double length = Vectors.norm(views.design(view).times(w));
            if (length == 0 && l1(view) > 0) {
                double ratio = context.perView(ElasticNetEstimator.L1_RATIO)[view];
                throw Penalty.tooStrong(
                        views.name(view),
                        ElasticNetEstimator.ALPHA,
                        regression.ceiling(others) / views.count() / ratio);
            }
            return unitVariance && length > 0 ? Vectors.scale(Math.sqrt(views.degrees()) / length, w) : w;
        };
    }

    /** Twice the fall in a view's penalised loss, with its weights at their best length. */
    private double explained(int view, double[] w, double[][] scores) {
        double[] target = Vectors.normalize(views.computeTarget(scores, view));
        double innerProduct = Vectors.dot(scores[view], target)
                - l1(view) * Arrays.stream(w).map(Math::abs).sum();
        return innerProduct * innerProduct / (Vectors.dot(scores[view], scores[view]) + l2(view) * Vectors.dot(w, w));
    }

    private double l1(int view) {
        return views.count() * penalties.l1()[view];
    }

    private double l2(int view) {
        return views.count() * penalties.l2()[view];
    }
}
