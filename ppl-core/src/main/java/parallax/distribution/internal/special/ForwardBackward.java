package parallax.distribution.internal.special;

import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Indexing;
import parallax.graph.LinearAlgebra;
import parallax.graph.Reduce;
import parallax.graph.States;
import parallax.graph.internal.transform.Speculation;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Sums and draws over the paths of a discrete chain, in time linear in its length. The log potentials need not be normalised, and
 * the chain repeats along any further dimensions that they have.
 *
 * @param logInitial by the state of the first step
 * @param logTransition by the state of a step and, along {@code state.twin()}, of the one before it. Its first step is not read
 * @param logEmission by the state of each step
 */
public record ForwardBackward(Expr logInitial, Expr logTransition, Expr logEmission, Dim state, Dim time) {
    /** While every transition is at least this, relative to the largest, a state whose probability underflows cannot matter later. */
    private static final double MIN_SCALED_TRANSITION = 1e-100;

    /** Repeats each potential along the states that it does not depend on. */
    public ForwardBackward {
        logTransition = logTransition.expand(Shape.of(state.twin(), state));
        logEmission = logEmission.expand(Shape.of(time, state));
    }

    /** The log of the sum over all paths. It rescales probabilities at each step, and falls back on logarithms where those could underflow. */
    public Expr computeLogNormalizer() {
        Expr logEvidence = addInitial();
        Expr evidenceShift = Functions.SHIFT.apply(logEvidence.max(state));
        Expr evidence = logEvidence.minus(evidenceShift).exp();
        Expr logNext = takeNextStep(logTransition);
        Expr transitionShift = Functions.SHIFT.apply(logNext.max(state).max(state.twin()));
        Expr transition = logNext.minus(transitionShift).exp();
        Expr predicted = States.scan(time, Expr.fill(1, Shape.of(state)), prior -> {
                    Expr joint = prior.times(evidence);
                    return joint.rename(state, state.twin())
                            .dot(transition, state.twin())
                            .dividedBy(joint.sum(state));
                })
                .before();
        Expr transitionShifts = transitionShift.shape().contains(time)
                ? transitionShift.onlyWhere(findHasNext()).sum(time)
                : transitionShift.times(time.size() - 1);
        Expr scaled = predicted
                .dot(evidence, state)
                .log()
                .sum(time)
                .plus(evidenceShift.sum(time))
                .plus(transitionShifts);
        Expr riskCount = Reduce.total(
                        transition.atLeast(MIN_SCALED_TRANSITION).equalTo(0),
                        transition.shape().sharedWith(Shape.of(time, state, state.twin())))
                .plus(logEvidence.max(state).equalTo(Double.NEGATIVE_INFINITY).sum(time));
        return Speculation.whereUnlikely(riskCount.greaterThan(0), this::sumPathsInLogs, scaled);
    }

    /** The same value, by logarithms alone. */
    public Expr sumPathsInLogs() {
        int last = time.size() - 1;
        return predict().at(time, last).plus(logEmission.at(time, last)).logSumExp(state);
    }

    /** A random path, by backward sampling. {@code uniform} has an independent number in (0, 1) for each step of each chain. */
    public Expr drawPath(Expr uniform) {
        Expr logFiltered = reverse(filter());
        Expr logNext = reverse(takeNextStep(logTransition));
        Expr hasNext = reverse(findHasNext());
        Expr points = reverse(uniform);
        return reverse(States.scan(time, Expr.of(0), next -> {
                    Expr logits = logFiltered.plus(logNext.take(state, next)
                            .rename(state.twin(), state)
                            .onlyWhere(hasNext));
                    Expr cumulative = logits.minus(logits.max(state)).exp().cumulativeSum(state);
                    return cumulative
                            .lessThan(points.times(cumulative.at(state, state.size() - 1)))
                            .sum(state);
                })
                .after());
    }

    /**
     * The log density of each step's data given that of other steps.
     *
     * @param prior this chain without the potentials of the data
     * @param usesLaterSteps whether all other steps are given, and not only the earlier ones
     */
    public Expr computeLogPredictive(ForwardBackward prior, boolean usesLaterSteps) {
        Expr logPrevious = filter().take(time, Indexing.previousIndex(time)).rename(state, state.twin());
        Expr logFuture = usesLaterSteps ? computeBackwardMessages() : Expr.of(0);
        return sumAroundStep(logPrevious, logFuture).minus(prior.sumAroundStep(logPrevious, logFuture));
    }

    private Expr sumAroundStep(Expr logPrevious, Expr logFuture) {
        Expr logPredicted = logPrevious.plus(logTransition).logSumExp(state.twin());
        return addInitial()
                .plus(logPredicted.onlyWhere(Expr.index(time)))
                .plus(logFuture)
                .logSumExp(state);
    }

    /** By the state of each step, the log of the sum over the paths up to it. */
    private Expr filter() {
        return predict().plus(logEmission);
    }

    /** The same, without the step's own emission. */
    private Expr predict() {
        Expr logNext = LinearAlgebra.transpose(takeNextStep(logTransition), state);
        return States.scan(
                        time,
                        logInitial.expand(Shape.of(state)),
                        logPrior -> logPrior.plus(logEmission)
                                .plus(logNext)
                                .logSumExp(state)
                                .rename(state.twin(), state))
                .before();
    }

    /** By the state of each step, the log of the sum over the paths after it. */
    private Expr computeBackwardMessages() {
        Expr logStep = reverse(logTransition.plus(logEmission));
        return reverse(States.scan(
                        time,
                        Expr.fill(0, Shape.of(state)),
                        logLater -> logLater.plus(logStep).logSumExp(state).rename(state.twin(), state))
                .before());
    }

    private Expr addInitial() {
        return logEmission.plus(logInitial.onlyWhere(Expr.index(time).equalTo(0)));
    }

    private Expr findHasNext() {
        return Expr.index(time).lessThan(time.size() - 1);
    }

    /** The last step repeats its own value, which is not used. */
    private Expr takeNextStep(Expr values) {
        return values.shape().contains(time)
                ? values.take(time, Expr.index(time).plus(1).min(time.size() - 1))
                : values;
    }

    private Expr reverse(Expr values) {
        return values.shape().contains(time) ? values.take(time, Indexing.ramp(time.size() - 1, -1, time)) : values;
    }
}
