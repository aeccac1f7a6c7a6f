package parallax.posterior;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import parallax.diagnostics.Convergence;

/**
 * The worst figures of a run of chains, over the log density and every cell that its summary lists.
 *
 * @param maxRhat the largest R-hat
 * @param minBulkEss the smallest bulk effective sample size
 * @param minTailEss the smallest tail effective sample size
 * @param divergences how many kept transitions diverged
 * @param minEnergyBfmi the smallest E-BFMI of any chain; NaN under Gibbs
 * @param warnings what is wrong with these figures, and what to try
 */
public record Diagnostics(
        double maxRhat,
        double minBulkEss,
        double minTailEss,
        int divergences,
        double minEnergyBfmi,
        List<String> warnings) {
    /** Above this R-hat, the chains have not mixed. */
    public static final double RHAT_LIMIT = 1.01;

    /** A summary needs this many effective draws for each chain. */
    public static final int ESS_PER_CHAIN = 100;

    private static final double BFMI_LIMIT = 0.3;

    /** Copies the warnings. */
    public Diagnostics {
        warnings = List.copyOf(warnings);
    }

    /** Whether the chains agree and never diverged. */
    public boolean converged() {
        return maxRhat <= RHAT_LIMIT && divergences == 0;
    }

    static Diagnostics of(ChainRun run, List<Summary.Row> rows) {
        Map<String, Convergence> statistics = new LinkedHashMap<>();
        double[] logDensities =
                run.transitions().mapToDouble(ChainRun.Transition::logDensity).toArray();
        statistics.put(
                "the log density", Convergence.of(logDensities, run.chains().size()));
        rows.forEach(row -> statistics.put(row.name(), row.convergence()));
        Worst rhat = worst(statistics, Convergence::rhat, 1);
        Worst bulk = worst(statistics, Convergence::bulkEss, -1);
        Worst tail = worst(statistics, Convergence::tailEss, -1);
        Worst ess = tail.value < bulk.value ? tail : bulk;
        int divergences =
                (int) run.transitions().filter(ChainRun.Transition::divergent).count();
        long saturatedCount = run.transitions()
                .filter(transition -> transition.treeDepth() >= run.maxDepth())
                .count();
        double bfmi = run.chains().stream()
                .mapToDouble(ChainRun.Chain::energyBfmi)
                .min()
                .orElseThrow();

        List<String> warnings = new ArrayList<>();
        run.invalidValue()
                .ifPresent(invalid -> warnings.add(format(
                        "%d of %d transitions diverged, %d of them at a log density that is not finite. %s",
                        divergences, logDensities.length, invalid.rejectionCount(), invalid.message())));
        // Smaller steps do not remove a boundary, so they are advised only if most divergences have another cause.
        int rejectionCount =
                run.invalidValue().map(ChainRun.InvalidValue::rejectionCount).orElse(0);
        if (divergences > 2 * rejectionCount) {
            warnings.add(format(
                    "%d of %d transitions diverged, so the draws may miss part of the posterior. Raise"
                            + " `targetAcceptance` to 0.95, tighten vague priors, or try `nonCentre` on a hierarchical site."
                            + " A longer `warmup` may help.",
                    divergences, logDensities.length));
        }
        if (rhat.value > RHAT_LIMIT) {
            warnings.add(format(
                    "The chains have not mixed: R-hat is %.3f for %s, above the maximum of %s. Raise `warmup` and `draws`."
                            + " If that does not help, the posterior has several modes."
                            + " Order the labels in the `Model`, or align the factors.",
                    rhat.value, rhat.name, RHAT_LIMIT));
        }
        if (ess.value < ESS_PER_CHAIN * run.chains().size()) {
            warnings.add(format(
                    "%s ESS of %s is %.0f, below the minimum of %d. Increase `draws`.",
                    tail.value < bulk.value ? "Tail" : "Bulk",
                    ess.name,
                    ess.value,
                    ESS_PER_CHAIN * run.chains().size()));
        } else if (Double.isNaN(ess.value)
                && (!run.isHamiltonian() || run.chains().get(0).variances().size() > 0)) {
            warnings.add("ESS is undefined, because the chains are too short or constant. Increase `draws`.");
        }
        if (bfmi < BFMI_LIMIT) {
            warnings.add(format(
                    "E-BFMI of a chain is %.2f, below the minimum of %s, so it may miss the tails."
                            + " Apply `nonCentre` to hierarchical sites, or use priors with lighter tails.",
                    bfmi, BFMI_LIMIT));
        }
        if (saturatedCount > logDensities.length / 10) {
            warnings.add(format(
                    "%d of %d trajectories reached the maximum tree depth of %d, which lowers efficiency but adds no bias."
                            + " Look for sites that the data does not identify, or raise `maxDepth`.",
                    saturatedCount, logDensities.length, run.maxDepth()));
        }
        return new Diagnostics(rhat.value, bulk.value, tail.value, divergences, bfmi, warnings);
    }

    private record Worst(String name, double value) {}

    private static Worst worst(Map<String, Convergence> statistics, ToDoubleFunction<Convergence> statistic, int sign) {
        return statistics.entrySet().stream()
                .map(entry -> new Worst(entry.getKey(), statistic.applyAsDouble(entry.getValue())))
                .filter(candidate -> !Double.isNaN(candidate.value))
                .max(Comparator.comparingDouble(candidate -> sign * candidate.value))
                .orElse(new Worst("", Double.NaN));
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency for this one use.
    private static String format(String template, Object... values) {
        return String.format(Locale.ROOT, template, values);
    }
}
