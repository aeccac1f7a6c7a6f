package parallax.distribution;

import java.util.List;
import parallax.distribution.internal.special.LogProbabilities;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** A rating from 0 to the number of cutpoints: how many of them lie below a logistic variable. */
public final class OrderedLogistic implements Distribution {
    private final Expr location;
    private final Expr cutpoints;
    private final Dim cut;

    private OrderedLogistic(Expr location, Expr cutpoints, Dim cut) {
        this.location = Parameter.onePerEvent("location", location, Shape.of(cut));
        this.cutpoints = cutpoints;
        this.cut = cut;
    }

    /** By the location of the logistic variable, and cutpoints that increase along {@code cut}. */
    public static OrderedLogistic locationCutpoints(Expr location, Expr cutpoints, Dim cut) {
        return new OrderedLogistic(location, cutpoints, cut);
    }

    /** By the location of the logistic variable, and cutpoints that increase along {@code cut}. */
    public static OrderedLogistic locationCutpoints(double location, Expr cutpoints, Dim cut) {
        return locationCutpoints(Expr.of(location), cutpoints, cut);
    }

    @Override
    public Support support() {
        return Support.upTo(Expr.of(cut.size()));
    }

    @Override
    public List<Parameter> parameters() {
        return List.of(
                Parameter.real("location", location), new Parameter("cutpoints", cutpoints, Support.ordered(cut)));
    }

    /** sigmoid(a) - sigmoid(b) is sigmoid(a) sigmoid(-b) (1 - exp(b - a)), whose last factor is free of the location. */
    @Override
    public Expr logDensity(Expr x) {
        Expr above = x.min(cut.size() - 1);
        Expr below = x.minus(1).max(0);
        Expr hasAbove = x.lessThan(cut.size());
        // The first cutpoint has no predecessor, and gets a placeholder difference of 1 that no rating uses.
        Expr differences =
                Expr.where(Expr.index(cut), new Ordered(cut, false).computeDifferences(cutpoints), Expr.of(1));
        Expr logShare = LogProbabilities.complement(differences.negate())
                .take(cut, above)
                .onlyWhere(hasAbove.times(x));
        return logShare.minus(
                        location.minus(cutpoints.take(cut, above)).softplus().onlyWhere(hasAbove))
                .minus(cutpoints.take(cut, below).minus(location).softplus().onlyWhere(x));
    }

    @Override
    public Expr draw(Noise noise) {
        Dim spare = Indexing.spare(cut, noise.shape());
        return cutpoints
                .rename(cut, spare)
                .lessThan(location.plus(noise.logistic()))
                .sum(spare);
    }
}
