package parallax.cca.report.internal;

import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.cca.Scores;
import parallax.cca.robust.RobustFit;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Statistics;
import parallax.report.BoxPlots;
import parallax.report.Chart;
import parallax.report.Figure;
import parallax.report.HeatMap;
import parallax.report.NumberFormats;
import parallax.report.Page;
import parallax.report.PointCloud;

/** Where the samples lie on the components. */
public final class Samples {
    static final int MAX_POINTS = 2000;

    /** Past this many coordinates in all, the scores from single views are offered for fewer components. */
    private static final int MAX_NUMBERS = 120_000;

    private final Results results;

    /** One score for each component and sample: the joint one, or else the mean of those from each view. */
    private final double[][] overall;

    private final int[] shown;
    private final LabelLinks links;

    public Samples(Results results) {
        this.results = results;
        shown = results.drawSamples(MAX_POINTS);
        List<Label> labels = results.shown() == 0 ? List.of() : Label.listAll(results.analysis());
        // The findings cover the components that are not shown too.
        overall = new double
                [labels.isEmpty()
                        ? results.isGenerative() ? results.shown() : 0
                        : results.fit().components()][];
        for (int component = 0; component < overall.length; component++) {
            overall[component] = results.isGenerative()
                    ? results.table("scores").column(component)
                    : meanScores(component, results.analysis().views().samples());
        }
        links = new LabelLinks(results, labels, overall);
    }

    /** Each view counts alike, whatever the scale of its scores. */
    private double[] meanScores(int component, int count) {
        double[] sums = new double[count];
        int[] views = new int[count];
        for (String view : results.views()) {
            double[] scores = results.table("scores_" + view).column(component);
            double sd = Math.sqrt(Statistics.variance(
                    Arrays.stream(scores).filter(Double::isFinite).toArray()));
            for (int i = 0; sd > 0 && i < count; i++) {
                sums[i] += Double.isNaN(scores[i]) ? 0 : scores[i] / sd;
                views[i] += Double.isNaN(scores[i]) ? 0 : 1;
            }
        }
        Arrays.setAll(sums, i -> sums[i] / views[i]);
        return sums;
    }

    public List<String> findings() {
        return links.listFindings();
    }

    LabelLinks getLinks() {
        return links;
    }

    public Page addTo(Page page) {
        boolean hasLabels = !links.listShownLabels().isEmpty();
        Page more = page.section("Samples")
                .text("Each point is a sample, placed by its scores."
                        + (isSubsample()
                                ? " A random " + NumberFormats.count(shown.length) + " of them are drawn."
                                : "")
                        + (hasLabels ? "" : " Labels (--labels FILE) would colour them."))
                .row(createScorePlot());
        return hasLabels
                ? addBoxPlots(more)
                        .text("A grey figure is under 5%, or could be chance among all the labels and " + results.noun()
                                + "s.")
                        .row(links.createHeatMap())
                : more;
    }

    private boolean isSubsample() {
        return shown.length < results.analysis().views().samples();
    }

    /** A saved figure has only its title to say that it shows a subsample. */
    private String qualifyTitle(String title) {
        return isSubsample() ? title + ", for " + results.describeSamples(shown.length) : title;
    }

    /** Returns the joint scores if there are any, and then those from single views, by their names. */
    private Map<String, double[]> listAxes() {
        Map<String, double[]> axes = new LinkedHashMap<>();
        for (int component = 0; results.isGenerative() && component < results.shown(); component++) {
            axes.put(results.name(component), Matrices.entries(overall[component], shown));
        }
        int viewCount = results.views().size();
        if (results.isGenerative() && viewCount == 1) {
            return axes;
        }
        for (int component = 0;
                component < results.shown()
                        && (component < 2 || (axes.size() + viewCount) * shown.length <= MAX_NUMBERS);
                component++) {
            for (String view : results.views()) {
                if (results.isActive(view, component)) {
                    double[] scores = results.table("scores_" + view).column(component);
                    axes.put(results.name(component) + " from " + view, Matrices.entries(scores, shown));
                }
            }
        }
        return axes;
    }

    private Figure createScorePlot() {
        Map<String, double[]> axes = listAxes();
        if (axes.size() == 1) {
            Map.Entry<String, double[]> only = axes.entrySet().iterator().next();
            return Chart.titled(qualifyTitle("Scores"))
                    .axes(only.getKey(), "density")
                    .histogram("", only.getValue());
        }
        List<String> ids = results.getIds(shown);
        PointCloud cloud = PointCloud.of(qualifyTitle("Scores"), ids);
        for (Map.Entry<String, double[]> axis : axes.entrySet()) {
            cloud = cloud.axis(axis.getKey(), axis.getValue());
        }
        for (Label label : links.listShownLabels()) {
            cloud = label.isCategorical()
                    ? cloud.colouredBy(label.name(), label.getCategories(shown))
                    : cloud.colouredBy(label.name(), label.getValues(shown));
        }
        if (results.fit() instanceof RobustFit robust) {
            Set<String> inliers = new HashSet<>(robust.inliers());
            cloud = cloud.colouredBy(
                    "robust fit",
                    ids.stream()
                            .map(id -> inliers.contains(id) ? "inlier" : "set aside")
                            .toList());
        }
        int joint = results.isGenerative() ? results.shown() : 0;
        if (joint > 1) {
            return addComponentPanels(cloud, Math.min(axes.size(), Math.max(joint, 3)));
        } else if (axes.size() < joint + 2) {
            return cloud;
        }
        int viewCount = results.views().size();
        cloud = cloud.panel(joint, joint + 1);
        return joint == 0 && viewCount > 1 && axes.size() > viewCount ? cloud.panel(0, viewCount) : cloud;
    }

    /** Adds panels that show the first four of {@code axisCount} axes, of which there are at least two. */
    static PointCloud addComponentPanels(PointCloud cloud, int axisCount) {
        PointCloud first = cloud.panel(0, 1);
        return axisCount == 2 ? first : axisCount == 3 ? first.panel(0, 2) : first.panel(2, 3);
    }

    /** The panels open on the strongest link with a categorical label, and on that with another label if it is notable. */
    private Page addBoxPlots(Page page) {
        List<LabelLinks.Link> strongest = links.listShownLinks().stream()
                .filter(link -> link.label().isCategorical())
                .toList();
        if (strongest.isEmpty()) {
            return page;
        }
        BoxPlots boxes = BoxPlots.of(qualifyTitle("Scores by group"), results.getIds(shown));
        for (int component = 0; component < results.shown(); component++) {
            boxes = boxes.variable(results.name(component), Matrices.entries(overall[component], shown));
        }
        List<Label> groupings =
                strongest.stream().map(LabelLinks.Link::label).distinct().toList();
        for (Label label : groupings) {
            boxes = boxes.groupedBy(label.name(), label.getCategories(shown));
        }
        LabelLinks.Link first = strongest.get(0);
        boxes = boxes.panel(first.component(), 0);
        if (strongest.size() > 1) {
            LabelLinks.Link second = strongest.stream()
                    .filter(link -> !link.label().equals(first.label()) && links.isNotable(link))
                    .findFirst()
                    .orElse(strongest.get(1));
            boxes = boxes.panel(second.component(), groupings.indexOf(second.label()));
        }
        return page.text(
                        "A box spans the quartiles about the median, and its whiskers reach up to 1.5 times its length."
                                + (results.isGenerative()
                                        ? ""
                                        : " A score here is the mean of the views' standardised scores."))
                .row(boxes);
    }

    /** Factors that are much alike suggest too many factors, or a fit that stopped early. */
    public List<Figure> overlap() {
        if (!results.isGenerative() || results.shown() < 2) {
            return List.of();
        }
        double[][] correlations = new double[results.shown()][results.shown()];
        for (int i = 0; i < correlations.length; i++) {
            correlations[i][i] = Double.NaN;
            for (int j = 0; j < i; j++) {
                correlations[i][j] = Scores.correlation(overall[i], overall[j]);
                correlations[j][i] = correlations[i][j];
            }
        }
        return List.of(HeatMap.of(
                        "Correlation between factors, which should be slight",
                        results.numbers(),
                        results.numbers(),
                        correlations)
                .across("factor")
                .reaching(1));
    }
}
