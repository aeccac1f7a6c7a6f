package parallax.distribution;

import java.util.List;
import parallax.graph.Expr;

/** The sum of the squares of df standard normal variables, which is a gamma variable with mean df. */
public final class ChiSquared implements Univariate {
    private final Expr df;
    private final Gamma gamma;

    private ChiSquared(Expr df) {
        this.df = df;
        this.gamma = Gamma.shapeRate(df.times(0.5), 0.5);
    }

    /** By degrees of freedom. */
    public static ChiSquared df(Expr df) {
        return new ChiSquared(df);
    }

    /** By degrees of freedom. */
    public static ChiSquared df(double df) {
        return df(Expr.of(df));
    }

    @Override
    public Support support() {
        return gamma.support();
    }

    @Override
    public List<Parameter> parameters() {
        return List.of(Parameter.positive("df", df));
    }

    @Override
    public Expr logDensity(Expr x) {
        return gamma.logDensity(x);
    }

    @Override
    public Tails tailsWithin(Expr x) {
        return gamma.tailsWithin(x);
    }

    @Override
    public Expr draw(Noise noise) {
        return gamma.draw(noise);
    }
}
