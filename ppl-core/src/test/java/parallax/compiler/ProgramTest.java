package parallax.compiler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.graph.Expr;
import parallax.graph.Gradients;
import parallax.graph.Graphs;
import parallax.graph.ScalarFunction;
import parallax.graph.internal.transform.Speculation;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

class ProgramTest {
    private final Dim row = Dim.of("row", 4);
    private final Expr x = Expr.variable("x", Shape.of(row));

    private static double[] run(Program program, double... inputs) {
        Program.Runner runner = program.newRunner();
        runner.run(inputs, 0);
        return IntStream.range(0, program.outputSize())
                .mapToDouble(runner::output)
                .toArray();
    }

    @Test
    void untakenBranchDoesNotAffectTheGradient() {
        Expr safeRoot = Expr.where(x.greaterThan(0), x.sqrt().log(), x.times(3));
        assertThat(run(Program.withGradient(List.of(x), safeRoot.sum()), -1, 0, 1, 4))
                .containsExactly(new double[] {3, 3, 0.5, 0.125, -3 + Math.log(2)}, within(1e-15));
    }

    @Test
    void logSumExpDoesNotOverflow() {
        Program program = Program.withGradient(List.of(x), x.logSumExp(row));
        double nothing = Double.NEGATIVE_INFINITY;
        assertThat(run(program, 1000, 1000, -1000, nothing))
                .containsExactly(new double[] {0.5, 0.5, 0, 0, 1000 + Math.log(2)}, within(1e-12));
        assertThat(run(program, nothing, nothing, nothing, nothing)[4]).isEqualTo(nothing);
    }

    @Test
    void sigmoidAndSoftplusKeepTheirTails() {
        double[] values =
                run(Program.of(List.of(x), List.of(x.softplus(), x.sigmoid().log())), -700, -30, 30, 800);
        double[] exact = {
            Math.exp(-700),
            Math.log1p(Math.exp(-30)),
            30 + Math.exp(-30),
            800,
            -700,
            -30 - Math.exp(-30),
            -Math.log1p(Math.exp(-30)),
            0
        };
        for (int i = 0; i < exact.length; i++) {
            assertThat(values[i]).isCloseTo(exact[i], within(1e-15 * Math.abs(exact[i])));
        }
    }

    @Test
    void sumOfLogsIsAccurateWhenTheProductOverflows() {
        Dim many = Dim.of("many", 1000);
        Expr v = Expr.variable("v", Shape.of(many));
        Program logs = Program.withGradient(List.of(v), v.log().sum());
        double[] powers = IntStream.range(0, 1000)
                .mapToDouble(i -> Math.exp(i % 7 == 0 ? -700 : i % 300))
                .toArray();
        assertThat(run(logs, powers)[1000])
                .isCloseTo(Arrays.stream(powers).map(Math::log).sum(), within(1e-9));
        powers[500] = 0;
        assertThat(run(logs, powers)[1000]).isEqualTo(Double.NEGATIVE_INFINITY);
        powers[500] = powers[501] = -1;
        assertThat(run(logs, powers)[1000]).isNaN();

        double[] logits = IntStream.range(0, 1000)
                .mapToDouble(i -> 900 * Math.pow(Math.sin(i), 9))
                .toArray();
        double exact = Arrays.stream(logits)
                .map(z -> Math.max(z, 0) + Math.log1p(Math.exp(-Math.abs(z))))
                .sum();
        assertThat(run(Program.withGradient(List.of(v), v.softplus().sum()), logits)[1000])
                .isCloseTo(exact, within(1e-9));
    }

    @Test
    void aLongSumOfLog1pKeepsTinyTermsAndNegativeOnes() {
        Expr v = Expr.variable("v", Shape.of(Dim.of("many", 1000)));
        Program program = Program.of(List.of(v), List.of(v.log1p().sum()));
        for (double size : new double[] {1e-30, -1e-30, -0.999, 0.5, 1e200}) {
            double[] terms = IntStream.range(0, 1000)
                    .mapToDouble(i -> size * Math.abs(Math.sin(i)))
                    .toArray();
            double exact = Arrays.stream(terms).map(Math::log1p).sum();
            assertThat(run(program, terms)[0]).isCloseTo(exact, within(1e-13 * Math.abs(exact)));
            terms[3] = terms[4] = -2;
            assertThat(run(program, terms)[0]).isNaN();
        }
    }

    @Test
    void aComputedIndexIsChecked() {
        Program program = Program.of(List.of(x), List.of(x.take(row, x.at(row, 0))));
        assertThat(run(program, 2, 5, 6, 7)).containsExactly(6);
        assertThatThrownBy(() -> run(program, 4, 5, 6, 7))
                .hasMessageContaining("Index 4.0")
                .hasMessageContaining("0 to 3");
    }

    @ParameterizedTest
    @CsvSource({
        "60,50,40,1",
        "60,40,50,1",
        "50,60,40,1",
        "50,40,60,1",
        "40,60,50,1",
        "40,50,60,1",
        "2,600,30,1",
        "40,40,40,2"
    })
    void largeProductsAgreeWhicheverSideIsLongest(int rows, int inner, int columns, int batches) {
        Dim i = Dim.of("i", rows);
        Dim j = Dim.of("j", inner);
        Dim k = Dim.of("k", columns);
        Dim batch = Dim.of("batch", batches);
        Expr a = Expr.variable("a", Shape.of(batch, j, i));
        Expr b = Expr.of(Tensor.generate(Shape.of(batch, k, j), cell -> cell % 11));
        Shape layout = Shape.of(batch, i, k);
        double[] expected = Tensor.generate(layout, cell -> {
                    int[] at = layout.indexOf(cell);
                    return IntStream.range(0, inner)
                            .map(n -> ((at[0] * inner + n) * rows + at[1])
                                    % 7
                                    * (((at[0] * columns + at[2]) * inner + n) % 11))
                            .sum();
                })
                .toArray();
        double[] cells = Tensor.generate(a.shape(), cell -> cell % 7).toArray();
        for (Expr product : List.of(a.dot(b, j), b.dot(a, j))) {
            assertThat(run(Program.of(List.of(a), List.of(product), List.of(layout)), cells))
                    .isEqualTo(expected);
        }
    }

    @Test
    void theSumOfAProductWithDataNeedsNoPassOverTheRows() {
        Dim many = Dim.of("many", 1000);
        Expr data = Expr.of(Tensor.generate(Shape.of(many, row), cell -> cell % 4));
        Program program = Program.withGradient(List.of(x), data.dot(x, row).sum());
        assertThat(run(program, 1, 1, 1, 2)).containsExactly(0, 1000, 2000, 3000, 9000);
        assertThat(program.cost()).isLessThan(100);
    }

    @Test
    void aUserFunctionIsFusedAndDifferentiated() {
        ScalarFunction sinh = ScalarFunction.unary(
                "sinh", Math::sinh, (at, result) -> result.square().plus(1).sqrt());
        assertThat(run(Program.withGradient(List.of(x), sinh.apply(x).sum()), 0, 1, 2, -3)[1])
                .isCloseTo(Math.cosh(1), within(1e-14));
    }

    @Test
    void theSameStructureSharesItsClassWhateverTheData() {
        Function<Double, Program> fit = shift -> Program.withGradient(
                List.of(x),
                x.minus(Expr.of(new double[] {shift, 1, 2, 3}, row))
                        .square()
                        .sum()
                        .times(shift));
        assertThat(fit.apply(5.0).getClassDefinitions())
                .isEqualTo(fit.apply(7.0).getClassDefinitions());
    }

    @Test
    void aLongChainOfSingleCellsNeedsNoStackAndLinearMemory() {
        Dim many = Dim.of("many", 20_000);
        Expr theta = Expr.variable("theta", Shape.of(many));
        Expr total = Expr.of(0);
        for (int i = 0; i < many.size(); i++) {
            total = total.plus(theta.at(many, i).square());
        }
        Program program = Program.withGradient(List.of(theta), total);
        double[] result =
                run(program, Tensor.generate(theta.shape(), cell -> cell).toArray());
        assertThat(result[12_345]).isEqualTo(24_690);
        assertThat(MethodSizes.largest(program)).isLessThan(8000);
    }

    @Test
    void generalCodeIsCompiledOnlyForInputsThatRequireIt() {
        Expr extreme = Speculation.whereUnlikely(
                x.greaterThan(100), () -> x.times(7), x.square().sqrt());
        for (double[] inputs : new double[][] {{1, 2, 3, 0}, {1, 2, 3, 200}}) {
            Program program = Program.withGradient(List.of(x), extreme.sum());
            assertThat(run(program, 1, 2, 3, -4)).containsExactly(1, 1, 1, -1, 10);
            assertThat(program.hasCompiledGeneralCode()).isFalse();
            assertThat(run(program, inputs)).containsExactly(1, 1, 1, inputs[3] == 0 ? 0 : 7, 6 + 7 * inputs[3]);
            assertThat(program.hasCompiledGeneralCode()).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"30, 1000", "1000, 30", "170, 170"})
    void longRunningGradientOfADataProductEqualsPlainEvaluation(int rowCount, int columnCount) {
        Dim row = Dim.of("row", rowCount);
        Dim column = Dim.of("column", columnCount);
        Random random = new Random(1);
        Expr data = Expr.of(Tensor.generate(Shape.of(row, column), cell -> random.nextGaussian()));
        Expr x = Expr.variable("x", Shape.of(column));

        Expr objective = data.dot(x.exp().plus(1).reciprocal().plus(1).sqrt().log(), column)
                .square()
                .sum();
        Tensor point = Tensor.generate(x.shape(), cell -> random.nextGaussian());
        double[] expected = Graphs.substitute(
                        Gradients.of(objective, List.of(x)).get(0), Map.of(x, Expr.of(point)))
                .value()
                .toArray();

        Program.Runner runner =
                Program.withLongRunningGradient(List.of(x), objective).newRunner();
        runner.run(point.toArray(), 0);

        double[] actual = new double[columnCount];
        runner.copyOutputs(0, columnCount, actual, 0);
        assertThat(actual).containsExactly(expected, within(1e-9));
    }
}
