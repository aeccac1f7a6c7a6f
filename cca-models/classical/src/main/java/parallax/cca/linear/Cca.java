package parallax.cca.linear;

import static parallax.cca.classical.internal.solve.SharedOptions.USE_PENALTY;

import java.util.List;
import parallax.cca.AbstractEstimator;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.MultisetEstimator;

/**
 * Canonical correlation analysis (Hotelling 1936): the most correlated scores of two views. Training scores have unit
 * variance, and the eigenvalues are the canonical correlations.
 */
public final class Cca extends AbstractEstimator<Cca, LinearFit> implements MultisetEstimator {
    private static final Method METHOD = Method.named(
                    "cca", "Canonical correlation analysis. For two views with many more samples than features.")
            .forViews(2)
            .takingMoments()
            .imputingCells(true);

    private Cca(Options options) {
        super(METHOD, options, Cca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static Cca defaults() {
        return new Cca(METHOD.defaults());
    }

    @Override
    public List<Double> getRidges(Options options) {
        return List.of(0.0);
    }

    @Override
    protected LinearFit train(FitContext context) {
        return Exact.multiset(context, new double[] {0, 0}, USE_PENALTY);
    }
}
