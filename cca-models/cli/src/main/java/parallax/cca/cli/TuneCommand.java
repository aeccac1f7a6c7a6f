package parallax.cca.cli;

import parallax.cca.Estimator;
import parallax.cca.analysis.Analysis;
import parallax.cca.analysis.Tuning;
import picocli.CommandLine.Model.CommandSpec;

/** {@code parallax tune METHOD VIEW... [--grid OPTION=A,B,C] --out DIR}. */
final class TuneCommand extends AnalysisCommand {
    TuneCommand(Estimator<?> defaults) {
        super(defaults);
    }

    @Override
    void declare(CommandSpec command) {
        TuningArguments.declare(command);
    }

    @Override
    Analysis analyse(Request request, Console console) {
        Tuning<?> tuning = TuningArguments.runSearch(request, console);
        return fit(tuning.estimator(), request.views(), console).with(tuning);
    }
}
