package parallax.cca.linear;

import static parallax.cca.classical.internal.solve.SharedOptions.MAX_ITER;
import static parallax.cca.classical.internal.solve.SharedOptions.RIDGE;
import static parallax.cca.classical.internal.solve.SharedOptions.TOL;

import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.RowSpaceEstimator;

/**
 * CCA as the minimum of the Eckart-Young loss (Chapman, Wells and Lawry Aguila 2024), for two or more views. Weights
 * keep the loss's scale, W'BW = diag(eigenvalues). At c = 0 and c = 1 its scores are those of {@link MultisetCca}; in
 * between they are not.
 */
public final class EyCca extends IterativeEstimator<EyCca, LinearFit> implements RowSpaceEstimator {
    private static final Method METHOD = Method.named(
                    "ccaey",
                    "CCA by the Eckart-Young loss. For views with both very many samples and very many features, "
                            + "since it needs no covariance matrix.")
            .with(RIDGE, EySolver.OPTION, MAX_ITER, TOL.byDefault(1e-8))
            .takingMoments()
            .imputingCells(true);

    private EyCca(Options options) {
        super(METHOD, options, EyCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static EyCca defaults() {
        return new EyCca(METHOD.defaults());
    }

    /** Sets the ridge in [0, 1]. */
    public EyCca c(double ridge) {
        return with(RIDGE, ridge);
    }

    /** Sets how the minimum is found. */
    public EyCca solver(EySolver value) {
        return with(EySolver.OPTION, value);
    }

    @Override
    protected LinearFit train(FitContext context) {
        return context.get(EySolver.OPTION).fit(context, context.get(RIDGE));
    }
}
