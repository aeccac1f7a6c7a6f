package parallax.compiler.optimize;

import org.apache.commons.numbers.gamma.LogGamma;
import parallax.distribution.internal.special.Factorials;
import parallax.distribution.internal.special.NormalIntegral;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Op;
import parallax.graph.ScalarFunction;
import parallax.numerics.internal.InlineExp;
import parallax.tensor.Shape;

/** Special functions for compiled code, as accurate as the plain ones and several times faster. They round differently. */
final class FastFunctions {
    private static final double MIN_STIRLING_ARGUMENT = 10;
    private static final double HALF_LOG_TWO_PI = 0.5 * Math.log(2 * Math.PI);

    /** Below this, the exponent in the normal's hazard cancels. */
    private static final double MIN_HAZARD_ARGUMENT = -5;

    private static final Op PLAIN_LOG_GAMMA =
            Expr.variable("x", Shape.SCALAR).logGamma().op();

    // Only lowered graphs hold these, and those are not differentiated.
    private static final ScalarFunction LOG_GAMMA =
            ScalarFunction.unary("logGamma", FastFunctions::computeLogGamma, null);
    private static final ScalarFunction LOG_RISING = ScalarFunction.binary(
            "logRising", (a, n) -> Factorials.computeLogRising(a, n, FastFunctions::computeLogGamma), null, null);

    private static final ScalarFunction LOG_CDF =
            ScalarFunction.unary("logNormalCdf", z -> NormalIntegral.computeLogCdf(z, Functions::log1p), null);
    private static final ScalarFunction LOG_CDF_DERIVATIVE =
            ScalarFunction.binary("logNormalCdfDerivative", FastFunctions::differentiateLogCdf, null, null);

    private FastFunctions() {}

    /** The node by one of these functions, if there is one for it. */
    static Expr substitute(Expr node) {
        if (node.op().equals(PLAIN_LOG_GAMMA)) {
            return LOG_GAMMA.apply(node.arg(0));
        } else if (node.is(Factorials.LOG_RISING)) {
            return LOG_RISING.apply(node.arg(0), node.arg(1));
        } else if (node.is(NormalIntegral.LOG_CDF_DERIVATIVE)) {
            return LOG_CDF_DERIVATIVE.apply(node.arg(0), LOG_CDF.apply(node.arg(0)));
        }
        return node.is(NormalIntegral.LOG_CDF) ? LOG_CDF.apply(node.arg(0)) : node;
    }

    /** The density over the CDF, whose logarithm a gradient has computed already. */
    private static double differentiateLogCdf(double z, double logCdf) {
        return z > MIN_HAZARD_ARGUMENT
                ? InlineExp.of(-z * z / 2 - HALF_LOG_TWO_PI - logCdf)
                : NormalIntegral.differentiateLogCdf(z);
    }

    /** Above 3, Commons Numbers takes a dozen logarithms or a power, and this takes one logarithm. */
    private static double computeLogGamma(double x) {
        if (x >= MIN_STIRLING_ARGUMENT && x < Double.POSITIVE_INFINITY) {
            double t = 1 / (x * x);
            double series = 1.0 / 12
                    - t * (1.0 / 360 - t * (1.0 / 1260 - t * (1.0 / 1680 - t * (1.0 / 1188 - t * (691.0 / 360360)))));
            return (x - 0.5) * (Math.log(x) - 1) + (HALF_LOG_TWO_PI - 0.5 + series / x);
        } else if (x >= 3 && x < MIN_STIRLING_ARGUMENT) {
            double reduced = x;
            double product = 1;
            while (reduced >= 3) {
                product *= --reduced;
            }
            return Math.log(product) + LogGamma.value(reduced);
        }
        return LogGamma.value(x);
    }
}
