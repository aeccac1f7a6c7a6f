package parallax.cca.cli;

import parallax.BadInputException;
import parallax.cca.Estimator;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.analysis.Analysis;
import parallax.cca.analysis.PermutationTest;
import parallax.cca.analysis.Significance;
import parallax.cca.analysis.Tuning;
import parallax.cca.analysis.WilksTest;
import parallax.cca.cli.internal.arguments.Flag;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** {@code parallax test METHOD VIEW... --out DIR}. */
final class TestCommand extends AnalysisCommand {
    private static final Flag PERMUTATIONS =
            new Flag("--permutations", "N", "The permutations for each component. Default: 999.");

    private static final String TUNE = "--tune";

    TestCommand(Estimator<?> defaults) {
        super(defaults);
    }

    @Override
    void declare(CommandSpec command) {
        PERMUTATIONS.declare(command);
        HeldOutCheck.declare(command);
        SampleArgument.BLOCKS.declare(command);
        command.addOption(OptionSpec.builder(TUNE)
                .type(boolean.class)
                .description(
                        "Choose the options as tune does, and allow for that choice in the p-values. Options copied"
                                + " from a tune of the same samples give p-values that are too small. The next four flags imply it.")
                .build());
        TuningArguments.declare(command);
    }

    @Override
    Analysis analyse(Request request, Console console) {
        Views views = request.views();
        PermutationTest test = test(request);
        test.check(request.estimator(), views);
        if (request.arguments().matchedOptionValue(TUNE, false) || TuningArguments.isAnyGiven(request.arguments())) {
            Tuning<?> tuning = TuningArguments.runSearch(request, console);
            Analysis tuned = fit(tuning.estimator(), views, console).with(tuning);
            Significance adjusted =
                    console.withProgress("test", progress -> test.test(tuning, tuned.fit(), views, progress));
            return tuned.with(adjusted);
        }
        Analysis fitted = fit(request.estimator(), views, console);
        Significance significance =
                console.withProgress("test", progress -> test.test(request.estimator(), fitted.fit(), views, progress));
        // Wilks' test takes the samples as independent, which blocks say they are not.
        boolean parametric = WilksTest.appliesTo(fitted.fit())
                && views.names().stream().map(views::get).noneMatch(View::hasPartlyMissingRows)
                && SampleArgument.BLOCKS.file().find(request.arguments()).isEmpty();
        Analysis tested = (parametric ? fitted.with(WilksTest.of(fitted.fit(), views)) : fitted).with(significance);
        return HeldOutCheck.addTo(tested, request, console);
    }

    private static PermutationTest test(Request request) {
        if (request.groups().isPresent()
                && SampleArgument.BLOCKS.file().find(request.arguments()).isEmpty()) {
            throw new BadInputException(
                    "--groups says that the samples are related, which free shuffling would take for a link between the views. Give --blocks to shuffle within.");
        }
        PermutationTest test = PermutationTest.defaults();
        test = PERMUTATIONS.count(request.arguments()).map(test::permutations).orElse(test);
        return SampleArgument.BLOCKS
                .readGroups(request.arguments(), request.format(), request.views())
                .map(test::blocks)
                .orElse(test);
    }
}
