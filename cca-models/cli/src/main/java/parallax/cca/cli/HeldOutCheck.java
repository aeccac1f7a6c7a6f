package parallax.cca.cli;

import parallax.BadInputException;
import parallax.cca.View;
import parallax.cca.analysis.Analysis;
import parallax.cca.analysis.CrossValidation;
import parallax.cca.analysis.HeldOut;
import parallax.cca.cli.AnalysisCommand.Request;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Cross-validates a plain fit whose training correlation says too little. */
final class HeldOutCheck {
    static final String FLAG = "--cross-validate";

    /** Above this size five more fits are too slow to run unasked. */
    private static final long MAX_CELLS = 10_000_000;
    /** The bytes of heap for each cell, including the copies of folds that run in parallel. */
    private static final long BYTES_PER_CELL = 100;

    private HeldOutCheck() {}

    static void declare(CommandSpec command) {
        command.addOption(OptionSpec.builder(FLAG)
                .negatable(true)
                .type(boolean.class)
                .description(
                        "Refit in 5 folds for held-out figures. Default, up to 10 million cells: with an outcome, and for a method without a"
                                + " likelihood if noise alone could give a training correlation above 0.4.")
                .build());
    }

    /** Returns the analysis with held-out figures if they are requested or needed. */
    static Analysis addTo(Analysis analysis, Request request, Console console) {
        Boolean requested = request.arguments().matchedOptionValue(FLAG, null);
        if (requested != null) {
            return requested ? analysis.with(evaluate(request, console)) : analysis;
        }
        if (!analysis.needsHeldOutSamples()) {
            return analysis;
        }
        long cellCount = 0;
        for (View view : request.views()) {
            cellCount += (long) view.samples() * view.features();
        }
        if (cellCount > Math.min(MAX_CELLS, Runtime.getRuntime().maxMemory() / BYTES_PER_CELL)) {
            console.note("Data of this size are cross-validated only with " + FLAG + ".");
            return analysis;
        }
        try {
            return analysis.with(evaluate(request, console));
        } catch (BadInputException exception) {
            // A fold has fewer samples than the fit, which is valid all the same.
            console.note("There is no held-out " + (analysis.fit().outcome().isPresent() ? "error. " : "correlation. ")
                    + exception.getMessage());
            return analysis;
        }
    }

    private static HeldOut evaluate(Request request, Console console) {
        CrossValidation folds =
                request.groups().map(CrossValidation.defaults()::groups).orElseGet(CrossValidation::defaults);
        return console.withProgress(
                "cross-validate", progress -> folds.evaluate(request.estimator(), request.views(), progress));
    }
}
