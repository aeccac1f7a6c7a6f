package parallax.distribution;

import java.util.List;
import parallax.graph.Expr;

/** The reciprocal of a gamma variable: density proportional to x^(-shape - 1) exp(-scale / x) for x &gt; 0. */
public final class InverseGamma implements Univariate {
    private final Gamma reciprocal;

    private InverseGamma(Gamma reciprocal) {
        this.reciprocal = reciprocal;
    }

    /** By shape and scale, which are the shape and rate of the reciprocal. */
    public static InverseGamma shapeScale(Expr shape, Expr scale) {
        return new InverseGamma(Gamma.shapeRate(shape, scale));
    }

    /** By shape and scale, which are the shape and rate of the reciprocal. */
    public static InverseGamma shapeScale(Expr shape, double scale) {
        return shapeScale(shape, Expr.of(scale));
    }

    /** By shape and scale, which are the shape and rate of the reciprocal. */
    public static InverseGamma shapeScale(double shape, Expr scale) {
        return shapeScale(Expr.of(shape), scale);
    }

    /** By shape and scale, which are the shape and rate of the reciprocal. */
    public static InverseGamma shapeScale(double shape, double scale) {
        return shapeScale(Expr.of(shape), Expr.of(scale));
    }

    /** The distribution of 1 / x. */
    public Gamma reciprocal() {
        return reciprocal;
    }

    @Override
    public Support support() {
        return Support.positive();
    }

    @Override
    public List<Parameter> parameters() {
        return List.of(Parameter.positive("shape", reciprocal.shape()), Parameter.scale("scale", reciprocal.rate(), 1));
    }

    @Override
    public Expr logDensity(Expr x) {
        return reciprocal.logDensity(x.reciprocal()).minus(x.log().times(2));
    }

    @Override
    public Tails tailsWithin(Expr x) {
        return reciprocal.tailsWithin(x.reciprocal()).swapped();
    }

    @Override
    public Expr draw(Noise noise) {
        return reciprocal.draw(noise).reciprocal();
    }
}
