package parallax.cca.linear;

import static parallax.cca.classical.internal.solve.SharedOptions.MAX_ITER;
import static parallax.cca.classical.internal.solve.SharedOptions.TOL;

import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.RowSpaceEstimator;

/**
 * Partial least squares as the minimum of the Eckart-Young loss: {@link EyCca} at c = 1.
 */
public final class EyPls extends IterativeEstimator<EyPls, LinearFit> implements RowSpaceEstimator {
    private static final Method METHOD = Method.named(
                    "plsey", "PLS by the Eckart-Young loss, for two or more views of any size.")
            .with(EySolver.OPTION, MAX_ITER, TOL.byDefault(1e-8))
            .takingMoments()
            .imputingCells(true);

    private EyPls(Options options) {
        super(METHOD, options, EyPls::new);
    }

    /** Returns the estimator with every option at its default. */
    public static EyPls defaults() {
        return new EyPls(METHOD.defaults());
    }

    /** Sets how the minimum is found. */
    public EyPls solver(EySolver value) {
        return with(EySolver.OPTION, value);
    }

    @Override
    protected LinearFit train(FitContext context) {
        return context.get(EySolver.OPTION).fit(context, 1);
    }
}
