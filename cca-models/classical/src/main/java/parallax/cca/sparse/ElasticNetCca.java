package parallax.cca.sparse;

import static parallax.cca.classical.internal.solve.SharedOptions.MAX_ITER;
import static parallax.cca.classical.internal.solve.SharedOptions.TOL;

import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Options;
import parallax.cca.sparse.internal.Penalty;

/**
 * The Eckart-Young loss of CCA with an elastic-net penalty on every weight, minimised by exact coordinate steps. All
 * components are found together, and ordered by their training score.
 */
public final class ElasticNetCca extends ElasticNetEstimator<ElasticNetCca> {
    private static final Option<Boolean> POSITIVE = Option.flag("positive", false, "Allow no negative weight.");
    private static final Method METHOD = Method.named(
                    "elastic-net",
                    "Sparse CCA with an elastic-net penalty, all components at once. Each component selects its "
                            + "own features.")
            .with(Penalty.standardizeUnlessSet(ALPHA), PenalisedDescent.ALPHA, L1_RATIO, POSITIVE, MAX_ITER, TOL)
            .takingMoments()
            .imputingCells(true);

    private ElasticNetCca(Options options) {
        super(METHOD, options, ElasticNetCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static ElasticNetCca defaults() {
        return new ElasticNetCca(METHOD.defaults());
    }

    /** Sets whether negative weights are ruled out. */
    public ElasticNetCca positive(boolean value) {
        return with(POSITIVE, value);
    }

    @Override
    protected SparseFit train(FitContext context) {
        return PenalisedDescent.fit(context, /* byRow= */ false, context.get(POSITIVE));
    }
}
