package parallax.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import parallax.compiler.Program;
import parallax.numerics.Randomness;
import parallax.tensor.Tensor;

/** Makes plain evaluation, compiled code and finite differences agree on a scalar, at many points for one compilation. */
public final class GradientChecker {
    private static final double STEP = 1e-6;

    private final List<Expr> inputs;
    private final List<Expr> outputs;
    private final Program.Runner runner;

    /** The scalar is differentiated by {@code unknown}, and may depend on {@code further} variables too. */
    public GradientChecker(Expr scalar, Expr unknown, List<Expr> further) {
        inputs = Stream.concat(Stream.of(unknown), further.stream()).toList();
        outputs = List.of(scalar, Gradients.of(scalar, List.of(unknown)).get(0));
        runner = Program.withGradient(List.of(unknown), further, scalar).newRunner();
    }

    /** Checks the value and the gradient at a point. */
    public void check(String label, double[] unknown, double... further) {
        double[] point = DoubleStream.concat(Arrays.stream(unknown), Arrays.stream(further))
                .toArray();
        List<Tensor> plain = Graphs.evaluate(outputs, splitPoint(point), new Randomness(0));
        double value = plain.get(0).get();
        double[] plainGradient = plain.get(1).arranged(inputs.get(0).shape()).toArray();
        double[] compiled = new double[unknown.length + 1];
        runner.run(point, 0);
        runner.copyOutputs(0, compiled.length, compiled, 0);
        assertThat(value).as("%s: plain value", label).isFinite();
        assertThat(compiled[unknown.length])
                .as("%s: compiled value", label)
                .isCloseTo(value, within(1e-8 * (1 + Math.abs(value))));
        for (int i = 0; i < unknown.length; i++) {
            double step = STEP * Math.max(1, Math.abs(point[i]));
            double expected =
                    (evaluate(Numbers.moved(point, i, step)) - evaluate(Numbers.moved(point, i, -step))) / (2 * step);
            double tolerance = 1e-4 * (1 + Math.abs(expected));
            assertThat(expected).as("%s: finite difference %d", label, i).isFinite();
            assertThat(plainGradient[i]).as("%s: plain gradient %d", label, i).isCloseTo(expected, within(tolerance));
            assertThat(compiled[i]).as("%s: compiled gradient %d", label, i).isCloseTo(expected, within(tolerance));
        }
    }

    private double evaluate(double[] point) {
        runner.run(point, 0);
        return runner.output(inputs.get(0).shape().size());
    }

    private Map<Expr, Tensor> splitPoint(double[] point) {
        Map<Expr, Tensor> values = new HashMap<>();
        int start = 0;
        for (Expr input : inputs) {
            int end = start + input.shape().size();
            values.put(input, Tensor.wrap(input.shape(), Arrays.copyOfRange(point, start, end)));
            start = end;
        }
        return values;
    }
}
