package parallax.cca;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.Option.Range;
import parallax.cca.internal.outcome.CrossFitting;

/** The options that an estimator declares, with the values that were set. Immutable. */
public final class Options {
    /** The number of components. */
    public static final Option<Integer> LATENT_DIMENSIONS =
            Option.integer("latentDimensions", 1, Range.from(1), "The number of components.");

    /** Whether to subtract the training means. */
    public static final Option<Boolean> CENTER =
            Option.flag("center", true, "Subtract each feature's training mean; otherwise moments are about zero.");

    /** Whether to divide by the training standard deviations. */
    public static final Option<Boolean> STANDARDIZE = Option.flag(
            "standardize",
            false,
            "Divide each feature by its training standard deviation, so that its units do not matter.");

    /** The only views that are standardised. */
    public static final Option<List<String>> STANDARDIZE_VIEWS = declareViewNames(
            "standardizeViews",
            "Standardise these views and no others, whatever `standardize` is.",
            "as `standardize` says");

    /** The views of which the logarithm is fitted. */
    public static final Option<List<String>> LOG_VIEWS =
            declareViewNames("logViews", "Fit the natural logarithms of these views.", "none");

    /** The views of which the centred log-ratio is fitted. */
    public static final Option<List<String>> CLR_VIEWS = declareViewNames(
            "clrViews",
            "Fit the centred log-ratios of these views, which suit compositions such as relative abundances.",
            "none");

    /** What is added before a logarithm. */
    public static final Option<List<Double>> PSEUDOCOUNT = Option.number(
                    "pseudocount",
                    0,
                    Range.from(0),
                    "What is added to each cell of `logViews` and `clrViews` before the logarithm.")
            .perView()
            .automatic("0, and a zero is refused");

    /** What each view is divided by as a whole. */
    public static final Option<ViewScale> SCALE_VIEWS = Option.choice(
            "scaleViews",
            ViewScale.NONE,
            "Divide each view by one number, so that the mean or the total variance of its features is 1.");

    /** How many features of each view are kept. */
    public static final Option<List<Integer>> TOP_FEATURES = Option.integer(
                    "topFeatures",
                    1,
                    Range.from(1),
                    "Keep only this many features of a view: those that vary most in training.")
            .perView()
            .automatic("all");

    /** How many refits calibrate the prediction of an outcome. */
    public static final Option<Integer> CALIBRATION_FOLDS = Option.of(
                    "calibrationFolds",
                    0,
                    "0, or a whole number of at least 2",
                    Integer::valueOf,
                    count -> count == 0 || count >= 2,
                    "With an outcome: the folds that are refitted to calibrate its prediction. With 0 it is not predicted.")
            .automatic(Integer.toString(CrossFitting.DEFAULT_FOLDS));

    /** The source of all randomness in a fit. */
    public static final Option<Long> SEED =
            Option.of("seed", 0L, "a whole number", Long::valueOf, seed -> true, "The same seed gives the same fit.");

    /** The options that decide how views are prepared. */
    private static final List<Option<?>> PREPARATION = List.of(
            CENTER, STANDARDIZE, STANDARDIZE_VIEWS, LOG_VIEWS, CLR_VIEWS, PSEUDOCOUNT, SCALE_VIEWS, TOP_FEATURES);

    /** The options that every method has. */
    static final Options COMMON = new Options(Map.of(), Map.of())
            .declaring(LATENT_DIMENSIONS)
            .declaring(PREPARATION.toArray(Option<?>[]::new))
            .declaring(CALIBRATION_FOLDS, SEED);

    private final Map<String, Option<?>> declared;
    private final Map<String, Object> values;

    private Options(Map<String, Option<?>> declared, Map<String, Object> values) {
        this.declared = declared;
        this.values = values;
    }

    /** Returns the declarations, in order. */
    public List<Option<?>> declared() {
        return List.copyOf(declared.values());
    }

    /** Returns the value that was set, or else the default; empty for an automatic option that was not set. */
    public <T> Optional<T> find(Option<T> option) {
        Option<T> own = own(option);
        @SuppressWarnings("unchecked") // Only this option's own values are stored under its name.
        T value = (T) values.get(own.name());
        return Optional.ofNullable(value == null ? own.resolveDefault(this) : value);
    }

    /** Returns whether an option of this name is declared. */
    public boolean declares(Option<?> option) {
        return declared.containsKey(option.name());
    }

    /** Returns whether the option was given a value, even one that equals its default. */
    public boolean isSet(Option<?> option) {
        return values.containsKey(option.name());
    }

    /** Returns the value of an option that has a fixed default. */
    public <T> T get(Option<T> option) {
        return find(option).orElseThrow();
    }

    /** Returns the values of the options that decide how views are prepared. Two fits that agree in them see the same data. */
    public List<?> listPreparation() {
        return PREPARATION.stream().map(this::find).toList();
    }

    /** Returns these options with one value set, after checking it. */
    public <T> Options with(Option<T> option, T value) {
        Map<String, Object> changed = new HashMap<>(values);
        changed.put(option.name(), own(option).checked(value instanceof List<?> ? copyOfList(value) : value));
        return new Options(declared, changed);
    }

    /** Returns these options with one value set from text. The name is in camel or kebab case, and "auto" unsets an automatic option. */
    public Options with(String name, String text) {
        Option<?> option = named(name);
        if (option.isAutomatic() && text.strip().equals(Option.AUTOMATIC)) {
            Map<String, Object> remaining = new HashMap<>(values);
            remaining.remove(option.name());
            return new Options(declared, remaining);
        }
        return withParsed(option, text);
    }

    /** Returns every value by name, as booleans, numbers, strings and lists; an automatic one is left out. */
    public Map<String, Object> toMap() {
        Map<String, Object> map = new LinkedHashMap<>();
        for (Option<?> option : declared.values()) {
            find(option).ifPresent(value -> map.put(option.name(), plain(value)));
        }
        return Collections.unmodifiableMap(map);
    }

    /** Returns every value by name, as text that {@link #with(String, String)} reads back. */
    public Map<String, String> toText() {
        Map<String, String> map = new LinkedHashMap<>();
        toMap().forEach((name, value) -> map.put(name, Option.text(value)));
        return Collections.unmodifiableMap(map);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Options options && toMap().equals(options.toMap());
    }

    @Override
    public int hashCode() {
        return toMap().hashCode();
    }

    @Override
    public String toString() {
        return toText().toString();
    }

    /** Returns these options and more; one of the same name replaces the earlier declaration. */
    Options declaring(Option<?>... more) {
        Map<String, Option<?>> all = new LinkedHashMap<>(declared);
        for (Option<?> option : more) {
            all.put(option.name(), option);
        }
        return new Options(all, values);
    }

    private static Option<List<String>> declareViewNames(String name, String help, String rule) {
        return Option.<List<String>>of(
                        name,
                        List.of(),
                        "names of views, with commas between them",
                        text -> Stream.of(text.split(",", -1))
                                .map(String::strip)
                                .toList(),
                        names -> !names.isEmpty() && !names.contains(""),
                        help)
                .automatic(rule);
    }

    private <T> Options withParsed(Option<T> option, String text) {
        return with(option, option.parse(text));
    }

    @SuppressWarnings("unchecked") // An option stands for the declaration of its name, which may have another default.
    <T> Option<T> own(Option<T> option) {
        return (Option<T>) named(option.name());
    }

    private Option<?> named(String name) {
        Option<?> exact = declared.get(name);
        if (exact != null) {
            return exact;
        }
        return declared.values().stream()
                .filter(option -> option.kebabName().equals(name))
                .findFirst()
                .orElseThrow(() ->
                        new BadInputException("There is no option \"" + name + "\" among " + declared.values() + "."));
    }

    @SuppressWarnings("unchecked") // The copy has the same elements.
    private static <T> T copyOfList(T list) {
        return (T) List.copyOf((List<?>) list);
    }

    private static Object plain(Object value) {
        if (value instanceof List<?> list) {
            return list.size() == 1
                    ? plain(list.get(0))
                    : list.stream().map(Options::plain).toList();
        }
        return value instanceof Number || value instanceof Boolean ? value : Option.text(value);
    }
}
