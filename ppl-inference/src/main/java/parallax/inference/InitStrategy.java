package parallax.inference;

import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import parallax.tensor.Tensor;

/**
 * Where an engine starts. Every engine that searches or samples takes one, and {@code explain()} reports it.
 *
 * <pre>{@code
 * Posterior posterior = Nuts.defaults().initStrategy(InitStrategy.fromPrior()).fit(model);
 * }</pre>
 *
 * @param kind how the sites without a value are initialised
 * @param values initial values by site name
 */
public record InitStrategy(Kind kind, Map<String, Tensor> values) {
    /** How the sites without a value are initialised. */
    public enum Kind {
        /** See {@link InitStrategy#pilot}. */
        PILOT,
        /** See {@link InitStrategy#uniform}. */
        UNIFORM,
        /** See {@link InitStrategy#fromPrior}. */
        PRIOR
    }

    /** Copies the values. */
    public InitStrategy {
        values = Map.copyOf(values);
    }

    /** The default: a short fit from several starts, in the units of the data, whose modes are ranked by mass. */
    public static InitStrategy pilot() {
        return new InitStrategy(Kind.PILOT, Map.of());
    }

    /** Uniform between -2 and 2 on the unconstrained scale, as in Stan and NumPyro. */
    public static InitStrategy uniform() {
        return new InitStrategy(Kind.UNIFORM, Map.of());
    }

    /** A draw from the prior, which must be proper. */
    public static InitStrategy fromPrior() {
        return new InitStrategy(Kind.PRIOR, Map.of());
    }

    /** The named sites at these values, and the others as by default. */
    public static InitStrategy fromValues(Map<String, Tensor> values) {
        return pilot().withValues(values);
    }

    /** This strategy, with the named sites at these values. */
    public InitStrategy withValues(Map<String, Tensor> values) {
        return new InitStrategy(kind, values);
    }

    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT)
                + (values.isEmpty() ? "" : ", given " + new TreeSet<>(values.keySet()));
    }
}
