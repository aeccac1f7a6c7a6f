package parallax.cca.report.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.RegularizedBeta;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.statistics.Statistics;
import parallax.report.HeatMap;
import parallax.report.NumberFormats;

/** How much of each component's variance each label accounts for, and whether that could be chance. */
final class LabelLinks {
    private static final int MAX_SHOWN_LABELS = 24;

    /** Among many samples, a negligible link is significant too. */
    private static final double MIN_SHARE = 0.05;

    private static final double FAMILYWISE_ERROR_RATE = 0.05;

    /** The adjusted R-squared of a component on a label, and the p-value of their ranks; NaN if there is none. */
    record Link(Label label, int component, double share, double pValue) {}

    /** By evidence, since the share of a label with many levels is often large by chance. The outcome leads. */
    private static final Comparator<Link> STRONGEST_FIRST = Comparator.comparing((Link link) -> !link.label.guidesFit())
            .thenComparingDouble(Link::pValue)
            .thenComparingDouble(link -> -link.share);

    private final Results results;

    /** For each label, the strongest first, its link with each component. */
    private final List<List<Link>> links = new ArrayList<>();

    /** Holm's procedure rejects the p-values below this. */
    private final double pValueThreshold;

    /** Takes the scores of each component, with the samples in the labels' order. */
    LabelLinks(Results results, List<Label> labels, double[][] scores) {
        this.results = results;
        double[][] ranks = Arrays.stream(scores)
                .limit(labels.isEmpty() ? 0 : scores.length)
                .map(values -> removeOutcome(computeRanks(values), labels))
                .toArray(double[][]::new);
        for (Label label : labels) {
            links.add(IntStream.range(0, scores.length)
                    .mapToObj(component -> new Link(
                            label,
                            component,
                            computeAdjustedShare(label.regress(scores[component])),
                            label.guidesFit() ? Double.NaN : computePValue(label.regress(ranks[component]))))
                    .toList());
        }
        links.sort(Comparator.comparing(row -> Collections.min(row, STRONGEST_FIRST), STRONGEST_FIRST));
        pValueThreshold = findHolmThreshold(links.stream()
                .flatMap(List::stream)
                .mapToDouble(Link::pValue)
                .filter(Double::isFinite)
                .sorted()
                .toArray());
    }

    /** Guided scores follow the outcome even on noise, and so any label that is associated with it. Without its values, nothing is tested. */
    private double[] removeOutcome(double[] values, List<Label> labels) {
        return results.fit().outcome().isEmpty()
                ? values
                : labels.stream()
                        .filter(Label::guidesFit)
                        .findFirst()
                        .map(outcome -> outcome.computeResiduals(values))
                        .orElseGet(() -> Vectors.filled(values.length, Double.NaN));
    }

    /** On raw scores, one outlier in a small category would be significant. Ties share their mean rank, and NaN stays NaN. */
    private static double[] computeRanks(double[] scores) {
        int[] order = Arrays.stream(Statistics.order(scores))
                .filter(sample -> !Double.isNaN(scores[sample]))
                .toArray();
        double[] ranks = Vectors.filled(scores.length, Double.NaN);
        for (int start = 0, end = 0; start < order.length; start = end) {
            while (end < order.length && scores[order[end]] == scores[order[start]]) {
                end++;
            }
            for (int tie = start; tie < end; tie++) {
                ranks[order[tie]] = (start + end) / 2.0;
            }
        }
        return ranks;
    }

    private static double computeAdjustedShare(Label.Regression fit) {
        return fit.isTestable()
                ? Math.max(0, 1 - (1 - fit.rSquared()) * (fit.sampleCount() - 1) / fit.computeDegreesOfFreedom())
                : Double.NaN;
    }

    /** That of the F test. */
    private static double computePValue(Label.Regression fit) {
        return fit.isTestable()
                ? RegularizedBeta.complement(fit.rSquared(), fit.termCount() / 2.0, fit.computeDegreesOfFreedom() / 2.0)
                : Double.NaN;
    }

    private static double findHolmThreshold(double[] sortedPValues) {
        for (int rank = 0; rank < sortedPValues.length; rank++) {
            if (sortedPValues[rank] > FAMILYWISE_ERROR_RATE / (sortedPValues.length - rank)) {
                return sortedPValues[rank];
            }
        }
        return 1;
    }

    private boolean isFinding(Link link) {
        return link.share >= MIN_SHARE && link.pValue < pValueThreshold;
    }

    /** Returns whether a link is a finding, or is with the outcome. */
    boolean isNotable(Link link) {
        return isFinding(link) || link.label.guidesFit();
    }

    /** Returns the labels that the figures offer, the strongest first. */
    List<Label> listShownLabels() {
        return links.stream()
                .limit(MAX_SHOWN_LABELS)
                .map(row -> row.get(0).label)
                .toList();
    }

    /** Returns the links of the labels and components that are shown, the strongest first. */
    List<Link> listShownLinks() {
        return links.stream()
                .limit(MAX_SHOWN_LABELS)
                .flatMap(row -> row.stream().limit(results.shown()))
                .filter(link -> !Double.isNaN(link.share))
                .sorted(STRONGEST_FIRST)
                .toList();
    }

    List<String> listFindings() {
        List<String> findings = new ArrayList<>();
        for (List<Link> row : links) {
            Label label = row.get(0).label;
            List<Link> found = row.stream().filter(this::isFinding).toList();
            if (label.guidesFit()) {
                findings.add("The outcome " + label.name() + " guided the fit, so a " + results.noun()
                        + " that follows it is not a discovery. Other labels are tested after allowing for it.");
            } else if (!found.isEmpty()) {
                List<String> shares = found.stream()
                        .map(link -> NumberFormats.percent(link.share))
                        .toList();
                boolean isSingle = found.size() == 1;
                findings.add(results.listNames(
                                found.stream().map(Link::component).toList())
                        + (isSingle ? " follows" : " follow") + " the label " + label.name() + ", which accounts for "
                        + Results.listed(shares) + (isSingle ? " of its variance." : " of their variances."));
            }
        }
        return findings;
    }

    HeatMap createHeatMap() {
        List<String> names = listShownLabels().stream()
                .map(label -> label.name() + (label.guidesFit() ? " (guided the fit)" : ""))
                .toList();
        double[][] shares = new double[names.size()][];
        Arrays.setAll(
                shares,
                row -> results.first(
                        links.get(row).stream().mapToDouble(Link::share).toArray()));
        String limit = names.size() < links.size() ? ", for the strongest " + names.size() + " labels" : "";
        HeatMap map = HeatMap.of(
                        "Variance of each " + results.noun() + " that a label accounts for (adjusted R\u00b2)" + limit,
                        names,
                        results.numbers(),
                        shares)
                .across(results.noun())
                .reaching(1)
                .asPercentages();
        for (int row = 0; row < shares.length; row++) {
            for (Link link : links.get(row).subList(0, results.shown())) {
                map = isNotable(link) ? map : map.muting(row, link.component);
            }
        }
        return map;
    }
}
