package parallax.distribution;

import parallax.distribution.internal.special.LogProbabilities;
import parallax.graph.Expr;

/** The absolute value of a Cauchy variable with location 0. */
public final class HalfCauchy extends Half {
    private HalfCauchy(Expr scale) {
        super(Cauchy.locationScale(0, scale), scale);
    }

    /** By the scale, which is also the median. */
    public static HalfCauchy scale(Expr scale) {
        return new HalfCauchy(scale);
    }

    /** By the scale, which is also the median. */
    public static HalfCauchy scale(double scale) {
        return scale(Expr.of(scale));
    }

    @Override
    Tails standardTails(Expr z) {
        Tails near = Tails.ofLogSurvival(Cauchy.logTailBeyond(z.reciprocal()).plus(LogProbabilities.LOG_TWO));
        Tails far = Tails.ofLogSurvival(Cauchy.logTailBeyond(z).plus(LogProbabilities.LOG_TWO));
        return Tails.where(z.lessThan(1), near.swapped(), far);
    }

    @Override
    public Distribution standardForm() {
        return scale(1);
    }
}
