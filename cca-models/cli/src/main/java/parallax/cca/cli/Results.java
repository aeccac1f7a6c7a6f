package parallax.cca.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import parallax.cca.Outputs;
import parallax.cca.analysis.Analysis;
import parallax.cca.cli.internal.output.SummaryText;
import parallax.cca.io.ResultFolder;
import parallax.cca.report.AnalysisReport;
import parallax.numerics.internal.Parallel;

/** Writes results into a directory, all or nothing, and says what they are. */
final class Results {
    static final String REPORT = "report.html";

    /** Stages the files. */
    interface Content {
        void addTo(ResultFolder results) throws IOException;
    }

    private Results() {}

    /** Writes an analysis with its report, and prints its summary and its warnings. */
    static void write(Analysis analysis, Path directory, Console console) throws IOException {
        write(analysis, outputs -> List.of(), directory, console);
    }

    /** Does the same, with further files. */
    static void write(Analysis analysis, Function<Outputs, List<Content>> further, Path directory, Console console)
            throws IOException {
        Outputs outputs = translateWarnings(analysis.outputs(), analysis.warnings(), console);
        List<Content> parts = new ArrayList<>(List.of(
                results -> results.add(analysis, outputs),
                results -> AnalysisReport.of(analysis, outputs).write(results.stage(REPORT))));
        parts.addAll(further.apply(outputs));
        commit(directory, console, parts.toArray(Content[]::new));
        print(outputs, analysis.warnings(), directory, console);
    }

    /** Returns the outputs with their warnings as the command prints them. */
    static Outputs translateWarnings(Outputs outputs, List<String> warnings, Console console) {
        return outputs.with(
                "warnings", warnings.stream().map(console::translateOptions).toList());
    }

    static void print(Outputs outputs, List<String> warnings, Path directory, Console console) {
        console.out().print(SummaryText.of(outputs.summary()));
        printLocation(directory, console);
        warnings.forEach(console::warning);
    }

    static void printLocation(Path directory, Console console) {
        console.out().println("Results are in " + directory + ". Open " + directory.resolve(REPORT) + " in a browser.");
    }

    /** Stages the parts side by side. */
    static void commit(Path directory, Console console, Content... parts) throws IOException {
        try (ResultFolder results = ResultFolder.open(directory)) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> discard(results, console)));
            Parallel.forEach(parts.length, i -> {
                try {
                    parts[i].addTo(results);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            results.commit()
                    .ifPresent(backupDirectory ->
                            console.warning("Results of an earlier run were moved to " + backupDirectory + "."));
        }
    }

    private static void discard(ResultFolder results, Console console) {
        try {
            results.close();
        } catch (IOException e) {
            console.warning("Unfinished files could not be removed: " + e);
        }
    }
}
