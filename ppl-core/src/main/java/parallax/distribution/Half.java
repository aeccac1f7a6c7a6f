package parallax.distribution;

import java.util.List;
import parallax.distribution.internal.special.LogProbabilities;
import parallax.graph.Expr;

/** The absolute value of a variable that is symmetric about 0. */
public abstract sealed class Half implements NonCentrable, Univariate permits HalfNormal, HalfCauchy, HalfStudentT {
    private final Distribution whole;
    private final Expr scale;

    Half(Distribution whole, Expr scale) {
        this.whole = whole;
        this.scale = scale;
    }

    /** The tails for scale 1. The whole distribution's would lose the small probabilities near 0. */
    abstract Tails standardTails(Expr z);

    /** The scale. */
    public final Expr scale() {
        return scale;
    }

    @Override
    public final Support support() {
        return Support.nonNegative();
    }

    @Override
    public List<Parameter> parameters() {
        return List.of(Parameter.scale("scale", scale, 1));
    }

    @Override
    public final Expr logDensity(Expr x) {
        return whole.logDensity(x).plus(LogProbabilities.LOG_TWO);
    }

    @Override
    public final Tails tailsWithin(Expr x) {
        return standardTails(x.dividedBy(scale));
    }

    @Override
    public final Expr draw(Noise noise) {
        return whole.draw(noise).abs();
    }

    @Override
    public final Expr fromStandard(Expr standard) {
        return scale.times(standard);
    }
}
