package parallax.cca.sparse;

import static parallax.cca.classical.internal.solve.SharedOptions.TOL;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.Candidates;
import parallax.cca.classical.internal.solve.Design;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.SharedOptions;
import parallax.cca.linear.IterativeEstimator;
import parallax.cca.sparse.internal.Alternation;
import parallax.cca.sparse.internal.Penalty;
import parallax.cca.sparse.internal.PilotComponent;
import parallax.cca.sparse.internal.Screen;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Selection;

/**
 * Maximises the summed pairwise covariance with directions of unit length on a set number of features. It is a
 * truncated power method, named after the randomised search of Asteris et al. (2016) but not that search.
 */
public final class SpanCca extends IterativeEstimator<SpanCca, SparseFit> {
    private static final Option<List<Integer>> SPAN = Option.integer(
                    "span", 1, Range.from(1), "The number of features in each direction.")
            .perView()
            .automatic(Penalty.AUTOMATIC)
            .withCandidates(shape -> Candidates.listCounts(shape, 2, view -> view.featureCount() / 2));
    private static final Method METHOD = Method.named(
                    "span", "Sparse PLS with a set number of features per view and component.")
            .with(Penalty.standardizeUnlessSet(SPAN), SPAN, SharedOptions.OUTCOME_WEIGHT, Alternation.MAX_ITER, TOL)
            .takingMoments()
            .imputingCells(true);

    /** With up to this many features, two more starts cost little. */
    private static final int NARROW = 200;

    private SpanCca(Options options) {
        super(METHOD, options, SpanCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static SpanCca defaults() {
        return new SpanCca(METHOD.defaults());
    }

    /** Sets the number of features in each direction: one value for all views, or one for each. */
    public SpanCca span(int... values) {
        return withEach(SPAN, values);
    }

    @Override
    protected SparseFit train(FitContext context) {
        if (!context.options().isSet(SPAN)) {
            return CovarianceMaximiser.deflate(context, (views, progress) -> {
                PilotComponent pilot = PilotComponent.estimate(views);
                return CovarianceMaximiser.alternate(
                        context,
                        views,
                        pilot.copyScores(),
                        (i, design) -> new Truncation(design, pilot.countSupport(i)),
                        progress);
            });
        }
        double[] spans = context.perView(SPAN);
        return CovarianceMaximiser.fit(
                context,
                SpanCca::starts,
                (i, design) -> new Truncation(design, (int) Math.min(spans[i], design.columns())));
    }

    /** Truncation has many local optima, so narrow views also start halfway to the second pair of PLS, on either side. */
    private static List<double[][]> starts(Problem views) {
        if (Arrays.stream(views.widths()).sum() > NARROW
                || IntStream.range(0, views.size())
                        .anyMatch(i -> views.design(i).varying() < 2)) {
            return List.<double[][]>of(Multiset.plsScores(views));
        }
        List<DMatrixRMaj> scores = views.scores(
                Multiset.solve(views, Vectors.filled(views.size(), 1), 2).weights());
        return DoubleStream.of(0, 1, -1)
                .mapToObj(side -> scores.stream()
                        .map(both -> Matrices.times(both, new double[] {1, side}))
                        .toArray(double[][]::new))
                .toList();
    }

    /** Keeps the features that covary most with the target. */
    private static final class Truncation implements Alternation.Update {
        private final Design design;
        private final Screen screen;
        private final int span;
        private int[] kept = new int[0];

        Truncation(Design design, int span) {
            this.design = design;
            this.span = span;
            screen = new Screen(design);
        }

        @Override
        public double[] apply(double[] target) {
            double[] covariances = screen.product(target, weakestKept(target));
            kept = Selection.largestMagnitudes(covariances, span);
            double[] weights = new double[covariances.length];
            for (int j : kept) {
                weights[j] = covariances[j];
            }
            return Vectors.normalize(weights);
        }

        /** A newcomer must beat a feature that was kept last time. */
        private double weakestKept(double[] target) {
            return screen.canSingleOut(span)
                    ? Arrays.stream(kept)
                            .mapToDouble(j -> Math.abs(Vectors.dot(design.column(j), target)))
                            .min()
                            .orElse(0)
                    : 0;
        }
    }
}
