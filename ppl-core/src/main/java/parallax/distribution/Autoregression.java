package parallax.distribution;

import java.util.List;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.graph.States;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** A series about zero in which each value is a multiple of the one before it, plus a normal shock. */
public final class Autoregression implements Markov, NonCentrable {
    private final List<Parameter> parameters;
    private final Expr memory;
    private final Expr shockSd;
    private final Dim time;

    private Autoregression(List<Parameter> parameters, Expr memory, Expr shockSd, Dim time) {
        this.parameters = parameters;
        this.memory = memory;
        this.shockSd = shockSd;
        this.time = time;
    }

    /** A stationary series, by that multiple, which lies between -1 and 1, and the sd of the shocks. */
    public static Autoregression memoryShockSd(Expr memory, Expr shockSd, Dim time) {
        Parameter.onePerEvent("memory", memory, Shape.of(time));
        Parameter.onePerEvent("shock sd", shockSd, Shape.of(time));
        // The first value has the stationary variance, shockSd^2 / (1 - memory^2).
        Expr stationaryScale =
                memory.square().times(Expr.index(time).equalTo(0)).complement().pow(-0.5);
        return new Autoregression(
                List.of(
                        new Parameter("memory", memory, Support.interval(-1, 1).withoutBounds()),
                        Parameter.positive("shock sd", shockSd)),
                memory,
                shockSd.times(stationaryScale),
                time);
    }

    /** A stationary series, by that multiple, which lies between -1 and 1, and the sd of the shocks. */
    public static Autoregression memoryShockSd(Expr memory, double shockSd, Dim time) {
        return memoryShockSd(memory, Expr.of(shockSd), time);
    }

    /** A random walk from zero, by the sd of its steps, which may vary along {@code time}. */
    public static Autoregression walk(Expr stepSd, Dim time) {
        return new Autoregression(List.of(Parameter.positive("step sd", stepSd)), Expr.of(1), stepSd, time);
    }

    @Override
    public Support support() {
        return Support.real();
    }

    @Override
    public Shape eventShape() {
        return Shape.of(time);
    }

    @Override
    public List<Parameter> parameters() {
        return parameters;
    }

    @Override
    public Expr logDensity(Expr x) {
        return givenPrevious(x).logDensity(x).sum(time);
    }

    @Override
    public Dim time() {
        return time;
    }

    @Override
    public Distribution givenPrevious(Expr x) {
        return Normal.meanSd(Indexing.lag(x, time, Expr.of(0)).times(memory), shockSd);
    }

    @Override
    public Distribution standardForm() {
        return Normal.standard();
    }

    @Override
    public Expr fromStandard(Expr standard) {
        Expr shock = standard.times(shockSd);
        return States.scan(time, Expr.of(0), last -> last.times(memory).plus(shock))
                .after();
    }
}
