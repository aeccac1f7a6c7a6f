package parallax.distribution;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.graph.Expr;
import parallax.graph.Reduce;
import parallax.tensor.Shape;

/**
 * One parameter of a distribution.
 *
 * @param name its name in messages
 * @param value what the modeller gave
 * @param domain the values that it may take
 * @param role how it changes with the origin and the unit of the distribution's values
 * @param power the power of that unit that it has: 1 for a location or an sd, 2 for a variance, -2 for a precision, 0 for a shape
 */
public record Parameter(String name, Expr value, Support domain, Role role, int power) {
    private static final Map<String, Integer> POWER_BY_NAME =
            Map.of("sd", 1, "scale", 1, "variance", 2, "precision", -2);

    /** How a parameter relates to the distribution's values. Engines choose initial values by it. */
    public enum Role {
        /** It shifts the values. */
        LOCATION,
        /** A power of it multiplies the values. */
        SCALE,
        /** Any other parameter. */
        SHAPE
    }

    /** A parameter whose name gives its role: a real mean or location; an sd, scale, variance or precision; or else a shape. */
    public Parameter(String name, Expr value, Support domain) {
        this(
                name,
                value,
                domain,
                (name.equals("mean") || name.equals("location")) && domain.equals(Support.real()),
                POWER_BY_NAME.getOrDefault(name, 0));
    }

    private Parameter(String name, Expr value, Support domain, boolean isLocation, int scalePower) {
        this(
                name,
                value,
                domain,
                isLocation ? Role.LOCATION : scalePower == 0 ? Role.SHAPE : Role.SCALE,
                isLocation ? 1 : scalePower);
    }

    /** A finite number that shifts the values, whatever its name. */
    public static Parameter location(String name, Expr value) {
        return new Parameter(name, value, Support.real(), Role.LOCATION, 1);
    }

    /** A positive number that has this power of the values' unit, whatever its name. */
    public static Parameter scale(String name, Expr value, int power) {
        return new Parameter(name, value, Support.positive(), Role.SCALE, power);
    }

    /** A parameter that may be any finite number. */
    public static Parameter real(String name, Expr value) {
        return new Parameter(name, value, Support.real());
    }

    /** A parameter that must be above zero. */
    public static Parameter positive(String name, Expr value) {
        return new Parameter(name, value, Support.positive());
    }

    /** A parameter that must be from 0 to 1. */
    public static Parameter probability(String name, Expr value) {
        return new Parameter(name, value, Support.unitInterval());
    }

    static Parameter trials(Expr trials) {
        return new Parameter("number of trials", trials, Support.counts());
    }

    /** The parameters of a distribution that another is built on, under names that say so. */
    static List<Parameter> prefixed(String prefix, Distribution inner) {
        return inner.parameters().stream()
                .map(own -> new Parameter(prefix + own.name, own.value, own.domain, Role.SHAPE, 0))
                .toList();
    }

    static List<Parameter> join(List<Parameter> first, List<Parameter> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    /** Returns the value, after checking that it does not vary within a vector or matrix that it describes. */
    static Expr onePerEvent(String name, Expr value, Shape event) {
        if (!value.shape().sharedWith(event).isScalar()) {
            throw new BadInputException(
                    "The " + name + " must be one number per " + event + ", but spans " + value.shape() + ".");
        }
        return value;
    }

    /** The dimensions along which a set's bounds vary from one event to the next. */
    static Shape spanOfBounds(Support set) {
        return set.contains(Expr.variable("x", set.eventShape())).shape();
    }

    /** 1 for each event whose cells are all finite, or are unknown. */
    static Expr isFinite(Expr x, Shape event) {
        return Reduce.total(Support.real().contains(x).complement(), event).equalTo(0);
    }
}
