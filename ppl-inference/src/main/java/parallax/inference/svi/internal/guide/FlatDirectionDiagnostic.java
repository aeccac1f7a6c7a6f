package parallax.inference.svi.internal.guide;

import java.util.Arrays;
import java.util.OptionalInt;
import java.util.function.Supplier;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.density.LogDensity;
import parallax.density.internal.Curvature;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/**
 * Looks for a direction in which the density stays high far beyond the guide. Along it the ELBO is too flat to show
 * where the typical set lies, and k-hat can miss that, since no draw goes there.
 */
public final class FlatDirectionDiagnostic {
    /** How far the density is probed, in sds of the guide. */
    public static final int PROBE_DISTANCE = 10;

    /** A normal density falls by this much in one sd. */
    private static final double MIN_LOG_DENSITY_DROP = 0.5;

    private static final int DRAWS = 50;

    private FlatDirectionDiagnostic() {}

    /**
     * The coordinate that moves most along such a direction, if there is one.
     *
     * @param scales each coordinate's conditional sd, roughly
     * @param deviations draws from the guide, less its mean
     */
    static OptionalInt find(
            LogDensity density,
            double[] mean,
            double[] scales,
            Supplier<double[]> deviations,
            UniformRandomProvider random) {
        double[] rightHandSide = new double[mean.length];
        Arrays.setAll(rightHandSide, i -> random.nextDouble(-1, 1));
        double[] direction = Curvature.findFlatDirection(density, mean, scales, rightHandSide);
        double squares = 0;
        for (int draw = 0; draw < DRAWS; draw++) {
            double[] deviation = deviations.get();
            double along = 0;
            for (int i = 0; i < mean.length; i++) {
                along += direction[i] * deviation[i] / scales[i];
            }
            squares += along * along;
        }
        double[] gradient = new double[mean.length];
        double here = density.evaluate(mean, gradient);
        for (int side = -1; side <= 1 && squares > 0; side += 2) {
            double[] far = step(direction, scales, side * PROBE_DISTANCE * Math.sqrt(squares / DRAWS));
            Vectors.addScaled(1, mean, far);
            if (density.evaluate(far, gradient) > here - MIN_LOG_DENSITY_DROP) {
                return OptionalInt.of(
                        Matrices.descendingOrder(
                                Arrays.stream(direction).map(Math::abs).toArray())[0]);
            }
        }
        return OptionalInt.empty();
    }

    private static double[] step(double[] direction, double[] scales, double length) {
        double[] step = new double[direction.length];
        Arrays.setAll(step, i -> length * direction[i] * scales[i]);
        return step;
    }
}
