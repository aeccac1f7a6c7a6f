package parallax.inference.internal.family;

import java.util.Map;
import parallax.distribution.Categorical;
import parallax.graph.Expr;
import parallax.inference.internal.einsum.DenseArray;
import parallax.tensor.Dim;

/** Probabilities of the outcomes along a node's block. */
public record CategoricalFamily() implements Family {
    @Override
    public boolean has(Statistic statistic) {
        return statistic == Statistic.VALUE;
    }

    @Override
    public VariationalFactor fit(Node node, Messages messages, VariationalFactor before) {
        DenseArray probabilities = messages.to(Statistic.VALUE);
        Dim category = node.block().get(0);
        double entropy = 0;
        for (int at = 0; at < probabilities.cells.length; at += category.size()) {
            entropy += softmax(probabilities.cells, at, at + category.size());
        }
        return new Expectations(Map.of(Statistic.VALUE, probabilities), entropy, noise -> {
            Expr p = probabilities.over(node.shape().dims());
            Expr mean = p.dot(Expr.index(category), category);
            return new VariationalFactor.Marginal(
                    Categorical.probabilities(p, category).draw(noise.over(node.plates())),
                    mean,
                    p.dot(Expr.index(category).minus(mean).square(), category));
        });
    }

    /** Turns log weights into probabilities, and returns their entropy. */
    private static double softmax(double[] cells, int from, int to) {
        double largest = Double.NEGATIVE_INFINITY;
        for (int i = from; i < to; i++) {
            largest = Math.max(largest, cells[i]);
        }
        double total = 0;
        double weightedLogs = 0;
        for (int i = from; i < to; i++) {
            double log = cells[i] - largest;
            cells[i] = Math.exp(log);
            total += cells[i];
            weightedLogs += cells[i] * log;
        }
        for (int i = from; i < to; i++) {
            cells[i] /= total;
        }
        return Math.log(total) - weightedLogs / total;
    }
}
