package parallax.cca.report.internal;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import parallax.cca.SampleTable;
import parallax.cca.Table;
import parallax.cca.Views;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.report.Chart;
import parallax.report.NumberFormats;
import parallax.report.Page;
import parallax.report.PointCloud;

/** Smooth factors along their coordinate, or over their coordinates if there are several. */
public record FactorCurves(Results results) {
    /** A factor counts as smooth from this share of its variance on. */
    private static final double MIN_SMOOTHNESS = 0.5;

    /** More bands than this would hide each other. */
    private static final int MAX_GROUPS_WITH_BANDS = 4;

    private static final int MAX_POINTS_ON_CURVES = 600;

    public List<String> listFindings() {
        if (results.findTable("smoothness").isEmpty() || results.shown() == 0) {
            return List.of();
        }
        double[] smoothness = results.table("smoothness").row("smoothness");
        List<Integer> smooth = IntStream.range(0, smoothness.length)
                .filter(factor -> smoothness[factor] >= MIN_SMOOTHNESS)
                .boxed()
                .toList();
        return List.of(
                (smooth.isEmpty() ? "No factor" : results.listNames(smooth)) + (smooth.size() > 1 ? " are" : " is")
                        + " mostly smooth in " + Results.listed(getCoordinates().columns()) + ".");
    }

    public Page addTo(Page page) {
        if (results.findTable("smoothness").isEmpty()) {
            return page;
        }
        Page more = page.section("Smooth factors");
        if (results.findTable("factor_curves").isEmpty()) {
            return more.text("Each point is a sample at its coordinates, coloured by its score.")
                    .row(createMap());
        }
        int[] samples = results.drawSamples(MAX_POINTS_ON_CURVES);
        return more.text("Points are the scores of "
                        + results.describeSamples(samples.length) + ", and a line is the smooth part of the factor."
                        + (hasBands()
                                ? " A band reaches two standard deviations of a new sample's score to each side."
                                : ""))
                .grid(
                        2,
                        IntStream.range(0, results.shown())
                                .mapToObj(factor -> createChart(factor, samples))
                                .toList());
    }

    private SampleTable getCoordinates() {
        return results.analysis()
                .views()
                .findAnnotation(Views.Annotation.COORDINATES)
                .orElseThrow();
    }

    private boolean hasBands() {
        return results.getGroups().size() <= MAX_GROUPS_WITH_BANDS;
    }

    /** The tables of curves have a block of rows for each group, and the coordinate as their first column. */
    private Chart createChart(int factor, int[] samples) {
        String coordinate = getCoordinates().columns().get(0);
        double[] positions = getCoordinates().numbers(coordinate);
        double[] scores = results.table("scores").column(factor);
        Table curves = results.table("factor_curves");
        List<String> groups = results.getGroups().isEmpty() ? List.of("") : results.getGroups();
        int[] groupIndices = results.findGroupIndices();
        int gridSize = curves.rowLabels().size() / groups.size();
        Chart chart = Chart.titled(results.name(factor) + " along " + coordinate + ": "
                        + NumberFormats.percent(results.table("smoothness").row("smoothness")[factor]) + " smooth")
                .axes(coordinate, results.name(factor));
        for (int index = 0; index < groups.size(); index++) {
            int group = index;
            String name = groups.get(group);
            int[] rows =
                    IntStream.range(group * gridSize, (group + 1) * gridSize).toArray();
            int[] members = Arrays.stream(samples)
                    .filter(sample -> groupIndices[sample] == group)
                    .toArray();
            double[] grid = Matrices.entries(curves.column(0), rows);
            double[] mean = Matrices.entries(curves.column(1 + factor), rows);
            chart = chart.points(name, Matrices.entries(positions, members), Matrices.entries(scores, members))
                    .line(name, grid, mean);
            if (hasBands()) {
                double[] halfWidth = Vectors.scale(
                        2, Matrices.entries(results.table("factor_curves_sd").column(1 + factor), rows));
                double[] low = Vectors.difference(mean, halfWidth);
                double[] high = mean.clone();
                Vectors.addScaled(1, halfWidth, high);
                chart = chart.band(name, grid, low, high);
            }
        }
        return chart;
    }

    private PointCloud createMap() {
        int[] samples = results.drawSamples(Samples.MAX_POINTS);
        SampleTable coordinates = getCoordinates();
        PointCloud map =
                PointCloud.of("Factors over " + Results.listed(coordinates.columns()), results.getIds(samples));
        for (String column : coordinates.columns()) {
            map = map.axis(column, Matrices.entries(coordinates.numbers(column), samples));
        }
        for (int factor = 0; factor < results.shown(); factor++) {
            map = map.colouredBy(
                    results.name(factor),
                    Matrices.entries(results.table("scores").column(factor), samples));
        }
        if (!results.getGroups().isEmpty()) {
            int[] groupIndices = results.findGroupIndices();
            map = map.colouredBy(
                    results.getGroupColumn(),
                    Arrays.stream(samples)
                            .mapToObj(sample -> results.getGroups().get(groupIndices[sample]))
                            .toList());
        }
        return map;
    }
}
