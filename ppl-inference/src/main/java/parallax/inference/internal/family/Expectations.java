package parallax.inference.internal.family;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import parallax.distribution.Noise;
import parallax.inference.internal.einsum.DenseArray;
import parallax.rewrite.internal.eliminate.Marginal;

/** A variational factor that is held as the expectation of each of its statistics. */
public record Expectations(Map<Statistic, DenseArray> values, double entropy, Function<Noise, Marginal> describe)
        implements VariationalFactor {
    static final Expectations NONE = provisional(Map.of());

    /** Expectations that serve the next updates, and need not belong to any distribution. */
    public static Expectations provisional(Map<Statistic, DenseArray> values) {
        return auxiliary(values, Double.NaN);
    }

    /** The expectations of a node that is no site, with what it adds to the ELBO in place of an entropy. */
    public static Expectations auxiliary(Map<Statistic, DenseArray> values, double entropy) {
        return new Expectations(values, entropy, noise -> {
            throw new IllegalStateException("A provisional or auxiliary variational factor has no draws.");
        });
    }

    @Override
    public DenseArray expected(Statistic statistic) {
        return Objects.requireNonNull(values.get(statistic));
    }

    @Override
    public VariationalFactor select(int axis, int[] positions) {
        Map<Statistic, DenseArray> selected = new EnumMap<>(Statistic.class);
        values.forEach((statistic, array) -> selected.put(statistic, array.select(axis, positions)));
        return provisional(selected);
    }

    @Override
    public Marginal marginal(Noise noise) {
        return describe.apply(noise);
    }
}
