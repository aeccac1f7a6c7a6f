package parallax.cca.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import parallax.cca.FittedModel;
import parallax.cca.Option;
import parallax.cca.Options;
import parallax.cca.Outputs;
import parallax.cca.analysis.Analysis;
import parallax.cca.bayesian.BayesianFit;
import parallax.cca.report.internal.Components;
import parallax.cca.report.internal.ConfusionMatrix;
import parallax.cca.report.internal.Coverage;
import parallax.cca.report.internal.FactorCurves;
import parallax.cca.report.internal.Features;
import parallax.cca.report.internal.GeneSets;
import parallax.cca.report.internal.Results;
import parallax.cca.report.internal.Samples;
import parallax.cca.report.internal.TuningCurve;
import parallax.cca.robust.RobustFit;
import parallax.report.Figure;
import parallax.report.NumberFormats;
import parallax.report.Page;
import parallax.report.TextTable;
import parallax.report.posterior.RunPlots;

/**
 * The report of a multi-view analysis by any method. It opens with the findings and warnings, and goes on to
 * the data, the components, the samples, the features, any gene sets, the tuning and the diagnostics.
 *
 * <pre>{@code
 * AnalysisReport.of(Analysis.of(fit, views).withLabels(labels)).write(Path.of("report.html"));
 * }</pre>
 */
public final class AnalysisReport {
    private static final int MAX_VIEWS_IN_TITLE = 6;
    private static final int CELLS_TRACED = 8;

    private AnalysisReport() {}

    /** Returns the report as a page, to which more can be added before it is written. */
    public static Page of(Analysis analysis) {
        return of(analysis, analysis.outputs());
    }

    /** Returns the same page more quickly, given the analysis's {@link Analysis#outputs}. */
    public static Page of(Analysis analysis, Outputs outputs) {
        Results results = new Results(analysis, outputs);
        Coverage coverage = new Coverage(results);
        Components components = new Components(results);
        Samples samples = new Samples(results);
        FactorCurves curves = new FactorCurves(results);
        Features features = new Features(results);
        GeneSets geneSets = new GeneSets(results);
        TuningCurve tuning = analysis.tuning().isPresent()
                ? new TuningCurve(analysis.tuning().get())
                : null;

        List<String> findings = new ArrayList<>();
        if (outputs.summary().get("headline") instanceof String headline) {
            findings.add(headline);
        }
        findings.addAll(components.findings());
        findings.addAll(tuning == null ? List.of() : List.of(tuning.finding()));
        findings.addAll(samples.findings());
        findings.addAll(curves.listFindings());
        findings.addAll(features.findings());
        findings.addAll(geneSets.listFindings());
        findings.addAll(coverage.findings());
        findings.addAll(treatment(results));

        Page page = Page.titled(title(results))
                .facts(facts(results))
                .findings(findings)
                .warnings(((List<?>) Objects.requireNonNull(outputs.summary().get("warnings")))
                        .stream()
                                .map(warning -> withFlags(
                                        warning.toString(), analysis.fit().options()))
                                .toList());
        page = page.section("Data").row(coverage.overview(), coverage.table());
        if (results.shown() > 0) {
            page = ConfusionMatrix.addTo(components.addTo(page), results);
            page = curves.addTo(samples.addTo(page));
            page = geneSets.addTo(features.addTo(page, samples));
        }
        page = tuning == null ? page : tuning.addTo(page);
        return withDiagnostics(page, results, samples.overlap())
                .section("Settings")
                .grid(2, settings(results));
    }

    /** The reader may have used Java or the command, so an option gets both of its names. */
    private static String withFlags(String warning, Options options) {
        String text = warning;
        for (Option<?> option : options.declared()) {
            text = text.replace(option.toString(), option.name() + " (--" + option.kebabName() + ")");
        }
        return text;
    }

    private static String title(Results results) {
        List<String> views = results.views();
        return "Analysis of " + (views.size() > MAX_VIEWS_IN_TITLE ? views.size() + " views" : Results.listed(views));
    }

    private static Map<String, String> facts(Results results) {
        FittedModel fit = results.fit();
        long features = 0;
        for (String view : results.views()) {
            features += fit.scaling(view).featureNames().size();
        }
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put("Method", fit.method());
        facts.put("Samples", NumberFormats.count(fit.samples()));
        facts.put("Views", NumberFormats.count(results.views().size()));
        facts.put("Features", NumberFormats.count(features));
        facts.put(results.capitalNoun() + "s", NumberFormats.count(fit.components()));
        facts.put("Converged", fit.converged() ? "yes" : "no");
        return facts;
    }

    /** What was done to the data that a reader must know to read the rest. */
    private static List<String> treatment(Results results) {
        Map<List<String>, List<String>> viewsByConfounds = new LinkedHashMap<>();
        for (String view : results.views()) {
            List<String> confounds = results.fit().scaling(view).confounds().names();
            if (!confounds.isEmpty()) {
                viewsByConfounds
                        .computeIfAbsent(confounds, first -> new ArrayList<>())
                        .add(view);
            }
        }
        List<String> notes = new ArrayList<>();
        for (Map.Entry<List<String>, List<String>> entry : viewsByConfounds.entrySet()) {
            notes.add("All of this is after allowing for " + Results.listed(entry.getKey()) + " in "
                    + Results.listed(entry.getValue()) + ".");
        }
        if (results.fit() instanceof RobustFit robust) {
            notes.add("The fit counts " + NumberFormats.count(robust.inliers().size()) + " of "
                    + NumberFormats.count(robust.samples(), "sample") + " as inliers.");
        }
        return notes;
    }

    private static Page withDiagnostics(Page page, Results results, List<Figure> overlap) {
        if (!(results.fit() instanceof BayesianFit fit)) {
            return overlap.isEmpty() ? page : page.section("Diagnostics").grid(2, overlap);
        }
        Page more = page.section("Diagnostics");
        if (fit.elbo().isPresent()) {
            List<Figure> figures = new ArrayList<>(RunPlots.elbo(fit.elboTrace()));
            boolean oneRow = results.shown() <= 6;
            figures.addAll(oneRow ? overlap : List.of());
            return more.text("The fit raises a lower bound on the evidence (ELBO), which should level off. It ended at "
                            + NumberFormats.fixed(fit.elbo().getAsDouble(), 1) + ".")
                    .grid(Math.max(2, figures.size()), figures)
                    .grid(1, oneRow ? List.of() : overlap);
        }
        more = fit.hasPosterior()
                ? RunPlots.withChains(more.facts(RunPlots.facts(fit.posterior())), fit.posterior(), CELLS_TRACED)
                : more;
        return more.grid(2, overlap);
    }

    private static List<Figure> settings(Results results) {
        Map<String, String> values = results.fit().options().toText();
        List<Map.Entry<String, String>> options = results.fit().options().declared().stream()
                .map(option -> Map.entry(option.name(), values.getOrDefault(option.name(), "auto")))
                .toList();
        int half = (options.size() + 1) / 2;
        return List.of(table(options.subList(0, half)), table(options.subList(half, options.size())));
    }

    private static TextTable table(List<Map.Entry<String, String>> options) {
        TextTable table = TextTable.of("", List.of("option", "value"));
        for (Map.Entry<String, String> option : options) {
            table = table.row(List.of(option.getKey(), option.getValue()));
        }
        return table;
    }
}
