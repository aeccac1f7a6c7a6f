package parallax.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static parallax.graph.Numbers.assertClose;
import static parallax.graph.Numbers.assertGradient;

import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.linear.LUDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.distribution.internal.support.LowerTriangle;
import parallax.graph.Expr;
import parallax.graph.Numbers;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

class SupportsTest {
    private static final Dim BATCH = Dim.of("batch", 2);
    private static final double NONE = Double.POSITIVE_INFINITY;

    /** A support, and the cells of a member that determine the others. */
    private record Row(Support.Continuous support, UnaryOperator<Expr> coordinates) {
        Row(Support.Continuous support) {
            this(support, x -> x);
        }

        @Override
        public String toString() {
            return support + " " + support.eventShape();
        }
    }

    static Stream<Row> supports() {
        Expr bounds = Expr.of(new double[] {-1, 2}, BATCH);
        Stream<Row> numbers = Stream.of(
                        Support.real(),
                        Support.positive(),
                        Support.unitInterval(),
                        Support.lessThan(bounds),
                        Support.interval(bounds, Expr.of(7)),
                        Support.interval(
                                Expr.of(new double[] {-NONE, 1}, BATCH), Expr.of(new double[] {3, NONE}, BATCH)),
                        (Support.Continuous)
                                Truncated.atMost(Gamma.shapeRate(1, 1), 4).support())
                .map(Row::new);
        Stream<Row> vectors = IntStream.of(1, 2, 4)
                .mapToObj(size -> Dim.of("cell", size))
                .flatMap(dim -> Stream.of(
                        new Row(Support.ordered(dim)),
                        new Row(Support.positiveOrdered(dim)),
                        new Row(Support.simplex(dim), x -> x.slice(dim, 0, Dim.of("head", dim.size() - 1))),
                        new Row(Support.choleskyCorrelation(dim), new LowerTriangle(dim, false)::pack),
                        new Row(Support.choleskyCovariance(dim), new LowerTriangle(dim, true)::pack),
                        new Row(Support.positiveDefinite(dim), new LowerTriangle(dim, true)::pack)));
        return Stream.concat(numbers, vectors);
    }

    private static Tensor free(Support.Continuous support) {
        return Tensor.generate(Shape.of(BATCH).with(support.freeShape()), cell -> 1.5 * Math.sin(1 + 2.3 * cell));
    }

    @ParameterizedTest
    @MethodSource("supports")
    void constrainAndUnconstrainAreInverses(Row row) {
        Support.Continuous support = row.support();
        Tensor free = free(support);
        Expr member = support.constrain(Expr.of(free)).value();
        assertThat(member.shape().hasSameDims(Shape.of(BATCH).with(support.eventShape())))
                .isTrue();
        assertThat(support.contains(member).isAll(1)).isTrue();
        assertThat(support.contains(support.anyMember()).isAll(1)).isTrue();
        assertClose(support.unconstrain(member).value().arranged(free.shape()).toArray(), free.toArray(), 1e-10);
        for (double corrupted : new double[] {Double.NaN, NONE}) {
            assertThat(support.contains(Expr.fill(corrupted, member.shape())).isAll(0))
                    .isTrue();
        }
    }

    @ParameterizedTest
    @MethodSource("supports")
    void theLogJacobianIsThatOfFiniteDifferences(Row row) {
        Tensor free = free(row.support());
        Expr unknown = Expr.variable("free", free.shape());
        Support.Constrained constrained = row.support().constrain(unknown);
        double expected = logDeterminant(row.coordinates().apply(constrained.value()), unknown, free.toArray());
        assertClose(assertGradient(constrained.logJacobian().sum(), unknown, free.toArray()), expected, 1e-7);
        assertGradient(constrained.value().sin().sum(), unknown, free.toArray());
    }

    @Test
    void boundsMayBeUnknown() {
        Dim three = Dim.of("three", 3);
        Expr free = Expr.variable("free", Shape.of(three));
        Support.Constrained lower = Support.positive().constrain(free.at(three, 0));
        Support.Constrained upper = Support.greaterThan(lower.value()).constrain(free.at(three, 1));
        Support.Constrained between =
                Support.interval(lower.value(), upper.value()).constrain(free.at(three, 2));
        Expr logJacobian = lower.logJacobian().plus(upper.logJacobian()).plus(between.logJacobian());
        double[] at = {0.3, -0.8, 1.1};
        double expected = logDeterminant(Expr.stack(three, lower.value(), upper.value(), between.value()), free, at);
        assertClose(assertGradient(logJacobian, free, at), expected, 1e-7);
    }

    @Test
    void valuesJustOutsideTheSupportAreRejected() {
        Dim two = Dim.of("two", 2);
        assertRefuses(Support.positive(), 0);
        assertRefuses(Support.unitInterval(), 1.0001);
        assertRefuses(Support.counts(), 1.5);
        assertRefuses(Support.counts(), -1);
        assertRefuses(Support.upTo(Expr.of(3)), 4);
        assertRefuses(Support.ordered(two), 1, 1);
        assertRefuses(Support.ordered(two), 1, NONE);
        assertRefuses(Support.positiveOrdered(two), 0, 1);
        assertRefuses(Support.simplex(two), 0.5, 0.501);
        assertRefuses(Support.simplex(two), -0.5, 1.5);
        assertRefuses(Support.choleskyCovariance(two), 1, 0.1, 0, 1);
        assertRefuses(Support.choleskyCovariance(two), 1, 0, Double.NaN, 1);
        assertRefuses(Support.choleskyCorrelation(two), 1, 0, 0.6, -0.8);
        assertRefuses(Support.choleskyCorrelation(two), 1, 0, 0.6, 0.9);
        assertRefuses(Support.positiveDefinite(two), 1, 2, 2, 1);
        assertRefuses(Support.positiveDefinite(two), 1, 0.2, 0.1, 1);
    }

    @Test
    void roundTripPreservesTinyEntries() {
        Dim three = Dim.of("three", 3);
        for (Support.Continuous support : List.of(Support.simplex(three), Support.choleskyCorrelation(three))) {
            Expr free = Expr.fill(40, support.freeShape());
            assertClose(
                    support.unconstrain(support.constrain(free).value()).value().toArray(),
                    free.value().toArray(),
                    1e-12);
        }
    }

    private static void assertRefuses(Support support, double... cells) {
        assertThat(support.contains(Expr.of(Tensor.wrap(support.eventShape(), cells)))
                        .isAll(0))
                .as("%s is not %s", Arrays.toString(cells), support)
                .isTrue();
    }

    private static double logDeterminant(Expr map, Expr unknown, double[] at) {
        double step = 1e-5;
        double[][] columns = new double[at.length][];
        for (int i = 0; i < at.length; i++) {
            double[] up = Numbers.evaluate(map, unknown, Numbers.moved(at, i, step));
            double[] down = Numbers.evaluate(map, unknown, Numbers.moved(at, i, -step));
            columns[i] = IntStream.range(0, at.length)
                    .mapToDouble(j -> (up[j] - down[j]) / (2 * step))
                    .toArray();
        }
        return at.length == 0
                ? 0
                : Math.log(Math.abs(new LUDecomposition(MatrixUtils.createRealMatrix(columns)).getDeterminant()));
    }
}
