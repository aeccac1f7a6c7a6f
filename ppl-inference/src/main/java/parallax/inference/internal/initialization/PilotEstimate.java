package parallax.inference.internal.initialization;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.density.FactorGraph;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Tensor;

/** One path of the pilot fit, for the steps that choose the coordinates in which {@link PilotFit} runs. */
final class PilotEstimate {
    /** Any estimate gives exact coordinates, so a rough one will do. */
    static final int ROUGH_ITERATIONS = 60;

    private final FactorGraph joint;
    private final Target target;
    private final PreconditionedLbfgs optimizer;

    PilotEstimate(FactorGraph joint, int iterations, long seed) {
        this.joint = joint;
        target = Target.of(joint);
        optimizer = runPath(
                target.newDensity(), new StartSampler(target), iterations, RandomStreams.of(seed), point -> false);
    }

    /** A path from near the centre of {@code starts}, which ends early at an iterate that satisfies {@code shouldStop}. */
    static PreconditionedLbfgs runPath(
            LogDensity density,
            StartSampler starts,
            int iterations,
            UniformRandomProvider random,
            Predicate<double[]> shouldStop) {
        double[] start = starts.draw(density, random, PilotFit.FIRST_PATH_SPREAD);
        return PreconditionedLbfgs.findTypicalSet(
                density, start, starts.countIntegratedCoordinates(), iterations, random, shouldStop);
    }

    /** Each block of coordinates there. */
    Map<Expr, Tensor> getEstimate() {
        return target.split(optimizer.getPoint());
    }

    /** What expressions in the sites or the coordinates come to there. */
    List<Expr> evaluate(List<Expr> expressions) {
        return Graphs.substitute(joint.inCoordinates(expressions), splitIntoBlocks(optimizer.getPoint()));
    }

    /** What they come to when every coordinate is higher by its conditional sd. */
    List<Expr> evaluateAtOneSd(List<Expr> expressions) {
        double[] shifted = optimizer.getPoint();
        Vectors.addScaled(1, optimizer.getScales(), shifted);
        return Graphs.substitute(joint.inCoordinates(expressions), splitIntoBlocks(shifted));
    }

    private Map<Expr, Expr> splitIntoBlocks(double[] point) {
        Map<Expr, Expr> blocks = new HashMap<>();
        target.split(point).forEach((block, cells) -> blocks.put(block, Expr.of(cells)));
        return blocks;
    }
}
