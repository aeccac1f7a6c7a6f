package parallax.cca.linear;

import static parallax.cca.classical.internal.solve.SharedOptions.MAX_ITER;
import static parallax.cca.classical.internal.solve.SharedOptions.RAISE_RIDGE;
import static parallax.cca.classical.internal.solve.SharedOptions.RIDGES;
import static parallax.cca.classical.internal.solve.SharedOptions.TOL;

import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.RowSpaceEstimator;
import parallax.cca.linear.internal.CpDecomposition;

/**
 * Tensor CCA (Luo et al. 2015): maximises the mean product of all views' scores, by a CP decomposition of their
 * whitened cross-moment. For two views it is {@link RidgeCca}.
 *
 * <p>Symmetric latents, such as Gaussian ones, have no third moment, so with three views it finds only noise in them.
 */
public final class TensorCca extends IterativeEstimator<TensorCca, LinearFit> implements RowSpaceEstimator {
    private static final Method METHOD = Method.named(
                    "tcca",
                    "Tensor CCA: the joint moment of three or more views. For skewed shared factors; with "
                            + "Gaussian ones use mcca.")
            .with(RIDGES, MAX_ITER.byDefault(100), TOL.byDefault(1e-8))
            .imputingCells(true);

    private TensorCca(Options options) {
        super(METHOD, options, TensorCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static TensorCca defaults() {
        return new TensorCca(METHOD.defaults());
    }

    /** Sets the ridge in [0, 1]: one value for all views, or one for each. */
    public TensorCca c(double... ridges) {
        return withEach(RIDGES, ridges);
    }

    @Override
    protected LinearFit train(FitContext context) {
        Problem problem = Problem.of(context);
        double[] ridges = context.perView(RIDGES);
        return new LinearFit(
                context,
                Exact.solveOnRows(
                        context,
                        problem,
                        ridges,
                        RAISE_RIDGE,
                        (reduced, form) -> new CpDecomposition(reduced, form)
                                .solve(context.get(MAX_ITER), context.get(TOL), context.progress())));
    }
}
