package parallax.cca.linear;

import static parallax.cca.classical.internal.solve.SharedOptions.RAISE_RIDGE;
import static parallax.cca.classical.internal.solve.SharedOptions.RIDGES;

import parallax.cca.AbstractEstimator;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.MultisetEstimator;

/**
 * Ridge CCA (Vinod 1976): maximises w<sub>1</sub>'S<sub>12</sub>w<sub>2</sub> subject to w'((1 - c)S + cI)w = 1 in each
 * of two views. It is {@link Cca} at c = 0 and {@link Pls} at c = 1.
 */
public final class RidgeCca extends AbstractEstimator<RidgeCca, LinearFit> implements MultisetEstimator {
    private static final Method METHOD = Method.named(
                    "rcca", "CCA with a ridge. For two views with many or collinear features.")
            .forViews(2)
            .with(RIDGES)
            .takingMoments()
            .imputingCells(true);

    private RidgeCca(Options options) {
        super(METHOD, options, RidgeCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static RidgeCca defaults() {
        return new RidgeCca(METHOD.defaults());
    }

    /** Sets the ridge in [0, 1]: one value for all views, or one for each. */
    public RidgeCca c(double... ridges) {
        return withEach(RIDGES, ridges);
    }

    @Override
    protected LinearFit train(FitContext context) {
        return Exact.multiset(context, context.perView(RIDGES), RAISE_RIDGE);
    }
}
