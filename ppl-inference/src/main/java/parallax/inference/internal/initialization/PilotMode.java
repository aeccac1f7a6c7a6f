package parallax.inference.internal.initialization;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.jspecify.annotations.Nullable;
import parallax.density.LogDensity;
import parallax.density.internal.SlicedDensity;
import parallax.numerics.internal.Vectors;

/** A mode that one or more paths of a {@link PilotFit} reached. */
public final class PilotMode {
    /** Where a segment is probed for a barrier. The spacing is uneven, so that evenly spaced modes do not hide one. */
    private static final double[] PROBE_FRACTIONS = {0.44, 0.71, 0.19, 0.9, 0.06};

    /** A sampler crosses a barrier of this depth in log density without help. */
    private static final double MAX_BARRIER = 2;

    /** Coordinates that differ by fewer scales than this are equal. */
    private static final double MAX_SCALED_DISTANCE = 4;

    private final LogDensity density;
    private PreconditionedLbfgs path;
    private double logDensity;
    private @Nullable MassEstimate mass;
    private int pathCount = 1;

    PilotMode(LogDensity density, PreconditionedLbfgs path) {
        this.density = density;
        this.path = path;
        logDensity = evaluate(path.getPoint());
    }

    /** The best of the paths that ended here, with its point and scales. */
    public PreconditionedLbfgs getPath() {
        return path;
    }

    double getLogDensity() {
        return logDensity;
    }

    int getPathCount() {
        return pathCount;
    }

    MassEstimate estimateMass(UniformRandomProvider random) {
        if (mass == null) {
            int count = path.getIntegratedCount();
            double[] point = Arrays.copyOf(path.getPoint(), count);
            double[] scales = Arrays.copyOf(path.getScales(), count);
            mass = Double.isNaN(logDensity)
                    ? MassEstimate.createEmpty(point, scales)
                    : MassEstimate.of(new SlicedDensity(density, path.getPoint(), 0, count), point, scales, random);
        }
        return mass;
    }

    /** Whether the log density increases all the way from a point to this mode, so that an optimiser need not go on. */
    boolean attracts(double[] point) {
        double[] direction = Vectors.difference(path.getPoint(), point);
        double[] gradient = new double[point.length];
        return Arrays.stream(PROBE_FRACTIONS).allMatch(fraction -> {
            double probed = density.evaluate(interpolate(point, fraction), gradient);
            double derivative = Vectors.dot(gradient, direction);
            // The mode's point is not its exact peak, so the density may fall a little on the way there.
            return probed <= logDensity + MAX_BARRIER && derivative > -MAX_BARRIER;
        });
    }

    /** Whether no barrier lies between the two. */
    boolean isConnectedTo(PilotMode other) {
        double[] point = other.path.getPoint();
        double threshold = Math.min(logDensity, other.logDensity) - MAX_BARRIER;
        return Arrays.stream(PROBE_FRACTIONS).allMatch(fraction -> evaluate(interpolate(point, fraction)) >= threshold);
    }

    void countPath() {
        pathCount++;
    }

    /** Takes in a connected end point, and keeps the one with more mass by a rough estimate. */
    void merge(PilotMode other) {
        countPath();
        if (other.path.estimateLogMass() > path.estimateLogMass() + MAX_BARRIER) {
            path = other.path;
            logDensity = other.logDensity;
            mass = null;
        }
    }

    /** Whether most of the coordinates that differ have only exchanged their values, as under label switching in a mixture. */
    boolean isRelabellingOf(PilotMode other) {
        double[] own = path.getPoint();
        double[] theirs = other.path.getPoint();
        double[] scales = path.getScales();
        int[] differing = IntStream.range(0, own.length)
                .filter(i -> Math.abs(own[i] - theirs[i]) > MAX_SCALED_DISTANCE * scales[i])
                .toArray();
        long exchangedCount = Arrays.stream(differing)
                .filter(i -> Arrays.stream(differing)
                        .anyMatch(j -> Math.abs(own[i] - theirs[j]) <= MAX_SCALED_DISTANCE * scales[i]))
                .count();
        return 2 * exchangedCount > differing.length;
    }

    private double[] interpolate(double[] from, double fraction) {
        double[] point = path.getPoint();
        Arrays.setAll(point, i -> from[i] + fraction * (point[i] - from[i]));
        return point;
    }

    private double evaluate(double[] point) {
        return density.evaluate(point, new double[point.length]);
    }
}
