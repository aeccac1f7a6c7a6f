package parallax.cca.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import parallax.BadInputException;
import parallax.cca.cli.internal.arguments.EngineArguments;
import parallax.cca.cli.internal.arguments.Flag;
import parallax.cca.cli.internal.output.PosteriorOutputs;
import parallax.cca.cli.internal.output.TerminalText;
import parallax.cca.cli.internal.source.ModelSource;
import parallax.cca.io.ResultFolder;
import parallax.data.Data;
import parallax.inference.Engine;
import parallax.io.PosteriorFile;
import parallax.model.Model;
import parallax.model.Site;
import parallax.posterior.Posterior;
import parallax.posterior.StanCsv;
import parallax.posterior.Summary;
import parallax.report.posterior.PosteriorReport;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** {@code parallax run MODEL.java DATA --out DIR}: fits any model. */
final class RunCommand implements Command {
    private static final Flag OUT = new Flag("--out", "DIR", "The directory for the results.");
    private static final int MAX_PRINTED_ROWS = 40;

    static CommandSpec specification() {
        CommandSpec command = Main.described(
                CommandSpec.wrapWithoutInspection(new RunCommand()),
                "run",
                "Fit the model in a source file, and write its summary, draws and report.");
        command.usageMessage().customSynopsis("parallax run MODEL.java DATA --out DIR [OPTIONS]");
        Main.addPositional(command, "MODEL.java", "A class with the method: static Model model(Data data).");
        Main.addPositional(command, "DATA", "A text table with a header, or a .json file in Stan's format.");
        OUT.declareRequired(command);
        EngineArguments.declare(command);
        LooResult.declare(command, "if the model has operations of your own; otherwise compare computes it");
        DataArguments.declare(command);
        return command;
    }

    @Override
    public void run(ParseResult arguments, Console console) throws IOException {
        console.showJavaRemedies();
        Path source = Path.of(arguments.matchedPositionalValue(0, ""));
        Path dataFile = Path.of(arguments.matchedPositionalValue(1, ""));
        String name = ModelSource.getName(source);
        Engine engine = EngineArguments.createEngine(arguments);
        Path directory = OUT.path(arguments);
        ResultFolder.check(directory, List.of());
        ResultFolder.checkInputs(directory, List.of(source, dataFile));

        Function<Data, Model> modelFunction = ModelSource.compile(source).toModelFunction();
        Model model = modelFunction.apply(DataArguments.read(dataFile, arguments, console));
        warnOfEmptySites(model, console);
        long start = System.nanoTime();
        Posterior posterior = console.withProgress(name, progress -> engine.fit(model, progress));
        double seconds = (System.nanoTime() - start) / 1e9;

        Summary summary = posterior.summary();
        String engineName = EngineArguments.getName(arguments);
        Map<String, Object> figures = new LinkedHashMap<>();
        figures.put("model", name);
        figures.put("engine", engineName);
        figures.putAll(PosteriorOutputs.summarizeRun(posterior));
        figures.put(
                "warnings",
                posterior.warnings().stream().map(console::translateOptions).toList());
        figures.put("fit_seconds", seconds);
        // compare cannot load such a posterior, since it has no source.
        boolean hasUserCode = PosteriorFile.needsSource(posterior);
        Results.commit(
                directory,
                console,
                results -> StanCsv.writeCompact(posterior, results.stageDirectory(ResultFolder.DRAWS)),
                results -> PosteriorReport.of(name, posterior).write(results.stage(Results.REPORT)),
                results -> savePosterior(posterior, results, console),
                results -> LooResult.addTo(
                        results, posterior, hasUserCode ? LooResult.getBudget(posterior) : 0, arguments, console),
                results -> {
                    results.addTables(Map.of("summary", PosteriorOutputs.toTable(summary)));
                    results.addSummary(figures);
                });

        console.out()
                .printf(
                        Locale.ROOT,
                        "%s: %d draws by %s in %.2f s%n",
                        TerminalText.sanitize(name),
                        posterior.drawCount(),
                        engineName,
                        seconds);
        printRows(summary.rows(), console);
        Results.printLocation(directory, console);
        summary.log().stream().skip(posterior.warnings().size()).forEach(console::note);
        posterior.warnings().forEach(console::warning);
    }

    /** NaN means missing, so a transform such as the log of negative data would otherwise leave the prior without a sign. */
    private static void warnOfEmptySites(Model model, Console console) {
        model.trace().sites(Site.Observed.class).stream()
                .filter(site -> site.present().isAll(0))
                .forEach(site -> console.warning("Every value of the observed site \"" + site.name()
                        + "\" is NaN or masked, so the fit learns nothing from it."));
    }

    /** A posterior that is too large for its file must not cost the other results. */
    private static void savePosterior(Posterior posterior, ResultFolder results, Console console) throws IOException {
        try {
            PosteriorFile.save(posterior, results.stage(PosteriorFile.NAME));
        } catch (BadInputException tooLarge) {
            results.unstage(PosteriorFile.NAME);
            console.warning(PosteriorFile.NAME + " is not written. " + tooLarge.getMessage());
        }
    }

    private static void printRows(List<Summary.Row> rows, Console console) {
        int count = Math.min(rows.size(), MAX_PRINTED_ROWS);
        console.printLines(new Summary(rows.subList(0, count), List.of()).toString());
        if (count < rows.size()) {
            console.out().println("... and " + (rows.size() - count) + " more rows in summary.csv");
        }
    }
}
