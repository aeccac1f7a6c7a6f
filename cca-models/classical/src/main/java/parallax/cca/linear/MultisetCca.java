package parallax.cca.linear;

import static parallax.cca.classical.internal.solve.SharedOptions.RAISE_RIDGE;
import static parallax.cca.classical.internal.solve.SharedOptions.RIDGES;

import parallax.cca.AbstractEstimator;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.MultisetEstimator;

/**
 * Multiset CCA (Kettenring 1971): maximises the summed covariance of all pairs of scores, with the mean over views of
 * w'((1 - c)S + cI)w equal to one. For two views it is {@link RidgeCca}.
 */
public final class MultisetCca extends AbstractEstimator<MultisetCca, LinearFit> implements MultisetEstimator {
    private static final Method METHOD = Method.named(
                    "mcca",
                    "CCA for two or more views, by the sum of the pairwise covariances, with an optional ridge.")
            .with(RIDGES)
            .takingMoments()
            .imputingCells(true);

    private MultisetCca(Options options) {
        super(METHOD, options, MultisetCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static MultisetCca defaults() {
        return new MultisetCca(METHOD.defaults());
    }

    /** Sets the ridge in [0, 1]: one value for all views, or one for each. */
    public MultisetCca c(double... ridges) {
        return withEach(RIDGES, ridges);
    }

    @Override
    protected LinearFit train(FitContext context) {
        return Exact.multiset(context, context.perView(RIDGES), RAISE_RIDGE);
    }
}
