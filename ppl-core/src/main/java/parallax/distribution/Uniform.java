package parallax.distribution;

import java.util.List;
import parallax.graph.Expr;

/** The same density everywhere between two bounds. */
public final class Uniform implements NonCentrable, Univariate {
    private final Expr lower;
    private final Expr upper;

    private Uniform(Expr lower, Expr upper) {
        this.lower = lower;
        this.upper = upper;
    }

    /** By the bounds, which are included and may be unknown. */
    public static Uniform between(Expr lower, Expr upper) {
        return new Uniform(lower, upper);
    }

    /** By the bounds, which are included and may be unknown. */
    public static Uniform between(Expr lower, double upper) {
        return between(lower, Expr.of(upper));
    }

    /** By the bounds, which are included and may be unknown. */
    public static Uniform between(double lower, Expr upper) {
        return between(Expr.of(lower), upper);
    }

    /** By the bounds, which are included and may be unknown. */
    public static Uniform between(double lower, double upper) {
        return between(Expr.of(lower), Expr.of(upper));
    }

    @Override
    public Support support() {
        return Support.interval(lower, upper);
    }

    @Override
    public List<Parameter> parameters() {
        return List.of(
                Parameter.real("lower bound", lower), new Parameter("upper bound", upper, Support.greaterThan(lower)));
    }

    @Override
    public Expr logDensity(Expr x) {
        return SupportMasks.restrictToSupport(this, x, logWidth().negate().expand(x.shape()));
    }

    @Override
    public Tails tailsWithin(Expr x) {
        return new Tails(
                x.minus(lower).log().minus(logWidth()), upper.minus(x).log().minus(logWidth()));
    }

    @Override
    public Expr quantile(Expr logOdds) {
        return fromStandard(logOdds.sigmoid());
    }

    @Override
    public Expr draw(Noise noise) {
        return fromStandard(noise.uniform());
    }

    @Override
    public Distribution standardForm() {
        return between(0, 1);
    }

    @Override
    public Expr fromStandard(Expr standard) {
        return lower.plus(upper.minus(lower).times(standard));
    }

    private Expr logWidth() {
        return upper.minus(lower).log();
    }
}
