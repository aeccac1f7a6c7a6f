package parallax.inference.internal.initialization;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import parallax.density.FactorGraph;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.graph.Expr;
import parallax.internal.structure.BilinearForm;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.optimization.Lbfgs;
import parallax.tensor.Tensor;

/**
 * The estimate from which the release that wrote checkpoint format 1 fixed a rotation. Such a file does not store its coordinates, so
 * the arithmetic here must not change.
 */
final class FormatOneEstimates {
    private FormatOneEstimates() {}

    /** The coordinates, block by block, after 60 iterations of L-BFGS that leave the scores at their start. */
    static Map<Expr, Tensor> estimateLoadings(FactorGraph joint, List<BilinearForm> products) {
        Target target = Target.of(joint);
        LogDensity density = target.newDensity();
        double[] isHeld = target.flatten(unknown -> Expr.of(
                unknown.isPlain()
                                && products.stream()
                                        .anyMatch(product -> product.scores().equals(unknown.site()))
                        ? 1
                        : 0));
        Lbfgs.Objective descent = (x, gradient) -> {
            double logDensity = density.evaluate(x, gradient);
            Arrays.setAll(gradient, i -> isHeld[i] == 1 ? 0 : -gradient[i]);
            return -logDensity;
        };
        double[] start = new StartSampler(target).draw(density, RandomStreams.of(0), 0.1);
        return target.split(Lbfgs.minimize(descent, start, 60, 1e-6).point());
    }
}
