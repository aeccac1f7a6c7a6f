package parallax.cca;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;

/**
 * The one declaration of a setting: its name, default, valid values and meaning. The fluent Java method, the command's
 * flag and help, and anything that stores settings as text all go through it. Messages name an option in backticks, as
 * in {@code `maxIter`}, so that the command can show its flag in that place.
 *
 * @param <T> the type of its values
 */
public final class Option<T> {
    private record Values<T>(String description, Function<String, T> parser, Predicate<T> validity) {}

    /** The text that unsets an {@linkplain #automatic automatic} option. */
    static final String AUTOMATIC = "auto";

    private final String name;
    private final String help;
    private final Values<T> values;
    private final @Nullable Function<Options, T> defaultRule;
    private final String defaultText;
    private final Function<DataShape, List<T>> candidates;

    private Option(
            String name,
            String help,
            Values<T> values,
            @Nullable Function<Options, T> defaultRule,
            String defaultText,
            Function<DataShape, List<T>> candidates) {
        this.name = name;
        this.help = help;
        this.values = values;
        this.defaultRule = defaultRule;
        this.candidates = candidates;
        this.defaultText = defaultText;
    }

    /**
     * Declares an option of any immutable type, whose values print as {@code parser} reads them.
     *
     * @param accepted the valid values, in words that follow "must be"
     * @param parser reads a value, and throws IllegalArgumentException if it cannot
     */
    public static <T> Option<T> of(
            String name, T byDefault, String accepted, Function<String, T> parser, Predicate<T> validity, String help) {
        return new Option<>(
                name,
                help,
                new Values<>(accepted, parser, validity),
                options -> byDefault,
                text(byDefault),
                shape -> List.of());
    }

    /** Declares a switch. */
    public static Option<Boolean> flag(String name, boolean byDefault, String help) {
        return oneOf(name, byDefault, List.of(true, false), help);
    }

    /** Declares a whole number. */
    public static Option<Integer> integer(String name, int byDefault, Range range, String help) {
        return of(name, byDefault, "a whole number" + range.describe(), Integer::valueOf, n -> range.contains(n), help);
    }

    /** Declares a finite number. */
    public static Option<Double> number(String name, double byDefault, Range range, String help) {
        Function<String, Double> parser = text -> new BigDecimal(text).doubleValue();
        return of(name, byDefault, "a number" + range.describe(), parser, range::contains, help);
    }

    /** Declares a choice among an enum's constants, written in kebab case. */
    public static <E extends Enum<E>> Option<E> choice(String name, E byDefault, String help) {
        return oneOf(name, byDefault, List.of(byDefault.getDeclaringClass().getEnumConstants()), help);
    }

    /** Returns this option with one value for all views, or one for each. */
    public Option<List<T>> perView() {
        Values<List<T>> lists = new Values<>(
                values.description + " (one for all views, or one for each)",
                text -> Arrays.stream(text.split(",", -1))
                        .map(String::strip)
                        .map(values.parser)
                        .toList(),
                list -> !list.isEmpty() && list.stream().allMatch(values.validity));
        return new Option<>(
                name,
                help,
                lists,
                defaultRule == null ? null : defaultRule.andThen(List::of),
                defaultText,
                shape -> candidates.apply(shape).stream().map(List::of).toList());
    }

    /** Returns this option with another default. */
    public Option<T> byDefault(T value) {
        T valid = checked(value);
        return byDefault(options -> valid, text(value));
    }

    /** Returns this option with a default that {@code rule} derives from the other options, as {@code description} says. */
    public Option<T> byDefault(Function<Options, T> rule, String description) {
        return new Option<>(name, help, values, rule, description, candidates);
    }

    /** Returns this option with the values that tuning tries when it is given no grid and the option is not set. */
    public Option<T> withCandidates(Function<DataShape, List<T>> rule) {
        return new Option<>(name, help, values, defaultRule, defaultText, rule);
    }

    /** Returns this option without a fixed default: unless it is set, the fit follows the {@code rule} described. */
    public Option<T> automatic(String rule) {
        return new Option<>(name, help, values, null, rule, candidates);
    }

    /** Returns the name in camel case, as the Java method has it. */
    public String name() {
        return name;
    }

    /** Returns the name in kebab case, as the command has it. */
    public String kebabName() {
        return name.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
    }

    /** Returns what the option means, in a sentence. */
    public String help() {
        return help;
    }

    /** Returns the valid values, in words. */
    public String accepted() {
        return values.description;
    }

    /** Returns the default as text, or the rule that stands in for one. */
    public String defaultText() {
        return defaultText;
    }

    /** Returns whether the values are true and false. */
    public boolean isFlag() {
        return values.description.equals(describeChoices(List.of(true, false)));
    }

    @Override
    public String toString() {
        return "`" + name + "`";
    }

    @Nullable
    T resolveDefault(Options options) {
        return defaultRule == null ? null : defaultRule.apply(options);
    }

    boolean isAutomatic() {
        return defaultRule == null;
    }

    /** Returns the declared candidates as text, without duplicates. */
    List<String> listCandidates(DataShape shape) {
        return candidates.apply(shape).stream().map(Option::text).distinct().toList();
    }

    boolean accepts(T value) {
        return values.validity.test(value);
    }

    T parse(String text) {
        T value;
        try {
            value = values.parser.apply(text.strip());
        } catch (IllegalArgumentException unreadable) {
            throw new BadInputException(describeInvalidValue("\"" + text + "\""), unreadable);
        }
        return checked(value);
    }

    T checked(T value) {
        if (!accepts(value)) {
            throw new BadInputException(describeInvalidValue(text(value)));
        }
        return value;
    }

    private String describeInvalidValue(String value) {
        return this + " must be " + values.description + ", not " + value + ".";
    }

    /** Returns a value as {@link #parse} reads it. */
    static String text(Object value) {
        if (value instanceof List<?> list) {
            StringJoiner items = new StringJoiner(",");
            list.forEach(item -> items.add(text(item)));
            return items.toString();
        }
        if (value instanceof Enum<?> constant) {
            return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
        if (value instanceof Double number) {
            String digits = number.toString().replace(".0E", "E").replace('E', 'e');
            return digits.endsWith(".0") ? digits.substring(0, digits.length() - 2) : digits;
        }
        return value.toString();
    }

    private static <T> Option<T> oneOf(String name, T byDefault, List<T> choices, String help) {
        Function<String, T> parser = text -> choices.stream()
                .filter(choice -> text(choice).equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(IllegalArgumentException::new);
        return of(name, byDefault, describeChoices(choices), parser, choices::contains, help);
    }

    private static String describeChoices(List<?> choices) {
        return "one of " + text(choices).replace(",", ", ");
    }

    /** The finite numbers that an option accepts, as in {@code Range.above(0).to(1)}. */
    public record Range(double low, boolean includesLow, double high, boolean includesHigh) {
        /** Every finite number. */
        public static final Range ANY = above(Double.NEGATIVE_INFINITY);

        /** Returns the numbers from {@code low} up. */
        public static Range from(double low) {
            return new Range(low, true, Double.POSITIVE_INFINITY, false);
        }

        /** Returns the numbers greater than {@code low}. */
        public static Range above(double low) {
            return new Range(low, false, Double.POSITIVE_INFINITY, false);
        }

        /** Returns the part of this range up to and including {@code limit}. */
        public Range to(double limit) {
            return new Range(low, includesLow, limit, true);
        }

        /** Returns the part of this range under {@code limit}. */
        public Range below(double limit) {
            return new Range(low, includesLow, limit, false);
        }

        boolean contains(double value) {
            return (includesLow ? value >= low : value > low) && (includesHigh ? value <= high : value < high);
        }

        /** Returns the words that follow "a number". */
        String describe() {
            if (Double.isInfinite(high)) {
                return Double.isInfinite(low) ? "" : (includesLow ? " of at least " : " above ") + Option.text(low);
            }
            return " in " + (includesLow ? "[" : "(") + Option.text(low) + ", " + Option.text(high)
                    + (includesHigh ? "]" : ")");
        }
    }
}
