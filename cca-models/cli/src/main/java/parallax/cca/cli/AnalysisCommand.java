package parallax.cca.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import parallax.BadInputException;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Method;
import parallax.cca.SampleTable;
import parallax.cca.Views;
import parallax.cca.analysis.Analysis;
import parallax.cca.analysis.Bootstrap;
import parallax.cca.analysis.Intervals;
import parallax.cca.bayesian.Gfa;
import parallax.cca.bayesian.Variant;
import parallax.cca.cli.internal.arguments.FeatureArguments;
import parallax.cca.cli.internal.arguments.Flag;
import parallax.cca.cli.internal.arguments.OptionFlags;
import parallax.cca.cli.internal.arguments.OutcomeArguments;
import parallax.cca.cli.internal.source.ModelSource;
import parallax.cca.io.Estimators;
import parallax.cca.io.ResultFolder;
import parallax.cca.io.TableFormat;
import picocli.CommandLine.DuplicateOptionAnnotationsException;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** What {@code fit}, {@code tune} and {@code test} share: METHOD VIEW... --out DIR, for any estimator. */
abstract class AnalysisCommand implements Command {
    private static final Flag OUT = new Flag("--out", "DIR", "The directory for the results.");
    private static final Flag BOOTSTRAP =
            new Flag("--bootstrap", "N", "Add intervals and selection stability from so many resamples.");
    private static final Flag LEVEL = new Flag("--level", "P", "The level of those intervals. Default: 0.95.");

    private final Estimator<?> defaults;

    /** What the command line asks for, once it is read and checked. */
    record Request(
            Estimator<?> estimator,
            Views views,
            TableFormat format,
            Optional<SampleTable> groups,
            ParseResult arguments) {}

    AnalysisCommand(Estimator<?> defaults) {
        this.defaults = defaults;
    }

    /** Adds the flags that only this command has. */
    abstract void declare(CommandSpec command);

    abstract Analysis analyse(Request request, Console console);

    /** Whether the command can do without the rows in memory. */
    boolean canStream() {
        return false;
    }

    /** Returns a command with its methods; for a quick start, only the one named in the arguments if there is one. */
    static CommandSpec group(
            String name, String description, List<String> arguments, Function<Estimator<?>, AnalysisCommand> command) {
        CommandSpec group = Main.group(name, description);
        group.usageMessage()
                .synopsisSubcommandLabel("METHOD")
                .commandListHeading("Methods:%n")
                .footer("METHOD may also be a model of your own, as FILE.java. See parallax new --help.");
        String methodName = arguments.size() > 1 ? arguments.get(1) : "";
        if (ModelSource.isSourceFile(methodName)) {
            return group.addSubcommand(methodName, specifyVariant(name, methodName, command));
        }
        List<Estimator<?>> all = arguments.contains(name) ? Estimators.all() : List.of();
        List<Estimator<?>> named = all.stream()
                .filter(estimator -> estimator.method().name().equals(methodName))
                .toList();
        for (Estimator<?> estimator : named.isEmpty() ? all : named) {
            group.addSubcommand(
                    estimator.method().name(),
                    command.apply(estimator)
                            .specification(name, estimator.method().name()));
        }
        return group;
    }

    private static CommandSpec specifyVariant(
            String verb, String file, Function<Estimator<?>, AnalysisCommand> command) {
        Estimator<?> variant = ModelSource.compile(Path.of(file)).toEstimator();
        try {
            return command.apply(variant).specification(verb, file);
        } catch (DuplicateOptionAnnotationsException e) {
            String flag = String.valueOf(e.getMessage()).replaceFirst("(?s)[^']*'([^']*)'.*", "$1");
            throw new BadInputException(
                    file + " declares an option whose flag " + flag + " is already one of parallax " + verb
                            + ". Rename the option.",
                    e);
        }
    }

    static Analysis fit(Estimator<?> estimator, Views views, Console console) {
        return console.withProgress(estimator.method().name(), progress -> Analysis.fit(estimator, views, progress));
    }

    @Override
    public final void run(ParseResult arguments, Console console) throws IOException {
        if (defaults instanceof Variant) {
            console.showJavaRemedies();
        }
        Estimator<?> estimator = OptionFlags.apply(defaults, arguments);
        Optional<Bootstrap> bootstrap = bootstrap(arguments);
        ViewArguments files = new ViewArguments(arguments, console);
        Path directory = OUT.path(arguments);
        ResultFolder.check(directory, List.of());
        ResultFolder.checkInputs(directory, files.getInputPaths());
        ResultFolder.checkInputs(directory, FeatureArguments.getInputPaths(arguments));
        if (canStream() && new Streaming(estimator, files, arguments, console).fitInto(directory)) {
            return;
        }
        Views annotated = SampleArgument.attachAnnotations(
                files.read(List.of(), console), Optional.empty(), arguments, files.format());
        Views guided = SampleArgument.attachOutcome(annotated, arguments, files.format(), console);
        Views views = ConfoundArguments.forTraining(guided, arguments, files.format(), console);
        ResultFolder.check(directory, views.names());
        PosteriorArguments.checkExport(views, arguments);
        if (estimator.method().takesMissing()) {
            views.absences().forEach(console::note);
        }
        Optional<SampleTable> labels = SampleArgument.LABELS
                .readLabels(arguments, files.format(), views, console)
                .or(() -> views.findAnnotation(Views.Annotation.OUTCOME));
        Optional<SampleTable> groups = SampleArgument.GROUPS.readGroups(arguments, files.format(), views);
        FeatureArguments features = FeatureArguments.read(arguments, files.format(), views);
        Analysis analysis = analyse(
                new Request(
                        estimator, groups.map(views::withFoldGroups).orElse(views), files.format(), groups, arguments),
                console);
        if (bootstrap.isPresent()) {
            Estimator<?> chosen =
                    analysis.tuning().isPresent() ? analysis.tuning().get().estimator() : estimator;
            Bootstrap resampling = groups.map(bootstrap.get()::groups).orElse(bootstrap.get());
            FittedModel fit = analysis.fit();
            Intervals intervals =
                    console.withProgress("bootstrap", progress -> resampling.run(chosen, fit, views, progress));
            analysis = analysis.with(intervals);
        }
        Analysis labelled = features.addTo(labels.map(analysis::withLabels).orElse(analysis));
        Results.write(
                labelled,
                outputs -> PosteriorArguments.listResults(estimator, labelled, outputs, arguments, console),
                directory,
                console);
    }

    private static Optional<Bootstrap> bootstrap(ParseResult arguments) {
        Optional<Bootstrap> bootstrap = BOOTSTRAP.count(arguments).map(Bootstrap.defaults()::resamples);
        Optional<Double> level = LEVEL.parse(arguments, "a number", Double::valueOf);
        if (level.isPresent() && bootstrap.isEmpty()) {
            throw new BadInputException(LEVEL.name() + " needs " + BOOTSTRAP.name() + ".");
        }
        return bootstrap.map(plain -> level.map(plain::level).orElse(plain));
    }

    /** {@code methodArgument} is the name of a built-in method, or the path of a source file. */
    private CommandSpec specification(String verb, String methodArgument) {
        Method method = defaults.method();
        CommandSpec command =
                Main.described(CommandSpec.wrapWithoutInspection(this), methodArgument, method.description());
        command.usageMessage()
                .customSynopsis(
                        "parallax " + verb + " " + methodArgument.replace("%", "%%") + " VIEW... --out DIR [OPTIONS]");
        OUT.declareRequired(command);
        declare(command);
        OptionFlags.declare(defaults, command);
        PosteriorArguments.declare(defaults, command);
        OutcomeArguments.declare(command);
        ConfoundArguments.declare(command);
        SampleArgument.SAMPLE_GROUPS.declare(command);
        if (defaults instanceof Gfa || defaults instanceof Variant) {
            SampleArgument.COORDINATES.declare(command);
        }
        SampleArgument.LABELS.declare(command);
        FeatureArguments.declare(command);
        BOOTSTRAP.declare(command);
        LEVEL.declare(command);
        SampleArgument.GROUPS.declare(command);
        ViewArguments.declare(command, true);
        return command;
    }
}
