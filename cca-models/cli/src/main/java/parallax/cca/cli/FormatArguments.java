package parallax.cca.cli;

import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.cca.cli.internal.arguments.Flag;
import parallax.cca.cli.internal.arguments.NamedPath;
import parallax.cca.cli.internal.arguments.OutcomeArguments;
import parallax.cca.io.TableFormat;
import parallax.cca.io.ViewReader;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/**
 * The flags that say how input files are laid out. A flag selects a view by its name, and a sample table by its flag without
 * the dashes, such as "labels", or by its file's name without the extension.
 */
final class FormatArguments {
    private static final String ALL_VIEWS = "*";
    private static final Flag TRANSPOSE = new Flag(
            "--transpose",
            "NAME",
            "These views' files have features in rows. Without a NAME, after the views: all do.");
    private static final Flag HEADER = new Flag(
            "--header",
            "NAME",
            "This file's first line names its columns. Here and below, NAME is a view, labels, confounds, groups or blocks,"
                    + " or a list of these with commas.");
    private static final Flag NO_HEADER = new Flag("--no-header", "NAME", "This file's first line holds values.");
    private static final Flag IDS =
            new Flag("--ids", "NAME", "This file's first column names its rows, even if it holds numbers.");
    private static final Flag NO_IDS = new Flag("--no-ids", "NAME", "No column of this file names its rows.");
    private static final Flag TOTALS_AS_SAMPLES =
            new Flag("--totals-as-samples", "NAME", "In this view, an id such as Total or Mean is that of a sample.");
    private static final Flag ID_COLUMN =
            new Flag("--id-column", "[NAME=]COLUMN", "The column of ids, in the file named or in every file.");
    private static final Flag DROP_COLUMNS =
            new Flag("--drop-columns", "[NAME=]A,B", "Columns to omit, from the file named or from every view.");
    private static final Flag FEATURE_COLUMNS = new Flag(
            "--feature-columns",
            "[NAME=]A,B",
            "Columns that look like ids but hold values, in the file named or in every view.");
    private static final Flag SHEET =
            new Flag("--sheet", "[NAME=]SHEET", "The sheet to read, in the workbook named or in every workbook.");
    private static final Flag LAYER = new Flag(
            "--layer",
            "[NAME=]LAYER",
            "The matrix to read from AnnData or MuData, for the view named or for every view: X, raw or a layer.");
    private static final List<Flag> SWITCHES = List.of(HEADER, NO_HEADER, IDS, NO_IDS, TOTALS_AS_SAMPLES);
    private static final List<Flag> VALUE_FLAGS = List.of(ID_COLUMN, DROP_COLUMNS, FEATURE_COLUMNS, SHEET);
    private static final Flag ENCODING =
            new Flag("--encoding", "NAME", "That of all input files, such as windows-1252 or UTF-16. Default: UTF-8.");
    private static final Flag DECIMAL =
            new Flag("--decimal", "MARK", "point or comma, for files that leave it ambiguous.");

    private final ParseResult arguments;
    private final List<String> viewNames;
    private final List<String> fileNames;

    FormatArguments(ParseResult arguments) {
        this.arguments = arguments;
        viewNames = ViewArguments.parseFiles(arguments).stream()
                .map(NamedPath::nameOrDefault)
                .toList();
        fileNames = new ArrayList<>(viewNames);
        for (Flag flag : getTableFlags()) {
            getTablePaths(flag, arguments).forEach(path -> fileNames.addAll(getTableNames(flag, path)));
        }
    }

    static void declare(CommandSpec command) {
        TRANSPOSE.declareRepeatable(command, ALL_VIEWS);
        Stream.concat(SWITCHES.stream(), VALUE_FLAGS.stream()).forEach(flag -> flag.declareRepeatable(command));
        LAYER.declareRepeatable(command);
        declareCommon(command);
    }

    /** Declares the flags that hold for every input file. */
    static void declareCommon(CommandSpec command) {
        ENCODING.declare(command);
        DECIMAL.declare(command);
    }

    /** Returns a flag as it is typed for the file {@code fileName}, or empty if the flag does not select a file. */
    static Optional<String> formatUsage(String flagName, String fileName) {
        return Stream.of(List.of(TRANSPOSE), SWITCHES, VALUE_FLAGS)
                .flatMap(List::stream)
                .filter(flag -> flag.name().equals(flagName))
                .map(flag -> flagName + " "
                        + flag.label().replace("[NAME=]", "NAME=").replace("NAME", fileName))
                .findFirst();
    }

    /** Refuses a flag that names no input file. */
    void checkNames() {
        getSelectedNames(TRANSPOSE).stream()
                .filter(name -> !name.equals(ALL_VIEWS))
                .forEach(name -> ViewArguments.requireAmong(TRANSPOSE, name, viewNames));
        for (Flag flag : SWITCHES) {
            for (String name : getSelectedNames(flag)) {
                if (!fileNames.contains(name)) {
                    throw new BadInputException(flag.name() + " names \"" + name + "\", but the inputs are "
                            + String.join(", ", fileNames.stream().distinct().toList()) + ".");
                }
            }
        }
    }

    /** Refuses a layer for a view that was not read. A file may name its views, so they are known only after reading. */
    void checkLayerNames(List<String> views) {
        LAYER.all(arguments).stream()
                .filter(argument -> argument.indexOf('=') > 0)
                .forEach(argument ->
                        ViewArguments.requireAmong(LAYER, argument.substring(0, argument.indexOf('=')), views));
    }

    /** Returns the paths of all sample tables, and has messages about each name it in their flags. */
    List<Path> registerTables(Console console) {
        List<Path> all = new ArrayList<>();
        for (Flag flag : getTableFlags()) {
            List<Path> paths = getTablePaths(flag, arguments);
            for (Path path : paths) {
                List<String> names = getTableNames(flag, path);
                console.nameInput(path, names.get(paths.size() == 1 ? 0 : names.size() - 1));
            }
            all.addAll(paths);
        }
        return all;
    }

    /** Returns the format that holds for every input file. */
    static TableFormat parseCommonFormat(ParseResult arguments) {
        TableFormat encoded = ENCODING.parse(
                        arguments, "the name of an encoding, such as windows-1252", Charset::forName)
                .map(TableFormat.DEFAULT::withEncoding)
                .orElse(TableFormat.DEFAULT);
        return DECIMAL.parse(arguments, "point or comma", FormatArguments::parseDecimalMark)
                .map(encoded::withDecimalMark)
                .orElse(encoded);
    }

    TableFormat getViewFormat(String view) {
        TableFormat format = applyFlags(parseCommonFormat(arguments), List.of(view), true);
        for (String argument : LAYER.all(arguments)) {
            int equals = argument.indexOf('=');
            format = format.withLayer(argument.substring(0, Math.max(0, equals)), argument.substring(equals + 1));
        }
        return selects(TRANSPOSE, List.of(view, ALL_VIEWS)) ? format.withFeaturesInRows() : format;
    }

    /** Returns {@code common} with the flags that select the sample table at {@code path}, given by {@code flag}. */
    TableFormat getTableFormat(TableFormat common, Flag flag, Path path) {
        return applyFlags(common, getTableNames(flag, path), false);
    }

    private TableFormat applyFlags(TableFormat common, List<String> names, boolean isView) {
        Optional<Boolean> ids = findSwitch(IDS, NO_IDS, names);
        List<String> idColumns = getValues(ID_COLUMN, names, false);
        if (idColumns.isEmpty() && ids.isEmpty()) {
            idColumns = getValues(ID_COLUMN, names, true);
        }
        if (idColumns.size() + ids.stream().count() > 1) {
            throw new BadInputException("The ids of \"" + names.get(0) + "\" are given more than once by "
                    + ID_COLUMN.name() + ", " + IDS.name() + " and " + NO_IDS.name() + ".");
        }
        TableFormat format =
                findSwitch(HEADER, NO_HEADER, names).map(common::withHeader).orElse(common);
        format = idColumns.isEmpty() ? ids.map(format::withIds).orElse(format) : format.withIdColumn(idColumns.get(0));
        format = format.withDropColumns(splitLists(getValues(DROP_COLUMNS, names, isView)))
                .withFeatureColumns(splitLists(getValues(FEATURE_COLUMNS, names, isView)));
        format = Stream.concat(getValues(SHEET, names, false).stream(), getValues(SHEET, names, true).stream())
                .findFirst()
                .map(format::withSheet)
                .orElse(format);
        return selects(TOTALS_AS_SAMPLES, names) ? format.withTotalsAsSamples() : format;
    }

    /** Returns the values given as NAME=VALUE for one of {@code names}, and optionally those given without a NAME. */
    private List<String> getValues(Flag flag, List<String> names, boolean includeUnnamed) {
        List<String> values = new ArrayList<>();
        for (String argument : flag.all(arguments)) {
            int equals = argument.indexOf('=');
            boolean isNamed = equals > 0 && fileNames.contains(argument.substring(0, equals));
            if (isNamed ? names.contains(argument.substring(0, equals)) : includeUnnamed) {
                values.add(isNamed ? argument.substring(equals + 1) : argument);
            }
        }
        return values;
    }

    private Optional<Boolean> findSwitch(Flag positive, Flag negative, List<String> names) {
        boolean isPositive = selects(positive, names);
        boolean isNegative = selects(negative, names);
        if (isPositive && isNegative) {
            throw new BadInputException(
                    positive.name() + " and " + negative.name() + " both name \"" + names.get(0) + "\".");
        }
        return isPositive || isNegative ? Optional.of(isPositive) : Optional.empty();
    }

    private boolean selects(Flag flag, Collection<String> names) {
        return getSelectedNames(flag).stream().anyMatch(names::contains);
    }

    /** A value is a list with commas, unless it is a name as a whole. */
    private List<String> getSelectedNames(Flag flag) {
        return flag.all(arguments).stream()
                .flatMap(value -> fileNames.contains(value) ? Stream.of(value) : splitLists(List.of(value)).stream())
                .toList();
    }

    /** A file's own name selects it only if no view has that name. */
    private List<String> getTableNames(Flag flag, Path path) {
        String role = flag.name().substring("--".length());
        String stem = ViewReader.nameOf(path);
        return viewNames.contains(stem) ? List.of(role) : List.of(role, stem);
    }

    private static List<Flag> getTableFlags() {
        return List.of(
                ConfoundArguments.FILES,
                SampleArgument.LABELS.file(),
                OutcomeArguments.FILE,
                SampleArgument.SAMPLE_GROUPS.file(),
                SampleArgument.COORDINATES.file(),
                SampleArgument.GROUPS.file(),
                SampleArgument.BLOCKS.file());
    }

    private static List<Path> getTablePaths(Flag flag, ParseResult arguments) {
        return flag.equals(ConfoundArguments.FILES)
                ? ConfoundArguments.paths(arguments)
                : flag.find(arguments).map(Path::of).stream().toList();
    }

    private static List<String> splitLists(List<String> lists) {
        return lists.stream()
                .flatMap(list -> Arrays.stream(list.split(",", -1)))
                .map(String::strip)
                .toList();
    }

    private static char parseDecimalMark(String word) {
        return switch (word) {
            case "point", "." -> '.';
            case "comma", "," -> ',';
            default -> throw new IllegalArgumentException(word);
        };
    }
}
