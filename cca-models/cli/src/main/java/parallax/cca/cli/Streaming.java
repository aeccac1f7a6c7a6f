package parallax.cca.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Options;
import parallax.cca.Outputs;
import parallax.cca.StreamedFit;
import parallax.cca.ViewLayout;
import parallax.cca.Views;
import parallax.cca.analysis.Analysis;
import parallax.cca.cli.internal.arguments.FeatureArguments;
import parallax.cca.cli.internal.arguments.OutcomeArguments;
import parallax.cca.io.ResultFolder;
import parallax.cca.io.ViewFiles;
import parallax.cca.report.AnalysisReport;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** {@code parallax fit} on files that are too large for the heap: one pass for the fit, and one for the scores. */
final class Streaming {
    /** Stands for the number of factors where the fit chooses it. */
    private static final int TYPICAL_FACTOR_COUNT = 15;

    private static final String FLAG = "--stream";
    private static final List<String> NEED_THE_ROWS = List.of(
            "--confounds",
            "--confound-columns",
            "--categorical",
            "--numeric",
            OutcomeArguments.FILE.name(),
            OutcomeArguments.COLUMN.name(),
            SampleArgument.SAMPLE_GROUPS.file().name(),
            SampleArgument.SAMPLE_GROUPS.columns().name(),
            SampleArgument.COORDINATES.file().name(),
            SampleArgument.COORDINATES.columns().name(),
            "--labels",
            "--label-columns",
            FeatureArguments.DISPLAY_NAMES.name(),
            FeatureArguments.GENE_SETS.name(),
            FeatureArguments.MIN_SET_SIZE.name(),
            "--bootstrap",
            HeldOutCheck.FLAG,
            LooResult.FLAG,
            PosteriorArguments.EXPORT_DRAWS,
            PosteriorArguments.EXPORT_MOFA,
            PosteriorArguments.EXPORT_MOFA_WITHOUT_DATA,
            "--groups",
            "--group-columns");

    /** In numbers of 8 bytes. */
    private static final int ID_SIZE = 16;

    /** A fit in memory and its results may hold this many copies of the values and of the scores. */
    private static final int COPIES = 4;

    /** No fit takes this many times the size of its text in memory. */
    private static final int MAX_GROWTH = 64;

    private static final int MAX_COMPRESSION = 16;

    private final Estimator<?> estimator;
    private final ViewArguments files;
    private final ParseResult arguments;
    private final Console console;

    Streaming(Estimator<?> estimator, ViewArguments files, ParseResult arguments, Console console) {
        this.estimator = estimator;
        this.files = files;
        this.arguments = arguments;
        this.console = console;
    }

    static void declare(CommandSpec command) {
        command.addOption(OptionSpec.builder(FLAG)
                .negatable(true)
                .type(boolean.class)
                .description(
                        "Read the files in passes, and never hold them. Default: if they are too large for the memory.")
                .build());
    }

    /** Fits and writes the results if the files call for streaming, and returns whether it did. */
    boolean fitInto(Path directory) throws IOException {
        Boolean requested = arguments.matchedOptionValue(FLAG, null);
        if (requested != null) {
            if (requested) {
                ViewFiles views = open();
                write(fit(views, directory), views, directory);
            }
            return requested;
        }
        Optional<ViewFiles> large = openIfLarge();
        if (large.isEmpty()) {
            return false;
        }
        ViewFiles views = large.get();
        StreamedFit<?> fit;
        try {
            console.note("The files have about " + views.estimatedRows() + " rows. A fit in memory needs up to "
                    + ((long) bytes(views, COPIES) >> 20) + " MB, and Java has " + (heap() >> 20)
                    + " MB, so they are streamed.");
            fit = fit(views, directory);
        } catch (BadInputException exception) {
            if (bytes(views, 1) > heap()) {
                throw exception;
            }
            // What streaming refuses, such as missing values or ids in another order, is no fault in files that can be
            // held.
            console.note("They are read into memory after all. " + exception.getMessage());
            return false;
        }
        write(fit, views, directory);
        return true;
    }

    private Optional<ViewFiles> openIfLarge() {
        long text = files.paths().stream()
                .mapToLong(path -> path.toFile().length() * (path.toString().endsWith(".gz") ? MAX_COMPRESSION : 1))
                .sum();
        if (text < heap() / MAX_GROWTH) {
            return Optional.empty();
        }
        try {
            // A covariance is no smaller than rows that are fewer than the features.
            return Optional.of(open())
                    .filter(views -> bytes(views, COPIES) > heap())
                    .filter(views ->
                            views.estimatedRows() > ViewLayout.totalWidth(views.layouts()) || bytes(views, 1) > heap());
        } catch (BadInputException notRowByRow) {
            return Optional.empty(); // The reader of whole files takes them, or says why it does not.
        }
    }

    private ViewFiles open() {
        List<String> names = files.names();
        return ViewFiles.of(IntStream.range(0, names.size())
                .mapToObj(i -> new ViewFiles.Source(names.get(i), files.paths().get(i), files.formatOf(names.get(i))))
                .toList());
    }

    private double bytes(ViewFiles views, int copies) {
        double scores = (copies - 1.0)
                * (views.layouts().size() + 1)
                * estimator.options().find(Options.LATENT_DIMENSIONS).orElse(TYPICAL_FACTOR_COUNT);
        double row = (double) copies * ViewLayout.totalWidth(views.layouts())
                + scores
                + ID_SIZE * views.layouts().size();
        return Double.BYTES * row * (double) views.estimatedRows();
    }

    private static long heap() {
        return Runtime.getRuntime().maxMemory();
    }

    private StreamedFit<?> fit(ViewFiles views, Path directory) {
        for (String flag : NEED_THE_ROWS) {
            if (arguments.hasMatchedOption(flag)
                    && !Boolean.FALSE.equals(arguments.<Object>matchedOptionValue(flag, null))) {
                throw new BadInputException(
                        flag + " needs all the rows in memory, and the files are streamed. Leave it out,"
                                + " fit a sample of the rows, or give Java more memory, as in JAVA_OPTS=-Xmx16g.");
            }
        }
        ResultFolder.check(directory, files.names());
        IntStream.range(0, files.names().size())
                .forEach(i ->
                        console.nameFile(files.names().get(i), files.paths().get(i)));
        views.notes().forEach(console::note);
        return console.withProgress(estimator.method().name(), progress -> estimator.fit(views, progress));
    }

    private void write(StreamedFit<?> fit, ViewFiles views, Path directory) throws IOException {
        FittedModel model = fit.model();
        Outputs outputs = Results.translateWarnings(Analysis.summarize(fit), model.warnings(), console);
        Results.commit(directory, console, results -> {
            results.add(model, outputs);
            Views sample = console.withProgress("scores", progress -> {
                try {
                    return results.addScores(model, views, progress);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            Outputs.Builder shown = outputs.toBuilder();
            model.transform(sample).tables().forEach(shown::table);
            AnalysisReport.of(Analysis.of(model, sample), shown.build()).write(results.stage(Results.REPORT));
        });
        Results.print(outputs, model.warnings(), directory, console);
    }
}
