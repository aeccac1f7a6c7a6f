package parallax.report.posterior;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import parallax.BadInputException;
import parallax.model.ModelGraph;
import parallax.model.Site;
import parallax.posterior.ChainRun;
import parallax.posterior.Posterior;
import parallax.posterior.VariationalRun;
import parallax.report.Figure;
import parallax.report.Listing;
import parallax.report.ModelDiagram;
import parallax.report.NumberFormats;
import parallax.report.Page;
import parallax.report.TextTable;

/**
 * The report of a fit: its verdict and warnings, the model, the estimates, the engine's diagnostics, pairs of draws and
 * predictive checks. Its size is bounded, whatever the size of the model.
 *
 * <pre>{@code
 * PosteriorReport.of("Eight schools", posterior).write(Path.of("schools.html"));
 * }</pre>
 *
 * To choose what it shows of a large model, pass {@link Posterior#listing}.
 */
public final class PosteriorReport {
    private static final int MAX_ROWS = 300;
    private static final int MAX_PLOTTED = 24;
    private static final int MAX_SITES = 12;
    private static final int MAX_CHECKS = 6;
    private static final int MAX_LINES = 200;

    private final Posterior posterior;
    private final List<ParameterElement> cells;
    private final List<ParameterElement> plotted;
    private final List<PredictiveCheck> checks = new ArrayList<>();
    private final List<String> unchecked = new ArrayList<>();

    private PosteriorReport(Posterior posterior) {
        this.posterior = posterior;
        cells = ParameterElement.selectByPriority(posterior, MAX_ROWS);
        plotted = cells.subList(0, Math.min(cells.size(), MAX_PLOTTED));
        List<Site.Observed> data = posterior.trace().sites(Site.Observed.class);
        for (Site.Observed site : data.subList(0, Math.min(data.size(), MAX_CHECKS))) {
            try {
                if (PredictiveCheck.presentCells(site).length > 0) {
                    checks.add(new PredictiveCheck(posterior, site));
                }
            } catch (BadInputException e) {
                unchecked.add("\"" + site.name() + "\" has no replicates. " + e.getMessage());
            }
        }
        if (data.size() > MAX_CHECKS) {
            unchecked.add("Only the first " + MAX_CHECKS + " of " + NumberFormats.count(data.size())
                    + " observed sites are checked.");
        }
    }

    /** The report as a page, to which more can be added before it is written. */
    public static Page of(String title, Posterior posterior) {
        PosteriorReport report = new PosteriorReport(posterior);
        Page page = Page.titled(title)
                .facts(RunPlots.facts(posterior))
                .findings(report.findings())
                .warnings(posterior.warnings());
        page = report.withEstimates(report.withModel(page));
        page = report.withPairs(report.withDiagnostics(page));
        return report.withSettings(report.withChecks(page));
    }

    private List<String> findings() {
        List<String> findings = new ArrayList<>();
        if (!posterior.hasSeenItsData()) {
            findings.add("These draws have not seen the data below, so its checks are true predictions.");
        }
        if (!posterior.warnings().isEmpty()) {
            findings.add("Read the warnings below before you rely on this fit.");
        } else if (posterior.run() instanceof ChainRun) {
            findings.add("The chains agree, hold enough effective draws, and never diverged.");
        } else if (posterior.run() instanceof VariationalRun) {
            findings.add("The fit converged. It is an approximation, whose intervals tend to be too narrow.");
        }
        checks.forEach(check -> findings.add(check.finding()));
        return findings;
    }

    private Page withModel(Page page) {
        List<String> lines = posterior.trace().toString().lines().toList();
        String text = String.join("\n", lines.subList(0, Math.min(lines.size(), MAX_LINES)))
                + (lines.size() > MAX_LINES
                        ? "\n... and " + NumberFormats.count(lines.size() - MAX_LINES) + " more"
                        : "");
        ModelGraph graph = ModelGraph.of(posterior.trace());
        List<Figure> both = List.of(ModelDiagram.of("Graph (data is shaded)", graph), Listing.of("Sites", text));
        return page.section("Model").grid(graph.nodes().size() > 6 ? 1 : 2, both);
    }

    private Page withEstimates(Page page) {
        Map<String, List<ParameterElement>> bySite = new LinkedHashMap<>();
        posterior.names().forEach(site -> bySite.put(site, new ArrayList<>()));
        cells.forEach(cell -> Objects.requireNonNull(bySite.get(cell.site())).add(cell));
        List<Figure> single = new ArrayList<>();
        List<Figure> several = new ArrayList<>();
        bySite.values().stream()
                .filter(own -> !own.isEmpty())
                .limit(MAX_SITES)
                .forEach(own -> (own.size() == 1 ? single : several).add(Estimates.plot(posterior, own)));
        long all = posterior.names().stream()
                .mapToLong(site -> posterior.shape(site).size())
                .sum();
        if (single.size() + several.size() <= 3) {
            single.addAll(several);
            several.clear();
        }
        return page.section("Estimates")
                .text(
                        all > cells.size()
                                ? "The table holds " + cells.size() + " of the " + NumberFormats.count(all)
                                        + " numbers."
                                : "")
                .row(Estimates.table(
                        bySite.values().stream().flatMap(List::stream).toList(), posterior.run() instanceof ChainRun))
                .grid(single.size() == 4 ? 4 : Math.max(2, Math.min(3, single.size())), single)
                .grid(Math.max(2, Math.min(3, several.size())), several);
    }

    private Page withDiagnostics(Page page) {
        if (posterior.run() instanceof ChainRun run) {
            Page withChains = RunPlots.withChains(page.section("Chains"), plotted);
            return run.isHamiltonian() ? withChains.row(RunPlots.energy(run), RunPlots.chains(run)) : withChains;
        } else if (posterior.run() instanceof VariationalRun run) {
            return page.section("Convergence")
                    .text("The bound should level off.")
                    .grid(2, RunPlots.elbo(run.elboTrace().toArray()));
        }
        return page;
    }

    private Page withPairs(Page page) {
        return plotted.size() < 2
                ? page
                : page.section("Pairs")
                        .text("Choose any two numbers to see how their draws go together.")
                        .row(PairPlots.of(posterior, plotted));
    }

    private Page withChecks(Page page) {
        if (checks.isEmpty() && unchecked.isEmpty()) {
            return page;
        }
        return page.section("Predictive checks")
                .text(
                        "Each replicate is data simulated from one draw. If the model is adequate, the real data looks like one of them. "
                                + String.join(" ", unchecked))
                .grid(
                        3,
                        checks.stream()
                                .flatMap(check -> check.figures().stream())
                                .toList());
    }

    private Page withSettings(Page page) {
        TextTable settings = TextTable.of("Settings", List.of("name", "value"));
        for (Map.Entry<String, Object> setting : posterior.run().settings().entrySet()) {
            settings = settings.row(List.of(setting.getKey(), setting.getValue().toString()));
        }
        String rewrites = posterior.explain().toString();
        return page.section("Run")
                .grid(2, rewrites.isEmpty() ? List.of(settings) : List.of(settings, Listing.of("Rewrites", rewrites)));
    }
}
