package parallax.cca.sparse;

import static parallax.cca.classical.internal.solve.SharedOptions.TOL;

import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import parallax.Progress;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.Candidates;
import parallax.cca.classical.internal.solve.Deflation;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.SharedOptions;
import parallax.cca.classical.internal.solve.Solution;
import parallax.cca.linear.IterativeEstimator;
import parallax.cca.sparse.internal.Alternation;
import parallax.cca.sparse.internal.Penalty;
import parallax.cca.sparse.internal.PenaltySearch;
import parallax.cca.sparse.internal.PilotComponent;
import parallax.cca.sparse.internal.Thresholds;
import parallax.numerics.internal.Vectors;

/**
 * Soft-thresholded power iteration on standardised features (Parkhomenko, Tritchler and Beyene 2009). What is
 * thresholded is sqrt(n) times a feature's correlation with the other views' score, so tau acts as a z-score.
 */
public final class ParkhomenkoCca extends IterativeEstimator<ParkhomenkoCca, SparseFit> {
    private static final Option<List<Double>> TAU = Option.number(
                    "tau", 0.1, Range.from(0), "The threshold, as a z-score: 2 to 4 selects.")
            .perView()
            .automatic(Penalty.AUTOMATIC)
            .withCandidates(shape -> Candidates.listL1Penalties(shape, view -> Math.sqrt(shape.sampleCount())));
    private static final Method METHOD = Method.named(
                    "parkhomenko",
                    "Sparse PLS that keeps the features whose correlation with the other views passes a "
                            + "threshold. Free of the features' units.")
            .with(TAU, SharedOptions.OUTCOME_WEIGHT, Alternation.MAX_ITER, TOL)
            .takingMoments()
            .imputingCells(true);

    private ParkhomenkoCca(Options options) {
        super(METHOD, options, ParkhomenkoCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static ParkhomenkoCca defaults() {
        return new ParkhomenkoCca(METHOD.defaults());
    }

    /** Sets the threshold, as a z-score: one value for all views, or one for each. */
    public ParkhomenkoCca tau(double... values) {
        return withEach(TAU, values);
    }

    @Override
    protected SparseFit train(FitContext context) {
        return new SparseFit(context, Deflation.run(context, Problem.of(context).compressed(), (views, progress) -> {
            double[][] scales = new double[views.size()][];
            Arrays.setAll(scales, i -> views.design(i).normalizers(Math.sqrt(views.count())));
            return findComponent(context, views.map(i -> views.design(i).scaled(scales[i])), progress)
                    .map((i, w) -> new DMatrixRMaj(Vectors.normalize(Vectors.product(w.data, scales[i]))));
        }));
    }

    private static Solution findComponent(FitContext context, Problem views, Progress progress) {
        if (context.options().isSet(TAU)) {
            return alternate(context, views, Multiset.plsScores(views), context.perView(TAU), progress);
        }
        PilotComponent pilot = PilotComponent.estimate(views);
        double[] initial = new double[views.size()];
        Arrays.setAll(initial, i -> pilot.findSoftThreshold(i, views.design(i).transposeTimes(pilot.computeTarget(i))));
        return PenaltySearch.findSparseSolution(
                views, 1, initial, (confined, tau) -> alternate(context, confined, pilot.copyScores(), tau, progress));
    }

    private static Solution alternate(
            FitContext context, Problem views, double[][] start, double[] tau, Progress progress) {
        return new Alternation(context, views, start, progress).run(i -> others -> update(views, i, tau[i], others));
    }

    private static double[] update(Problem views, int view, double tau, double[] others) {
        double[] zScores = views.design(view).transposeTimes(Vectors.normalize(others));
        if (Vectors.maxAbs(zScores) <= tau) {
            throw Penalty.tooStrong(views.name(view), TAU, Vectors.maxAbs(zScores));
        }
        return Vectors.normalize(Thresholds.soft(zScores, tau));
    }
}
