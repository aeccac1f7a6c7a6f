package parallax.cca.report.internal;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import parallax.cca.Scaling;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.bayesian.Likelihood;
import parallax.cca.report.internal.TopFeatures.Feature;
import parallax.numerics.internal.statistics.CentredRows;
import parallax.numerics.internal.statistics.Statistics;
import parallax.report.ClusteredHeatMap;
import parallax.report.Page;

/** The values of the top features in the samples, clustered, under the samples' labels. */
final class FeatureHeatMap {
    private static final int MAX_SAMPLES = 200;
    private static final int FEATURES_OVERALL = 48;
    private static final int FEATURES_PER_COMPONENT = 30;

    /** The first map takes its features from this many components. */
    private static final int LEADING_COMPONENTS = 4;

    private static final int MAX_ANNOTATIONS = 4;
    private static final int MAX_ANNOTATION_LEVELS = 16;

    private final Results results;
    private final TopFeatures top;
    private final int[] samples;

    FeatureHeatMap(Results results, TopFeatures top) {
        this.results = results;
        this.top = top;
        samples = results.drawSamples(MAX_SAMPLES);
    }

    Page addTo(Page page, LabelLinks links) {
        Map<Feature, Integer> rowIndices = new LinkedHashMap<>();
        Map<String, int[]> subsets = new LinkedHashMap<>();
        listSubsets()
                .forEach((name, features) -> subsets.put(
                        name,
                        features.stream()
                                .mapToInt(feature -> rowIndices.computeIfAbsent(feature, first -> rowIndices.size()))
                                .toArray()));
        if (rowIndices.isEmpty()) {
            return page;
        }
        List<Feature> features = List.copyOf(rowIndices.keySet());
        Views all = results.analysis().views();
        ClusteredHeatMap map = ClusteredHeatMap.of(
                        "Top features",
                        features.stream().map(top::getDisplayName).toList(),
                        results.getIds(samples),
                        readValues(samples.length < all.samples() ? all.select(samples) : all, features))
                .across(results.describeSamples(samples.length));
        for (Map.Entry<String, int[]> subset : subsets.entrySet()) {
            map = map.subset(subset.getKey(), subset.getValue());
        }
        if (all.size() > 1) {
            map = map.annotateRows(
                    "view", features.stream().map(top::getViewName).toList());
        }
        boolean hasCounts = results.views().stream().anyMatch(this::isCountView);
        return page.text("The features that correlate most with the " + results.noun()
                        + "s, each standardised, and clustered by Ward's method on Euclidean distances."
                        + (hasCounts ? " Counts are first scaled to the mean total, and taken as log(1 + x)." : ""))
                .row(annotateSamples(map, links));
    }

    private Map<String, List<Feature>> listSubsets() {
        Map<String, List<Feature>> subsets = new LinkedHashMap<>();
        int leading = Math.min(results.shown(), LEADING_COMPONENTS);
        if (leading > 1) {
            subsets.put(
                    results.capitalNoun() + "s 1 " + (leading == 2 ? "and " : "to ") + leading,
                    top.select(0, leading, FEATURES_OVERALL));
        }
        for (int component = 0; component < results.shown(); component++) {
            subsets.put(results.name(component), top.select(component, component + 1, FEATURES_PER_COMPONENT));
        }
        subsets.values().removeIf(List::isEmpty);
        return subsets;
    }

    private ClusteredHeatMap annotateSamples(ClusteredHeatMap map, LabelLinks links) {
        boolean hasFewLabels = links.listShownLabels().size() <= MAX_ANNOTATIONS;
        List<Label> labels = links.listShownLinks().stream()
                .filter(link -> hasFewLabels || links.isNotable(link))
                .map(LabelLinks.Link::label)
                .distinct()
                .filter(label -> label.countLevels() <= MAX_ANNOTATION_LEVELS)
                .limit(MAX_ANNOTATIONS)
                .toList();
        ClusteredHeatMap annotated = map;
        for (Label label : labels) {
            annotated = label.isCategorical()
                    ? annotated.annotateColumns(label.name(), label.getCategories(samples))
                    : annotated.annotateColumns(label.name(), label.getValues(samples));
        }
        return annotated;
    }

    /** Returns a row for each feature, prepared as for the fit. Only these columns are read, so a sparse view stays sparse. */
    private double[][] readValues(Views views, List<Feature> features) {
        double[][] rows = new double[features.size()][];
        for (int viewIndex = 0; viewIndex < views.size(); viewIndex++) {
            View view = views.get(viewIndex);
            Scaling scaling = results.fit().scaling(view.name());
            CentredRows prepared = scaling.lazily(view);
            double[] sizeFactors = isCountView(view.name()) ? computeSizeFactors(view) : new double[0];
            for (int row = 0; row < rows.length; row++) {
                if (features.get(row).view() == viewIndex) {
                    rows[row] = prepared.column(features.get(row).index());
                    for (int sample = 0; sample < sizeFactors.length; sample++) {
                        rows[row][sample] = Math.log1p(rows[row][sample] / sizeFactors[sample]);
                    }
                }
            }
        }
        return rows;
    }

    /** The values of such a view are neither centred nor scaled. */
    private boolean isCountView(String view) {
        return results.getLikelihood(view) == Likelihood.POISSON;
    }

    /** Returns each sample's total over the mean of the positive totals, or 1 if it has none. */
    private static double[] computeSizeFactors(View view) {
        double[] totals = new double[view.samples()];
        for (int sample = 0; sample < totals.length; sample++) {
            for (int feature = 0; feature < view.features(); feature++) {
                double count = view.get(sample, feature);
                totals[sample] += Double.isNaN(count) ? 0 : count;
            }
        }
        double mean =
                Statistics.mean(Arrays.stream(totals).filter(total -> total > 0).toArray());
        return Arrays.stream(totals).map(total -> total > 0 ? total / mean : 1).toArray();
    }
}
