package parallax.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import parallax.compiler.Program;
import parallax.numerics.Randomness;
import parallax.tensor.Tensor;

/** Evaluates graphs of one unknown, and compares the results with what is expected. */
public final class Numbers {
    private Numbers() {}

    /** The cells of the plain, uncompiled value. */
    public static double[] evaluate(Expr value, Expr unknown, double... at) {
        Map<Expr, Tensor> known = Map.of(unknown, Tensor.wrap(unknown.shape(), at));
        return Graphs.evaluate(List.of(value), known, new Randomness(0)).get(0).toArray();
    }

    /** The compiled gradient, followed by the value. */
    public static double[] withGradient(Expr scalar, Expr unknown, double... at) {
        return run(Program.withGradient(List.of(unknown), scalar).newRunner(), at);
    }

    /** Checks the compiled gradient against five-point differences, and returns the value. */
    public static double assertGradient(Expr scalar, Expr unknown, double... at) {
        Program.Runner runner = Program.withGradient(List.of(unknown), scalar).newRunner();
        double[] result = run(runner, at);
        double value = result[at.length];
        for (int i = 0; i < at.length; i++) {
            int cell = i;
            double step = at[i] == 0 ? 1e-5 : 1e-5 * Math.abs(at[i]);
            DoubleUnaryOperator rise =
                    run -> run(runner, moved(at, cell, run))[at.length] - run(runner, moved(at, cell, -run))[at.length];
            double derivative = (8 * rise.applyAsDouble(step) - rise.applyAsDouble(2 * step)) / (12 * step);
            double rounding = 1e-14 * (1 + Math.abs(value)) / step;
            assertThat(derivative).as("finite difference %d", i).isFinite();
            assertThat(result[i])
                    .as("derivative %d", i)
                    .isCloseTo(derivative, within(1e-5 * (0.01 + Math.abs(derivative)) + rounding));
        }
        return value;
    }

    /** A copy with one cell moved. */
    public static double[] moved(double[] at, int cell, double step) {
        double[] moved = at.clone();
        moved[cell] += step;
        return moved;
    }

    /** The tolerance is absolute up to 1, and relative above. NaN is never close. */
    public static void assertClose(double actual, double expected, double tolerance) {
        assertThat(actual)
                .isNotNaN()
                .isCloseTo(
                        expected, within(Double.isFinite(expected) ? tolerance * Math.max(1, Math.abs(expected)) : 0));
    }

    /** Compares cell by cell. */
    public static void assertClose(double[] actual, double[] expected, double tolerance) {
        assertThat(actual).hasSameSizeAs(expected);
        for (int i = 0; i < actual.length; i++) {
            assertClose(actual[i], expected[i], tolerance);
        }
    }

    private static double[] run(Program.Runner runner, double[] at) {
        runner.run(at, 0);
        return IntStream.rangeClosed(0, at.length).mapToDouble(runner::output).toArray();
    }
}
