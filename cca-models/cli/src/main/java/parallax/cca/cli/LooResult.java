package parallax.cca.cli;

import java.io.IOException;
import java.util.Map;
import parallax.BadInputException;
import parallax.cca.cli.internal.output.PosteriorOutputs;
import parallax.cca.io.ResultFolder;
import parallax.comparison.Elpd;
import parallax.posterior.ChainRun;
import parallax.posterior.Posterior;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** Writes LOO with the results of a fit. A multi-view fit holds no rows of the data, so {@code compare} cannot compute it later. */
final class LooResult {
    static final String FLAG = "--loo";
    static final String FILE = "loo.parallax";

    private LooResult() {}

    /** Returns the cost up to which the LOO of a user's own model is small beside its fit. */
    static double getBudget(Posterior posterior) {
        return posterior.run() instanceof ChainRun ? 2e9 : 2e8;
    }

    static void declare(CommandSpec command, String byDefault) {
        command.addOption(OptionSpec.builder(FLAG)
                .negatable(true)
                .type(boolean.class)
                .description("Write each row's leave-one-out score, for parallax compare. Default: " + byDefault + ".")
                .build());
    }

    /** Stages LOO if it is requested, or else if its {@linkplain Elpd#estimateLooCost cost} is within {@code budget}. A fit is written even if it has no LOO. */
    static void addTo(ResultFolder results, Posterior posterior, double budget, ParseResult arguments, Console console)
            throws IOException {
        Boolean requested = arguments.matchedOptionValue(FLAG, null);
        if (requested == null ? budget == 0 : !requested) {
            return;
        }
        Elpd loo;
        try {
            if (requested == null && Elpd.estimateLooCost(posterior) > budget) {
                console.note("LOO is computed for data of this size only with " + FLAG + ".");
                return;
            }
            loo = compute(posterior);
        } catch (BadInputException undefined) {
            console.note("There is no LOO. " + undefined.getMessage());
            return;
        }
        loo.save(results.stage(FILE));
        results.addTables(Map.of("loo", PosteriorOutputs.toTable(loo)));
    }

    /** A mode is charged nothing for fitting, so it would rank above every posterior. */
    static Elpd compute(Posterior posterior) {
        if (posterior.run().engine().equals("MAP")) {
            throw new BadInputException(
                    "LOO needs posterior draws, and MAP gives only a mode. Fit with another engine.");
        }
        return Elpd.loo(posterior);
    }
}
