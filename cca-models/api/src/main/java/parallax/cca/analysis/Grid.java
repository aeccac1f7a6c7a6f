package parallax.cca.analysis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import parallax.BadInputException;
import parallax.cca.DataShape;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Options;
import parallax.cca.Views;

/** Values to try for some options; every combination is a setting. Immutable. */
public final class Grid {
    private static final int MAX_SETTINGS = 100_000;

    private final List<Map<String, String>> settings;
    private final boolean isDefault;

    private Grid(List<Map<String, String>> settings, boolean isDefault) {
        this.settings = settings;
        this.isDefault = isDefault;
    }

    /**
     * Returns the grid that suits the size and the units of these views. It covers the method's penalties that are not set,
     * and if there are none, the number of components: up to the one that is set, if it is.
     */
    public static Grid defaults(Estimator<?> estimator, Views views) {
        Grid grid = new Grid(List.of(Map.of()), true);
        for (Map.Entry<String, List<String>> axis :
                DataShape.of(estimator, views).listCandidates().entrySet()) {
            grid = grid.and(
                    axis.getKey().equals(Options.LATENT_DIMENSIONS.name()) ? "k" : axis.getKey(), axis.getValue());
        }
        return new Grid(grid.settings, true);
    }

    /** Returns a grid over one option, which is named as in {@link Estimator#with}, or "k". */
    public static Grid of(String option, double... values) {
        return of(option, texts(values));
    }

    /** Returns a grid over one option, with values as text, such as "0.1,0.5" for a value for each of two views. */
    public static Grid of(String option, List<String> values) {
        return new Grid(List.of(Map.of()), false).and(option, values);
    }

    /** Returns every combination of this grid's settings with the values of another option. */
    public Grid and(String option, double... values) {
        return and(option, texts(values));
    }

    /** Returns every combination of this grid's settings with the values, as text, of another option. */
    public Grid and(String option, List<String> values) {
        if (values.isEmpty()
                || options().stream().map(Grid::optionName).toList().contains(optionName(option))) {
            throw new BadInputException("A grid must name \"" + option + "\" once, with at least one value.");
        }
        if ((long) settings.size() * values.size() > MAX_SETTINGS) {
            throw new BadInputException("A grid can have at most " + MAX_SETTINGS + " settings.");
        }
        List<Map<String, String>> more = new ArrayList<>();
        for (Map<String, String> setting : settings) {
            for (String value : values) {
                Map<String, String> longer = new LinkedHashMap<>(setting);
                longer.put(option, value);
                more.add(Collections.unmodifiableMap(longer));
            }
        }
        return new Grid(List.copyOf(more), false);
    }

    /** Returns the options, as they were named. */
    public List<String> options() {
        return List.copyOf(settings.get(0).keySet());
    }

    /** Returns each setting as values by option. The last option changes fastest. */
    public List<Map<String, String>> settings() {
        return settings;
    }

    /** Returns the estimator at each setting, which checks every value. */
    <F extends FittedModel> List<Estimator<F>> applyTo(Estimator<F> base) {
        return settings.stream().map(setting -> applySetting(setting, base)).toList();
    }

    static <F extends FittedModel> Estimator<F> applySetting(Map<String, String> setting, Estimator<F> base) {
        Estimator<F> estimator = base;
        for (Map.Entry<String, String> value : setting.entrySet()) {
            estimator = estimator.with(optionName(value.getKey()), value.getValue());
        }
        return estimator;
    }

    boolean isDefault() {
        return isDefault;
    }

    private static String optionName(String option) {
        return option.equals("k")
                ? Options.LATENT_DIMENSIONS.kebabName()
                : option.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
    }

    private static List<String> texts(double... values) {
        return Arrays.stream(values)
                .mapToObj(value -> value == (long) value ? Long.toString((long) value) : Double.toString(value))
                .toList();
    }
}
