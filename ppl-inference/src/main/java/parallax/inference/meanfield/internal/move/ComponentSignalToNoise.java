package parallax.inference.meanfield.internal.move;

import java.util.Arrays;
import java.util.List;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Dim;

/** The activity of a factor of any product: its squared means over its variances, in the mode where that ratio is lowest. */
final class ComponentSignalToNoise implements ComponentActivity {
    private static final double NEGLIGIBLE_RATIO = 0.01;

    private final double[] ratios;

    ComponentSignalToNoise(FactorProduct product, Elbo elbo, VariationalPosterior approximation) {
        Dim factor = product.getFactor(elbo);
        ratios = Vectors.filled(factor.size(), MAX_CANDIDATE_RATIO);
        for (List<Integer> mode : product.modes()) {
            // One table that needs a factor is enough.
            double[] highest = new double[factor.size()];
            for (int id : mode) {
                GaussianFactor member = approximation.gaussian(id);
                int axis = elbo.node(id).shape().dims().indexOf(factor);
                double[] signal = member.mean().map(mean -> mean * mean).sumByIndex(axis);
                double[] noise =
                        member.computeVariances().broadcast(member.mean().sizes).sumByIndex(axis);
                Arrays.setAll(
                        highest,
                        index -> signal[index] > 0
                                ? Math.max(highest[index], signal[index] / noise[index])
                                : highest[index]);
            }
            Arrays.setAll(ratios, index -> Math.min(ratios[index], highest[index]));
        }
    }

    @Override
    public double[] computeRatios() {
        return ratios;
    }

    @Override
    public boolean isNegligible(int factor) {
        return ratios[factor] < NEGLIGIBLE_RATIO;
    }
}
