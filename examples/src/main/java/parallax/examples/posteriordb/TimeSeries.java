package parallax.examples.posteriordb;

import parallax.data.Data;
import parallax.distribution.Dirichlet;
import parallax.distribution.Distribution;
import parallax.distribution.Exponential;
import parallax.distribution.Flat;
import parallax.distribution.HalfCauchy;
import parallax.distribution.MarkovChain;
import parallax.distribution.Normal;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.States;
import parallax.model.Model;
import parallax.tensor.Dim;

/** Models of data in time. */
public final class TimeSeries {
    private TimeSeries() {}

    /** An autoregression on the last K values. */
    public static Model autoregression(Data data) {
        return Model.of(m -> {
            Dim time = m.dim("time", data.size("T"));
            Dim lag = m.dim("lag", data.size("K"));
            Dim later = m.dim("later", time.size() - lag.size());
            Expr y = data.get("y", time);
            Expr past = y.take(time, Expr.index(later).plus(lag.size() - 1).minus(Expr.index(lag)));
            Expr alpha = m.sample("alpha", Normal.meanSd(0, 10));
            Expr beta = m.sample("beta", Normal.meanSd(0, 10), lag);
            Expr sigma = m.sample("sigma", HalfCauchy.scale(2.5));
            m.observe("y", Normal.meanSd(alpha.plus(past.dot(beta, lag)), sigma), y.slice(time, lag.size(), later));
        });
    }

    /** GARCH(1, 1): each shock raises the variance of the next. */
    public static Model garch(Data data) {
        return Model.of(m -> {
            Dim time = m.dim("time", data.size("T"));
            Expr y = data.get("y", time);
            Expr mu = m.sample("mu", Flat.real());
            Expr alpha0 = m.sample("alpha0", Flat.positive());
            Expr alpha1 = m.sample("alpha1", Flat.on(Support.unitInterval()));
            Expr beta1 = m.sample("beta1", Flat.on(Support.interval(Expr.of(0), alpha1.complement())));
            Expr shock = alpha0.plus(alpha1.times(y.minus(mu).square()));
            States variance = States.scan(time, data.get("sigma1").square(), last -> shock.plus(beta1.times(last)));
            m.observe("y", Normal.meanVariance(mu, variance.before()), y);
        });
    }

    /** A hidden Markov model with two states, which the forward algorithm sums out. */
    public static Model hiddenMarkov(Data data) {
        return Model.of(m -> {
            Dim time = m.dim("time", data.size("N"));
            Dim state = m.dim("state", 2);
            Expr theta1 = m.sample("theta1", Flat.on(Support.simplex(state)));
            Expr theta2 = m.sample("theta2", Flat.on(Support.simplex(state)));
            Normal prior = Normal.meanSd(Expr.of(new double[] {3, 10}, state), 1);
            Expr mu = m.sample("mu", prior.restrictedTo(Support.positiveOrdered(state)));
            Expr z = m.sample("z", createChain(theta1, theta2, state, time));
            m.observe("y", Normal.meanSd(mu.take(state, z), 1), data.get("y", time));
        });
    }

    /** ARMA(1, 1): each value follows the last one and the last error. */
    public static Model movingAverage(Data data) {
        return Model.of(m -> {
            Dim time = m.dim("time", data.size("T"));
            Expr y = data.get("y", time);
            Expr mu = m.sample("mu", Normal.meanSd(0, 10));
            Expr phi = m.sample("phi", Normal.meanSd(0, 2));
            Expr theta = m.sample("theta", Normal.meanSd(0, 2));
            Expr sigma = m.sample("sigma", HalfCauchy.scale(2.5));
            States forecast = States.scan(
                    time, mu.plus(phi.times(mu)), last -> mu.plus(phi.times(y)).plus(theta.times(y.minus(last))));
            m.observe("y", Normal.meanSd(forecast.before(), sigma), y);
        });
    }

    /** Whether a basketball player is driving at the hoop: a hidden Markov model of his slowness and distance. */
    public static Model drives(Data data) {
        return Model.of(m -> {
            Dim time = m.dim("time", data.size("N"));
            Dim state = m.dim("state", 2);
            Dim from = state.twin();
            Expr counts = data.get("alpha", from, state);
            Expr theta1 = m.sample("theta1", Dirichlet.concentration(counts.at(from, 0), state));
            Expr theta2 = m.sample("theta2", Dirichlet.concentration(counts.at(from, 1), state));
            Distribution rates =
                    Normal.meanSd(Expr.of(new double[] {0, 3}, state), 1).restrictedTo(Support.positiveOrdered(state));
            Expr phi = m.sample("phi", rates);
            Expr lambda = m.sample("lambda", rates);
            Expr z = m.sample("z", createChain(theta1, theta2, state, time));
            m.observe("u", Exponential.rate(phi.take(state, z)), data.get("u", time));
            m.observe("v", Exponential.rate(lambda.take(state, z)), data.get("v", time));
        });
    }

    /** Two states that start with equal probability, by the probabilities of the next state after each. */
    private static MarkovChain createChain(Expr afterFirst, Expr afterSecond, Dim state, Dim time) {
        Dim next = state.twin();
        Expr transition = Expr.stack(state, afterFirst.rename(state, next), afterSecond.rename(state, next));
        return MarkovChain.probabilities(Expr.of(0.5), transition, state, time);
    }
}
