package parallax.inference.meanfield.internal.move;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.InnerIterations;
import parallax.inference.meanfield.internal.elbo.NonFiniteElboException;
import parallax.tensor.Dim;

/**
 * An approximation to sweep from, and what those sweeps must gain.
 *
 * @param start creates the approximation, so that no caller's frame holds it during a sweep
 * @param kept see {@link AscentState#kept}
 * @param minGain in nats
 * @param isPromising whether a state that has not gained enough, after the given number of sweeps, gets another
 */
public record Proposal(
        Elbo elbo,
        Supplier<VariationalPosterior> start,
        Map<String, List<Integer>> kept,
        double minGain,
        BiPredicate<AscentState, Integer> isPromising) {
    /** For each sweep of a trial's horizon. */
    private static final int MAX_BASIS_SWEEPS = 5;

    /** In nats. Without it, the trial sweeps alone would win again and again. */
    private static final double MIN_BASIS_GAIN = 1;

    /** One sweep from another approximation with the factors of {@code state}, which must not lower the ELBO. */
    public static Proposal of(AscentState state, Supplier<VariationalPosterior> start) {
        return new Proposal(state.elbo(), start, state.kept(), 0, (next, sweepCount) -> false);
    }

    /**
     * A few sweeps from another basis of the factors of {@code state}. They must gain more than its latest sweep did, and stop once
     * {@code horizon} times the gain of a sweep is less than is still needed.
     */
    static Proposal changeBasis(
            AscentState state, Supplier<VariationalPosterior> start, Move.Status status, int horizon) {
        double minGain = Math.max(MIN_BASIS_GAIN, status.gain());
        double[] previous = {Double.NEGATIVE_INFINITY};
        return new Proposal(state.elbo(), start, state.kept(), minGain, (next, sweepCount) -> {
            double gain = next.value() - previous[0];
            previous[0] = next.value();
            return sweepCount < MAX_BASIS_SWEEPS * horizon && next.value() + horizon * gain > state.value() + minGain;
        });
    }

    /** One sweep from {@code state} without the {@code dropped} indices of {@code factor}. */
    public static Proposal dropFactors(AscentState state, Dim factor, IntPredicate dropped, double minGain) {
        int[] indices =
                IntStream.range(0, factor.size()).filter(dropped.negate()).toArray();
        List<Integer> before = state.kept()
                .getOrDefault(
                        factor.name(), IntStream.range(0, factor.size()).boxed().toList());
        Map<String, List<Integer>> kept = new HashMap<>(state.kept());
        kept.put(factor.name(), Arrays.stream(indices).mapToObj(before::get).toList());
        return new Proposal(
                state.elbo().select(factor, indices),
                () -> state.selectFactors(factor, indices),
                kept,
                minGain,
                (next, sweepCount) -> false);
    }

    /** The state after one sweep, whatever its ELBO. See {@link Elbo#update(List, VariationalPosterior, double)} for {@code stepSize}. */
    public AscentState runSweep(double stepSize) {
        VariationalPosterior updated = elbo.update(
                stepSize < 1 ? elbo.schedule() : InnerIterations.addToSchedule(elbo), start.get(), stepSize);
        return new AscentState(elbo, updated, elbo.value(updated), kept);
    }

    /**
     * The acceptance rule of every move: the state that sweeps reach, if its ELBO exceeds that of {@code current} by {@link #minGain}.
     * States with different factors of the {@code prunable} products compare by {@link AscentState#score}.
     */
    public Optional<AscentState> evaluate(AscentState current, List<FactorProduct> prunable, double stepSize) {
        List<FactorProduct> resized = kept.equals(current.kept()) ? List.of() : prunable;
        double required = current.score(resized) + minGain;
        try {
            AscentState next = runSweep(stepSize);
            for (int sweepCount = 1; !(next.score(resized) >= required); sweepCount++) {
                if (!isPromising.test(next, sweepCount)) {
                    return Optional.empty();
                }
                next = of(next, next::approximation).runSweep(stepSize);
            }
            return Optional.of(next);
        } catch (NonFiniteElboException overshoot) {
            // A proposal with a margin starts far from the current state, so its failure says nothing about the data.
            if (elbo.hasSurrogates() || minGain > 0) {
                return Optional.empty();
            }
            throw overshoot;
        }
    }
}
