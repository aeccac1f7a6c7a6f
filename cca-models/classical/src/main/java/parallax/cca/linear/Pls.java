package parallax.cca.linear;

import static parallax.cca.classical.internal.solve.SharedOptions.USE_PENALTY;

import java.util.List;
import parallax.cca.AbstractEstimator;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.MultisetEstimator;

/**
 * Partial least squares as one singular value decomposition of the cross-covariance of two views, not NIPALS. The
 * weights are orthonormal.
 */
public final class Pls extends AbstractEstimator<Pls, LinearFit> implements MultisetEstimator {
    private static final Method METHOD = Method.named(
                    "pls",
                    "The directions of largest covariance. For two views of any width; stable, but led by the "
                            + "features that vary most.")
            .forViews(2)
            .takingMoments()
            .imputingCells(true);

    private Pls(Options options) {
        super(METHOD, options, Pls::new);
    }

    /** Returns the estimator with every option at its default. */
    public static Pls defaults() {
        return new Pls(METHOD.defaults());
    }

    @Override
    public List<Double> getRidges(Options options) {
        return List.of(1.0);
    }

    @Override
    protected LinearFit train(FitContext context) {
        return Exact.multiset(context, new double[] {1, 1}, USE_PENALTY);
    }
}
