package parallax.distribution;

import java.util.ArrayList;
import java.util.List;
import parallax.BadInputException;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.graph.LinearAlgebra;
import parallax.graph.States;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * The states of a linear Gaussian state-space model: a series of vectors, each a matrix times the one before it, plus a normal
 * innovation. Observe a linear function of it with normal noise, and gradient engines integrate it out.
 */
public final class GaussianStateSpace implements Markov, NonCentrable {
    private final MultivariateNormal initial;
    private final Expr transition;
    private final MultivariateNormal innovation;
    private final Dim state;
    private final Dim time;

    private GaussianStateSpace(MultivariateNormal initial, Expr transition, MultivariateNormal innovation, Dim time) {
        this.initial = initial;
        this.transition = transition;
        this.innovation = innovation;
        this.state = initial.dim();
        this.time = time;
    }

    /**
     * By the distribution of the first state, the transition matrix and the distribution of the innovations, whose mean is the
     * input. The matrix spans the state's dimension (the next state) and its twin (the previous one). It and the innovations may vary
     * along {@code time}; each step is reached by its own.
     */
    public static GaussianStateSpace of(
            MultivariateNormal initial, Expr transition, MultivariateNormal innovation, Dim time) {
        Dim state = initial.dim();
        Shape matrix = Shape.of(state, state.twin());
        if (!innovation.dim().equals(state) || !transition.shape().containsAll(matrix)) {
            throw new BadInputException("For an initial state along " + state + ", the transition matrix must span "
                    + matrix + " and the innovations must lie along " + state + ", but they span " + transition.shape()
                    + " and " + innovation.dim() + ".");
        }
        initial.parameters()
                .forEach(own -> Parameter.onePerEvent("initial " + own.name(), own.value(), Shape.of(time)));
        return new GaussianStateSpace(initial, transition, innovation, time);
    }

    /** The distribution of the first state. */
    public MultivariateNormal initial() {
        return initial;
    }

    /** The matrix that multiplies the previous state. */
    public Expr transition() {
        return transition;
    }

    /** The distribution of what each later step adds. */
    public MultivariateNormal innovation() {
        return innovation;
    }

    @Override
    public Dim time() {
        return time;
    }

    @Override
    public Support support() {
        return Support.real();
    }

    @Override
    public Shape eventShape() {
        return Shape.of(time, state);
    }

    @Override
    public Shape batchShape() {
        return initial.batchShape()
                .with(innovation.batchShape())
                .with(transition.shape().without(state.twin()))
                .without(eventShape());
    }

    @Override
    public List<Parameter> parameters() {
        List<Parameter> parameters = new ArrayList<>(Parameter.prefixed("initial ", initial));
        parameters.add(Parameter.real("transition", transition));
        parameters.addAll(Parameter.prefixed("innovation ", innovation));
        return List.copyOf(parameters);
    }

    @Override
    public Expr logDensity(Expr x) {
        Expr states = x.expand(eventShape());
        return innovation
                .logDensity(states.minus(propagate(states)))
                .onlyWhere(Expr.index(time))
                .sum(time)
                .plus(initial.logDensity(states.at(time, 0)));
    }

    private Expr propagate(Expr x) {
        return LinearAlgebra.multiply(transition, Indexing.lag(x, time, Expr.of(0)), state);
    }

    @Override
    public Distribution givenPrevious(Expr x) {
        Expr isLater = Expr.index(time);
        return MultivariateNormal.meanCholesky(
                Expr.where(isLater, propagate(x).plus(innovation.mean()), initial.mean()),
                Expr.where(isLater, innovation.choleskyFactor(), initial.choleskyFactor()),
                state);
    }

    @Override
    public Distribution standardForm() {
        return Normal.standard();
    }

    @Override
    public Expr fromStandard(Expr standard) {
        Expr shock = Expr.where(Expr.index(time), innovation.fromStandard(standard), initial.fromStandard(standard));
        return States.scan(
                        time,
                        Expr.fill(0, Shape.of(state)),
                        last -> LinearAlgebra.multiply(transition, last, state).plus(shock))
                .after();
    }
}
