package parallax.inference.internal.family;

import java.util.List;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.commons.math3.analysis.solvers.BrentSolver;
import parallax.inference.internal.einsum.DenseArray;
import parallax.numerics.internal.Vectors;

/**
 * The best distributions for the shape of a Gamma distribution, whose log density against dx / x is linear in x, log x, x log x
 * and log Gamma(x). They have no closed form, so each is tabulated along log x, where the trapezoid rule converges geometrically.
 */
public record GammaShapeFamily() implements Family {
    private static final List<Statistic> STATISTICS =
            List.of(Statistic.VALUE, Statistic.LOG, Statistic.VALUE_TIMES_LOG, Statistic.LOG_GAMMA);

    /** The mode is searched for between the exponentials of plus and minus this. */
    private static final double MAX_LOG = 30;

    /** The table ends where the log density is this far under its maximum. */
    private static final double LOG_DENSITY_RANGE = 25;

    private static final double MAX_SPACING = 0.4;
    private static final int MAX_POINTS_PER_SIDE = 1000;

    @Override
    public boolean has(Statistic statistic) {
        return STATISTICS.contains(statistic);
    }

    @Override
    public Optional<Statistic> getBaseMeasure() {
        return Optional.of(Statistic.LOG);
    }

    @Override
    public VariationalFactor fit(Node node, Messages messages, VariationalFactor before) {
        List<DenseArray> weights = STATISTICS.stream().map(messages::to).toList();
        return new TabulatedFactor(
                node,
                IntStream.range(0, node.shape().size())
                        .mapToObj(cell -> tabulate(weights.stream()
                                .mapToDouble(array -> array.cells[cell])
                                .toArray()))
                        .toList());
    }

    /** Starts as {@link GammaFamily#start} does. */
    @Override
    public VariationalFactor start(Node node, Messages prior) {
        ScalableFactor gamma = (ScalableFactor) new GammaFamily().start(node, prior);
        double[] shapes = gamma.concentration().cells;
        double[] means = gamma.expected(Statistic.VALUE).cells;
        return new TabulatedFactor(
                node,
                IntStream.range(0, shapes.length)
                        .mapToObj(cell -> tabulate(new double[] {-shapes[cell] / means[cell], shapes[cell], 0, 0}))
                        .toList());
    }

    private static TabulatedFactor.Table tabulate(double[] weights) {
        DoubleUnaryOperator logDensity = log -> combine(weights, statistic -> TabulatedFactor.evaluate(statistic, log));
        DoubleUnaryOperator gradient =
                log -> combine(weights, statistic -> TabulatedFactor.differentiate(statistic, log));
        if (!(gradient.applyAsDouble(-MAX_LOG) > 0 && gradient.applyAsDouble(MAX_LOG) < 0)) {
            return new TabulatedFactor.Table(new double[1], new double[] {Double.NaN}, Double.NaN);
        }
        double mode = new BrentSolver(1e-9).solve(1000, gradient::applyAsDouble, -MAX_LOG, MAX_LOG, 0);
        double curvature = (gradient.applyAsDouble(mode - 0.01) - gradient.applyAsDouble(mode + 0.01)) / 0.02;
        double spacing = Math.min(MAX_SPACING, 0.7 / Math.sqrt(Math.abs(curvature)));
        double maximum = logDensity.applyAsDouble(mode);
        IntToDoubleFunction relative = index -> logDensity.applyAsDouble(mode + index * spacing) - maximum;
        int first = findEnd(relative, -1);
        double[] logs = new double[findEnd(relative, 1) - first + 1];
        double[] probabilities = new double[logs.length];
        double expectedLogDensity = 0;
        for (int i = 0; i < logs.length; i++) {
            logs[i] = mode + (first + i) * spacing;
            double value = relative.applyAsDouble(first + i);
            probabilities[i] = Math.exp(value);
            expectedLogDensity += probabilities[i] * value;
        }
        double total = Vectors.sum(probabilities);
        return new TabulatedFactor.Table(
                logs, Vectors.scale(1 / total, probabilities), Math.log(total * spacing) - expectedLogDensity / total);
    }

    private static int findEnd(IntToDoubleFunction relativeLogDensity, int direction) {
        int index = 0;
        while (Math.abs(index) < MAX_POINTS_PER_SIDE
                && relativeLogDensity.applyAsDouble(index + 4 * direction) > -LOG_DENSITY_RANGE) {
            index += 4 * direction;
        }
        return index + 3 * direction;
    }

    private static double combine(double[] weights, ToDoubleFunction<Statistic> value) {
        double sum = 0;
        for (int i = 0; i < weights.length; i++) {
            sum += weights[i] * value.applyAsDouble(STATISTICS.get(i));
        }
        return sum;
    }
}
