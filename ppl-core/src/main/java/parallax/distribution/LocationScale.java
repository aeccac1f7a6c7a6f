package parallax.distribution;

import java.util.List;
import parallax.graph.Expr;

/** A family of shifted and scaled copies of one distribution. A subclass describes only that standard member. */
public abstract class LocationScale implements NonCentrable, Univariate {
    private final Expr location;
    private final Expr scale;

    /** The distribution of location + scale * z, for a standard z. */
    protected LocationScale(Expr location, Expr scale) {
        this.location = location;
        this.scale = scale;
    }

    /** The standard member's log density. */
    protected abstract Expr standardLogDensity(Expr z);

    /** The standard member's tails. */
    protected abstract Tails standardTails(Expr z);

    /** The standard member's {@linkplain #quantile quantile}. */
    protected Expr standardQuantile(Expr logOdds) {
        return Quantiles.search(standardForm(), logOdds);
    }

    /** A draw from the standard member. */
    protected Expr standardDraw(Noise noise) {
        return standardQuantile(noise.logistic());
    }

    @Override
    public abstract LocationScale standardForm();

    /** The location. */
    public final Expr location() {
        return location;
    }

    /** The scale. */
    public final Expr scale() {
        return scale;
    }

    @Override
    public Support support() {
        return Support.real();
    }

    @Override
    public List<Parameter> parameters() {
        return List.of(Parameter.location("location", location), Parameter.scale("scale", scale, 1));
    }

    @Override
    public final Expr logDensity(Expr x) {
        return standardLogDensity(toStandard(x)).minus(scale.log());
    }

    @Override
    public final Tails tailsWithin(Expr x) {
        return standardTails(toStandard(x));
    }

    @Override
    public final Expr quantile(Expr logOdds) {
        return fromStandard(standardQuantile(logOdds));
    }

    @Override
    public final Expr draw(Noise noise) {
        return fromStandard(standardDraw(noise));
    }

    @Override
    public final Expr fromStandard(Expr standard) {
        return location.plus(scale.times(standard));
    }

    private Expr toStandard(Expr x) {
        return x.minus(location).dividedBy(scale);
    }
}
