package parallax.cca.report.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import parallax.cca.Options;
import parallax.cca.Table;
import parallax.cca.analysis.Analysis;
import parallax.cca.analysis.HeldOut;
import parallax.cca.analysis.Intervals;
import parallax.cca.bayesian.ArdFit;
import parallax.numerics.internal.Vectors;
import parallax.report.Bars;
import parallax.report.Figure;
import parallax.report.HeatMap;
import parallax.report.NumberFormats;
import parallax.report.Page;
import parallax.report.TextTable;

/** How much each component explains, how well the views agree on it, and whether that could be chance. */
public record Components(Results results) {
    private static final double Z_95 = 1.96;
    private static final int MAX_PAIRS = 24;

    public List<String> findings() {
        if (results.shown() == 0) {
            return List.of("No " + results.noun() + " was kept: the fit found nothing beyond noise.");
        }
        List<String> findings = new ArrayList<>();
        if (results.fit() instanceof ArdFit ard) {
            findings.add(sharing(ard));
        }
        findings.add(explained());
        return findings;
    }

    private String sharing(ArdFit fit) {
        List<String> kinds = new ArrayList<>();
        if (results.views().size() > 1) {
            int shared = fit.sharedComponents().size();
            kinds.add((shared == 0 ? "none" : shared > 1 && shared == fit.components() ? "all" : shared)
                    + " shared between views");
            for (String view : results.views()) {
                if (!fit.privateComponents(view).isEmpty()) {
                    kinds.add(fit.privateComponents(view).size() + " private to " + view);
                }
            }
        }
        return "The fit kept " + fit.components() + " of "
                + NumberFormats.count(fit.options().get(Options.LATENT_DIMENSIONS), "factor")
                + (kinds.isEmpty() ? "" : ": " + Results.listed(kinds)) + ".";
    }

    /** The scores of other methods may be correlated, so only the shares of factors add up. */
    private String explained() {
        boolean together = results.isGenerative() && results.shown() > 1;
        List<String> shares = new ArrayList<>();
        for (String view : results.views()) {
            double[] own = results.varianceExplained(view);
            shares.add(NumberFormats.percent(together ? Vectors.sum(own) : own[0])
                    + (shares.isEmpty() ? " of the variance in " : " in ")
                    + view);
        }
        return (together ? "Together the factors explain " : results.name(0) + " explains ") + Results.listed(shares)
                + ".";
    }

    public Page addTo(Page page) {
        boolean ard = results.fit() instanceof ArdFit;
        String meaning = results.isGenerative()
                ? "Each figure is the share of a view's variance that a factor explains."
                        + (ard ? " A grey one marks a view in which the factor is not active." : "")
                : "Each figure is the share of a view's variance that its score on a component explains.";
        String left = results.shown() < results.fit().components()
                ? " Only the first " + results.shown() + " are shown in this report."
                : "";
        List<Figure> figures = new ArrayList<>();
        if (results.isGenerative() && results.views().size() > 1) {
            figures.add(totals());
        }
        if (Arrays.stream(results.correlations()).anyMatch(Double::isFinite)) {
            figures.add(correlations());
        }
        Page more = page.section(results.capitalNoun() + "s").text(meaning + left);
        if (figures.size() > 1 || results.shown() > 10) {
            more = more.row(variance()).grid(Math.max(1, figures.size()), figures);
        } else {
            figures.add(0, variance());
            more = more.grid(figures.size(), figures);
        }
        more = GroupVariance.addTo(more, results);
        Analysis analysis = results.analysis();
        more = results.outputs().tables().containsKey("canonical_correlations")
                        && results.views().size() > 1
                ? more.row(canonical())
                : more;
        return analysis.significance().isPresent() || analysis.wilks().isPresent() ? more.row(tests()) : more;
    }

    private HeatMap variance() {
        List<String> views = results.views();
        double[][] shares = new double[views.size()][];
        for (int view = 0; view < shares.length; view++) {
            shares[view] = results.first(results.varianceExplained(views.get(view)));
        }
        HeatMap map = HeatMap.of("Variance explained", views, results.numbers(), shares)
                .across(results.noun())
                .asPercentages();
        for (int view = 0; view < shares.length; view++) {
            for (int component = 0; component < results.shown(); component++) {
                map = results.isActive(views.get(view), component) ? map : map.muting(view, component);
            }
        }
        return map;
    }

    private Bars totals() {
        List<String> views = results.views();
        double[] shared = new double[views.size()];
        double[] own = new double[views.size()];
        for (int view = 0; view < shared.length; view++) {
            double[] shares = results.varianceExplained(views.get(view));
            for (int component = 0; component < shares.length; component++) {
                boolean alone = results.fit() instanceof ArdFit ard
                        && ard.viewsOf(component).size() < 2;
                (alone ? own : shared)[view] += shares[component];
            }
        }
        Bars bars = Bars.over("Variance explained by all factors", views)
                .horizontal()
                .stacked()
                .asPercentages();
        return Vectors.sum(own) > 0 ? bars.series("shared", shared).series("private", own) : bars.series("", shared);
    }

    private Bars correlations() {
        Bars bars = Bars.over("Correlation between the views' scores", results.numbers())
                .axes(results.noun(), "")
                .upTo(1);
        // The factors of a fold's fit need not be those of the final fit, in order or rotation.
        if (results.analysis().heldOut().isPresent() && !results.isGenerative()) {
            List<HeldOut.Estimate> estimates =
                    results.analysis().heldOut().get().correlations();
            bars = bars.series(
                    "held-out samples, with 95% interval",
                    computeBounds(estimates, 0), computeBounds(estimates, -Z_95), computeBounds(estimates, Z_95));
        }
        bars = bars.series("training samples", results.first(results.correlations()));
        if (results.analysis().intervals().isEmpty()) {
            return bars;
        }
        Intervals bootstrap = results.analysis().intervals().get();
        return bars.range(
                "left-out samples, " + NumberFormats.percent(bootstrap.level()) + " interval",
                results.first(bootstrap.correlations().lower().toMatrix().data),
                results.first(bootstrap.correlations().upper().toMatrix().data));
    }

    /** Returns each shown component's mean plus {@code z} standard errors, within [-1, 1]; NaN if no fold has it. */
    private double[] computeBounds(List<HeldOut.Estimate> estimates, double z) {
        return IntStream.range(0, results.shown())
                .mapToDouble(d -> d < estimates.size()
                        ? estimates.get(d).mean() + z * estimates.get(d).standardError()
                        : Double.NaN)
                .map(bound -> Math.max(-1, Math.min(1, bound)))
                .toArray();
    }

    private Bars canonical() {
        Table table = results.table("canonical_correlations");
        int count = Math.min(table.rowLabels().size(), MAX_PAIRS);
        List<double[]> columns = Stream.of("mean", "q5", "q95")
                .map(name -> Arrays.copyOf(table.column(table.columnLabels().indexOf(name)), count))
                .toList();
        return Bars.over(
                        "Canonical correlations that the model implies: mean and 90% interval",
                        table.rowLabels().subList(0, count))
                .series("", columns.get(0), columns.get(1), columns.get(2))
                .horizontal()
                .asDots();
    }

    private TextTable tests() {
        Map<String, List<Double>> pValues = new LinkedHashMap<>();
        results.analysis().significance().ifPresent(test -> pValues.put("p by permutation", test.pValues()));
        results.analysis().wilks().ifPresent(test -> pValues.put("p by Wilks' test", test.pValues()));
        List<String> header = new ArrayList<>(List.of("", "training correlation"));
        header.addAll(pValues.keySet());
        TextTable table = TextTable.of("Could the link be chance?", header);
        for (int component = 0; component < results.shown(); component++) {
            List<String> row = new ArrayList<>(
                    List.of(results.name(component), NumberFormats.fixed(results.correlations()[component], 3)));
            for (List<Double> column : pValues.values()) {
                double p = component < column.size() ? column.get(component) : Double.NaN;
                row.add(p < 1e-15 ? "< 1e-15" : NumberFormats.significant(p, 2));
            }
            table = table.row(row);
        }
        return table;
    }
}
