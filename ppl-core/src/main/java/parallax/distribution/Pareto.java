package parallax.distribution;

import java.util.List;
import java.util.function.Supplier;
import parallax.distribution.internal.special.SaddlePoint;
import parallax.graph.Expr;

/** The Pareto distribution, with survival function (minimum / x)^shape for x &ge; minimum. */
public final class Pareto implements Univariate {
    private final Expr minimum;
    private final Expr shape;

    private Pareto(Expr minimum, Expr shape) {
        this.minimum = minimum;
        this.shape = shape;
    }

    /** By the least value and the shape, or tail index. */
    public static Pareto minimumShape(Expr minimum, Expr shape) {
        return new Pareto(minimum, shape);
    }

    /** By the least value and the shape, or tail index. */
    public static Pareto minimumShape(Expr minimum, double shape) {
        return minimumShape(minimum, Expr.of(shape));
    }

    /** By the least value and the shape, or tail index. */
    public static Pareto minimumShape(double minimum, Expr shape) {
        return minimumShape(Expr.of(minimum), shape);
    }

    /** By the least value and the shape, or tail index. */
    public static Pareto minimumShape(double minimum, double shape) {
        return minimumShape(Expr.of(minimum), Expr.of(shape));
    }

    @Override
    public Support support() {
        return Support.greaterThan(minimum).withBounds();
    }

    @Override
    public List<Parameter> parameters() {
        return List.of(Parameter.positive("minimum", minimum), Parameter.positive("shape", shape));
    }

    @Override
    public Expr logDensity(Expr x) {
        Expr textbook =
                shape.log().plus(shape.times(minimum.log())).minus(shape.plus(1).times(x.log()));
        Supplier<Expr> accurate =
                () -> tailsWithin(x).logSurvival().plus(shape.log()).minus(x.log());
        return SupportMasks.restrictToSupport(this, x, SaddlePoint.whereHuge(shape, accurate, textbook));
    }

    @Override
    public Tails tailsWithin(Expr x) {
        return Tails.ofLogSurvival(
                x.minus(minimum).dividedBy(minimum).log1p().times(shape).negate());
    }

    @Override
    public Expr quantile(Expr logOdds) {
        return logOdds.softplus().dividedBy(shape).exp().times(minimum);
    }

    @Override
    public Expr draw(Noise noise) {
        return quantile(noise.logistic());
    }
}
