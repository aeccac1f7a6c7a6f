package parallax.cca.sparse;

import static parallax.cca.classical.internal.solve.SharedOptions.TOL;

import java.util.List;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.SharedOptions;
import parallax.cca.sparse.internal.Alternation;
import parallax.cca.sparse.internal.Penalty;

/**
 * Iterative penalised least squares (Mai and Zhang 2019). Each view in turn minimises |Xw - t|<sup>2</sup>/(2n) plus
 * the penalty, where t is the other views' summed score at unit length, and is rescaled to a score variance of one. On
 * standardised data every weight is zero once alpha l1Ratio reaches 1/sqrt(n).
 */
public final class IplsCca extends ElasticNetEstimator<IplsCca> {
    private static final Method METHOD = Method.named(
                    "ipls", "Sparse CCA by alternating lasso regressions. Accounts for correlation among features.")
            .with(
                    Penalty.standardizeUnlessSet(ALPHA),
                    AlternatingRegressions.ALPHA,
                    L1_RATIO.byDefault(List.of(1.0)),
                    SharedOptions.OUTCOME_WEIGHT,
                    Alternation.MAX_ITER,
                    TOL)
            .takingMoments()
            .imputingCells(true);

    private IplsCca(Options options) {
        super(METHOD, options, IplsCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static IplsCca defaults() {
        return new IplsCca(METHOD.defaults());
    }

    @Override
    protected SparseFit train(FitContext context) {
        return AlternatingRegressions.fit(context, /* unitVariance= */ true);
    }
}
