package parallax.cca.cli;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.cca.analysis.Criterion;
import parallax.cca.analysis.CrossValidation;
import parallax.cca.analysis.Grid;
import parallax.cca.analysis.Tuning;
import parallax.cca.cli.AnalysisCommand.Request;
import parallax.cca.cli.internal.arguments.Flag;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** The flags of a search over options, which {@code tune} and {@code test} share. */
final class TuningArguments {
    private static final Flag GRID = new Flag(
            "--grid",
            "OPTION=A,B,C",
            "Values to try for an option, k too. Repeat it to try every combination. 0.1:0.5 is a value for each of two views."
                    + " Default: values that suit the data for each penalty that is not given, or else for k.");
    private static final Flag FOLDS =
            new Flag("--folds", "N", "The number of folds. Default: 5, or fewer with under 15 samples.");
    private static final Flag REPEATS =
            new Flag("--repeats", "N", "How often the samples are dealt into folds. Default: 1.");
    private static final String CRITERIA =
            "correlation, total-correlation or log-likelihood; with an outcome also error-rate, balanced-error-rate, log-loss or squared-error";
    private static final Flag CRITERION = new Flag(
            "--criterion",
            "NAME",
            CRITERIA
                    + ". Default: with an outcome, log-loss or squared-error; otherwise log-likelihood where the method has one, or else"
                    + " correlation, and total-correlation if k is tuned.");

    private TuningArguments() {}

    static void declare(CommandSpec command) {
        GRID.declareRepeatable(command);
        Stream.of(FOLDS, REPEATS, CRITERION).forEach(flag -> flag.declare(command));
    }

    static boolean isAnyGiven(ParseResult arguments) {
        return Stream.of(GRID, FOLDS, REPEATS, CRITERION).anyMatch(flag -> arguments.hasMatchedOption(flag.name()));
    }

    static Tuning<?> runSearch(Request request, Console console) {
        CrossValidation search = parseSearch(request);
        Grid grid = parseGrid(request);
        return console.withProgress(
                "tune", progress -> search.tune(request.estimator(), grid, request.views(), progress));
    }

    private static CrossValidation parseSearch(Request request) {
        ParseResult arguments = request.arguments();
        CrossValidation search = CrossValidation.defaults();
        search = FOLDS.count(arguments).map(search::folds).orElse(search);
        search = REPEATS.count(arguments).map(search::repeats).orElse(search);
        search = request.groups().map(search::groups).orElse(search);
        return CRITERION
                .parse(
                        arguments,
                        CRITERIA,
                        name -> Criterion.valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_')))
                .map(search::criterion)
                .orElse(search);
    }

    private static Grid parseGrid(Request request) {
        Grid grid = null;
        for (String axis : GRID.all(request.arguments())) {
            int equals = axis.indexOf('=');
            if (equals < 1) {
                throw new BadInputException(
                        GRID.name() + " must have the form " + GRID.label() + ", not \"" + axis + "\".");
            }
            String option = axis.substring(0, equals).strip().replaceFirst("^-+", "");
            List<String> values = Arrays.stream(axis.substring(equals + 1).split(",", -1))
                    .map(value -> value.strip().replace(':', ','))
                    .toList();
            grid = grid == null ? Grid.of(option, values) : grid.and(option, values);
        }
        return grid == null ? Grid.defaults(request.estimator(), request.views()) : grid;
    }
}
