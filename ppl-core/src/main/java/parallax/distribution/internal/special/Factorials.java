package parallax.distribution.internal.special;

import java.util.function.DoubleUnaryOperator;
import org.apache.commons.numbers.gamma.LogGamma;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.ScalarFunction;

/** Ratios of gamma functions, without the catastrophic cancellation in a difference of their logs for large arguments. */
public final class Factorials {
    private static final int MAX_PRODUCT_LENGTH = 15;
    private static final double MAX_FACTOR = 1e20;

    /** From here on, Stirling's series to 1 / 12a is exact in double precision. */
    private static final double MIN_STIRLING_ARGUMENT = 1e4;

    public static final ScalarFunction LOG_RISING_DERIVATIVE = ScalarFunction.binary(
            "logRisingDerivative",
            Factorials::differentiateLogRising,
            (a, n, result) -> IncompleteIntegrals.differentiateByShape(at -> differentiateLogRising(at, n), a),
            (a, n, result) -> IncompleteIntegrals.differentiateByShape(Expr::digamma, a.plus(n)));

    public static final ScalarFunction LOG_RISING = ScalarFunction.binary(
            "logRising",
            (a, n) -> computeLogRising(a, n, LogGamma::value),
            (a, n, result) -> differentiateLogRising(a, n),
            (a, n, result) -> a.plus(n).digamma());

    private Factorials() {}

    /** log n!. */
    public static Expr logFactorial(Expr n) {
        return n.plus(1).logGamma();
    }

    /** The log of the binomial coefficient. */
    public static Expr logChoose(Expr n, Expr k) {
        Expr fewer = k.min(n.minus(k));
        return logRising(n.minus(fewer).plus(1), fewer).minus(logFactorial(fewer));
    }

    /** The log of the beta function. */
    public static Expr logBeta(Expr a, Expr b) {
        Expr ordered = a.atMost(b);
        Expr smaller = Expr.where(ordered, a, b);
        return smaller.logGamma().minus(logRising(Expr.where(ordered, b, a), smaller));
    }

    /** log(Gamma(a + n) / Gamma(a)). */
    public static Expr logRising(Expr a, Expr n) {
        return LOG_RISING.apply(a, n);
    }

    public static double computeLogRising(double a, double n, DoubleUnaryOperator logGamma) {
        if (isShortProduct(a, n)) {
            double product = 1;
            for (int i = 0; i < n; i++) {
                product *= a + i;
            }
            return Math.log(product);
        } else if (a >= MIN_STIRLING_ARGUMENT) {
            return (a - 0.5) * Math.log1p(n / a) + n * (Math.log(a + n) - 1) - n / (a + n) / (12 * a);
        }
        return logGamma.applyAsDouble(a + n) - logGamma.applyAsDouble(a);
    }

    private static Expr differentiateLogRising(Expr a, Expr n) {
        return LOG_RISING_DERIVATIVE.apply(a, n);
    }

    private static double differentiateLogRising(double a, double n) {
        if (isShortProduct(a, n)) {
            double sum = 0;
            for (int i = 0; i < n; i++) {
                sum += 1 / (a + i);
            }
            return sum;
        } else if (a >= MIN_STIRLING_ARGUMENT) {
            double reciprocalDifference = n / (a + n) / a;
            return Math.log1p(n / a) + reciprocalDifference * (0.5 + (1 / a + 1 / (a + n)) / 12);
        }
        return Functions.digamma(a + n) - Functions.digamma(a);
    }

    private static boolean isShortProduct(double a, double n) {
        return n >= 0 && n <= MAX_PRODUCT_LENGTH && n == (int) n && a < MAX_FACTOR;
    }
}
