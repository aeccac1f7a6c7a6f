package parallax.cca.analysis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import parallax.cca.FittedModel;
import parallax.cca.LatentModel;
import parallax.cca.Outputs;
import parallax.cca.Table;
import parallax.cca.internal.spi.FeatureMapModel;

/**
 * What a summary and a report lead with: a test, a held-out figure or a posterior one where there is any, and otherwise the
 * training correlation beside what noise would give.
 */
final class Headline {
    /** Above this chance level, a training correlation says too little to be quoted. */
    private static final double MAX_CHANCE_CORRELATION = 0.4;

    private static final String CANONICAL = "canonical_correlations";

    private Headline() {}

    /** Returns whether the fit has so many features for its samples that only held-out samples can show a link. */
    static boolean needsHeldOutSamples(FittedModel fit) {
        return fit.outcome().isPresent()
                || (!(fit instanceof LatentModel) && computeChanceCorrelation(fit) > MAX_CHANCE_CORRELATION);
    }

    static Outputs prependTo(
            Outputs outputs,
            FittedModel fit,
            Optional<Significance> significance,
            Optional<HeldOut> heldOut,
            Optional<Intervals> bootstrap) {
        int viewCount = fit.viewNames().size();
        Optional<Table> canonical = Optional.ofNullable(outputs.tables().get(CANONICAL))
                .filter(table -> !table.rowLabels().isEmpty());
        Optional<Accuracy> accuracy = heldOut.flatMap(HeldOut::accuracy);
        List<String> sentences = new ArrayList<>();
        significance.ifPresent(test -> sentences.add(describeTest(test, getNoun(fit))));
        fit.outcome()
                .ifPresent(
                        outcome -> sentences.add(
                                accuracy.map(Headline::describeAccuracy)
                                        .orElse(
                                                "Outcome \"" + outcome
                                                        + "\" guided the fit, so the training scores follow it even on noise. Cross-validate the fit for a held-out figure.")));
        heldOut.filter(figures -> viewCount > 1 && fit.outcome().isEmpty())
                .ifPresent(figures -> sentences.add(describeCorrelation(figures, fit, significance.isEmpty())));
        heldOut.filter(figures -> figures.criterion() == Criterion.LOG_LIKELIHOOD)
                .ifPresent(figures -> sentences.add(format(
                        "The held-out log-likelihood is %.2f per sample (standard error %.2f).",
                        figures.score().mean(), figures.score().standardError())));
        canonical.ifPresent(table -> sentences.add(describePosterior(table)));
        if (heldOut.isEmpty() && fit.outcome().isEmpty() && !(fit instanceof LatentModel)) {
            sentences.add(bootstrap.map(Headline::describeBootstrap).orElseGet(() -> describeTraining(fit, outputs)));
        }
        Map<String, Object> summary = new LinkedHashMap<>();
        if (!sentences.isEmpty()) {
            summary.put("headline", String.join(" ", sentences));
        }
        heldOut.ifPresent(figures -> summary.put("held_out", figures.toFigures(viewCount)));
        canonical.ifPresent(table -> summary.put(CANONICAL, toFigures(table)));
        summary.putAll(outputs.summary());
        Map<String, Table> tables = new LinkedHashMap<>(outputs.tables());
        accuracy.flatMap(Accuracy::confusion).ifPresent(table -> tables.put("confusion", table));
        return new Outputs(tables, summary);
    }

    private static String describeTest(Significance test, String noun) {
        long testedCount = test.pValues().stream().filter(Double::isFinite).count();
        int passedCount = test.componentsAt(HeldOut.LEVEL);
        return testedCount == 0
                ? "No " + noun + " is shared, so none could be tested."
                : format(
                        "In a test of %,d %s, %d of %d %s %s the views more than chance would (p at most %s%s).",
                        test.permutations(),
                        test.permutations() == 1 ? "permutation" : "permutations",
                        passedCount,
                        testedCount,
                        testedCount == 1 ? noun : noun + "s",
                        passedCount == 1 ? "links" : "link",
                        HeldOut.LEVEL,
                        test.allowsForTuning() ? ", allowing for the tuning" : "");
    }

    /** Quotes the first component with a finding, or else the first, but never the largest of several. */
    private static String describeCorrelation(HeldOut heldOut, FittedModel fit, boolean withVerdict) {
        if (heldOut.correlations().isEmpty()) {
            return "No finding: no fold's fit has a shared factor.";
        }
        int index = IntStream.range(0, heldOut.pValues().size())
                .filter(component -> heldOut.pValues().get(component) <= HeldOut.LEVEL)
                .findFirst()
                .orElse(0);
        HeldOut.Estimate estimate = heldOut.correlations().get(index);
        double pValue = heldOut.pValues().get(index);
        String figure = format(
                "held-out correlation of %s %d is %.3f (standard error %.3f",
                fit instanceof LatentModel ? "shared factor" : "component",
                index + 1,
                estimate.mean(),
                estimate.standardError());
        if (!withVerdict) {
            return "The " + figure + ").";
        }
        return describeVerdict(figure, pValue, "more");
    }

    private static String describeAccuracy(Accuracy accuracy) {
        String figure = accuracy.confusion().isPresent()
                ? format(
                        "held-out error rate for \"%s\" is %.1f%% (balanced %.1f%%",
                        accuracy.outcome(), 100 * accuracy.errorRate(), 100 * accuracy.balancedErrorRate())
                : format(
                        "held-out R-squared for \"%s\" is %.3f (root mean squared error %.4g",
                        accuracy.outcome(), accuracy.rSquared(), Math.sqrt(accuracy.squaredError()));
        return describeVerdict(figure, accuracy.pValue(), "better");
    }

    /** {@code opening} ends inside a parenthesis. */
    private static String describeVerdict(String opening, double pValue, String comparative) {
        String figure = opening + (pValue < 0.001 ? ", p < 0.001)" : format(", p = %.3f)", pValue));
        return pValue <= HeldOut.LEVEL
                ? "The " + figure + ", " + comparative + " than chance would give."
                : "No finding: the " + figure + ", which chance could give.";
    }

    private static String describePosterior(Table table) {
        String pair = table.rowLabels().get(0);
        return format(
                "The first canonical correlation of %s has a posterior mean of %.3f (90%% interval %.3f to %.3f).",
                pair.substring(0, pair.lastIndexOf(' ')),
                getColumn(table, "mean")[0],
                getColumn(table, "q5")[0],
                getColumn(table, "q95")[0]);
    }

    private static String describeBootstrap(Intervals bootstrap) {
        return format(
                "On the samples that a resample left out, the correlation of component 1 is %.3f to %.3f (%.0f%% interval).",
                bootstrap.correlations().lower().get(0, 0),
                bootstrap.correlations().upper().get(0, 0),
                100 * bootstrap.level());
    }

    private static String describeTraining(FittedModel fit, Outputs outputs) {
        String noise = format(
                "with %,d %s for %,d samples, noise alone can reach about %.2f",
                Arrays.stream(listWidths(fit)).sum(),
                fit instanceof FeatureMapModel ? "kernel features" : "features",
                fit.samples(),
                computeChanceCorrelation(fit));
        if (needsHeldOutSamples(fit)) {
            return "The training correlation is no evidence of a link: " + noise
                    + ". Cross-validate the fit for a held-out figure.";
        }
        List<?> correlations =
                (List<?>) Objects.requireNonNull(outputs.summary().get("correlations"));
        return format("The training correlation of component 1 is %.3f; %s.", correlations.get(0), noise);
    }

    /** Returns Wachter's (1980) limit of the largest canonical correlation between independent views, for the widest two. */
    private static double computeChanceCorrelation(FittedModel fit) {
        int[] widths = listWidths(fit);
        double first = widths[widths.length - 1] / (fit.samples() - 1.0);
        double second = widths[widths.length - 2] / (fit.samples() - 1.0);
        return first + second >= 1 ? 1 : Math.sqrt(first * (1 - second)) + Math.sqrt(second * (1 - first));
    }

    private static int[] listWidths(FittedModel fit) {
        return fit.viewNames().stream()
                .mapToInt(view -> fit instanceof FeatureMapModel mapped
                        ? mapped.countLandmarks(view)
                        : fit.scaling(view).featureNames().size())
                .sorted()
                .toArray();
    }

    private static Map<String, Object> toFigures(Table canonical) {
        Map<String, Object> figures = new LinkedHashMap<>();
        figures.put("pairs", canonical.rowLabels());
        for (String column : List.of("mean", "q5", "q95")) {
            figures.put(
                    column, Arrays.stream(getColumn(canonical, column)).boxed().toList());
        }
        return figures;
    }

    private static double[] getColumn(Table table, String name) {
        return table.column(table.columnLabels().indexOf(name));
    }

    private static String getNoun(FittedModel fit) {
        return fit instanceof LatentModel ? "factor" : "component";
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not a dependency.
    private static String format(String template, Object... values) {
        return String.format(Locale.ROOT, template, values);
    }
}
