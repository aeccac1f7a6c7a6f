package parallax.inference.internal.family;

import java.util.Arrays;
import java.util.Map;
import org.apache.commons.numbers.gamma.Digamma;
import org.apache.commons.numbers.gamma.LogGamma;
import parallax.distribution.Dirichlet;
import parallax.graph.Expr;
import parallax.inference.internal.einsum.DenseArray;
import parallax.numerics.internal.Vectors;

/** Dirichlet distributions along a node's block. */
public record DirichletFamily() implements Family {
    @Override
    public boolean has(Statistic statistic) {
        return statistic == Statistic.LOG;
    }

    @Override
    public VariationalFactor fit(Node node, Messages messages, VariationalFactor before) {
        DenseArray concentration = messages.to(Statistic.LOG).map(count -> count + 1);
        DenseArray log = concentration.createLike();
        int width = node.block().size();
        double entropy = 0;
        for (int at = 0; at < log.cells.length; at += width) {
            double[] logs = Arrays.copyOfRange(concentration.cells, at, at + width);
            entropy += toExpectedLogs(logs);
            System.arraycopy(logs, 0, log.cells, at, width);
        }
        return new Expectations(Map.of(Statistic.LOG, log), entropy, noise -> {
            Expr alpha = concentration.over(node.shape().dims());
            Expr draw = Dirichlet.concentration(alpha, node.block().get(0)).draw(noise);
            return marginal(draw, alpha, alpha.sum(node.block()));
        });
    }

    /** Replaces concentrations by the expected log of each probability, and returns the entropy. */
    static double toExpectedLogs(double[] concentrations) {
        double total = Vectors.sum(concentrations);
        double digamma = Digamma.value(total);
        double entropy = -LogGamma.value(total);
        for (int i = 0; i < concentrations.length; i++) {
            double alpha = concentrations[i];
            concentrations[i] = Digamma.value(alpha) - digamma;
            entropy += LogGamma.value(alpha) - (alpha - 1) * concentrations[i];
        }
        return entropy;
    }

    static VariationalFactor.Marginal marginal(Expr draw, Expr concentration, Expr total) {
        Expr mean = concentration.dividedBy(total);
        return new VariationalFactor.Marginal(
                draw, mean, mean.times(mean.complement()).dividedBy(total.plus(1)));
    }
}
