package parallax.cca.sparse.internal;

import java.util.stream.IntStream;
import parallax.cca.classical.internal.solve.Design;
import parallax.cca.classical.internal.solve.Problem;
import parallax.numerics.internal.Vectors;

/**
 * The automatic L1 penalty of each view, for a target of unit length, with the lasso's weights at it. The path is followed
 * until the penalty reaches the noise level of the residual, as in the scaled lasso (Sun and Zhang 2012), or the support
 * outgrows that of the {@link PilotComponent}.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record PilotLasso(double[] penalties, double[][] weights) {
    private static final double PATH_RATIO = 0.85;
    /** The universal level shrinks away many of a set of correlated features, so the path goes on to this fraction of it. */
    private static final double NOISE_FRACTION = 0.75;

    private static final int MAX_STEPS = 25;
    private static final int MIN_SAMPLES_PER_FEATURE = 3;

    public static PilotLasso estimate(Problem views) {
        PilotComponent pilot = PilotComponent.estimate(views);
        PilotLasso lasso = new PilotLasso(new double[views.size()], new double[views.size()][]);
        IntStream.range(0, views.size()).forEach(view -> lasso.followPath(views, view, pilot));
        return lasso;
    }

    /** Returns the root of the mean variance of a view's varying features. */
    public static double computeScale(Problem views, int view) {
        Design design = views.design(view);
        return Math.sqrt(Vectors.sum(design.squaredNorms()) / design.varying() / views.degrees());
    }

    private void followPath(Problem views, int view, PilotComponent pilot) {
        Design design = views.design(view);
        double[] target = pilot.computeTarget(view);
        double noiseLevel = NOISE_FRACTION
                * PilotComponent.computeNoiseLevel(views, view)
                * computeScale(views, view)
                * Math.sqrt(views.degrees());
        double maxSize = Math.min(pilot.countSupport(view), views.count() / MIN_SAMPLES_PER_FEATURE);
        ActiveSet path = new ActiveSet(design, 0);
        path.aimAt(target);
        double penalty = PilotComponent.MAX_RELATIVE_THRESHOLD * Vectors.maxAbs(design.transposeTimes(target));
        for (int step = 0; step < MAX_STEPS; step++, penalty *= PATH_RATIO) {
            path.solve(penalty, Integer.MAX_VALUE);
            if (step > 0 && (path.size() > maxSize || penalty < noiseLevel * Vectors.norm(path.residual()))) {
                return;
            }
            penalties[view] = penalty;
            weights[view] = path.weights();
        }
    }
}
