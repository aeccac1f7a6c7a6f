package parallax.inference.nuts.internal.trajectory;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import parallax.density.LogDensity;
import parallax.posterior.ChainRun;

/** One chain's density, which records the points where it was not finite, so that a warning can name the cause. */
public final class RejectionRecorder implements LogDensity {
    /** Each point costs a plain evaluation of the model to diagnose. */
    private static final int MAX_POINTS = 3;

    private final LogDensity density;
    private final List<double[]> points = new ArrayList<>();
    private double @Nullable [] firstInTransition;
    private int rejectionCount;

    public RejectionRecorder(LogDensity density) {
        this.density = density;
    }

    /** The first cause that {@code diagnose} finds at a recorded point, with the rejections of all chains. */
    public static Optional<ChainRun.InvalidValue> findCause(
            List<RejectionRecorder> chains, Function<double[], Optional<String>> diagnose) {
        int total = chains.stream().mapToInt(chain -> chain.rejectionCount).sum();
        for (RejectionRecorder chain : chains) {
            for (double[] point : chain.points) {
                Optional<String> message = diagnose.apply(point);
                if (message.isPresent()) {
                    return Optional.of(new ChainRun.InvalidValue(message.get(), total));
                }
            }
        }
        return Optional.empty();
    }

    @Override
    public int dimension() {
        return density.dimension();
    }

    @Override
    public double evaluate(double[] x, double[] gradient) {
        double value = density.evaluate(x, gradient);
        if (!Double.isFinite(value) && firstInTransition == null) {
            firstInTransition = x.clone();
        }
        return value;
    }

    @Override
    public double cost() {
        return density.cost();
    }

    /** Counts the transition if it diverged after a non-finite density. */
    public void endTransition(boolean divergent) {
        if (divergent && firstInTransition != null && rejectionCount++ < MAX_POINTS) {
            points.add(firstInTransition);
        }
        firstInTransition = null;
    }
}
