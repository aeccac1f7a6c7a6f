package parallax.cca.report.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import parallax.cca.Table;
import parallax.cca.analysis.Intervals;
import parallax.cca.bayesian.ArdFit;
import parallax.cca.bayesian.BayesianFit;
import parallax.cca.bayesian.Likelihood;
import parallax.cca.kernel.KernelFit;
import parallax.cca.sparse.SparseFit;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.report.Bars;
import parallax.report.Figure;
import parallax.report.NumberFormats;
import parallax.report.Page;

/** The features that matter most to each component. */
public record Features(Results results) {
    private static final int TOP = 12;

    public List<String> findings() {
        if (!(results.fit() instanceof SparseFit sparse) || results.shown() == 0) {
            return List.of();
        }
        List<String> counts = new ArrayList<>();
        for (String view : results.views()) {
            counts.add(NumberFormats.count(sparse.selectedFeatures(view).size()) + " of "
                    + NumberFormats.count(sparse.scaling(view).featureNames().size())
                    + (counts.isEmpty() ? " features in " : " in ") + view);
        }
        return List.of("The fit selected " + Results.listed(counts) + ".");
    }

    public Page addTo(Page page, Samples samples) {
        TopFeatures top = new TopFeatures(results);
        Page more = CorrelationCircle.addTo(addBars(page.section("Features")), results, top);
        return new LoadingsTable(results).addTo(new FeatureHeatMap(results, top).addTo(more, samples.getLinks()));
    }

    private Page addBars(Page page) {
        Optional<Intervals> bootstrap = results.analysis().intervals();
        String lines = bootstrap.isPresent()
                ? " Lines are " + NumberFormats.percent(bootstrap.get().level()) + " bootstrap intervals."
                : results.fit() instanceof BayesianFit fit && fit.hasPosterior()
                        ? " Lines are 90% posterior intervals"
                                + (fit.elbo().isPresent()
                                        ? ", which a variational fit makes somewhat too narrow."
                                        : ".")
                        : "";
        if (results.views().stream().anyMatch(view -> findPercentages(view).isPresent())) {
            lines += hasStability()
                    ? " A percentage says in how many resamples a feature was selected."
                    : " A percentage is the inclusion probability.";
        }
        int views = results.views().size();
        int columns = views == 4 ? 2 : Math.min(views, 3);
        if (results.isGenerative()) {
            return page.text(
                            "The features that move most with a factor, in standard deviations for each unit of the factor."
                                    + lines)
                    .menu("Show", columns, byComponent(true));
        }
        return page.text(
                        "Loadings are the correlations of features with their view's score. They say what a component means."
                                + lines)
                .menu("Loadings of", columns, byComponent(false))
                .text(
                        results.fit() instanceof KernelFit
                                ? "Weights are the root mean square of the score's derivative for each feature, in units of its standard deviation."
                                        + " They also show a dependence that is not monotonic, which loadings miss."
                                : "Weights make the score, here for features in units of their standard deviations. Among correlated features they can"
                                        + " be large and of opposite signs, so read them with care.")
                .menu("Weights of", columns, byComponent(true));
    }

    private Map<String, List<Figure>> byComponent(boolean weights) {
        Map<String, List<Figure>> menu = new LinkedHashMap<>();
        List<Bars[]> byView = new ArrayList<>();
        for (String view : results.views()) {
            byView.add(plots(view, weights));
        }
        for (int component = 0; component < results.shown(); component++) {
            List<Figure> plots = new ArrayList<>();
            for (int view = 0; view < byView.size(); view++) {
                if (results.isActive(results.views().get(view), component)) {
                    plots.add(byView.get(view)[component].coloured(view));
                }
            }
            String views = results.fit() instanceof ArdFit ard
                    ? ": " + (plots.isEmpty() ? "not active" : String.join(", ", ard.viewsOf(component)))
                    : "";
            menu.put(results.name(component) + views, plots);
        }
        return menu;
    }

    private Bars[] plots(String view, boolean weights) {
        Table table = results.table((weights ? "weights_" : "loadings_") + view);
        double[] units = weights
                ? results.computeWeightUnits(view)
                : Vectors.filled(table.rowLabels().size(), 1);
        int[][] top = new int[results.shown()][];
        for (int component = 0; component < top.length; component++) {
            double[] values = Vectors.product(table.column(component), units);
            // After deflation, a weight also holds the features of earlier components.
            top[component] = TopFeatures.findLargest(
                    weights ? TopFeatures.maskUnselected(results, view, component, values) : values, TOP);
        }
        Optional<Intervals> bootstrap = results.analysis().intervals();
        Spans spans = bootstrap.isPresent()
                ? Spans.of(
                        (weights ? bootstrap.get().weights() : bootstrap.get().loadings()).get(view), top)
                : weights && results.fit() instanceof BayesianFit fit && fit.hasPosterior()
                        ? Spans.of(fit, view, table, top)
                        : null;
        Optional<Table> percentages = findPercentages(view);
        Bars[] plots = new Bars[top.length];
        for (int component = 0; component < top.length; component++) {
            int[] features = top[component];
            List<String> names = new ArrayList<>();
            for (int feature : features) {
                String share = percentages.isEmpty()
                        ? ""
                        : " (" + NumberFormats.fixed(100 * percentages.get().get(feature, component), 0) + "%)";
                names.add(results.getDisplayName(view, feature) + share);
            }
            double[] unit = Matrices.entries(units, features);
            double[] values = Vectors.product(Matrices.entries(table.column(component), features), unit);
            Bars bars = Bars.over(results.name(component) + ": " + view, names)
                    .axes("", weights ? weightLabel(view) : "loading")
                    .horizontal();
            plots[component] = spans == null
                    ? bars.series("", values)
                    : bars.series(
                            "",
                            values,
                            Vectors.product(spans.low(component), unit),
                            Vectors.product(spans.high(component), unit));
        }
        return plots;
    }

    /** Returns a view's selection stability or, if no view has one, its inclusion probabilities. */
    private Optional<Table> findPercentages(String view) {
        return results.findTable((hasStability() ? "bootstrap/stability_" : "inclusion_") + view);
    }

    private boolean hasStability() {
        return results.analysis()
                .intervals()
                .filter(bootstrap -> !bootstrap.stability().isEmpty())
                .isPresent();
    }

    private String weightLabel(String view) {
        if (results.getLikelihood(view) != Likelihood.GAUSSIAN
                && results.fit() instanceof BayesianFit fit
                && !fit.isLinear()) {
            return "weight, on the predictor's scale";
        }
        return switch (results.getLikelihood(view)) {
            case GAUSSIAN -> "standardised weight";
            case BERNOULLI -> "weight, in log odds";
            case POISSON -> "weight, in log rate";
        };
    }
}
