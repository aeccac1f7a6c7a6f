package parallax.cca.report.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import parallax.cca.analysis.HeldOut;
import parallax.cca.analysis.Tuning;
import parallax.numerics.internal.Vectors;
import parallax.report.Chart;
import parallax.report.NumberFormats;
import parallax.report.Page;
import parallax.report.TextTable;

/** How each setting of a search did on held-out samples. */
public record TuningCurve(Tuning<?> tuning) {
    private static final int MAX_LINES = 10;
    private static final int MAX_ROWS = 200;

    /** Values that span this factor are drawn on a log scale. */
    private static final double WIDE = 50;

    public String finding() {
        return "Cross-validation on " + tuning.folds() + " folds chose " + setting(tuning.best(), "") + " among "
                + NumberFormats.count(tuning.trials().size(), "setting")
                + ". The held-out figures come from nested folds, which had no part in that choice.";
    }

    public Page addTo(Page page) {
        HeldOut.Estimate nested = tuning.heldOut().score();
        return page.section("Tuning")
                .text(
                        "Each setting was fitted without some samples and scored on those. Bands are one standard error wide on each"
                                + " side. These scores only rank the settings: the best is optimistic, having been picked. With the choice"
                                + " repeated inside each fold, the held-out "
                                + tuning.criterion().inWords() + " is "
                                + NumberFormats.beside(nested.mean(), nested.standardError(), 2) + " \u00b1 "
                                + NumberFormats.significant(nested.standardError(), 2) + ".")
                .row(curve(), table());
    }

    /** The option with the most values runs along the axis, and each setting of the others has a line. */
    private Chart curve() {
        String along = tuning.options().stream()
                .max(Comparator.comparingInt(option -> values(option).size()))
                .orElseThrow();
        List<String> values = values(along);
        double[] numbers = values.stream().mapToDouble(TuningCurve::number).toArray();
        boolean numeric = Arrays.stream(numbers).allMatch(Double::isFinite);
        double least = Arrays.stream(numbers).min().orElseThrow();
        double second =
                Arrays.stream(numbers).filter(number -> number > least).min().orElse(least);
        boolean wide = Vectors.maxAbs(numbers) >= WIDE * (least == 0 ? second : least) && least >= 0;
        // Zero has no place on a log scale, so such a grid is spaced evenly.
        boolean spaced = !numeric || (wide && least == 0);
        List<String> ordered = numeric
                ? values.stream()
                        .sorted(Comparator.comparingDouble(TuningCurve::number))
                        .toList()
                : values;
        ToDoubleFunction<Tuning.Trial> position =
                trial -> spaced ? ordered.indexOf(value(trial, along)) : number(value(trial, along));

        Map<String, List<Tuning.Trial>> lines = new LinkedHashMap<>();
        tuning.trials()
                .forEach(trial -> lines.computeIfAbsent(setting(trial, along), rest -> new ArrayList<>())
                        .add(trial));
        List<String> shown = ranked().map(trial -> setting(trial, along))
                .distinct()
                .limit(MAX_LINES)
                .toList();
        Chart chart = Chart.titled("Held-out " + tuning.criterion().inWords()
                        + (shown.size() < lines.size() ? ": the best " + MAX_LINES + " lines" : ""))
                .axes(along, "");
        chart = spaced ? chart.ticks(ordered) : wide ? chart.logX() : chart;
        for (Map.Entry<String, List<Tuning.Trial>> line : lines.entrySet()) {
            if (shown.contains(line.getKey())) {
                List<Tuning.Trial> trials = line.getValue().stream()
                        .sorted(Comparator.comparingDouble(position))
                        .toList();
                double[] x = column(trials, position);
                double[] means = column(trials, Tuning.Trial::mean);
                chart = chart.line(line.getKey(), x, means)
                        .points(line.getKey(), x, means)
                        .band(
                                line.getKey(),
                                x,
                                column(trials, trial -> trial.mean() - trial.standardError()),
                                column(trials, trial -> trial.mean() + trial.standardError()));
            }
        }
        return chart.markX("chosen", position.applyAsDouble(tuning.best()));
    }

    private TextTable table() {
        TextTable table = TextTable.of(
                "Settings, from the best", List.of("", tuning.criterion().inWords(), "standard error"));
        for (Tuning.Trial trial : ranked().limit(MAX_ROWS).toList()) {
            String name = setting(trial, "")
                    + trial.failure().map(why -> " failed: " + why).orElse("");
            table = table.row(
                    List.of(name, score(trial), NumberFormats.significant(trial.standardError(), 2)),
                    trial.equals(tuning.best()));
        }
        return table;
    }

    private Stream<Tuning.Trial> ranked() {
        return tuning.trials().stream()
                .sorted(Comparator.comparingDouble(
                        trial -> tuning.criterion().isLoss() ? trial.mean() : -trial.mean()));
    }

    private String score(Tuning.Trial trial) {
        return NumberFormats.beside(trial.mean(), tuning.best().standardError(), 2);
    }

    private List<String> values(String option) {
        return tuning.trials().stream()
                .map(trial -> value(trial, option))
                .distinct()
                .toList();
    }

    private static String value(Tuning.Trial trial, String option) {
        return Objects.requireNonNull(trial.setting().get(option));
    }

    private String setting(Tuning.Trial trial, String except) {
        return String.join(
                ", ",
                tuning.options().stream()
                        .filter(option -> !option.equals(except))
                        .map(option -> option + " = " + value(trial, option))
                        .toList());
    }

    private static double[] column(List<Tuning.Trial> trials, ToDoubleFunction<Tuning.Trial> figure) {
        return trials.stream().mapToDouble(figure).toArray();
    }

    private static double number(String value) {
        try {
            return Double.parseDouble(value);
        } catch (NumberFormatException notANumber) {
            return Double.NaN;
        }
    }
}
