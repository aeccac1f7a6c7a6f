package parallax.graph;

import static parallax.graph.ScalarFunction.binary;
import static parallax.graph.ScalarFunction.unary;

import org.apache.commons.numbers.gamma.Digamma;
import parallax.numerics.internal.InlineExp;

/** The functions that arithmetic is built from, and that code which inspects a graph may want to recognise. */
public final class Functions {
    /** Above this, exp(x) / (1 + exp(x)) is 1 and log(1 + exp(x)) is x, to the last bit. */
    public static final double SATURATION = 40;

    private static final ScalarFunction.Partial UNIT = (x, y, result) -> Expr.of(1);

    /** x + y. */
    public static final ScalarFunction ADD = binary("+", Double::sum, UNIT, UNIT);

    /** x - y. */
    public static final ScalarFunction SUBTRACT = binary("-", (x, y) -> x - y, UNIT, (x, y, result) -> Expr.of(-1));

    /** x * y. */
    public static final ScalarFunction MULTIPLY =
            binary("*", (x, y) -> x * y, (x, y, result) -> y, (x, y, result) -> x);

    /** x * y, which is 0 if either is 0, even if the other is infinite or NaN. */
    public static final ScalarFunction ABSORBING_MULTIPLY =
            binary("*", Functions::multiplyAbsorbing, (x, y, result) -> y, (x, y, result) -> x);

    /** x / y. */
    public static final ScalarFunction DIVIDE = binary(
            "/",
            (x, y) -> x / y,
            (x, y, result) -> y.reciprocal(),
            (x, y, result) -> result.times(y.reciprocal()).negate());

    /** x to the power y. */
    public static final ScalarFunction POWER = binary(
            "^",
            Functions::computePower,
            (x, y, result) -> ABSORBING_MULTIPLY.apply(y, x.pow(y.minus(1))),
            (x, y, result) -> x.log().onlyWhere(result).times(result));

    /** The absolute value. */
    public static final ScalarFunction ABS = unary("abs", Math::abs, (x, result) -> x.sign());

    /** The larger of x and y. */
    public static final ScalarFunction MAX =
            binary("max", Math::max, (x, y, result) -> y.atMost(x), (x, y, result) -> x.lessThan(y));

    /** The exponential. */
    public static final ScalarFunction EXP = unary("exp", InlineExp::of, (x, result) -> result);

    /** The natural logarithm. */
    public static final ScalarFunction LOG = unary("log", Math::log, (x, result) -> x.reciprocal());

    /** log(1 + x). */
    public static final ScalarFunction LOG1P =
            unary("log1p", Functions::log1p, (x, result) -> x.plus(1).reciprocal());

    /** 1 where x &lt; y, else 0. */
    public static final ScalarFunction LESS = binary("<", (x, y) -> x < y ? 1 : 0, null, null);

    /** 1 where x &le; y, else 0. */
    public static final ScalarFunction AT_MOST = binary("<=", (x, y) -> x <= y ? 1 : 0, null, null);

    /** 1 where x = y, else 0. */
    public static final ScalarFunction EQUAL = binary("==", (x, y) -> x == y ? 1 : 0, null, null);

    /** x where y is not zero, and elsewhere 0 even if x is NaN. {@link Elementwise} masks its gradient likewise. */
    public static final ScalarFunction MASK = binary("where", (x, y) -> y == 0 ? 0 : x, UNIT, null);

    /** The log of an indicator: 0 where it holds, and minus infinity where it does not. */
    public static final ScalarFunction REQUIRE = unary("require", x -> x == 0 ? Double.NEGATIVE_INFINITY : 0, null);

    /** A log density x plus a sum y of {@link #REQUIRE} terms: minus infinity wherever y is, even if x is NaN. */
    public static final ScalarFunction RESTRICT = binary("restrict", (x, y) -> y == 0 ? x : y, UNIT, null);

    /** The exponential up to saturation. The sigmoid and softplus take it as a second argument, and so share it. */
    public static final ScalarFunction ODDS = unary("odds", x -> InlineExp.of(x > SATURATION ? SATURATION : x), null);

    /** 1 / (1 + exp(-x)), given x and its odds. */
    public static final ScalarFunction SIGMOID = binary(
            "sigmoid",
            (x, odds) -> odds / (1 + odds),
            (x, odds, result) -> Functions.SIGMOID_DERIVATIVE.apply(x, odds),
            null);

    /** The sigmoid's derivative. Past saturation the odds are constant, but it must still reach 0 at infinity. */
    public static final ScalarFunction SIGMOID_DERIVATIVE = binary(
            "sigmoidDerivative",
            (x, odds) -> x > SATURATION ? InlineExp.of(-x) : odds / ((1 + odds) * (1 + odds)),
            (x, odds, result) -> result.times(SIGMOID.apply(x, odds).times(2).complement()),
            null);

    /** log(1 + exp(x)), given x and its odds. */
    public static final ScalarFunction SOFTPLUS = binary(
            "softplus",
            (x, odds) -> x > SATURATION ? x : log1p(odds),
            (x, odds, result) -> SIGMOID.apply(x, odds),
            null);

    /** x, with a gradient of zero. */
    public static final ScalarFunction STOP_GRADIENT = unary("stopGradient", x -> x, null);

    /** x where it is finite, else 0, with no gradient: the shift that keeps a log-sum-exp in range. */
    public static final ScalarFunction SHIFT = unary("shift", x -> Double.isFinite(x) ? x : 0, null);

    private Functions() {}

    /** A root of minus infinity is NaN, like that of any negative number, and as in compiled square roots. */
    private static double computePower(double x, double y) {
        return x == Double.NEGATIVE_INFINITY && y != Math.rint(y) ? Double.NaN : Math.pow(x, y);
    }

    /** Tests the product first, since that branch is predictable even where zeros are frequent. */
    private static double multiplyAbsorbing(double x, double y) {
        double product = x * y;
        return Double.isNaN(product) && (x == 0 || y == 0) ? 0 : product;
    }

    /** The derivative of log Gamma. Commons Numbers takes up to 49 divisions to reach a shorter series; this takes 10. */
    public static double digamma(double x) {
        if (!(x > 0)) {
            return Digamma.value(x);
        }
        double shifted = x;
        double steps = 0;
        while (shifted < 10) {
            steps += 1 / shifted++;
        }
        double t = 1 / (shifted * shifted);
        double series =
                1.0 / 12 - t * (1.0 / 120 - t * (1.0 / 252 - t * (1.0 / 240 - t * (1.0 / 132 - t * (691.0 / 32760)))));
        return Math.log(shifted) - 0.5 / shifted - t * series - steps;
    }

    /** Corrects log(1 + x) for the rounding of 1 + x. On Java 17 {@link Math#log1p} is a native call, and far slower. */
    public static double log1p(double x) {
        double sum = 1 + x;
        double log = Math.log(sum);
        return Double.isFinite(log) ? log + (x - (sum - 1)) / sum : log;
    }
}
