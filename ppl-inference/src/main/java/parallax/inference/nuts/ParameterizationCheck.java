package parallax.inference.nuts;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import parallax.density.Target;
import parallax.inference.internal.ChainThreads;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.initialization.Standardization;
import parallax.inference.nuts.internal.adaptation.DrawCost;
import parallax.rewrite.internal.reparameterize.CurvatureForm;

/**
 * Checks in warm-up how the Gaussian latents are standardised. The chains' draws are mapped to each candidate's coordinates, where their
 * gradients predict the cost of an effective draw. So no candidate needs a trial run, and all are compared on the same draws.
 */
final class ParameterizationCheck {
    static final String SUBJECT = "parameterisation";

    /** The share of warm-up before the check. The rest tunes the winner. */
    private static final double WARMUP_SHARE = 0.35;

    private static final int MIN_DRAWS = 30;
    private static final int MAX_DRAWS = 100;

    /** Bounds the memory of one chain's draws. */
    private static final int MAX_CELLS = 5_000_000;

    /** A smaller gain may be noise in the prediction. The same form needs none, since draws give a better curvature than a pilot. */
    private static final double MIN_SPEEDUP = 1.5;

    /** A warm-up with less arithmetic than this so far takes about as long as compiling the candidates. */
    private static final double MIN_ARITHMETIC = 5e8;

    /**
     * Other coordinates.
     *
     * @param maps gives each thread a function from the current coordinates to these
     * @param speedup the geometric mean over the chains
     */
    record Candidate(
            Standardization standardization, Target target, Supplier<UnaryOperator<double[]>> maps, double speedup) {}

    private final Standardization current;
    private final List<ChainWarmup> chains;
    private final int threadCount;
    private final int iteration;
    private final List<List<double[]>> draws;
    private final List<DrawCost> costs;

    /** Runs the chains up to the check. */
    ParameterizationCheck(Standardization current, List<ChainWarmup> chains, int warmupCount, int threadCount) {
        this.current = current;
        this.chains = chains;
        this.threadCount = threadCount;
        iteration = (int) (WARMUP_SHARE * warmupCount);
        int drawCount = countDraws(warmupCount, chains.get(0).getDensity().dimension());
        draws = ChainThreads.run(
                chains.size(), threadCount, chain -> chains.get(chain).runUntil(iteration, drawCount));
        costs = ChainThreads.run(
                chains.size(),
                threadCount,
                chain -> DrawCost.estimate(chains.get(chain).getDensity(), draws.get(chain)));
    }

    /**
     * Whether there is a choice, and enough warm-up to make it. A field with a dense row has none: {@link DrawCost} cannot tell the slow
     * diffusion of its scales from the noise of thousands of cells, and so favours the cheaper gradient wrongly.
     */
    static boolean isPossible(Standardization standardization, int warmupCount, int dimension) {
        return Heuristic.PARAMETERIZATION_CHECK.isEnabled()
                && standardization.hasStandardizedSites()
                && !standardization.hasDenseRows()
                && countDraws(warmupCount, dimension) >= MIN_DRAWS;
    }

    private static int countDraws(int warmupCount, int dimension) {
        return Math.min(
                Math.min(MAX_DRAWS, MAX_CELLS / Math.max(dimension, 1)), (int) (WARMUP_SHARE * warmupCount) / 2);
    }

    /** The cheapest candidate, if it is clearly cheaper than the current coordinates. */
    Optional<Candidate> findCheaperCandidate() {
        double arithmetic = IntStream.range(0, chains.size())
                .mapToDouble(chain ->
                        chains.get(chain).getGradientCount() * costs.get(chain).stepCost())
                .sum();
        // Well-conditioned coordinates can be beaten only by a cheaper gradient.
        if (arithmetic < MIN_ARITHMETIC && costs.stream().allMatch(DrawCost::isWellConditioned)) {
            return Optional.empty();
        }
        // The mean of chains in different modes would be no point of the posterior.
        Standardization diagonal = current.deriveDiagonal(draws.get(0));
        // The joint curvature is no candidate: where it is affordable, it is the first choice.
        return (diagonal.hasStandardizedSites() ? Stream.of(diagonal, current.deriveNonCentred()) : Stream.of(diagonal))
                .map(this::evaluate)
                .filter(candidate -> candidate.speedup
                        > (candidate.standardization.getForm() == current.getForm() ? 1 : MIN_SPEEDUP))
                .max(Comparator.comparingDouble(Candidate::speedup));
    }

    private Candidate evaluate(Standardization other) {
        Target target = Target.forSampling(other.getJoint());
        Supplier<UnaryOperator<double[]>> maps = current.compileMapTo(other);
        List<Double> speedups = ChainThreads.run(
                chains.size(),
                threadCount,
                chain -> DrawCost.estimate(
                                target.newDensity(),
                                draws.get(chain).stream().map(maps.get()).toList())
                        .computeSpeedupOver(costs.get(chain)));
        return new Candidate(
                other,
                target,
                maps,
                Math.exp(speedups.stream().mapToDouble(Math::log).sum() / chains.size()));
    }

    /** Lets each chain's warm-up go on in the candidate's coordinates. */
    void moveChainsTo(Candidate candidate) {
        UnaryOperator<double[]> map = candidate.maps.get();
        for (int chain = 0; chain < chains.size(); chain++) {
            chains.get(chain)
                    .moveTo(
                            candidate.target.newDensity(),
                            draws.get(chain).stream().map(map).toList());
        }
    }

    String describeRetention() {
        return "warm-up checked it at iteration " + iteration + ", and kept it";
    }

    String describeChange(Candidate candidate) {
        String curvature = candidate.standardization.getForm() == CurvatureForm.NONE
                ? "the prior alone"
                : "the diagonal curvature at its draws";
        return String.format(
                Locale.ROOT,
                "warm-up changed at iteration %d to %s, for a predicted %.2f times less arithmetic per effective draw",
                iteration,
                curvature,
                candidate.speedup);
    }
}
