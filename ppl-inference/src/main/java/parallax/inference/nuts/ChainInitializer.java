package parallax.inference.nuts;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.NormalizedGaussianSampler;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.jspecify.annotations.Nullable;
import parallax.density.LogDensity;
import parallax.inference.InitStrategy;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.Setting;
import parallax.inference.internal.Settings;
import parallax.inference.internal.initialization.ModeApproximation;
import parallax.inference.internal.initialization.PilotFit;
import parallax.inference.internal.initialization.PreconditionedLbfgs;
import parallax.inference.internal.initialization.StartSampler;
import parallax.inference.nuts.internal.trajectory.Metric;
import parallax.inference.nuts.internal.trajectory.Sampler;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Vectors;

/**
 * Where the chains of a fit begin. They are overdispersed, and spread over the pilot's modes unless those are summed, so that R-hat keeps
 * its power.
 *
 * @param pilot null if the strategy or a checkpoint asks for no search
 * @param summedModes the modes of a {@link WarpUDensity}, or none if the chains move in the posterior itself
 */
record ChainInitializer(StartSampler starts, @Nullable PilotFit pilot, List<ModeApproximation> summedModes) {
    /** Chains start this many sds from a mode. */
    private static final double OVERDISPERSION = 2;

    /** Twice the loss of log density for each coordinate that this causes in a normal. */
    private static final double MAX_LOSS_PER_COORDINATE = OVERDISPERSION * OVERDISPERSION;

    private static final int MAX_SUMMED_MODES = 8;
    private static final int MAX_PATHS = 24;
    private static final int PATH_ITERATIONS = 400;

    /** Runs the pilot fit, if the strategy has one. */
    static ChainInitializer of(LogDensity density, StartSampler starts, Settings settings) {
        InitStrategy strategy = settings.get(Setting.INIT_STRATEGY);
        if (strategy.kind() != InitStrategy.Kind.PILOT || starts.isDeterministic()) {
            return new ChainInitializer(starts, null, List.of());
        }
        int chainCount = settings.get(Setting.CHAINS);
        // A path for each chain finds as many modes as independent starts would.
        PilotFit.Budget budget = new PilotFit.Budget(
                chainCount, MAX_PATHS, (long) chainCount * settings.get(Setting.WARMUP), PATH_ITERATIONS);
        PilotFit pilot =
                PilotFit.run(density, starts, strategy, budget, RandomStreams.of(settings.get(Setting.SEED), -2));
        // Summing an incomplete set of modes would hide the rest from R-hat.
        boolean sums = Heuristic.WARP_U.isEnabled()
                && strategy.values().isEmpty()
                && pilot.isComplete()
                && pilot.getModes().size() <= MAX_SUMMED_MODES;
        return new ChainInitializer(starts, pilot, sums ? pilot.getWeightedModes() : List.of());
    }

    /** The density that a chain moves in, given the posterior's. */
    LogDensity warp(LogDensity posterior) {
        return summedModes.isEmpty() ? posterior : new WarpUDensity(posterior, summedModes);
    }

    /** A sampler at a chain's first point. The density is the one that the chain moves in. */
    Sampler createSampler(int chain, LogDensity density, UniformRandomProvider random) {
        if (pilot == null) {
            return new Sampler(density, starts.draw(density, random, 1));
        }
        PreconditionedLbfgs path =
                pilot.getModes().get(chain % pilot.getModes().size()).getPath();
        double[] centre = summedModes.isEmpty() ? path.getPoint() : new double[density.dimension()];
        double[] scales = summedModes.isEmpty() ? path.getScales() : Vectors.filled(centre.length, 1);
        double[] point = disperse(density, centre, scales, random);
        double[] given = summedModes.isEmpty() ? starts.restoreGivenValues(point) : point;
        if (!Arrays.equals(given, point)) {
            return new Sampler(
                    density,
                    Double.isFinite(StartSampler.evaluateIfFinite(density, given))
                            ? given
                            : starts.draw(density, random, 1));
        }
        Sampler sampler = new Sampler(density, point);
        sampler.setMetric(Metric.diagonal(scales));
        return sampler;
    }

    String describe(InitStrategy strategy) {
        if (pilot == null) {
            return strategy.toString();
        }
        int modeCount = pilot.getModes().size();
        return pilot.describe()
                + (modeCount == 1
                        ? ""
                        : summedModes.isEmpty()
                                ? "; the chains are spread over " + modeCount + " modes"
                                : "; each chain samples all modes");
    }

    List<String> getWarnings() {
        Optional<String> modes = pilot == null ? Optional.empty() : pilot.describeMultimodality();
        return modes
                .map(text -> text
                        + (summedModes.isEmpty()
                                ? " Each chain stays in one, so the draws do not have these weights."
                                : " The draws cover them in proportion, so a mean or an interval may lie between them.")
                        + " To sample one mode, choose it with `startingAt`.")
                .stream()
                .toList();
    }

    /** Shrinks the step while it leaves the mode, as it can where the posterior is far from normal. */
    private static double[] disperse(
            LogDensity density, double[] centre, double[] scales, UniformRandomProvider random) {
        NormalizedGaussianSampler gaussian = ZigguratSampler.NormalizedGaussian.of(random);
        double threshold =
                StartSampler.evaluateIfFinite(density, centre) - MAX_LOSS_PER_COORDINATE * (centre.length + 5);
        double[] point = new double[centre.length];
        for (double spread = OVERDISPERSION; spread > 1e-3; spread /= 2) {
            for (int i = 0; i < point.length; i++) {
                point[i] = centre[i] + spread * scales[i] * gaussian.sample();
            }
            if (StartSampler.evaluateIfFinite(density, point) > threshold) {
                return point;
            }
        }
        return centre;
    }
}
