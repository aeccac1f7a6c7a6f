package parallax.cca.sparse;

import static parallax.cca.classical.internal.solve.SharedOptions.TOL;

import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.SharedOptions;
import parallax.cca.sparse.internal.Alternation;
import parallax.cca.sparse.internal.Penalty;

/**
 * Alternating elastic-net regressions (Waaijenborg, de Witt Hamer and Zwinderman 2008): {@link IplsCca} without the
 * rescaling, so with more than two views the better predicted ones count for more.
 */
public final class WaaijenborgCca extends ElasticNetEstimator<WaaijenborgCca> {
    private static final Method METHOD = Method.named(
                    "waijenborg",
                    "Sparse CCA by alternating elastic-net regressions, which keep correlated features together.")
            .with(
                    Penalty.standardizeUnlessSet(ALPHA),
                    AlternatingRegressions.ALPHA,
                    L1_RATIO,
                    SharedOptions.OUTCOME_WEIGHT,
                    Alternation.MAX_ITER,
                    TOL)
            .takingMoments()
            .imputingCells(true);

    private WaaijenborgCca(Options options) {
        super(METHOD, options, WaaijenborgCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static WaaijenborgCca defaults() {
        return new WaaijenborgCca(METHOD.defaults());
    }

    @Override
    protected SparseFit train(FitContext context) {
        return AlternatingRegressions.fit(context, /* unitVariance= */ false);
    }
}
