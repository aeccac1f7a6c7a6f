package parallax.distribution;

import java.util.List;
import java.util.Optional;
import parallax.BadInputException;
import parallax.distribution.internal.special.ForwardBackward;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Indexing;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * A series of states, counted from 0, each of which is drawn given the one before it. As a latent it makes a hidden Markov model,
 * and gradient engines sum it out by the forward algorithm.
 */
public final class MarkovChain implements Markov {
    private final Categorical initial;
    private final Categorical transition;
    private final Dim state;
    private final Dim time;

    private MarkovChain(Categorical initial, Categorical transition, Dim time) {
        this.initial = initial;
        this.transition = transition;
        this.state = initial.category();
        this.time = time;
    }

    /**
     * By the probabilities of the first state along {@code state}, and a matrix whose rows along {@code state} hold those of the next
     * state along {@code state.twin()}. If the matrix varies along {@code time}, each step is reached by its own.
     */
    public static MarkovChain probabilities(Expr initial, Expr transition, Dim state, Dim time) {
        return of(Categorical.probabilities(initial, state), Categorical.probabilities(transition, state.twin()), time);
    }

    /**
     * By the distribution of the first state, and that of the next state given the previous one. The previous state lies along the
     * category of {@code initial}, and the next along its twin.
     */
    public static MarkovChain of(Categorical initial, Categorical transition, Dim time) {
        Dim state = initial.category();
        if (!transition.category().equals(state.twin())) {
            throw new BadInputException("The transition must give the next state along " + state.twin()
                    + ", the twin of the initial distribution's category, and not along " + transition.category()
                    + ".");
        }
        Parameter.onePerEvent("initial distribution", initial.logProbabilities(), Shape.of(time, state.twin()));
        return new MarkovChain(initial, transition, time);
    }

    /** The distribution of the first state. */
    public Categorical initial() {
        return initial;
    }

    /** The distribution of the next state, given the previous one. */
    public Categorical transition() {
        return transition;
    }

    @Override
    public Dim time() {
        return time;
    }

    @Override
    public Support support() {
        return initial.support();
    }

    @Override
    public Shape eventShape() {
        return Shape.of(time);
    }

    @Override
    public Shape batchShape() {
        return initial.batchShape().with(transition.batchShape()).without(Shape.of(state, time));
    }

    @Override
    public List<Parameter> parameters() {
        return Parameter.join(Parameter.prefixed("initial ", initial), Parameter.prefixed("transition ", transition));
    }

    @Override
    public Expr logDensity(Expr x) {
        Expr states = x.expand(eventShape());
        Expr later = Indexing.take(
                getLogTransition(),
                Shape.of(state, state.twin()),
                List.of(states.take(time, Indexing.previousIndex(time)), states));
        return Expr.where(Expr.index(time), later, initial.logProbabilities().take(state, states))
                .sum(time);
    }

    private Expr getLogTransition() {
        return transition.logProbabilities().expand(Shape.of(state));
    }

    @Override
    public Distribution givenPrevious(Expr x) {
        Expr later = getLogTransition()
                .take(state, Indexing.lag(x, time, Expr.of(0)))
                .rename(state.twin(), state);
        return Categorical.logits(Expr.where(Expr.index(time), later, initial.logProbabilities()), state);
    }

    @Override
    public Optional<Expr> marginalLogDensity(Expr x, Expr present) {
        return Optional.of(condition(x, present).computeLogNormalizer());
    }

    @Override
    public Expr draw(Noise noise) {
        return Markov.super.drawMissing(noise, Expr.of(0), Expr.of(0));
    }

    /** Any steps may be missing. */
    @Override
    public Expr drawMissing(Noise noise, Expr x, Expr present) {
        return condition(x, present).drawPath(noise.uniform());
    }

    private ForwardBackward condition(Expr x, Expr present) {
        Dim next = Dim.of(state.name() + " outcome", state.size());
        return new ForwardBackward(
                initial.logProbabilities().rename(state, next),
                getLogTransition().rename(state, next.twin()).rename(state.twin(), next),
                Functions.REQUIRE.apply(Expr.index(next).equalTo(x)).onlyWhere(present),
                next,
                time);
    }
}
