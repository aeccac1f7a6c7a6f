package parallax.inference.internal.family;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.Digamma;
import org.apache.commons.numbers.gamma.LogGamma;
import parallax.distribution.Noise;
import parallax.inference.internal.einsum.DenseArray;

/** Independent distributions of positive cells, each known at the points of a quadrature rule. */
final class TabulatedFactor implements ScalableFactor {
    private final Node node;
    private final List<Table> tables;

    /** Every term asks for these, and each takes a special function at every point. */
    private final Map<Statistic, DenseArray> expectations = new EnumMap<>(Statistic.class);

    TabulatedFactor(Node node, List<Table> tables) {
        this.node = node;
        this.tables = tables;
    }
    /** The logarithms of one cell's points, their probabilities, and the entropy against dx / x. */
    @SuppressWarnings("ArrayRecordComponent") // Never leaves the package, and is never compared.
    record Table(double[] logs, double[] probabilities, double entropy) {
        double integrate(DoubleUnaryOperator ofLog) {
            double sum = 0;
            for (int i = 0; i < logs.length; i++) {
                sum += probabilities[i] * ofLog.applyAsDouble(logs[i]);
            }
            return sum;
        }

        Table shift(double by) {
            return new Table(Arrays.stream(logs).map(log -> log + by).toArray(), probabilities, entropy);
        }
    }

    /** A statistic of exp({@code log}). */
    static double evaluate(Statistic statistic, double log) {
        return switch (statistic) {
            case VALUE -> Math.exp(log);
            case LOG -> log;
            case VALUE_TIMES_LOG -> Math.exp(log) * log;
            case LOG_GAMMA -> LogGamma.value(Math.exp(log));
            default -> throw new IllegalArgumentException("A shape has no statistic " + statistic + ".");
        };
    }

    /** The derivative of {@link #evaluate} by {@code log}. */
    static double differentiate(Statistic statistic, double log) {
        return switch (statistic) {
            case LOG -> 1;
            case VALUE_TIMES_LOG -> Math.exp(log) * (log + 1);
            case LOG_GAMMA -> Math.exp(log) * Digamma.value(Math.exp(log));
            default -> evaluate(statistic, log);
        };
    }

    @Override
    public DenseArray expected(Statistic statistic) {
        return expectations.computeIfAbsent(statistic, key -> map(table -> table.integrate(log -> evaluate(key, log))));
    }

    @Override
    public DenseArray differentiate(Statistic statistic) {
        return map(table -> table.integrate(log -> differentiate(statistic, log)));
    }

    @Override
    public DenseArray concentration() {
        return map(table -> {
            double mean = table.integrate(Math::exp);
            return 1 / table.integrate(log -> Math.pow(Math.exp(log) / mean - 1, 2));
        });
    }

    @Override
    public double entropy() {
        return tables.stream().mapToDouble(Table::entropy).sum();
    }

    @Override
    public ScalableFactor scale(double[] logFactors) {
        return new TabulatedFactor(
                node,
                IntStream.range(0, tables.size())
                        .mapToObj(cell -> tables.get(cell).shift(logFactors[cell]))
                        .toList());
    }

    @Override
    public VariationalFactor select(int axis, int[] positions) {
        return Expectations.provisional(Arrays.stream(Statistic.values())
                        .filter(node.family()::has)
                        .collect(Collectors.toMap(statistic -> statistic, this::expected)))
                .select(axis, positions);
    }

    /** Draws come from the Gamma distributions with the same means and variances. */
    @Override
    public Marginal marginal(Noise noise) {
        return new GammaFactor(node, concentration(), expected(Statistic.VALUE), expected(Statistic.LOG), entropy())
                .marginal(noise);
    }

    private DenseArray map(ToDoubleFunction<Table> function) {
        return DenseArray.zeros(node.sizes(Statistic.VALUE)).generate(cell -> function.applyAsDouble(tables.get(cell)));
    }
}
