package parallax.inference.internal.family;

import java.util.Map;
import parallax.distribution.Bernoulli;
import parallax.distribution.Noise;
import parallax.graph.Expr;
import parallax.inference.internal.einsum.DenseArray;

/**
 * Independent switches. Those in one block multiply each other, as in the square of a sum of switched effects, so they
 * are updated one after another.
 */
public record BernoulliFamily() implements Family {
    @Override
    public boolean has(Statistic statistic) {
        return statistic == Statistic.VALUE || statistic == Statistic.SQUARE;
    }

    @Override
    public VariationalFactor start(Node node, Messages prior) {
        DenseArray off = DenseArray.zeros(node.sizes(Statistic.VALUE));
        return fit(node, prior, Expectations.provisional(Map.of(Statistic.VALUE, off)));
    }

    @Override
    public VariationalFactor fit(Node node, Messages messages, VariationalFactor before) {
        int k = node.block().size();
        double[] own = messages.to(Statistic.VALUE).cells;
        DenseArray pairs = messages.to(Statistic.SQUARE).broadcast(node.sizes(Statistic.SQUARE));
        DenseArray on = before.expected(Statistic.VALUE).map(p -> p);
        double entropy = 0;
        for (int cell = 0; cell < own.length; cell++) {
            int j = cell % k;
            int first = cell - j;
            double logit = own[cell] + pairs.cells[cell * k + j];
            for (int i = 0; i < k; i++) {
                double weight = pairs.cells[cell * k + i] + pairs.cells[(first + i) * k + j];
                logit += i == j ? 0 : weight * on.cells[first + i];
            }
            on.cells[cell] = computeProbability(logit);
            entropy += computeEntropy(logit);
        }
        DenseArray square = pairs.generate(cell -> {
            int row = cell / k;
            int column = row - row % k + cell % k;
            return row == column ? on.cells[row] : on.cells[row] * on.cells[column];
        });
        return new Expectations(
                Map.of(Statistic.VALUE, on, Statistic.SQUARE, square),
                entropy,
                noise -> createMarginal(on.over(node.shape().dims()), noise));
    }

    public static double computeProbability(double logit) {
        return 1 / (1 + Math.exp(-logit));
    }

    public static double computeEntropy(double logit) {
        double odds = Math.exp(-Math.abs(logit));
        return Math.log1p(odds) + Math.abs(logit) * odds / (1 + odds);
    }

    public static VariationalFactor.Marginal createMarginal(Expr p, Noise noise) {
        return new VariationalFactor.Marginal(Bernoulli.probability(p).draw(noise), p, p.times(p.complement()));
    }
}
