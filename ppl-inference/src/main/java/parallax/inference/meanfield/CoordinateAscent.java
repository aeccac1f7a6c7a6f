package parallax.inference.meanfield;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.family.GaussianMomentsFamily;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.SurrogateFamily;
import parallax.inference.meanfield.internal.move.AscentState;
import parallax.inference.meanfield.internal.move.CompositeMove;
import parallax.inference.meanfield.internal.move.FactorBirthMove;
import parallax.inference.meanfield.internal.move.FactorProduct;
import parallax.inference.meanfield.internal.move.Initializer;
import parallax.inference.meanfield.internal.move.Move;
import parallax.inference.meanfield.internal.move.Moves;
import parallax.inference.meanfield.internal.move.Proposal;
import parallax.tensor.Dim;

/** One run of coordinate ascent: the order in which it tries its {@link Move}s, and when it stops. */
final class CoordinateAscent {
    /** A warm start is past any plateau, and needs only one. */
    private static final int MIN_CONVERGED_SWEEPS = 3;

    /** A rejected natural-gradient step shrinks by this factor, and an accepted one grows by its root. */
    private static final double BACKTRACKING_FACTOR = 4;

    private static final double MIN_STEP_SIZE = 1e-9;

    /** The moves count a warm start as this many sweeps, which spares the checks that they make after each of the first few. */
    private static final int WARM_START_SWEEPS = 5;

    private StoppingRule stoppingRule;
    private final List<FactorProduct> prunable;

    /** The accelerated sweep, and the plain one in case that is rejected. */
    private final List<Move> sweepMoves;

    /** The moves that change the number of factors, between sweeps. */
    private List<Move> factorMoves;

    private final Function<Elbo, List<Move>> factorMoveFactory;

    private final List<Double> trace = new ArrayList<>();
    private AscentState state;
    private boolean converged;
    private int skippedSweeps;

    /** The length of the natural-gradient steps, which is below 1 only after one has overshot. */
    private double stepSize = 1;

    @FunctionalInterface
    interface SweepListener {
        /** Takes a sweep's gain of the ELBO, the gain at which the run has converged, and the share of {@code maxSweeps} that is used. */
        void recordSweep(double gain, double threshold, double shareOfCap);
    }

    /** Begins at {@code start}, with only the {@code initialFactors} of each prunable product. */
    CoordinateAscent(
            Initializer.Start start,
            List<FactorProduct> products,
            List<FactorProduct> prunable,
            BiPredicate<FactorProduct, Integer> initialFactors,
            StoppingRule stoppingRule,
            UniformRandomProvider random) {
        this.stoppingRule = stoppingRule;
        this.prunable = prunable;
        Elbo elbo = start.elbo();
        sweepMoves = List.of(new CompositeMove(Moves.listAccelerations(start, products)), new CompositeMove(List.of()));
        // The moves outlive the start, and must not keep its large arrays.
        VariationalPosterior precisions = start.approximation()
                .without(elbo.nodes().stream()
                        .filter(node -> node.family() instanceof GaussianMomentsFamily
                                || elbo.getOwner(node).family() instanceof SurrogateFamily)
                        .toList());
        factorMoveFactory = whole -> Moves.listFactorMoves(whole, precisions, products, prunable, random);
        factorMoves = factorMoveFactory.apply(elbo);
        state = new AscentState(elbo, start.approximation(), Double.NEGATIVE_INFINITY, Map.of());
        for (FactorProduct product : prunable) {
            Dim factor = product.getFactor(state.elbo());
            IntPredicate dropped = index -> !initialFactors.test(product, index);
            if (IntStream.range(0, factor.size()).anyMatch(dropped)) {
                state = Proposal.dropFactors(state, factor, dropped, 0).runSweep(1);
            }
        }
    }

    void run(int maxSweeps, SweepListener afterSweep) {
        // Dropping factors from the start took a sweep already, so a natural-gradient step from here may overshoot.
        if (state.elbo().hasSurrogates() && Double.isFinite(state.value())) {
            runSweep(new Move.Status(skippedSweeps + 1, Double.POSITIVE_INFINITY, false));
        } else {
            accept(Proposal.of(state, state::approximation).runSweep(1));
        }
        int convergedSweeps = 0;
        double lastGain = Double.POSITIVE_INFINITY;
        for (int sweep = 2; sweep <= maxSweeps && !converged; sweep++) {
            double before = state.value();

            double gain = runSweep(new Move.Status(skippedSweeps + sweep, lastGain, false));
            convergedSweeps = gain <= stoppingRule.getThreshold(before) ? convergedSweeps + 1 : 0;
            // Growing gains, however small, mean that the fit is leaving a saddle or still lengthening its steps.
            converged = convergedSweeps >= (skippedSweeps > 0 ? 1 : MIN_CONVERGED_SWEEPS)
                    && (gain <= Math.max(0, lastGain) || !Heuristic.GROWING_GAIN_CHECK.isEnabled());
            lastGain = gain;
            Move.Status status = new Move.Status(skippedSweeps + sweep, gain, converged);
            for (int index = 0; index < factorMoves.size() && converged == status.stationary(); index++) {
                while (tryMove(factorMoves.get(index), status)) {
                    convergedSweeps = 0;
                    converged = false;
                }
            }
            afterSweep.recordSweep(gain, stoppingRule.getThreshold(before), (double) sweep / maxSweeps);
        }
    }

    /** Goes on from a nearby state of another bound, with the factors that this run converged to. */
    void refine(AscentState from, int maxSweeps) {
        sweepMoves.forEach(Move::reset);
        double gain = from.value() - state.value();
        accept(from);
        for (int sweep = 0; sweep < maxSweeps && gain > stoppingRule.getThreshold(state.value()); sweep++) {
            gain = runSweep(new Move.Status(sweep, gain, false));
        }
        converged = gain <= stoppingRule.getThreshold(state.value());
    }

    /**
     * Replaces the ELBO by that of more rows, {@code whole}, and the state by one of those rows.
     *
     * @param triesBirths whether to look for a factor that the fewer rows did not show
     */
    void continueOn(Elbo whole, AscentState extended, StoppingRule rule, boolean triesBirths) {
        stoppingRule = rule;
        factorMoves = factorMoveFactory.apply(whole).stream()
                .filter(move -> triesBirths || !(move instanceof FactorBirthMove))
                .toList();
        skippedSweeps = WARM_START_SWEEPS;
        sweepMoves.forEach(Move::reset);
        trace.clear();
        converged = false;
        stepSize = 1;
        accept(extended);
    }

    AscentState state() {
        return state;
    }

    double score() {
        return state.score(prunable);
    }

    boolean converged() {
        return converged;
    }

    double[] trace() {
        return trace.stream().mapToDouble(Double::doubleValue).toArray();
    }

    /** Returns the gain of the ELBO, scaled to a step of full length. */
    private double runSweep(Move.Status status) {
        double before = state.value();
        boolean isAccepted = sweepMoves.stream().anyMatch(move -> tryMove(move, status));
        // Near the optimum, rounding rejects a step of any length.
        double minStepSize = Math.max(MIN_STEP_SIZE, Math.min(1, stoppingRule.getThreshold(before) / status.gain()));
        while (!isAccepted && state.elbo().hasSurrogates() && stepSize > minStepSize) {
            stepSize /= BACKTRACKING_FACTOR;
            isAccepted = tryMove(sweepMoves.get(1), status);
        }
        if (!isAccepted) {
            // Without surrogates, only rounding lowers the ELBO in a plain sweep, as where a noise variance vanishes.
            accept(state);
        }
        double gain = (state.value() - before) / stepSize;
        stepSize = Math.min(1, stepSize * Math.sqrt(BACKTRACKING_FACTOR));
        return gain;
    }

    /** Takes the first of a move's proposals that is accepted, and returns whether there was one. */
    private boolean tryMove(Move move, Move.Status status) {
        for (Proposal proposal : move.propose(state, status)) {
            Optional<AscentState> next = proposal.evaluate(state, prunable, stepSize);
            if (next.isPresent()) {
                if (next.get().value() < state.value()) {
                    // The hyperprior's constants for a new factor can exceed its gain, so the trace starts again.
                    trace.clear();
                }
                accept(next.get());
                sweepMoves.stream().filter(other -> !other.equals(move)).forEach(Move::reset);
                move.observe(state);
                return true;
            }
        }
        return false;
    }

    private void accept(AscentState next) {
        state = next;
        trace.add(next.value());
    }
}
