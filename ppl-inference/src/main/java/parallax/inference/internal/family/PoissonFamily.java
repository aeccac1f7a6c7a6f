package parallax.inference.internal.family;

import java.util.Map;
import java.util.Optional;
import parallax.distribution.Poisson;
import parallax.graph.Expr;
import parallax.inference.internal.einsum.DenseArray;
import parallax.numerics.internal.Vectors;

/** Poisson distributions. Their priors and entropies both leave out log x!, which cancels in the ELBO. */
public record PoissonFamily() implements Family {
    @Override
    public boolean has(Statistic statistic) {
        return statistic == Statistic.VALUE;
    }

    @Override
    public Optional<Statistic> getBaseMeasure() {
        return Optional.of(Statistic.LOG_FACTORIAL);
    }

    @Override
    public VariationalFactor fit(Node node, Messages messages, VariationalFactor before) {
        DenseArray logRate = messages.to(Statistic.VALUE);
        DenseArray rate = logRate.map(Math::exp);
        double entropy = Vectors.sum(rate.cells) - Vectors.dot(rate.cells, logRate.cells);
        return new Expectations(Map.of(Statistic.VALUE, rate), entropy, noise -> {
            Expr mean = rate.over(node.shape().dims());
            return new VariationalFactor.Marginal(Poisson.rate(mean).draw(noise), mean, mean);
        });
    }
}
