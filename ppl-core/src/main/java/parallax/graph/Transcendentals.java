package parallax.graph;

import static parallax.graph.ScalarFunction.unary;

import org.apache.commons.numbers.gamma.Erf;
import org.apache.commons.numbers.gamma.LogGamma;
import org.apache.commons.numbers.gamma.Trigamma;
import parallax.BadInputException;

/** The rarer functions behind {@link Expr}'s methods, kept apart so that a model without them does not load them. */
final class Transcendentals {
    static final ScalarFunction SIGN = unary("sign", Math::signum, null);
    static final ScalarFunction FLOOR = unary("floor", Math::floor, null);

    static final ScalarFunction EXPM1 = unary("expm1", Math::expm1, (x, result) -> x.exp());
    static final ScalarFunction SIN = unary("sin", Math::sin, (x, result) -> x.cos());
    static final ScalarFunction COS =
            unary("cos", Math::cos, (x, result) -> x.sin().negate());
    static final ScalarFunction TAN =
            unary("tan", Math::tan, (x, result) -> result.square().plus(1));
    static final ScalarFunction ATAN =
            unary("atan", Math::atan, (x, result) -> x.square().plus(1).reciprocal());
    static final ScalarFunction TANH =
            unary("tanh", Math::tanh, (x, result) -> result.square().complement());
    static final ScalarFunction ERF =
            unary("erf", Erf::value, (x, result) -> x.square().negate().exp().times(2 / Math.sqrt(Math.PI)));
    static final ScalarFunction LOG_GAMMA = unary("logGamma", LogGamma::value, (x, result) -> x.digamma());

    /** Only first derivatives are taken, so nothing differentiates this. */
    private static final ScalarFunction TRIGAMMA = unary("trigamma", Trigamma::value, (x, result) -> {
        throw new BadInputException("The second derivative of digamma is not available.");
    });

    static final ScalarFunction DIGAMMA = unary("digamma", Functions::digamma, (x, result) -> TRIGAMMA.apply(x));

    private Transcendentals() {}
}
