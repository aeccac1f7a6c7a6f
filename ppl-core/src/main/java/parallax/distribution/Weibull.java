package parallax.distribution;

import java.util.List;
import parallax.distribution.internal.special.SaddlePoint;
import parallax.graph.Expr;

/** The Weibull distribution, with survival function exp(-(x / scale)^shape) for x &gt; 0. */
public final class Weibull implements Univariate {
    private final Expr shape;
    private final Expr scale;

    private Weibull(Expr shape, Expr scale) {
        this.shape = shape;
        this.scale = scale;
    }

    /** By shape and scale. */
    public static Weibull shapeScale(Expr shape, Expr scale) {
        return new Weibull(shape, scale);
    }

    /** By shape and scale. */
    public static Weibull shapeScale(Expr shape, double scale) {
        return shapeScale(shape, Expr.of(scale));
    }

    /** By shape and scale. */
    public static Weibull shapeScale(double shape, Expr scale) {
        return shapeScale(Expr.of(shape), scale);
    }

    /** By shape and scale. */
    public static Weibull shapeScale(double shape, double scale) {
        return shapeScale(Expr.of(shape), Expr.of(scale));
    }

    private Expr logHazard(Expr x) {
        return SaddlePoint.whereHuge(
                shape,
                () -> x.minus(scale).dividedBy(scale).log1p().times(shape),
                x.log().minus(scale.log()).times(shape));
    }

    @Override
    public Support support() {
        return Support.positive();
    }

    @Override
    public List<Parameter> parameters() {
        return List.of(Parameter.positive("shape", shape), Parameter.scale("scale", scale, 1));
    }

    @Override
    public Expr logDensity(Expr x) {
        Expr logHazard = logHazard(x);
        return logHazard.minus(logHazard.exp()).plus(shape.log()).minus(x.log());
    }

    @Override
    public Tails tailsWithin(Expr x) {
        return Tails.ofLogHazard(logHazard(x));
    }

    @Override
    public Expr quantile(Expr logOdds) {
        return Quantiles.logHazard(logOdds).dividedBy(shape).exp().times(scale);
    }

    @Override
    public Expr draw(Noise noise) {
        return quantile(noise.logistic()).max(Double.MIN_NORMAL);
    }
}
