package parallax.cca.sparse;

import static parallax.cca.classical.internal.solve.SharedOptions.MAX_ITER;
import static parallax.cca.classical.internal.solve.SharedOptions.TOL;

import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Options;
import parallax.cca.sparse.internal.Penalty;

/**
 * {@link ElasticNetCca} with the L1 penalty on the length of each feature's row of weights, so that a feature serves
 * all components or none.
 */
public final class MultiTaskElasticNetCca extends ElasticNetEstimator<MultiTaskElasticNetCca> {
    private static final Method METHOD = Method.named(
                    "multitask-elastic-net", "Sparse CCA in which all components share one set of features.")
            .with(Penalty.standardizeUnlessSet(ALPHA), PenalisedDescent.ALPHA, L1_RATIO, MAX_ITER, TOL)
            .takingMoments()
            .imputingCells(true);

    private MultiTaskElasticNetCca(Options options) {
        super(METHOD, options, MultiTaskElasticNetCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static MultiTaskElasticNetCca defaults() {
        return new MultiTaskElasticNetCca(METHOD.defaults());
    }

    @Override
    protected SparseFit train(FitContext context) {
        return PenalisedDescent.fit(context, /* byRow= */ true, /* positive= */ false);
    }
}
