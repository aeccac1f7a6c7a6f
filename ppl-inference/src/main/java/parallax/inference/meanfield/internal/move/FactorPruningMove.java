package parallax.inference.meanfield.internal.move;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import parallax.inference.internal.Heuristic;
import parallax.tensor.Dim;

/** Proposes to remove the factors of one product whose {@link ComponentActivity} is low. */
public final class FactorPruningMove implements Move {
    private static final int SWEEPS_BETWEEN_CHECKS = 5;

    /** Pruning is deferred until each ratio rises by less than this between checks. */
    private static final double MAX_RATIO_CHANGE = 0.1;

    private final FactorProduct product;

    /** Those of the latest check. */
    private double[] sortedRatios = {};

    private boolean justRemoved;

    public FactorPruningMove(FactorProduct product) {
        this.product = product;
    }

    @Override
    public List<Proposal> propose(AscentState state, Status status) {
        Dim factor = product.getFactor(state.elbo());
        if (factor.size() == 0) {
            return List.of();
        }
        ComponentActivity evidence = product.measureActivity(state.elbo(), state.approximation());
        List<Proposal> proposals = new ArrayList<>();
        BiConsumer<IntPredicate, Double> addRemoval = (dropped, minGain) -> {
            if (IntStream.range(0, factor.size()).anyMatch(dropped)) {
                proposals.add(Proposal.dropFactors(state, factor, dropped, minGain));
            }
        };
        if (Heuristic.NEGLIGIBLE_PRUNING.isEnabled()) {
            addRemoval.accept(evidence::isNegligible, 0.0);
        }
        boolean isDue = status.stationary() || status.sweep() % SWEEPS_BETWEEN_CHECKS == 0;
        if ((isDue || status.sweep() < SWEEPS_BETWEEN_CHECKS) && checkSteady(evidence.computeRatios(), status)) {
            // These removals must gain more than another sweep could.
            double minGain = Math.max(0, status.gain());
            if (Heuristic.BATCH_PRUNING.isEnabled()) {
                addRemoval.accept(evidence::isBelowPruneThreshold, minGain);
            }
            if (isDue && Heuristic.WEAKEST_PRUNING.isEnabled()) {
                int weakest = evidence.findWeakestCandidate();
                addRemoval.accept(index -> index == weakest, minGain);
            }
        }
        justRemoved = false;
        return proposals;
    }

    /** From a poor start, as with many missing cells, true factors have low Bayes factors until their scores converge. */
    private boolean checkSteady(double[] ratios, Status status) {
        double[] before = sortedRatios;
        double[] now = Arrays.stream(ratios).sorted().toArray();
        sortedRatios = now;
        return status.stationary()
                || justRemoved
                || !Heuristic.DEFERRED_PRUNING.isEnabled()
                || (now.length <= before.length
                        && IntStream.range(0, now.length)
                                .allMatch(rank ->
                                        now[rank] <= before[before.length - now.length + rank] + MAX_RATIO_CHANGE));
    }

    @Override
    public void observe(AscentState accepted) {
        justRemoved = true;
    }
}
