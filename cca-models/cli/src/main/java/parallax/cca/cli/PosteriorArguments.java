package parallax.cca.cli;

import java.util.ArrayList;
import java.util.List;
import parallax.cca.Estimator;
import parallax.cca.Outputs;
import parallax.cca.Views;
import parallax.cca.analysis.Analysis;
import parallax.cca.bayesian.BayesianEstimator;
import parallax.cca.bayesian.BayesianFit;
import parallax.cca.bayesian.Variant;
import parallax.cca.io.MofaFile;
import parallax.cca.io.ResultFolder;
import parallax.posterior.ChainRun;
import parallax.posterior.Posterior;
import parallax.posterior.StanCsv;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** The flags for the results that only the posterior of a Bayesian multi-view fit can give. */
final class PosteriorArguments {
    static final String EXPORT_DRAWS = "--export-draws";
    static final String EXPORT_MOFA = "--export-mofa";
    static final String EXPORT_MOFA_WITHOUT_DATA = "--export-mofa-without-data";

    private static final double BUILT_IN_LOO_BUDGET = 1e8;

    private PosteriorArguments() {}

    static void declare(Estimator<?> estimator, CommandSpec command) {
        if (estimator instanceof BayesianEstimator) {
            LooResult.declare(
                    command,
                    estimator instanceof Variant ? "unless the data is large" : "with NUTS or Gibbs on small data");
            command.addOption(OptionSpec.builder(EXPORT_DRAWS)
                    .type(boolean.class)
                    .description("Write the draws of a variational fit in Stan's format, as NUTS and Gibbs always do.")
                    .build());
            command.addOption(OptionSpec.builder(EXPORT_MOFA)
                    .type(boolean.class)
                    .description("Write " + MofaFile.NAME + ", which MOFA2 and mofax open. It holds the data.")
                    .build());
            command.addOption(OptionSpec.builder(EXPORT_MOFA_WITHOUT_DATA)
                    .type(boolean.class)
                    .description("Write it without the values of the views.")
                    .build());
        }
    }

    /** Refuses, before the fit, an export that the heap cannot hold. */
    static void checkExport(Views views, ParseResult arguments) {
        if (exportsData(arguments)) {
            MofaFile.checkDataSize(views);
        }
    }

    private static boolean exportsData(ParseResult arguments) {
        return arguments.matchedOptionValue(EXPORT_MOFA, false)
                && !arguments.matchedOptionValue(EXPORT_MOFA_WITHOUT_DATA, false);
    }

    static List<Results.Content> listResults(
            Estimator<?> estimator, Analysis analysis, Outputs outputs, ParseResult arguments, Console console) {
        if (!(analysis.fit() instanceof BayesianFit fit)) {
            return List.of();
        }
        Posterior posterior = fit.posterior();
        boolean hasChains = posterior.run() instanceof ChainRun;
        // A variant is written to be compared. A built-in fit is so fast that LOO is small beside it only under Markov
        // chains.
        double budget =
                estimator instanceof Variant ? LooResult.getBudget(posterior) : hasChains ? BUILT_IN_LOO_BUDGET : 0;
        List<Results.Content> parts = new ArrayList<>();
        parts.add(results -> LooResult.addTo(results, posterior, budget, arguments, console));
        if (!hasChains && arguments.matchedOptionValue(EXPORT_DRAWS, false)) {
            parts.add(results -> StanCsv.writeCompact(posterior, results.stageDirectory(ResultFolder.DRAWS)));
        }
        if (exportsData(arguments) || arguments.matchedOptionValue(EXPORT_MOFA_WITHOUT_DATA, false)) {
            parts.add(
                    results -> MofaFile.save(analysis, outputs, exportsData(arguments), results.stage(MofaFile.NAME)));
        }
        return parts;
    }
}
