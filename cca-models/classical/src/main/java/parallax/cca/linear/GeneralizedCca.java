package parallax.cca.linear;

import static parallax.cca.classical.internal.solve.SharedOptions.RAISE_RIDGE;
import static parallax.cca.classical.internal.solve.SharedOptions.RIDGES;

import java.util.List;
import parallax.cca.AbstractEstimator;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.RowSpaceEstimator;
import parallax.cca.classical.internal.solve.Solution;

/**
 * Generalised CCA (Carroll 1968): finds the latent G that all views predict best, and takes each view's weights as its
 * ridge regression onto G. The eigenvalues are those of the weighted sum of the views' hat matrices, which is never
 * formed.
 */
public final class GeneralizedCca extends AbstractEstimator<GeneralizedCca, GeneralizedFit>
        implements RowSpaceEstimator {
    private static final Option<List<Double>> VIEW_WEIGHTS = Option.number(
                    "viewWeights", 1, Range.from(1e-8).to(1e8), "How much each view counts towards the shared latent.")
            .perView();
    private static final Method METHOD = Method.named(
                    "gcca",
                    "CCA for two or more views, through one latent that they all predict. Views can be weighted.")
            .with(RIDGES, VIEW_WEIGHTS)
            .takingMoments()
            .imputingCells(true);

    private GeneralizedCca(Options options) {
        super(METHOD, options, GeneralizedCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static GeneralizedCca defaults() {
        return new GeneralizedCca(METHOD.defaults());
    }

    /** Sets the ridge in [0, 1]: one value for all views, or one for each. */
    public GeneralizedCca c(double... ridges) {
        return withEach(RIDGES, ridges);
    }

    /** Sets how much each view counts towards the shared latent. */
    public GeneralizedCca viewWeights(double... values) {
        return withEach(VIEW_WEIGHTS, values);
    }

    @Override
    protected GeneralizedFit train(FitContext context) {
        double[] viewWeights = context.perView(VIEW_WEIGHTS, 1);
        Solution solution = Exact.solve(
                context,
                Problem.of(context),
                context.perView(RIDGES),
                RAISE_RIDGE,
                form -> form.generalized(viewWeights));
        return new GeneralizedFit(context, solution, viewWeights);
    }
}
