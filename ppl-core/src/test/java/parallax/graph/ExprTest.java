package parallax.graph;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static parallax.graph.Numbers.assertClose;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Each operation against a closed form, on known values and on unknown ones, which simplify differently. */
class ExprTest {
    private static final Dim ROW = Dim.of("row", 3);
    private static final Dim PAIR = Dim.of("pair", 2);
    private static final double[] CELLS = {0.5, -2, 3};
    private static final double EULER = 0.5772156649015329;

    private static Arguments cellwise(String name, UnaryOperator<Expr> operation, DoubleUnaryOperator truth) {
        return gives(name, operation, Arrays.stream(CELLS).map(truth).toArray());
    }

    private static Arguments gives(String name, UnaryOperator<Expr> operation, double... expected) {
        return Arguments.of(name, operation, expected);
    }

    static Stream<Arguments> operations() {
        Expr groups = Expr.of(new int[] {1, 0, 1}, ROW);
        double total = Math.exp(0.5) + Math.exp(-2) + Math.exp(3);
        return Stream.of(
                cellwise(
                        "arithmetic",
                        x -> x.plus(1).times(x).minus(2).dividedBy(x.negate()),
                        x -> ((x + 1) * x - 2) / -x),
                cellwise(
                        "powers",
                        x -> x.abs().pow(x).plus(x.reciprocal().pow(3)),
                        x -> Math.pow(Math.abs(x), x) + 1 / (x * x * x)),
                cellwise("root of a square", x -> x.square().sqrt(), Math::abs),
                cellwise("log of a square", x -> x.square().log(), x -> Math.log(x * x)),
                cellwise("max and min", x -> x.max(-1).min(2), x -> Math.min(Math.max(x, -1), 2)),
                cellwise("expm1", x -> x.times(1e-20).expm1().times(1e20), x -> x),
                cellwise("log1p", x -> x.times(1e-20).log1p().times(1e20), x -> x),
                cellwise("log of exp", x -> x.exp().log(), x -> x),
                cellwise(
                        "sign and floor",
                        x -> x.sign().plus(x.dividedBy(4).floor()),
                        x -> Math.signum(x) + Math.floor(x / 4)),
                cellwise("sin", Expr::sin, Math::sin),
                cellwise("cos", Expr::cos, Math::cos),
                cellwise("tan", Expr::tan, Math::tan),
                cellwise("atan", Expr::atan, Math::atan),
                cellwise("tanh", Expr::tanh, Math::tanh),
                cellwise("erf", Expr::erf, org.apache.commons.math3.special.Erf::erf),
                cellwise("sigmoid", Expr::sigmoid, x -> 1 / (1 + Math.exp(-x))),
                cellwise("logit", x -> x.sigmoid().logit(), x -> x),
                cellwise("softplus", Expr::softplus, x -> Math.log(1 + Math.exp(x))),
                cellwise(
                        "logAddExp",
                        x -> x.plus(900).logAddExp(Expr.of(901)),
                        x -> 900 + Math.log(Math.exp(x) + Math.E)),
                cellwise("softmax", x -> x.plus(900).softmax(ROW), x -> Math.exp(x) / total),
                cellwise("where", x -> Expr.where(x.greaterThan(0), x.log(), x), x -> x > 0 ? Math.log(x) : x),
                gives("logGamma", x -> x.abs().logGamma(), Math.log(Math.PI) / 2, 0, Math.log(2)),
                gives("digamma", x -> x.abs().digamma(), -EULER - 2 * Math.log(2), 1 - EULER, 1.5 - EULER),
                gives("lessThan and atMost", x -> x.lessThan(0.5).plus(x.atMost(0.5)), 1, 2, 0),
                gives("atLeast and equalTo", x -> x.atLeast(0.5).plus(x.equalTo(3)), 1, 0, 2),
                gives(
                        "reductions",
                        x -> Expr.stack(Dim.of("four", 4), x.sum(), x.mean(ROW), x.max(ROW), x.min(ROW)),
                        1.5,
                        0.5,
                        3,
                        -2),
                gives("logSumExp", x -> x.logSumExp(ROW), Math.log(total)),
                gives("dot", x -> x.dot(Expr.of(new double[] {1, 2, 3, 4, 5, 6}, PAIR, ROW), ROW), 5.5, 10),
                gives("outer product", x -> x.times(Expr.index(PAIR)), 0, 0.5, 0, -2, 0, 3),
                gives("cumulativeSum", x -> x.cumulativeSum(ROW), 0.5, -1.5, 1.5),
                gives("take", x -> x.take(ROW, groups), -2, 0.5, -2),
                gives("slice", x -> x.slice(ROW, 1, PAIR), -2, 3),
                gives("sumByGroup", x -> x.sumByGroup(PAIR, groups), -2, 3.5),
                gives(
                        "concatenate",
                        x -> Expr.concatenate(Dim.of("five", 5), Expr.index(PAIR), PAIR, x, ROW),
                        0,
                        1,
                        0.5,
                        -2,
                        3),
                gives("expand", x -> x.at(ROW, 2).expand(Shape.of(PAIR)), 3, 3),
                gives("scan before", x -> decay(x).before(), 4, 2.5, -0.75),
                gives("scan after", x -> decay(x).after(), 2.5, -0.75, 2.625),
                gives("scan last", x -> decay(x).last(), 2.625),
                gives(
                        "scan of two parts",
                        x -> States.scan(
                                        ROW,
                                        List.of(Expr.of(0), Expr.of(1)),
                                        s -> List.of(
                                                s.get(1),
                                                s.get(0).plus(s.get(1)).plus(x)))
                                .get(1)
                                .after(),
                        1.5,
                        0.5,
                        5),
                gives(
                        "scan of no steps",
                        x -> States.scan(Dim.of("none", 0), x, Expr::square).last(),
                        CELLS));
    }

    private static States decay(Expr x) {
        return States.scan(ROW, Expr.of(4), level -> level.times(0.5).plus(x));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("operations")
    void anOperationIsTheFunctionThatItNames(String name, UnaryOperator<Expr> operation, double[] expected) {
        assertClose(operation.apply(Expr.of(CELLS, ROW)).value().toArray(), expected, 1e-8);
        Expr x = Expr.variable("x", Shape.of(ROW));
        assertClose(Numbers.evaluate(operation.apply(x), x, CELLS), expected, 1e-12);
    }

    @Test
    void aKnownMaskKeepsNanOutOfAKnownGradient() {
        Expr x = Expr.variable("x", Shape.of(ROW));
        Expr roots = x.sqrt().onlyWhere(Expr.of(new int[] {1, 0, 1}, ROW)).sum();
        assertClose(Numbers.withGradient(roots, x, 1, -1, 4), new double[] {0.5, 0, 0.25, 3}, 1e-15);
    }

    @Test
    void badIndicesAndDimensionsAreRefused() {
        Expr x = Expr.of(CELLS, ROW);
        assertThatThrownBy(() -> x.take(ROW, Expr.of(new int[] {1, 3}, PAIR)))
                .hasMessageContaining("index[1] into \"row\" is 3.0");
        assertThatThrownBy(() -> x.sum(PAIR)).hasMessageContaining("lacks [pair=2]");
        assertThatThrownBy(() -> x.plus(Expr.index(Dim.of("row", 4)))).hasMessageContaining("sizes 3 and 4");
        assertThatThrownBy(() -> x.rename(ROW, PAIR)).hasMessageContaining("sizes differ");
    }
}
