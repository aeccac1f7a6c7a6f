package parallax.cca.cli;

import parallax.cca.Estimator;
import parallax.cca.analysis.Analysis;
import picocli.CommandLine.Model.CommandSpec;

/** {@code parallax fit METHOD VIEW... --out DIR}. */
final class FitCommand extends AnalysisCommand {
    FitCommand(Estimator<?> defaults) {
        super(defaults);
    }

    @Override
    void declare(CommandSpec command) {
        Streaming.declare(command);
        HeldOutCheck.declare(command);
    }

    @Override
    Analysis analyse(Request request, Console console) {
        return HeldOutCheck.addTo(fit(request.estimator(), request.views(), console), request, console);
    }

    @Override
    boolean canStream() {
        return true;
    }
}
