package parallax.benchmarks.calibration;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import parallax.benchmarks.calibration.SimulatedStudy.Truth;
import parallax.cca.bayesian.ArdEstimator;
import parallax.cca.bayesian.Gfa;

/** Runs the trials of one case on every core, and prints each outcome as JSON. */
public final class Calibration {
    private static final int MAX_ROWS = 100_000;
    private static final double MAX_CELLS = 300_000;

    /** Most options cost a sweep about as much as missing cells do. */
    private static final double MAX_SCENARIO_CELLS = 30_000;

    private static final int MAX_SCENARIO_ROWS = 3000;

    private Calibration() {}

    /** Takes {@code pcca}, or a method and a truth, or {@code scenarios} and their names joined by "+"; and then the number of designs. */
    public static void main(String[] args) throws IOException {
        LongFunction<Object> trial =
                switch (args[0]) {
                    case "pcca" -> PccaTrial::run;
                    case "scenarios" -> seed -> runScenarioTrial(args[1], seed);
                    default -> seed -> runStructureTrial(args[0], args[1], seed);
                };
        List<Object> outcomes = LongStream.rangeClosed(1, Integer.parseInt(args[args.length - 1]))
                .parallel()
                .mapToObj(trial)
                .toList();
        System.out.println(new ObjectMapper().writeValueAsString(Map.of("trials", outcomes)));
    }

    private static Map<String, Object> runStructureTrial(String method, String truth, long seed) {
        ArdEstimator<?> estimator = StructureTrial.ESTIMATORS.stream()
                .filter(each -> each.method().name().equals(method))
                .findFirst()
                .orElseThrow();
        StudyDesign design = StudyDesign.draw(seed, MAX_ROWS, MAX_CELLS);
        return describe(StructureTrial.run(estimator, design, Truth.valueOf(truth.toUpperCase(Locale.ROOT))));
    }

    private static Map<String, Object> runScenarioTrial(String names, long seed) {
        List<Scenario> scenarios =
                Arrays.stream(names.split("\\+")).map(Scenario::parse).toList();
        StudyDesign design = StudyDesign.draw(seed, MAX_SCENARIO_ROWS, MAX_SCENARIO_CELLS);
        SimulatedStudy study = SimulatedStudy.drawNoise(design, scenarios);
        Gfa estimator = Gfa.defaults();
        for (Scenario scenario : scenarios) {
            estimator = scenario.configure(estimator, study.views());
        }
        return describe(StructureTrial.run(estimator, design, Truth.NOISE, study));
    }

    private static Map<String, Object> describe(StructureTrial trial) {
        StudyDesign design = trial.design();
        return Map.of(
                "seed",
                design.seed(),
                "correct",
                trial.isCorrect(),
                "converged",
                trial.fit().converged(),
                "strata",
                trial.listStrata(),
                "rows",
                design.rowCount(),
                "widths",
                design.widths());
    }
}
