package parallax.distribution;

import parallax.graph.Expr;

/** The Gumbel distribution of maxima, with standard CDF exp(-exp(-z)). */
public final class Gumbel extends LocationScale {
    private Gumbel(Expr location, Expr scale) {
        super(location, scale);
    }

    /** By the mode and the scale. */
    public static Gumbel locationScale(Expr location, Expr scale) {
        return new Gumbel(location, scale);
    }

    /** By the mode and the scale. */
    public static Gumbel locationScale(Expr location, double scale) {
        return locationScale(location, Expr.of(scale));
    }

    /** By the mode and the scale. */
    public static Gumbel locationScale(double location, Expr scale) {
        return locationScale(Expr.of(location), scale);
    }

    /** By the mode and the scale. */
    public static Gumbel locationScale(double location, double scale) {
        return locationScale(Expr.of(location), Expr.of(scale));
    }

    @Override
    protected Expr standardLogDensity(Expr z) {
        return z.negate().minus(z.negate().exp());
    }

    @Override
    protected Tails standardTails(Expr z) {
        return Tails.ofLogHazard(z.negate()).swapped();
    }

    @Override
    protected Expr standardQuantile(Expr logOdds) {
        return Quantiles.logHazard(logOdds.negate()).negate();
    }

    @Override
    public Gumbel standardForm() {
        return locationScale(0, 1);
    }
}
