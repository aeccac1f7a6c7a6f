package parallax.inference.internal.family;

import java.util.Map;
import parallax.distribution.Beta;
import parallax.graph.Expr;
import parallax.inference.internal.einsum.DenseArray;

/** Beta distributions, which are Dirichlet distributions of a probability and its complement. */
public record BetaFamily() implements Family {
    @Override
    public boolean has(Statistic statistic) {
        return statistic == Statistic.LOG || statistic == Statistic.LOG_COMPLEMENT;
    }

    @Override
    public VariationalFactor fit(Node node, Messages messages, VariationalFactor before) {
        DenseArray yes = messages.to(Statistic.LOG).map(count -> count + 1);
        DenseArray no = messages.to(Statistic.LOG_COMPLEMENT).map(count -> count + 1);
        DenseArray log = yes.createLike();
        DenseArray logComplement = yes.createLike();
        double entropy = 0;
        for (int cell = 0; cell < log.cells.length; cell++) {
            double[] logs = {yes.cells[cell], no.cells[cell]};
            entropy += DirichletFamily.toExpectedLogs(logs);
            log.cells[cell] = logs[0];
            logComplement.cells[cell] = logs[1];
        }
        return new Expectations(Map.of(Statistic.LOG, log, Statistic.LOG_COMPLEMENT, logComplement), entropy, noise -> {
            Expr a = yes.over(node.shape().dims());
            Expr b = no.over(node.shape().dims());
            return DirichletFamily.marginal(Beta.shapes(a, b).draw(noise), a, a.plus(b));
        });
    }
}
