package parallax.distribution;

import java.util.Optional;
import parallax.distribution.internal.special.LogProbabilities;
import parallax.graph.Expr;

/** The absolute value of a normal variable with mean 0. */
public final class HalfNormal extends Half {
    private HalfNormal(Expr scale) {
        super(Normal.meanSd(0, scale), scale);
    }

    /** By the standard deviation of the normal variable. */
    public static HalfNormal scale(Expr scale) {
        return new HalfNormal(scale);
    }

    /** By the standard deviation of the normal variable. */
    public static HalfNormal scale(double scale) {
        return scale(Expr.of(scale));
    }

    @Override
    Tails standardTails(Expr z) {
        return Tails.ofGamma(Expr.of(0.5), z.log().times(2).minus(LogProbabilities.LOG_TWO));
    }

    @Override
    public Distribution standardForm() {
        return scale(1);
    }

    @Override
    public Optional<MeanAndVariance> meanAndVariance() {
        return Optional.of(new MeanAndVariance(
                scale().times(Math.sqrt(2 / Math.PI)), scale().square().times(1 - 2 / Math.PI)));
    }
}
