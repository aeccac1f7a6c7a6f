package parallax.cca;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import parallax.Progress;

/**
 * The size and scale of prepared views, from which an {@link Option} derives the values that tuning tries.
 *
 * @param sampleCount the number of samples
 * @param views the size and scale of each view
 * @param options the estimator's options
 * @param outcomeWidth the number of columns of the coded outcome; 0 without one
 */
public record DataShape(int sampleCount, List<ViewShape> views, Options options, int outcomeWidth) {
    /**
     * The size and scale of one view.
     *
     * @param featureCount the number of features that pass the filter and are not constant
     * @param meanVariance their mean variance on the fitted scale
     */
    public record ViewShape(int featureCount, double meanVariance) {}

    /** Copies the list. */
    public DataShape {
        views = List.copyOf(views);
    }

    /** Returns the shape of the views as the estimator prepares them. */
    public static DataShape of(Estimator<?> estimator, Views views) {
        FitContext context = new FitContext(
                estimator.method(),
                estimator.options(),
                estimator.findUnadjustedViews(ViewLayout.of(views)),
                views,
                Progress.NONE);
        return new DataShape(
                context.views().samples(),
                IntStream.range(0, views.size())
                        .mapToObj(view -> Arrays.stream(context.scaling(view).variances())
                                .filter(variance -> variance > 0)
                                .summaryStatistics())
                        .map(variances -> new ViewShape((int) variances.getCount(), variances.getAverage()))
                        .toList(),
                estimator.options(),
                context.hasOutcome() ? context.views().get(views.size()).features() : 0);
    }

    /**
     * Returns the values to tune, as text, by option name: the candidates of each option that declares some and is not set,
     * or else numbers of components. With an outcome it has two numbers of components too. An automatic option also tries "auto". A default that these values would change is
     * listed too, with its present value alone.
     */
    public Map<String, List<String>> listCandidates() {
        Map<String, List<String>> candidates = new LinkedHashMap<>();
        Option<Integer> components = options.own(Options.LATENT_DIMENSIONS);
        for (Option<?> option : options.declared()) {
            List<String> values = option.listCandidates(this);
            if (!option.name().equals(components.name()) && !options.isSet(option) && !values.isEmpty()) {
                candidates.put(option.name(), appendAutomatic(option, values));
            }
        }
        if (candidates.isEmpty()) {
            return Map.of(components.name(), appendAutomatic(components, listComponentCounts(components)));
        }
        if (outcomeWidth > 0 && !options.isSet(components)) {
            // Components beyond the outcome's own can cancel what is unrelated to it in those.
            candidates.put(
                    components.name(),
                    IntStream.of(outcomeWidth, outcomeWidth + 2)
                            .map(count -> components.accepts(count) ? Math.min(count, findMinWidth()) : 1)
                            .distinct()
                            .mapToObj(Integer::toString)
                            .toList());
        }
        Options tuned = options;
        for (Map.Entry<String, List<String>> entry : candidates.entrySet()) {
            tuned = tuned.with(entry.getKey(), entry.getValue().get(0));
        }
        Map<String, String> tunedValues = tuned.toText();
        options.toText().forEach((name, value) -> {
            if (!value.equals(tunedValues.get(name))) {
                candidates.putIfAbsent(name, List.of(value));
            }
        });
        return candidates;
    }

    /** Returns the value of a per-view option: one number for each view, or a single one if they are all equal. */
    public List<Double> mapViews(ToDoubleFunction<ViewShape> value) {
        List<Double> values = views.stream().map(value::applyAsDouble).toList();
        return values.stream().distinct().count() == 1 ? values.subList(0, 1) : values;
    }

    /** A number of components that is set is the upper bound. Otherwise the ranks in a training fold give one. */
    private List<String> listComponentCounts(Option<Integer> components) {
        int minWidth = findMinWidth();
        int maxCount = options.isSet(components)
                ? options.get(components)
                : Math.max(1, Math.min(views.size() == 1 ? minWidth - 1 : minWidth, sampleCount / 3));
        List<String> declared = components.listCandidates(this);
        IntStream counts = declared.isEmpty()
                ? IntStream.of(1, 2, 3, 4, 5, 6, 8, 10)
                : declared.stream().mapToInt(Integer::parseInt);
        return IntStream.concat(
                        counts.map(count -> Math.min(count, maxCount)),
                        options.isSet(components) ? IntStream.of(maxCount) : IntStream.empty())
                .filter(components::accepts)
                .distinct()
                .mapToObj(Integer::toString)
                .toList();
    }

    private int findMinWidth() {
        return views.stream().mapToInt(ViewShape::featureCount).min().orElseThrow();
    }

    private List<String> appendAutomatic(Option<?> option, List<String> values) {
        return option.isAutomatic() && !options.isSet(option)
                ? Stream.concat(values.stream(), Stream.of(Option.AUTOMATIC)).toList()
                : values;
    }
}
