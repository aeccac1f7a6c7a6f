package parallax.cca.cli;

import java.nio.file.Path;
import java.util.stream.Stream;
import parallax.cca.cli.internal.arguments.Flag;
import parallax.cca.io.TableFormat;
import parallax.data.Data;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** The flags that describe the one data file of {@code run}. */
final class DataArguments {
    private static final String HEADER = "--header";
    private static final String TOTALS_AS_SAMPLES = "--totals-as-samples";
    private static final Flag ID_COLUMN =
            new Flag("--id-column", "COLUMN", "The column whose ids label the rows. Default: none.");
    private static final Flag SHEET = new Flag("--sheet", "SHEET", "The sheet to read, if the data is a workbook.");
    private static final Flag CATEGORICAL =
            new Flag("--categorical", "A,B", "Columns whose numbers are category codes.");
    private static final Flag NUMERIC = new Flag("--numeric", "A,B", "Columns whose whole numbers are a quantity.");

    private DataArguments() {}

    static void declare(CommandSpec command) {
        Stream.of(CATEGORICAL, NUMERIC, SampleArgument.EXACT_LEVELS).forEach(flag -> flag.declareRepeatable(command));
        ID_COLUMN.declare(command);
        SHEET.declare(command);
        command.addOption(OptionSpec.builder(HEADER)
                .negatable(true)
                .type(boolean.class)
                .description("Whether the first line names the columns. Without a header they are f1, f2 and so on.")
                .build());
        command.addOption(OptionSpec.builder(TOTALS_AS_SAMPLES)
                .type(boolean.class)
                .description("A last row that starts with Total, Mean or the like is an observation.")
                .build());
        FormatArguments.declareCommon(command);
    }

    static Data read(Path file, ParseResult arguments, Console console) {
        TableFormat format = FormatArguments.parseCommonFormat(arguments);
        Boolean hasHeader = arguments.matchedOptionValue(HEADER, null);
        format = hasHeader == null ? format : format.withHeader(hasHeader);
        format = arguments.hasMatchedOption(TOTALS_AS_SAMPLES) ? format.withTotalsAsSamples() : format;
        format = SHEET.find(arguments).map(format::withSheet).orElse(format);
        Data data = Data.read(
                file,
                ID_COLUMN
                        .find(arguments)
                        .map(format::withIdColumn)
                        .orElse(format)
                        .options());
        data.notes().forEach(console::note);
        return data.categorical(CATEGORICAL.items(arguments).toArray(String[]::new))
                .numeric(NUMERIC.items(arguments).toArray(String[]::new))
                .exactLevels(SampleArgument.EXACT_LEVELS.items(arguments).toArray(String[]::new));
    }
}
