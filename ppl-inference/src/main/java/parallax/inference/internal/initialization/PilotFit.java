package parallax.inference.internal.initialization;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.density.LogDensity;
import parallax.inference.InitStrategy;
import parallax.inference.internal.Heuristic;
import parallax.numerics.internal.Vectors;

/**
 * The multi-start fit from which every gradient engine begins. Each path maximises a smoothed log density. End points with no barrier
 * between them form one mode, and modes are ranked by mass, never by density.
 */
public final class PilotFit {
    /** The first path begins near the centre of the starts, with a jitter that only breaks symmetry. */
    static final double FIRST_PATH_SPREAD = 0.1;

    /** Later paths come in antithetic pairs, of which half begin beyond the usual range, by these extents. */
    private static final double[] EXTENTS = {0, 1, 0, 0.67, 0.33, 0};

    /** The budget grows by this factor if several modes matter, or the best was reached only once: both suggest that there are more. */
    private static final int EXTENSION_FACTOR = 4;

    /** A later path is stopped once it has taken this many times the first one's gradients, if its density is still negligible. */
    private static final int MAX_PATH_COST_RATIO = 5;

    /** The log of how many times as wide as another a mode can plausibly be, in each coordinate. */
    private static final double MAX_LOG_WIDTH_RATIO = 20;

    /** So much arithmetic takes about a millisecond, and is allowed whatever the budget. */
    private static final double FREE_COST = 2e6;

    /** A mode with less than this fraction of the largest mass is dropped. */
    private static final double MIN_MASS_RATIO = 2e-3;

    /** How many conditional sds point estimates are moved off a possible saddle. */
    private static final double SADDLE_STEP = 10;

    /** A user is told of modes that together have this share of the mass. */
    private static final double MIN_REPORTED_SHARE = 0.05;

    /**
     * The effort that an engine allows.
     *
     * @param minPathCount paths that run whatever they cost
     * @param maxPathCount twelve paths miss a mode that attracts a third of the starts less than once in a hundred fits
     * @param gradientCount no further path begins after so many gradients
     * @param iterations the limit for one path
     */
    public record Budget(int minPathCount, int maxPathCount, long gradientCount, int iterations) {
        /** For an engine whose own fit takes only some hundreds of gradients. */
        public static Budget createSmall(int iterations) {
            return new Budget(1, 12, 300, iterations);
        }
    }

    private final CountingDensity density;
    private final int integratedCount;
    private final InitStrategy strategy;
    private final UniformRandomProvider random;
    private final List<PilotMode> found = new ArrayList<>();
    private List<PilotMode> kept = List.of();
    private int pathCount;
    private long firstPathGradientCount;

    private PilotFit(LogDensity density, int integratedCount, InitStrategy strategy, UniformRandomProvider random) {
        this.integratedCount = integratedCount;
        this.strategy = strategy;
        this.density = new CountingDensity(density);
        this.random = random;
    }

    /** Runs the search; under a strategy other than the default, one path from that strategy's start. */
    public static PilotFit run(
            LogDensity density,
            StartSampler starts,
            InitStrategy strategy,
            Budget budget,
            UniformRandomProvider random) {
        PilotFit fit = new PilotFit(density, starts.countIntegratedCoordinates(), strategy, random);
        boolean searches = strategy.kind() == InitStrategy.Kind.PILOT;
        double[] start = starts.draw(fit.density, random, searches ? FIRST_PATH_SPREAD : 1);
        fit.runPath(start, budget.iterations);
        while (searches
                && Heuristic.MULTI_START.isEnabled()
                && !starts.isDeterministic()
                && fit.needsAnotherPath(budget)) {
            start = fit.pathCount % 2 == 1
                    ? starts.drawWider(
                            fit.density,
                            random,
                            Heuristic.WIDE_STARTS.isEnabled() ? EXTENTS[fit.pathCount / 2 % EXTENTS.length] : 0)
                    : starts.reflect(start, fit.density, random);
            fit.runPath(start, budget.iterations);
        }
        if (searches && budget.maxPathCount > 1 && starts.hasEqualPointEstimates()) {
            fit.escapeSaddle(budget.iterations);
        }
        return fit;
    }

    /** The modes whose mass is not negligible, largest first. */
    public List<PilotMode> getModes() {
        return kept;
    }

    /** The one of those with the highest density. */
    public PilotMode findHighestMode() {
        return Collections.max(kept, Comparator.comparingDouble(PilotMode::getLogDensity));
    }

    public long getGradientCount() {
        return density.count;
    }

    /**
     * A normal for each mode, if there are several, each normal fits, and they do not differ only by labels, nor in point estimates. Otherwise none, since
     * their weights are either unknown or of no interest.
     */
    public List<ModeApproximation> getWeightedModes() {
        boolean hasWeights = kept.size() > 1
                && integratedCount == density.dimension()
                && kept.stream().allMatch(mode -> mode.estimateMass(random).isReliable())
                && IntStream.range(1, kept.size())
                        .noneMatch(i -> kept.subList(0, i).stream().anyMatch(kept.get(i)::isRelabellingOf));
        return hasWeights
                ? kept.stream().map(mode -> mode.estimateMass(random).normal()).toList()
                : List.of();
    }

    /** Whether every mode that matters was reached more than once, so that the Good-Turing estimate of the chance of another is 0 (Good 1953). */
    public boolean isComplete() {
        return kept.stream().allMatch(mode -> mode.getPathCount() > 1);
    }

    /** A sentence on the modes, if those after the first have a known share of the mass that is worth a warning. */
    public Optional<String> describeMultimodality() {
        double[] shares = computeShares();
        return shares.length > 0 && shares[0] < 1 - MIN_REPORTED_SHARE
                ? Optional.of("The posterior has " + shares.length + " separate modes, with about " + format(shares)
                        + " of the mass.")
                : Optional.empty();
    }

    /** For an engine whose result lies in one mode. */
    public List<String> warnOfOmittedModes() {
        return describeMultimodality()
                .map(text ->
                        text + " This fit covers only the first. Fit with `Nuts`. Or choose a mode with `startingAt`.")
                .stream()
                .toList();
    }

    /** What {@code explain()} reports. */
    public String describe() {
        double[] shares = computeShares();
        return strategy + ", whose " + pathCount + (pathCount == 1 ? " path" : " paths") + " and " + density.count
                + " gradients reached "
                + found.size() + (found.size() == 1 ? " mode" : " modes")
                + (kept.size() < found.size()
                        ? ", and dropped " + (found.size() - kept.size()) + " of negligible mass"
                        : "")
                + (shares.length > 0 ? "; the estimated masses are " + format(shares) : "");
    }

    private double[] computeShares() {
        List<ModeApproximation> modes = getWeightedModes();
        double[] masses = modes.stream()
                .mapToDouble(mode -> Math.exp(mode.logMass() - modes.get(0).logMass()))
                .toArray();
        return Vectors.scale(1 / Vectors.sum(masses), masses);
    }

    private static String format(double[] shares) {
        return Arrays.stream(shares)
                .mapToObj(share -> String.format(Locale.ROOT, "%.1f%%", 100 * share))
                .collect(Collectors.joining(", "));
    }

    private boolean needsAnotherPath(Budget budget) {
        int factor = kept.size() > 1 || (found.size() > 1 && !isComplete()) ? EXTENSION_FACTOR : 1;
        double gradientLimit = Math.max((double) budget.gradientCount, FREE_COST / density.cost());
        return pathCount < budget.minPathCount
                || (pathCount < factor * budget.maxPathCount && density.count < factor * gradientLimit);
    }

    private void runPath(double[] start, int iterations) {
        pathCount++;
        long gradientLimit = density.count + MAX_PATH_COST_RATIO * firstPathGradientCount;
        Predicate<double[]> isAbandoned = point -> density.count > gradientLimit && isNegligible(point);
        List<PilotMode> attractors = new ArrayList<>();
        PreconditionedLbfgs path =
                PreconditionedLbfgs.findTypicalSet(density, start, integratedCount, iterations, random, point -> {
                    kept.stream()
                            .filter(mode -> mode.attracts(point))
                            .findFirst()
                            .ifPresent(attractors::add);
                    return !attractors.isEmpty() || isAbandoned.test(point);
                });
        if (pathCount == 1) {
            firstPathGradientCount = density.count;
        }
        if (!attractors.isEmpty()) {
            attractors.get(0).countPath();
            return;
        }
        if (isAbandoned.test(path.getPoint())) {
            // The path did not converge, so its end is no mode.
            return;
        }

        PilotMode reached = new PilotMode(density, path);
        found.stream()
                .filter(reached::isConnectedTo)
                .findFirst()
                .ifPresentOrElse(mode -> mode.merge(reached), () -> found.add(reached));
        rankModes();
    }

    /** Equal initial values, as of a mixture's means, can stay together on a saddle so flat that a path stops there. */
    private void escapeSaddle(int iterations) {
        PreconditionedLbfgs best = kept.get(0).getPath();
        double[] start = best.getPoint().clone();
        double[] scales = best.getScales();
        for (int i = integratedCount; i < start.length; i++) {
            start[i] += (i % 2 == 0 ? 1 : -1) * SADDLE_STEP * scales[i] * random.nextDouble(0.5, 1);
        }
        if (Double.isFinite(StartSampler.evaluateIfFinite(density, start))) {
            runPath(start, iterations);
        }
    }

    /** Whether the density at a point is so far below that of the largest mode that no width could make up for it. */
    private boolean isNegligible(double[] point) {
        return !kept.isEmpty()
                && !(density.evaluate(point, new double[point.length])
                        > kept.get(0).getLogDensity() - MAX_LOG_WIDTH_RATIO * point.length);
    }

    private void rankModes() {
        if (found.size() == 1) {
            kept = List.copyOf(found);
            return;
        }
        found.sort(Comparator.comparingDouble(
                mode -> -mode.estimateMass(random).normal().logMass()));
        double threshold = found.get(0).estimateMass(random).normal().logMass() + Math.log(MIN_MASS_RATIO);
        kept = found.stream()
                .filter(mode ->
                        mode.equals(found.get(0)) || mode.estimateMass(random).computeUpperBound() > threshold)
                .toList();
    }

    private static final class CountingDensity implements LogDensity {
        private final LogDensity density;
        private long count;

        CountingDensity(LogDensity density) {
            this.density = density;
        }

        @Override
        public int dimension() {
            return density.dimension();
        }

        @Override
        public double evaluate(double[] x, double[] gradient) {
            count++;
            return density.evaluate(x, gradient);
        }

        @Override
        public double cost() {
            return density.cost();
        }
    }
}
