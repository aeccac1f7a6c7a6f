package parallax.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static parallax.graph.Numbers.assertClose;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Operations at 0, 1, -1 and the infinities. Reflection finds the operations, so that a new one is enrolled. */
class OperationEdgesTest {
    private static final double INFINITY = Double.POSITIVE_INFINITY;
    private static final Dim FIRST = Dim.of("first", 6);
    private static final Dim SECOND = Dim.of("second", 6);
    private static final Dim PAIR = Dim.of("pair", 2);
    private static final Expr THETA = Expr.variable("theta", Shape.SCALAR);

    /** Along {@code dim}: the unknown itself, and then 0, 1, -1, infinity and minus infinity whatever the unknown is. */
    private static Expr pinToEdges(Expr unknown, Dim dim) {
        return unknown.times(Expr.of(new double[] {1, 0, 0, 0, INFINITY, -INFINITY}, dim))
                .plus(Expr.of(new double[] {0, 0, 1, -1, 0, 0}, dim));
    }

    /** A finite total to which every result but NaN contributes. */
    private static Expr sumBounded(Expr results) {
        return results.atan().onlyWhere(results.equalTo(results)).sum();
    }

    private static Stream<Method> findOperations(Class<?> owner) {
        return Arrays.stream(owner.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()) && method.getReturnType() == Expr.class)
                .filter(method -> List.of(Expr.class, Dim.class).containsAll(List.of(method.getParameterTypes())))
                .sorted(Comparator.comparing(Method::toString));
    }

    /** Calls an operation on as many of the operands as it takes, along {@link #PAIR}. */
    private static Expr invoke(Method operation, Expr... operands) throws ReflectiveOperationException {
        Iterator<Expr> remaining = List.of(operands).iterator();
        Expr receiver = Modifier.isStatic(operation.getModifiers()) ? null : remaining.next();
        Iterator<Dim> dims = List.of(PAIR, PAIR.twin()).iterator();
        Object[] args = Arrays.stream(operation.getParameterTypes())
                .map(type -> type == Dim.class ? dims.next() : remaining.next())
                .toArray();
        return (Expr) operation.invoke(receiver, args);
    }

    static Stream<Method> listArithmetic() {
        // These take indices or several values end to end, and have a test of their own.
        return findOperations(Expr.class)
                .filter(method -> !List.of("take", "sumByGroup", "concatenate").contains(method.getName()));
    }

    static Stream<Method> listLinearAlgebra() {
        return findOperations(LinearAlgebra.class);
    }

    @ParameterizedTest
    @MethodSource("listArithmetic")
    void operandsAtEdgesKeepTheGradient(Method operation) throws ReflectiveOperationException {
        Expr isFirstCell = Expr.index(PAIR).equalTo(0);
        Expr x = Expr.where(isFirstCell, pinToEdges(THETA, FIRST), pinToEdges(THETA.times(0.6), SECOND));
        Expr y = pinToEdges(THETA.times(0.8), SECOND).expand(Shape.of(PAIR));
        new GradientChecker(sumBounded(invoke(operation, x, y, x)), THETA, List.of())
                .check(operation.getName(), new double[] {0.7});
    }

    @ParameterizedTest
    @MethodSource("listLinearAlgebra")
    void aSingularMatrixInAnUnusedBlockKeepsTheGradient(Method operation) throws ReflectiveOperationException {
        Expr matrices = pinToEdges(THETA, FIRST).times(Expr.of(new double[] {2, 1, 1, 3}, PAIR, PAIR.twin()));
        Expr results = invoke(operation, matrices, THETA.plus(Expr.index(PAIR)));
        Expr firstBlock = results.expand(Shape.of(FIRST)).at(FIRST, 0);
        new GradientChecker(firstBlock.sum(), THETA, List.of()).check(operation.getName(), new double[] {0.7});
    }

    @Test
    void indexingAndRecurrencesCarryEdges() {
        Expr edges = pinToEdges(THETA, FIRST);
        Expr groups = Expr.of(new int[] {0, 1, 1, 3, 4, 5}, FIRST);
        Expr logs = edges.abs().log();
        for (Expr results : List.of(
                logs.rename(FIRST, SECOND).take(SECOND, groups),
                edges.sumByGroup(SECOND, groups).sqrt(),
                Expr.concatenate(Dim.of("both", 12), logs, FIRST, edges, FIRST).exp(),
                States.scan(
                                FIRST,
                                Expr.of(0),
                                previous -> previous.times(THETA)
                                        .sqrt()
                                        .plus(Expr.index(FIRST).greaterThan(2)))
                        .after())) {
            new GradientChecker(sumBounded(results), THETA, List.of()).check(results.toString(), new double[] {0.7});
        }
    }

    record Limit(String name, UnaryOperator<Expr> function, double value, double derivative) {
        @Override
        public String toString() {
            return name;
        }
    }

    /** Functions of an unknown at 2, in which the first of two cells is at an edge. */
    static Stream<Limit> listLimits() {
        Expr dose = Expr.of(new double[] {0, 2}, PAIR);
        Expr design = Expr.of(new double[] {0, 0, 1, 1}, PAIR, PAIR.twin());
        double log2 = Math.log(2);
        return Stream.of(
                new Limit("sqrt(p x)", p -> p.times(dose).sqrt(), 2, 0.5),
                new Limit("(x / p)^p", p -> dose.dividedBy(p).pow(p), 1, -1),
                new Limit(
                        "1 / (1 + (p / x)^p)",
                        p -> p.dividedBy(dose).pow(p).plus(1).reciprocal(),
                        0.5,
                        -0.25),
                new Limit("(p - 2)^x", p -> p.minus(2).pow(dose), 1, 0),
                new Limit("exp(p log x)", p -> p.times(dose.log()).exp(), 4, 4 * log2),
                new Limit("sigmoid(p log x)", p -> p.times(dose.log()).sigmoid(), 0.8, 0.16 * log2),
                new Limit("sigmoid(-p log x)", p -> p.negate().times(dose.log()).sigmoid(), 1.2, -0.16 * log2),
                new Limit("x log(p x)", p -> dose.times(p.times(dose).log()), 4 * log2, 1),
                new Limit("logSumExp(log(p x))", p -> p.times(dose).log().logSumExp(PAIR), 2 * log2, 0.5),
                new Limit(
                        "logSumExp of no terms",
                        p -> p.times(dose)
                                .log()
                                .expand(design.shape())
                                .logSumExp(PAIR.twin())
                                .logSumExp(PAIR),
                        3 * log2,
                        0.5),
                new Limit(
                        "sqrt(X p)",
                        p -> design.dot(p.expand(design.shape()), PAIR.twin()).sqrt(),
                        2,
                        0.5),
                new Limit(
                        "exp(log(X) p)",
                        p -> design.times(2)
                                .log()
                                .dot(p.expand(design.shape()), PAIR.twin())
                                .exp(),
                        16,
                        32 * log2),
                new Limit(
                        "1 / (1 + exp(500 p x))",
                        p -> p.times(dose).times(500).exp().plus(1).reciprocal(),
                        0.5,
                        0));
    }

    @ParameterizedTest
    @MethodSource("listLimits")
    void reachesTheClosedFormLimit(Limit limit) {
        Expr total = limit.function().apply(THETA).sum();
        double[] expected = {limit.derivative(), limit.value()};
        assertClose(Numbers.withGradient(total, THETA, 2), expected, 1e-12);
        assertClose(Numbers.evaluate(Gradients.of(total, List.of(THETA)).get(0), THETA, 2)[0], expected[0], 1e-12);
        assertClose(Numbers.evaluate(total, THETA, 2)[0], expected[1], 1e-12);
    }

    @Test
    void aTrueSingularityStaysVisible() {
        assertThat(Numbers.withGradient(THETA.sqrt(), THETA, 0)[0]).isEqualTo(INFINITY);
        assertThat(Numbers.evaluate(Gradients.of(THETA.sqrt(), List.of(THETA)).get(0), THETA, 0))
                .containsExactly(INFINITY);
        assertThat(Numbers.withGradient(THETA.sqrt(), THETA, -1)).containsExactly(Double.NaN, Double.NaN);
    }
}
