package parallax.cca.cli;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import parallax.BadInputException;
import parallax.cca.FittedModel;
import parallax.cca.SampleTable;
import parallax.cca.Views;
import parallax.cca.analysis.Accuracy;
import parallax.cca.cli.internal.arguments.Flag;
import parallax.cca.cli.internal.arguments.OutcomeArguments;
import parallax.cca.io.SampleTableReader;
import parallax.cca.io.TableFormat;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** A table about the samples, given as one flag for its file and one that picks columns. */
record SampleArgument(Flag file, Flag columns) {
    static final Flag EXACT_LEVELS = new Flag(
            "--exact-levels",
            "A,B",
            "Columns of categories in which levels such as Aa and aa, alike but for case, accents or spacing, are distinct.");
    static final SampleArgument LABELS =
            of("--labels", "--label-columns", "A table, by id, whose columns colour the plots.");
    static final SampleArgument GROUPS = of(
            "--groups",
            "--group-columns",
            "A table, by id, of samples to keep together in folds and resamples, such as families.");
    static final SampleArgument BLOCKS =
            of("--blocks", "--block-columns", "A table, by id, of blocks to permute within, such as sites.");

    static final SampleArgument SAMPLE_GROUPS = new SampleArgument(
            new Flag(
                    "--sample-groups",
                    "FILE",
                    "A table, by id, of each sample's group, such as its study. The groups' means are removed, and gfa gives each its own noise and factor activity."),
            new Flag("--sample-group-column", "COLUMN", "The column to take from --sample-groups, if it has several."));
    static final SampleArgument COORDINATES = of(
            "--coordinates",
            "--coordinate-columns",
            "A table, by id, of each sample's time or position, along which the factors of gfa may be smooth.");

    private static SampleArgument of(String file, String columns, String help) {
        return new SampleArgument(
                new Flag(file, "FILE", help),
                new Flag(columns, "A,B", "The columns to take from " + file + ". Default: all."));
    }

    /** Does some work with a file's content, and puts the file in front of any error message. */
    static <T> T naming(Path path, Supplier<T> work) {
        try {
            return work.get();
        } catch (BadInputException e) {
            throw new BadInputException(path + ": " + e.getMessage(), e);
        }
    }

    void declare(CommandSpec command) {
        file.declare(command);
        columns.declareRepeatable(command);
    }

    /** Reads a table of labels. An ambiguous label changes no result, so it is a warning. */
    Optional<SampleTable> readLabels(ParseResult arguments, TableFormat format, Views views, Console console) {
        Optional<SampleTable> labels = read(arguments, format, SampleTableReader::lenient, views, console::note);
        labels.ifPresent(table ->
                table.ambiguities().forEach(message -> console.warning(file.path(arguments) + ": " + message)));
        return labels;
    }

    /** Reads a table of groups, in which a number is only a name. */
    Optional<SampleTable> readGroups(ParseResult arguments, TableFormat format, Views views) {
        return read(arguments, format, reader -> reader.categorical(name -> true), views, note -> {})
                .map(table -> requireUnambiguous(file.path(arguments), table));
    }

    /** Returns the views with any sample groups and coordinates that are given. Those of a {@code model} are found by their names in training. */
    static Views attachAnnotations(
            Views views, Optional<FittedModel> model, ParseResult arguments, TableFormat format) {
        List<String> groupColumn =
                model
                        .flatMap(fit ->
                                fit.scaling(fit.viewNames().get(0)).confounds().findGroupColumn())
                        .stream()
                        .toList();
        Views grouped = SAMPLE_GROUPS.attach(
                views,
                Views::withSampleGroups,
                reader -> reader.categorical(name -> true),
                groupColumn,
                arguments,
                format);
        return COORDINATES.attach(
                grouped,
                Views::withCoordinates,
                reader -> reader.numeric(name -> true),
                model.map(FittedModel::coordinateNames).orElse(List.of()),
                arguments,
                format);
    }

    /** Returns the ids in this table. */
    List<String> readIds(ParseResult arguments, TableFormat format) {
        Path path = file.path(arguments);
        return createReader(file, path, arguments, format).lenient().read(path).ids();
    }

    /** Returns the views with the outcome that is to guide a fit, if one is given. */
    static Views attachOutcome(Views views, ParseResult arguments, TableFormat format, Console console) {
        Path path = OutcomeArguments.findPath(arguments).orElse(null);
        if (path == null) {
            return views;
        }
        Predicate<String> numeric = ConfoundArguments.NUMERIC.items(arguments)::contains;
        SampleTableReader reader = createReader(OutcomeArguments.FILE, path, arguments, format)
                .categorical(ConfoundArguments.CATEGORICAL.items(arguments)::contains)
                .numeric(numeric);
        SampleTable table = OutcomeArguments.read(path, reader, Optional.empty(), arguments);
        return naming(path, () -> {
            SampleTable own = OutcomeArguments.convertBinary(table.forSamples(views.ids()), numeric);
            String name = own.columns().get(0);
            Views guided = views.withOutcome(own);
            console.note(
                    "Outcome \"" + name + "\" is read as " + (own.isNumeric(name) ? "numbers" : "classes") + ", and "
                            + own.categories(name).stream()
                                    .filter(cell -> !cell.isEmpty())
                                    .count() + " of " + views.samples() + " samples have it.");
            return guided;
        });
    }

    /** Compares a model's predictions with the outcomes of new samples, if those are given. */
    static Optional<Accuracy> measureAccuracy(
            FittedModel model, Views views, ParseResult arguments, TableFormat format) {
        boolean isNumeric = model.outcome().isPresent() && model.classes().isEmpty();
        return OutcomeArguments.findPath(arguments).map(path -> {
            SampleTableReader reader = createReader(OutcomeArguments.FILE, path, arguments, format)
                    .categorical(name -> !isNumeric)
                    .numeric(name -> isNumeric)
                    .exactLevels(name -> true);
            return Accuracy.of(model, views, OutcomeArguments.read(path, reader, model.outcome(), arguments));
        });
    }

    static SampleTable requireUnambiguous(Path path, SampleTable table) {
        return naming(path, () -> {
            table.requireUnambiguous();
            return table;
        });
    }

    /** Returns a reader with the flags that apply to the table at {@code path}, which {@code flag} gives. */
    static SampleTableReader createReader(Flag flag, Path path, ParseResult arguments, TableFormat format) {
        return SampleTableReader.of(new FormatArguments(arguments).getTableFormat(format, flag, path))
                .exactLevels(EXACT_LEVELS.items(arguments)::contains);
    }

    /** Attaches the selected columns of the table, if one is given. By default they are {@code known}, or all if the table lacks one of those. */
    private Views attach(
            Views views,
            BiFunction<Views, SampleTable, Views> annotate,
            UnaryOperator<SampleTableReader> configure,
            List<String> known,
            ParseResult arguments,
            TableFormat format) {
        return read(arguments, format, SampleTableReader::lenient, views, note -> {})
                .map(all -> {
                    Path path = file.path(arguments);
                    List<String> names = known.isEmpty() || !all.columns().containsAll(known) ? all.columns() : known;
                    SampleTable table = configure
                            .apply(createReader(file, path, arguments, format))
                            .columns(names::contains)
                            .read(path);
                    return naming(path, () -> annotate.apply(views, table));
                })
                .orElse(views);
    }

    /** Reads the table, if one is given, with a row for each of the views' samples. */
    private Optional<SampleTable> read(
            ParseResult arguments,
            TableFormat format,
            UnaryOperator<SampleTableReader> configure,
            Views views,
            Consumer<String> notes) {
        List<String> selected = columns.items(arguments);
        if (file.find(arguments).isEmpty() && !selected.isEmpty()) {
            throw new BadInputException(columns.name() + " needs " + file.name() + ".");
        }
        return file.find(arguments).map(Path::of).map(path -> {
            SampleTable table = configure
                    .apply(createReader(file, path, arguments, format))
                    .read(path, note -> notes.accept(path + ": " + note));
            return naming(path, () -> (selected.isEmpty() ? table : table.select(selected)).forSamples(views.ids()));
        });
    }
}
