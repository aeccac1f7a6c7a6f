package parallax.compiler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Iterator;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import parallax.graph.Expr;
import parallax.graph.Gradients;
import parallax.graph.Graphs;
import parallax.numerics.Randomness;
import parallax.tensor.Tensor;

class RandomGraphTest {
    @Property(tries = 150, seed = "1")
    void generatedCodeMatchesPlainEvaluation(@ForAll long seed) {
        RandomGraph graph = new RandomGraph(seed, 8);
        Program.Runner runner = Program.of(graph.inputs, graph.nodes).newRunner();
        // The first run leaves the buffers dirty.
        runner.run(new double[graph.flatPoint().length], 0);
        runner.run(graph.flatPoint(), 0);
        int cell = 0;
        for (Tensor expected : Graphs.evaluate(graph.nodes, graph.point, new Randomness(0))) {
            for (double value : expected.toArray()) {
                assertThat(runner.output(cell++)).isCloseTo(value, within(1e-9));
            }
        }
    }

    @Property(tries = 120, seed = "2")
    void gradientsMatchFiniteDifferences(@ForAll long seed) {
        RandomGraph graph = new RandomGraph(seed, 5);
        Expr scalar = graph.scalar();
        Program.Runner runner = Program.withGradient(graph.inputs, scalar).newRunner();
        double[] x = graph.flatPoint();
        double[] gradient = new double[x.length];
        runner.run(x, 0);
        runner.copyOutputs(0, x.length, gradient, 0);
        double[] plain = Graphs.evaluate(Gradients.of(scalar, graph.inputs), graph.point, new Randomness(0)).stream()
                .flatMapToDouble(new InInputOrder(graph.inputs.iterator()))
                .toArray();
        assertThat(gradient).containsExactly(plain, within(1e-7));

        double step = 1e-6;
        for (int i = 0; i < x.length; i += 1 + x.length / 20) {
            double difference = (shifted(runner, x, i, step) - shifted(runner, x, i, -step)) / (2 * step);
            assertThat(gradient[i]).isCloseTo(difference, within(1e-5 * (1 + Math.abs(difference))));
        }
    }

    @Property(tries = 20, seed = "3")
    void everyMethodIsSmallEnoughForTheJit(@ForAll long seed) {
        RandomGraph graph = new RandomGraph(seed, 40);
        assertThat(MethodSizes.largest(Program.withGradient(graph.inputs, graph.scalar())))
                .isLessThan(8000);
    }

    private static double shifted(Program.Runner runner, double[] x, int coordinate, double step) {
        double[] moved = x.clone();
        moved[coordinate] += step;
        runner.run(moved, 0);
        return runner.output(x.length);
    }

    private record InInputOrder(Iterator<Expr> inputs) implements Function<Tensor, DoubleStream> {
        @Override
        public DoubleStream apply(Tensor gradient) {
            return Arrays.stream(gradient.arranged(inputs.next().shape()).toArray());
        }
    }
}
