package parallax.inference.internal.family;

import java.util.Optional;
import parallax.inference.internal.einsum.DenseArray;

/**
 * Gamma distributions. Their priors and entropies are both taken against the measure dx / x, which leaves the ELBO as it
 * is, and spares a shape such as 1e-14 from being added to -1.
 */
public record GammaFamily() implements Family {
    @Override
    public boolean has(Statistic statistic) {
        return statistic == Statistic.VALUE || statistic == Statistic.LOG;
    }

    @Override
    public Optional<Statistic> getBaseMeasure() {
        return Optional.of(Statistic.LOG);
    }

    @Override
    public VariationalFactor fit(Node node, Messages messages, VariationalFactor before) {
        return GammaFactor.of(
                node, messages.to(Statistic.LOG), messages.to(Statistic.VALUE).map(weight -> -weight));
    }

    /** A vague prior has a hugely negative expected log, so a fit begins at its mean with a shape of at least 1; a flat one begins at 1. */
    @Override
    public VariationalFactor start(Node node, Messages prior) {
        DenseArray shape = prior.to(Statistic.LOG);
        DenseArray weight = prior.to(Statistic.VALUE);
        return GammaFactor.of(
                node,
                shape.map(a -> Math.max(a, 1)),
                weight.generate(cell -> weight.cells[cell] == 0
                        ? Math.max(shape.cells[cell], 1)
                        : -weight.cells[cell] / Math.min(shape.cells[cell], 1)));
    }
}
