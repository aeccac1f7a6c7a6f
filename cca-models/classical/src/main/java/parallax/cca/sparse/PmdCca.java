package parallax.cca.sparse;

import static parallax.cca.classical.internal.solve.SharedOptions.TOL;

import java.util.Arrays;
import java.util.List;
import parallax.Progress;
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
import parallax.cca.classical.internal.solve.Solution;
import parallax.cca.linear.IterativeEstimator;
import parallax.cca.sparse.internal.Alternation;
import parallax.cca.sparse.internal.Penalty;
import parallax.cca.sparse.internal.PenaltySearch;
import parallax.cca.sparse.internal.PilotComponent;
import parallax.cca.sparse.internal.Thresholds;
import parallax.numerics.internal.Vectors;

/**
 * Penalised matrix decomposition (Witten, Tibshirani and Hastie 2009): maximises the summed pairwise covariance with
 * directions of unit length and an L1 norm of at most max(1, tau sqrt(p)).
 */
public final class PmdCca extends IterativeEstimator<PmdCca, SparseFit> {
    private static final Option<List<Double>> TAU = Option.number(
                    "tau",
                    1,
                    Range.above(0).to(1),
                    "The bound on the L1 norm, as a share of its largest value: smaller selects fewer features.")
            .perView()
            .automatic(Penalty.AUTOMATIC)
            .withCandidates(shape -> Candidates.listGeometric(
                    shape, view -> Math.min(0.5, 1.5 / Math.sqrt(view.featureCount())), view -> 0.7));
    private static final Method METHOD = Method.named(
                    "pmd",
                    "Sparse PLS with a bound on the L1 norm. The usual first choice for selecting features from "
                            + "wide views.")
            .with(Penalty.standardizeUnlessSet(TAU), TAU, SharedOptions.OUTCOME_WEIGHT, Alternation.MAX_ITER, TOL)
            .takingMoments()
            .imputingCells(true);

    private PmdCca(Options options) {
        super(METHOD, options, PmdCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static PmdCca defaults() {
        return new PmdCca(METHOD.defaults());
    }

    /** Sets the bound on the L1 norm, in (0, 1]: one value for all views, or one for each. */
    public PmdCca tau(double... values) {
        return withEach(TAU, values);
    }

    @Override
    protected SparseFit train(FitContext context) {
        if (!context.options().isSet(TAU)) {
            return CovarianceMaximiser.deflate(
                    context, (views, progress) -> searchAutomatically(context, views, progress));
        }
        double[] tau = context.perView(TAU);
        return CovarianceMaximiser.fit(
                context,
                views -> List.<double[][]>of(Multiset.plsScores(views)),
                (i, design) -> others ->
                        Thresholds.withinL1(design.transposeTimes(others), tau[i] * Math.sqrt(design.columns())));
    }

    /** The penalty that {@link PenaltySearch} corrects is the inverse of the bound. */
    private static Solution searchAutomatically(FitContext context, Problem views, Progress progress) {
        PilotComponent pilot = PilotComponent.estimate(views);
        double[] initial = new double[views.size()];
        Arrays.setAll(initial, i -> 1 / computeBound(pilot, i, views.design(i)));
        return PenaltySearch.findSparseSolution(
                views,
                1,
                initial,
                (confined, inverses) -> CovarianceMaximiser.alternate(
                        context,
                        confined,
                        pilot.copyScores(),
                        (i, design) -> others -> Thresholds.withinL1(design.transposeTimes(others), 1 / inverses[i]),
                        progress));
    }

    /** Returns the L1 norm of the unit direction that has the pilot's number of features. */
    private static double computeBound(PilotComponent pilot, int view, Design design) {
        double[] covariances = design.transposeTimes(pilot.computeTarget(view));
        double[] direction =
                Vectors.normalize(Thresholds.soft(covariances, pilot.findSoftThreshold(view, covariances)));
        return Arrays.stream(direction).map(Math::abs).sum();
    }
}
