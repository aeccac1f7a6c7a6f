package parallax.benchmarks.ablation;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import parallax.benchmarks.ablation.MeanFieldCases.Outcome;
import parallax.inference.internal.Heuristic;

/**
 * Fits each of the {@link MeanFieldCases} with all heuristics on, and then with each of mean-field's off, and prints JSON with a summary for
 * each heuristic. Times are CPU times of the calling thread, so run it on one core. Each fit's outcome goes to standard error.
 */
public final class MeanFieldAblation {
    /** Smaller differences of the ELBO, in nats, count as ties. */
    private static final double MIN_ELBO_DIFFERENCE = 1;

    private record Measurement(Outcome outcome, double seconds) {}

    private record Comparison(String name, Measurement on, Measurement off) {
        double computeTimeRatio() {
            return off.seconds / on.seconds;
        }

        double computeElboChange() {
            return off.outcome.elbo() - on.outcome.elbo();
        }
    }

    private MeanFieldAblation() {}

    /** Takes the names of the heuristics, or else tries all. The variable {@code MULTIVIEW_DATA} adds the cases on real data. */
    public static void main(String[] args) throws IOException {
        Map<String, List<Comparison>> byHeuristic = new LinkedHashMap<>();
        List<String> all = EnumSet.range(Heuristic.SVD_START, Heuristic.TOLERANCE_CAP).stream()
                .map(Heuristic::name)
                .toList();
        (args.length == 0 ? all : List.of(args)).forEach(name -> byHeuristic.put(name, new ArrayList<>()));
        Map<String, Supplier<Outcome>> cases = MeanFieldCases.create(System.getenv("MULTIVIEW_DATA"));

        cases.forEach((name, fit) -> {
            // The first fit compiles the hot methods.
            measure(name, fit, "");
            Measurement on = measure(name, fit, "");
            for (Map.Entry<String, List<Comparison>> entry : byHeuristic.entrySet()) {
                entry.getValue().add(new Comparison(name, on, measure(name, fit, entry.getKey())));
            }
        });
        System.out.println(new ObjectMapper()
                .writeValueAsString(Map.of(
                        "heuristics",
                        byHeuristic.entrySet().stream()
                                .map(entry -> summarize(entry.getKey(), entry.getValue()))
                                .toList())));
    }

    private static Measurement measure(String name, Supplier<Outcome> fit, String disabled) {
        System.setProperty(Heuristic.PROPERTY, disabled);
        long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        Outcome outcome = fit.get();
        double seconds = (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e9;
        System.err.println(name + "\t" + disabled + "\t" + seconds + "\t" + outcome);
        return new Measurement(outcome, seconds);
    }

    private static Map<String, Object> summarize(String heuristic, List<Comparison> comparisons) {
        Comparison slowest = Collections.max(comparisons, Comparator.comparingDouble(Comparison::computeTimeRatio));
        Map<String, Object> summary = new LinkedHashMap<>();
        summary.put("engine", "MeanField");
        summary.put("heuristic", heuristic);
        summary.put("cases", comparisons.size());
        summary.put("time_ratio", computeRatio(comparisons, Measurement::seconds));
        summary.put("sweep_ratio", computeRatio(comparisons, measurement -> measurement.outcome.sweepCount()));
        summary.put("max_time_ratio", slowest.computeTimeRatio());
        summary.put("max_time_ratio_case", slowest.name);
        summary.put("lower_elbo", listCases(comparisons, each -> each.computeElboChange() < -MIN_ELBO_DIFFERENCE));
        summary.put("higher_elbo", listCases(comparisons, each -> each.computeElboChange() > MIN_ELBO_DIFFERENCE));
        summary.put(
                "fewer_factors",
                listCases(comparisons, each -> each.off.outcome.factorCount() < each.on.outcome.factorCount()));
        summary.put(
                "more_factors",
                listCases(comparisons, each -> each.off.outcome.factorCount() > each.on.outcome.factorCount()));
        summary.put(
                "newly_wrong",
                listCases(comparisons, each -> each.on.outcome.correct() && !each.off.outcome.correct()));
        summary.put(
                "newly_correct",
                listCases(comparisons, each -> !each.on.outcome.correct() && each.off.outcome.correct()));
        return summary;
    }

    /** The total with the heuristic off, over the total with all on. */
    private static double computeRatio(List<Comparison> comparisons, ToDoubleFunction<Measurement> cost) {
        return comparisons.stream().map(Comparison::off).mapToDouble(cost).sum()
                / comparisons.stream().map(Comparison::on).mapToDouble(cost).sum();
    }

    private static List<String> listCases(List<Comparison> comparisons, Predicate<Comparison> condition) {
        return comparisons.stream().filter(condition).map(Comparison::name).toList();
    }
}
