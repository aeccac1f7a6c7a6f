package parallax.inference.meanfield.internal.move;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.Expectations;
import parallax.inference.internal.family.GammaFamily;
import parallax.inference.internal.family.GaussianMomentsFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;

/**
 * Over-relaxes the updates of Gamma nodes. A precision that is switching a weight off grows by a constant per sweep, and would
 * take hundreds. Each cell's step is treated as a function of its log, and a secant estimates where that is zero.
 */
public final class GammaOverrelaxation implements Move {
    private static final double MAX_GROWTH = 3;
    private static final double MAX_LOG_STEP = 1.5;

    /** A cell is left alone once multiplying it by e would move the ELBO by under about this much. */
    private static final double MIN_GRADIENT = 1e-9;

    private final Map<Integer, History> histories = new HashMap<>();
    private VariationalPosterior before = VariationalPosterior.none(0);

    /** For each cell, the log that a sweep began with, how far it moved that, and how many such steps to take next. */
    private record History(DenseArray logs, DenseArray steps, DenseArray multiples) {}

    /** Learns from the sweep that began with what {@link #extrapolate} last gave. */
    @Override
    public void observe(AscentState accepted) {
        Elbo elbo = accepted.elbo();
        VariationalPosterior after = accepted.approximation();
        Set<Node> collapsed = elbo.findCollapsedParents();
        for (Node node : elbo.nodes(GammaFamily.class)) {
            if (collapsed.contains(node)) {
                continue;
            }
            DenseArray logs = before.get(node.id()).expected(Statistic.VALUE).map(Math::log);
            DenseArray means = after.get(node.id()).expected(Statistic.VALUE);
            DenseArray steps = logs.generate(cell -> Math.log(means.cells[cell]) - logs.cells[cell]);
            History last = histories.get(node.id());
            DenseArray multiples = logs.generate(cell -> {
                if (last == null
                        || steps.cells[cell] * last.steps.cells[cell] <= 0
                        || Math.abs(steps.cells[cell]) < MIN_GRADIENT) {
                    return 1;
                }
                double secant = estimateDistanceToFixedPoint(
                                last.logs.cells[cell] - logs.cells[cell], last.steps.cells[cell], steps.cells[cell])
                        / steps.cells[cell];
                double most = MAX_GROWTH * last.multiples.cells[cell];
                return secant > 0 ? Math.max(1, Math.min(secant, most)) : most;
            });
            histories.put(node.id(), new History(logs, steps, multiples));
        }
    }

    /**
     * The distance of the log from the fixed point, given the step at an earlier position relative to here; NaN or of
     * the wrong sign if there is none. A step over the variance is nearly linear in the variance, so that is the secant's scale.
     */
    private static double estimateDistanceToFixedPoint(double earlier, double earlierStep, double step) {
        double variance = Math.exp(-earlier);
        double relativeStep = -Math.expm1(-step);
        double earlierRelativeStep = -Math.expm1(-earlierStep) / variance;
        return -Math.log1p(-relativeStep * (variance - 1) / (earlierRelativeStep - relativeStep));
    }

    @Override
    public List<Proposal> propose(AscentState state, Status status) {
        return List.of(Proposal.of(state, () -> extrapolate(state.elbo(), state.approximation())));
    }

    /** The variational factors with the latest steps carried further. */
    private VariationalPosterior extrapolate(Elbo elbo, VariationalPosterior approximation) {
        VariationalPosterior stretched = approximation;
        for (Map.Entry<Integer, History> entry : histories.entrySet()) {
            History history = entry.getValue();
            DenseArray further = history.steps.generate(cell -> Math.max(
                    -MAX_LOG_STEP,
                    Math.min(MAX_LOG_STEP, (history.multiples.cells[cell] - 1) * history.steps.cells[cell])));
            DenseArray mean = approximation.get(entry.getKey()).expected(Statistic.VALUE);
            DenseArray log = approximation.get(entry.getKey()).expected(Statistic.LOG);
            stretched = stretched.with(
                    entry.getKey(),
                    Expectations.provisional(Map.of(
                            Statistic.VALUE,
                            mean.generate(cell -> mean.cells[cell] * Math.exp(further.cells[cell])),
                            Statistic.LOG,
                            log.generate(cell -> log.cells[cell] + further.cells[cell]))));
        }
        before = stretched.without(elbo.nodes(GaussianMomentsFamily.class));
        return stretched;
    }

    @Override
    public void reset() {
        histories.clear();
    }
}
