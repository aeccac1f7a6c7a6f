package parallax.distribution.internal.special;

import java.util.function.DoubleUnaryOperator;
import org.apache.commons.numbers.gamma.Erfc;
import org.apache.commons.numbers.gamma.Erfcx;
import org.apache.commons.numbers.gamma.InverseErfc;
import parallax.graph.Expr;
import parallax.graph.ScalarFunction;

/** The standard normal distribution's log CDF and its inverse, to full precision however far out. */
public final class NormalIntegral {
    private static final double SQRT_HALF = Math.sqrt(0.5);
    private static final double LOG_UNDERFLOW = -700;

    public static final ScalarFunction LOG_CDF_DERIVATIVE = ScalarFunction.unary(
            "logNormalCdfDerivative",
            NormalIntegral::differentiateLogCdf,
            (z, result) -> z.plus(result).times(result).negate());

    public static final ScalarFunction LOG_CDF =
            ScalarFunction.unary("logNormalCdf", NormalIntegral::logCdf, (z, result) -> LOG_CDF_DERIVATIVE.apply(z));

    public static final ScalarFunction QUANTILE = ScalarFunction.unary(
            "normalQuantile",
            NormalIntegral::quantile,
            (logOdds, z) -> LOG_CDF_DERIVATIVE
                    .apply(z)
                    .plus(LOG_CDF_DERIVATIVE.apply(z.negate()))
                    .reciprocal());

    private NormalIntegral() {}

    public static Expr logCdf(Expr z) {
        return LOG_CDF.apply(z);
    }

    private static double logCdf(double z) {
        return computeLogCdf(z, Math::log1p);
    }

    public static double computeLogCdf(double z, DoubleUnaryOperator log1p) {
        if (z < 0) {
            return Math.log(Erfcx.value(-z * SQRT_HALF) / 2) - z * z / 2;
        }
        return log1p.applyAsDouble(-Erfc.value(z * SQRT_HALF) / 2);
    }

    static double computeLogOdds(double z) {
        return logCdf(z) - logCdf(-z);
    }

    public static double differentiateLogCdf(double z) {
        return Math.sqrt(2 / Math.PI) / Erfcx.value(-z * SQRT_HALF);
    }

    public static Expr quantile(Expr logOdds) {
        return QUANTILE.apply(logOdds);
    }

    private static double quantile(double logOdds) {
        double logTail = -Math.abs(logOdds);
        if (logTail > LOG_UNDERFLOW) {
            return Math.copySign(InverseErfc.value(2 / (1 + Math.exp(-logTail))) / SQRT_HALF, logOdds);
        }
        double z = -Math.sqrt(-2 * logTail);
        for (int newtonStep = 0; newtonStep < 4 && Double.isFinite(z); newtonStep++) {
            z -= (logCdf(z) - logTail) / differentiateLogCdf(z);
        }
        return Math.copySign(z, logOdds);
    }
}
