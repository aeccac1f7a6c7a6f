package parallax.cca.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.cca.FittedModel;
import parallax.cca.LatentModel;
import parallax.cca.Prediction;
import parallax.cca.Table;
import parallax.cca.Views;
import parallax.cca.bayesian.ArdFit;
import parallax.cca.cli.internal.arguments.Flag;
import parallax.cca.cli.internal.arguments.OutcomeArguments;
import parallax.cca.cli.internal.source.ModelSource;
import parallax.cca.io.ModelFile;
import parallax.cca.io.ResultFolder;
import parallax.cca.io.TableFormat;
import parallax.cca.io.TableWriter;
import parallax.numerics.internal.io.JsonWriter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** The commands that apply a saved model: each takes DIR VIEW... */
enum ModelCommand implements Command {
    TRANSFORM("Write the scores of new samples.", "--out FILE") {
        @Override
        void apply(Use use, Console console) throws IOException {
            Path file = use.output(OUT_FILE);
            TableWriter.write(use.model.transform(use.views).toTable(), file);
            use.warn(use.views.names(), console);
            console.out().println("The scores of " + use.views.samples() + " samples are in " + file);
        }
    },
    PREDICT("Predict one view from the others, in its units, or the outcome.", "--target NAME --out FILE") {
        @Override
        void apply(Use use, Console console) throws IOException {
            String given = TARGET.find(use.arguments).orElseThrow();
            boolean isOutcome = use.model.outcome().equals(Optional.of(given));
            String target = isOutcome || use.model.viewNames().contains(given) ? given : ResultFolder.toFileName(given);
            if (!isOutcome && !use.model.viewNames().contains(target)) {
                throw new BadInputException(TARGET.name() + " names \"" + target + "\", but the views are "
                        + String.join(", ", use.model.viewNames())
                        + use.model
                                .outcome()
                                .map(outcome -> ", and the outcome is " + outcome)
                                .orElse("") + ".");
            }
            Path file = use.output(OUT_FILE);
            Map<Flag, Path> files = use.listOutputs(OUT_FILE, SD_FILE, LOWER_FILE, UPPER_FILE);
            Optional<Double> level = parseLevel(use.arguments);
            Map<Flag, Table> tables = new HashMap<>();
            if (files.containsKey(LOWER_FILE) || files.containsKey(UPPER_FILE)) {
                Prediction.Interval interval =
                        use.model.predictInterval(use.views, target, level.orElse(DEFAULT_LEVEL));
                tables.putAll(Map.of(LOWER_FILE, interval.lower(), UPPER_FILE, interval.upper()));
            } else if (level.isPresent()) {
                throw new BadInputException(
                        LEVEL.name() + " needs " + LOWER_FILE.name() + " or " + UPPER_FILE.name() + ".");
            }
            Prediction prediction = use.model.predict(use.views, target);
            use.noteUnits(target, console);
            tables.putAll(Map.of(OUT_FILE, prediction.mean(), SD_FILE, prediction.sd()));
            for (Map.Entry<Flag, Path> output : files.entrySet()) {
                Table table = Objects.requireNonNull(tables.get(output.getKey()));
                if (isOutcome
                        && !use.model.classes().isEmpty()
                        && output.getKey().equals(OUT_FILE)) {
                    TableWriter.write(table, "predicted_" + target, prediction.findMostProbable(), file);
                } else {
                    TableWriter.write(table, output.getValue());
                }
            }
            use.warn(
                    Stream.concat(use.views.names().stream(), Stream.of(target)).toList(), console);
            console.out().println("The predictions for " + use.views.samples() + " samples are in " + file);
        }
    },
    IMPUTE("Fill the missing values of every view, absent ones too.", "--out DIR2") {
        @Override
        void apply(Use use, Console console) throws IOException {
            writeFilledViews(use, Map.of(), console);
            use.views.absences().forEach(console::note);
        }
    },
    INTERPOLATE(
            "Give the smooth factors and every view at new coordinates, with or without data.",
            "--coordinates FILE --out DIR2") {
        @Override
        void apply(Use use, Console console) throws IOException {
            if (!(use.model instanceof ArdFit fit) || fit.coordinateNames().isEmpty()) {
                throw new BadInputException("The model has no smooth factors. Fit gfa with `coordinates`.");
            }
            Prediction scores = fit.interpolate(use.views);
            writeFilledViews(use, Map.of("factors/mean", scores.mean(), "factors/sd", scores.sd()), console);
        }
    },
    SCORE("Print, as JSON, how well the model fits new samples.", "") {
        @Override
        void apply(Use use, Console console) {
            Map<String, Object> figures = new LinkedHashMap<>();
            figures.put("samples", use.views.samples());
            figures.put(
                    "correlations",
                    Arrays.stream(use.model.score(use.views)).boxed().toList());
            if (use.model instanceof LatentModel generative) {
                figures.put("log_likelihood", generative.logLikelihood(use.views));
            }
            SampleArgument.measureAccuracy(use.model, use.views, use.arguments, use.format)
                    .ifPresent(accuracy -> {
                        figures.putAll(accuracy.toFigures());
                        accuracy.confusion().ifPresent(table -> figures.put("confusion", toNestedMap(table)));
                    });
            use.warn(use.views.names(), console);
            console.out().print(JsonWriter.toText(figures));
        }
    };

    private static final Flag OUT_FILE = new Flag("--out", "FILE", "The table to write.");
    private static final Flag OUT_DIRECTORY =
            new Flag("--out", "DIR2", "The directory for the views, and under sd/ their standard deviations.");
    private static final Flag TARGET =
            new Flag("--target", "NAME", "The view to predict, or the column of the outcome.");
    private static final Flag SD_FILE = new Flag("--sd", "FILE", "Also write each prediction's standard deviation.");

    private static final Flag LOWER_FILE =
            new Flag("--lower", "FILE", "Also write the lower end of each predictive interval.");
    private static final Flag UPPER_FILE = new Flag("--upper", "FILE", "Also write the upper end.");
    private static final double DEFAULT_LEVEL = 0.9;
    private static final Flag LEVEL =
            new Flag("--level", "P", "The level of those intervals. Default: " + DEFAULT_LEVEL + ".");
    private static final Flag IMPUTE_LEVEL =
            new Flag(LEVEL.name(), "P", "Also write intervals of this level, such as 0.9, under lower/ and upper/.");
    private static final Flag SOURCE = new Flag(
            "--source", "FILE.java", "The variant that was fitted, if it has operations of its own. Its code is run.");

    private final String description;
    private final String synopsis;

    /** A model and the data for it, with the files that they came from. */
    record Use(FittedModel model, Views views, List<Path> inputs, TableFormat format, ParseResult arguments) {
        Path output(Flag flag) {
            Path file = flag.path(arguments);
            try {
                for (Path input : inputs) {
                    if (Files.isRegularFile(file) && Files.isSameFile(file, input)) {
                        throw new BadInputException(
                                flag.name() + " names " + file + ", which is an input. Choose another file.");
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return file;
        }

        /** Returns the file of each flag that is given. */
        Map<Flag, Path> listOutputs(Flag... flags) {
            Map<Flag, Path> files = new LinkedHashMap<>();
            Map<Path, Flag> owners = new HashMap<>();
            for (Flag flag : flags) {
                if (flag.find(arguments).isPresent()) {
                    Path file = output(flag);
                    Flag other = owners.put(file.toAbsolutePath().normalize(), flag);
                    if (other != null) {
                        throw new BadInputException(other.name() + " and " + flag.name() + " name the same file.");
                    }
                    files.put(flag, file);
                }
            }
            return files;
        }

        void noteUnits(String view, Console console) {
            if (model.scaling(view).isLogRatio()) {
                console.note("View \"" + view
                        + "\" is written as centred log-ratios, since the model does not know a sample's total.");
            }
        }

        void warn(List<String> used, Console console) {
            views.absences().forEach(console::note);
            model.warningsFor(views, used).forEach(console::warning);
        }
    }

    ModelCommand(String description, String synopsis) {
        this.description = description;
        this.synopsis = synopsis;
    }

    abstract void apply(Use use, Console console) throws IOException;

    /** Writes every view with its missing values filled, and some other tables. */
    private static void writeFilledViews(Use use, Map<String, Table> others, Console console) throws IOException {
        Path directory = OUT_DIRECTORY.path(use.arguments);
        List<String> views = use.model.viewNames();
        ResultFolder.check(directory, views);
        if (Files.exists(directory.resolve(ModelFile.NAME))) {
            throw new BadInputException(
                    directory + " holds a fit. Give " + OUT_DIRECTORY.name() + " a directory of its own.");
        }
        ResultFolder.checkInputs(directory, use.inputs);
        Map<String, Table> tables = new LinkedHashMap<>(others);
        for (String view : views) {
            Prediction filled = use.model.impute(use.views, view);
            use.noteUnits(view, console);
            tables.put(view, filled.mean());
            tables.put("sd/" + view, filled.sd());
            parseLevel(use.arguments)
                    .map(level -> use.model.imputeInterval(use.views, view, level))
                    .ifPresent(interval -> {
                        tables.put("lower/" + view, interval.lower());
                        tables.put("upper/" + view, interval.upper());
                    });
            if (Arrays.stream(filled.mean().toMatrix().data).anyMatch(Double::isNaN)) {
                console.warning(
                        "View \"" + view + "\" keeps the missing values of the features that the model does not use.");
            }
        }
        Results.commit(directory, console, results -> results.addTables(tables));
        use.model.warningsFor(use.views, views).forEach(console::warning);
        console.out().println("The views of " + use.views.samples() + " samples are in " + directory);
    }

    private static Optional<Double> parseLevel(ParseResult arguments) {
        return LEVEL.parse(arguments, "a number", Double::valueOf);
    }

    /** Returns a table of counts by row label, and then by column label. */
    private static Map<String, Map<String, Long>> toNestedMap(Table counts) {
        Map<String, Map<String, Long>> rows = new LinkedHashMap<>();
        for (String label : counts.rowLabels()) {
            double[] cells = counts.row(label);
            Map<String, Long> row = new LinkedHashMap<>();
            counts.columnLabels().forEach(column -> row.put(column, (long) cells[row.size()]));
            rows.put(label, row);
        }
        return rows;
    }

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    CommandSpec specification() {
        CommandSpec command = Main.described(CommandSpec.wrapWithoutInspection(this), word(), description);
        command.usageMessage()
                .customSynopsis(
                        ("parallax " + word() + (this == INTERPOLATE ? " DIR [VIEW...] " : " DIR VIEW... ") + synopsis)
                                        .strip()
                                + " [OPTIONS]");
        Main.addPositional(command, "DIR", "The directory of a fit, or its " + ModelFile.NAME + ".");
        boolean writesDirectory = this == IMPUTE || this == INTERPOLATE;
        if (this != SCORE) {
            (writesDirectory ? OUT_DIRECTORY : OUT_FILE).declareRequired(command);
        }
        if (this == PREDICT) {
            TARGET.declareRequired(command);
            Stream.of(SD_FILE, LOWER_FILE, UPPER_FILE, LEVEL).forEach(flag -> flag.declare(command));
        } else if (writesDirectory) {
            IMPUTE_LEVEL.declare(command);
        } else if (this == SCORE) {
            OutcomeArguments.declare(command);
        }
        SOURCE.declare(command);
        ConfoundArguments.declare(command);
        SampleArgument.SAMPLE_GROUPS.declare(command);
        SampleArgument.COORDINATES.declare(command);
        ViewArguments.declare(command, this != INTERPOLATE);
        return command;
    }

    @Override
    public void run(ParseResult arguments, Console console) throws IOException {
        ViewArguments files = new ViewArguments(arguments, console);
        Path saved = Path.of(arguments.matchedPositionalValue(0, ""));
        Optional<Path> source = SOURCE.find(arguments).map(Path::of);
        FittedModel model = source.map(
                        file -> ModelFile.load(saved, ModelSource.compile(file).toEstimator()))
                .orElseGet(() -> ModelFile.load(saved));
        if (this == INTERPOLATE
                && SampleArgument.COORDINATES.file().find(arguments).isEmpty()) {
            throw new BadInputException(
                    "parallax interpolate needs the samples' time or position. Give them as `coordinates`.");
        }
        Views given = files.paths().isEmpty()
                ? model.createEmptyViews(SampleArgument.COORDINATES.readIds(arguments, files.format()))
                : files.read(model.viewNames(), console);
        Views views = SampleArgument.attachAnnotations(given, Optional.of(model), arguments, files.format());
        for (String view : views.names()) {
            if (!model.viewNames().contains(view)) {
                throw new BadInputException("The model has no view \"" + view + "\", only "
                        + String.join(", ", model.viewNames()) + ". Say which it is with NAME=PATH.");
            }
        }
        List<Path> inputs = new ArrayList<>(files.getInputPaths());
        inputs.add(Files.isDirectory(saved) ? saved.resolve(ModelFile.NAME) : saved);
        source.ifPresent(inputs::add);
        apply(
                new Use(
                        model,
                        ConfoundArguments.forModel(views, model, arguments, files.format(), console),
                        inputs,
                        files.format(),
                        arguments),
                console);
    }
}
