package parallax.posterior;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import parallax.diagnostics.Convergence;
import parallax.tensor.Tensor;

/** A run of Markov chains. */
public interface ChainRun extends Run {
    /** What happened on the way to one kept draw. */
    record Transition(
            double logDensity,
            double acceptance,
            double stepSize,
            int treeDepth,
            int leapfrogSteps,
            boolean divergent,
            double energy) {}

    /**
     * One chain.
     *
     * @param transitions one per kept draw
     * @param stepSize the step size that warm-up settled on
     * @param metric the kind of metric that warm-up chose, in words
     * @param variances the diagonal of the inverse metric
     * @param warmupGradients the gradients that the trajectories of warm-up took
     * @param warmupTime how long warm-up took
     * @param samplingTime how long the kept draws took
     */
    record Chain(
            List<Transition> transitions,
            double stepSize,
            String metric,
            Tensor variances,
            long warmupGradients,
            Duration warmupTime,
            Duration samplingTime) {
        /** Copies the transitions. */
        public Chain {
            transitions = List.copyOf(transitions);
        }

        /** The energy Bayesian fraction of missing information. */
        public double energyBfmi() {
            return Convergence.energyBfmi(
                    transitions.stream().mapToDouble(Transition::energy).toArray());
        }
    }

    /**
     * A parameter or observed value that was invalid where a kept transition diverged.
     *
     * @param message names the site, the parameter, its value and the remedy
     * @param rejectionCount how many divergent transitions reached a log density that is not finite
     */
    record InvalidValue(String message, int rejectionCount) {}

    /** The invalid value behind the divergences, if one was found. */
    default Optional<InvalidValue> invalidValue() {
        return Optional.empty();
    }

    /** Whether each draw is one Hamiltonian trajectory. Under Gibbs, a transition describes only the sites that NUTS moved, and its energy is NaN. */
    default boolean isHamiltonian() {
        return transitions().noneMatch(transition -> Double.isNaN(transition.energy()));
    }

    /** The chains. */
    List<Chain> chains();

    /** The seed. */
    long seed();

    /** The warm-up iterations of each chain. */
    int warmup();

    /** The depth at which a trajectory is cut off. */
    int maxDepth();

    /** Every kept transition, chain after chain. */
    default Stream<Transition> transitions() {
        return chains().stream().flatMap(chain -> chain.transitions().stream());
    }
}
