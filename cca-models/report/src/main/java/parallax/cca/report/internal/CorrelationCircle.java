package parallax.cca.report.internal;

import java.util.Comparator;
import java.util.List;
import parallax.cca.report.internal.TopFeatures.Feature;
import parallax.report.NumberFormats;
import parallax.report.Page;
import parallax.report.PointCloud;

/** The features, placed by their correlations with two components. */
final class CorrelationCircle {
    private static final int MAX_POINTS = 1000;

    private CorrelationCircle() {}

    static Page addTo(Page page, Results results, TopFeatures top) {
        // In the order of the views, whose colours are then those of the bars.
        List<Feature> features = top.select(0, results.shown(), MAX_POINTS).stream()
                .sorted(Comparator.comparingInt(Feature::view))
                .toList();
        if (results.shown() < 2 || features.isEmpty()) {
            return page;
        }
        PointCloud circle = PointCloud.of(
                        "Correlation circle",
                        features.stream().map(top::getDisplayName).toList())
                .asCorrelationCircle();
        for (int index = 0; index < results.shown(); index++) {
            int component = index;
            circle = circle.axis(
                    results.name(component),
                    features.stream()
                            .mapToDouble(feature -> top.getCorrelation(feature, component))
                            .toArray());
        }
        if (results.views().size() > 1) {
            circle = circle.colouredBy(
                    "view", features.stream().map(top::getViewName).toList());
        }
        return page.text("Each point is one of the top " + NumberFormats.count(features.size(), "feature")
                        + ", placed by its correlations with two " + results.noun()
                        + "s. Features near each other and near the outer circle vary together.")
                .row(Samples.addComponentPanels(circle, results.shown()));
    }
}
