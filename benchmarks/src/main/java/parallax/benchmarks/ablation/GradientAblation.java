package parallax.benchmarks.ablation;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.examples.posteriordb.Posteriors;
import parallax.graph.Expr;
import parallax.inference.Engine;
import parallax.inference.InitStrategy;
import parallax.inference.internal.Heuristic;
import parallax.inference.mode.LaplaceApproximation;
import parallax.inference.nuts.Nuts;
import parallax.inference.svi.Guide;
import parallax.inference.svi.Svi;
import parallax.model.Model;
import parallax.numerics.internal.Vectors;
import parallax.posterior.ChainRun;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.posterior.VariationalRun;

/**
 * Fits a group of workloads with all heuristics, and then without each of some.
 *
 * <p>Arguments: engine, group of workloads, seed count, posteriordb's data directory, heuristics.
 */
public final class GradientAblation {
    private static final Nuts NUTS = Nuts.defaults().chains(2).draws(500).threads(1);

    /** A fit is wrong if a mean is this many reference sds out: five errors at 100 effective draws. SVI is allowed twice that. */
    private static final double MAX_ERROR = 0.5;

    /**
     * One fit.
     *
     * @param work gradients for each effective draw under NUTS, and steps under SVI
     * @param seconds processor time, for each effective draw under NUTS
     */
    record Trial(
            String disabled,
            String workload,
            double work,
            double seconds,
            int divergences,
            boolean wrong,
            boolean warned) {}

    private GradientAblation() {}

    /** Prints the trials as JSON. */
    public static void main(String[] args) throws IOException {
        List<Workload> workloads =
                switch (args[1]) {
                    case "ordinary" -> new OrdinaryWorkloads().createAll(Path.of(args[3]));
                    case "posteriordb" ->
                        new OrdinaryWorkloads()
                                .createAll(Path.of(args[3])).stream()
                                        .filter(workload -> Posteriors.BY_NAME.containsKey(workload.name()))
                                        .toList();
                    case "subsampled" -> new OrdinaryWorkloads().createSubsampled();
                    case "extreme-units" -> new StressWorkloads().createExtremeUnits();
                    case "multimodal" -> new StressWorkloads().createMultimodal();
                    default -> throw new IllegalArgumentException("No group is called " + args[1] + ".");
                };
        List<String> disabled = Stream.concat(Stream.of(""), Arrays.stream(args, 4, args.length))
                .toList();
        IdentityHashMap<Model, List<Draws>> references = new IdentityHashMap<>();
        List<Trial> trials = new ArrayList<>();
        for (Workload workload : workloads) {

            System.clearProperty(Heuristic.PROPERTY);
            List<Draws> reference = references.computeIfAbsent(
                    workload.reference(),
                    model -> selectDraws(workload, NUTS.seed(-1).fit(model)));
            for (int seed = 0; seed < Integer.parseInt(args[2]); seed++) {
                for (String heuristic : disabled) {
                    System.setProperty(Heuristic.PROPERTY, heuristic);
                    trials.add(runTrial(heuristic, workload, createEngine(args[0], seed), reference));
                }
            }
        }
        System.out.println(new ObjectMapper().writeValueAsString(Map.of("trials", trials)));
    }

    private static Engine createEngine(String name, long seed) {
        return switch (name) {
            case "nuts" -> NUTS.seed(seed);
            case "nuts-uniform" -> NUTS.initStrategy(InitStrategy.uniform()).seed(seed);
            case "svi" -> Svi.defaults().seed(seed);
            case "svi-full-rank" ->
                Svi.defaults().guide(Guide.fullRank()).numSteps(3000).seed(seed);
            case "laplace" -> LaplaceApproximation.defaults().seed(seed);
            default -> throw new IllegalArgumentException("No engine is called " + name + ".");
        };
    }

    private static Trial runTrial(String disabled, Workload workload, Engine engine, List<Draws> reference) {
        long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        Posterior fit;
        try {
            fit = engine.fit(workload.model());
        } catch (BadInputException refused) {
            return new Trial(disabled, workload.name(), 0, 0, 0, true, true);
        }
        double seconds = (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e9;
        List<Draws> draws = selectDraws(workload, fit);
        double error = IntStream.range(0, draws.size())
                .mapToDouble(i -> Vectors.maxAbs(Expr.of(draws.get(i).mean())
                        .minus(Expr.of(reference.get(i).mean()))
                        .dividedBy(Expr.of(reference.get(i).sd()))
                        .value()
                        .toArray()))
                .max()
                .orElseThrow();
        if (!(fit.run() instanceof ChainRun run)) {
            boolean wrong = !(error < 2 * MAX_ERROR);
            double stepCount = fit.run() instanceof VariationalRun variational
                    ? variational.elboTrace().size()
                    : 1;
            return new Trial(
                    disabled,
                    workload.name(),
                    stepCount,
                    seconds,
                    0,
                    wrong,
                    wrong && !fit.warnings().isEmpty());
        }
        double ess = draws.stream()
                .flatMap(site -> IntStream.range(0, site.shape().size()).mapToObj(site::convergence))
                .mapToDouble(convergence -> Double.isNaN(convergence.bulkEss()) ? 1 : convergence.bulkEss())
                .min()
                .orElseThrow();
        long gradientCount =
                run.chains().stream().mapToLong(ChainRun.Chain::warmupGradients).sum()
                        + run.transitions()
                                .mapToLong(ChainRun.Transition::leapfrogSteps)
                                .sum();
        int divergences =
                (int) run.transitions().filter(ChainRun.Transition::divergent).count();
        boolean wrong = !(error < MAX_ERROR);
        return new Trial(
                disabled,
                workload.name(),
                gradientCount / ess,
                seconds / ess,
                divergences,
                wrong,
                wrong && !fit.warnings().isEmpty());
    }

    private static List<Draws> selectDraws(Workload workload, Posterior fit) {
        return workload.selectQuantities().apply(fit).stream().map(fit::draws).toList();
    }
}
