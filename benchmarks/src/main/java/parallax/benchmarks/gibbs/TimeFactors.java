package parallax.benchmarks.gibbs;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.bayesian.ProbabilisticCca;
import parallax.cca.io.ViewReader;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;

/**
 * Times one fit of a factor model in a new JVM, and writes the draws of each view's loadings and noise for the suite to score.
 *
 * <p>Arguments: the engine of PCCA, "auto" or "spike-and-slab"; the number of factors; the output directory; the views' files.
 */
public final class TimeFactors {
    private TimeFactors() {}

    /** Prints the seconds, the CPU seconds of all threads, and the diagnostics as JSON. */
    public static void main(String[] args) throws IOException {
        List<View> list = new ArrayList<>();
        for (String file : Arrays.copyOfRange(args, 3, args.length)) {
            list.add(ViewReader.read(Path.of(file)));
        }
        Views views = Views.of(list.toArray(new View[0]));
        int factorCount = Integer.parseInt(args[1]);
        boolean isSparse = args[0].equals("spike-and-slab");
        long start = System.nanoTime();
        Duration cpuBefore = getCpuTime();
        Posterior posterior = isSparse ? SpikeAndSlab.fit(views, factorCount) : fitPcca(views, factorCount, args[0]);
        double seconds = (System.nanoTime() - start) / 1e9;
        double cpuSeconds = getCpuTime().minus(cpuBefore).toMillis() / 1e3;
        for (int index = 0; index < views.size(); index++) {
            String name = views.names().get(index);
            write(posterior.draws("W_" + name), Path.of(args[2], "W" + index));
            write(posterior.draws((isSparse ? "tau_" : "sd_") + name), Path.of(args[2], "noise" + index));
        }
        System.out.println(new ObjectMapper()
                .writeValueAsString(Map.of(
                        "seconds",
                        seconds,
                        "cpu_seconds",
                        cpuSeconds,
                        "engine",
                        posterior.run().engine(),
                        "chains",
                        posterior.chains(),
                        "draws",
                        posterior.drawCount() / posterior.chains(),
                        "converged",
                        posterior.warnings().isEmpty())));
    }

    private static Posterior fitPcca(Views views, int factorCount, String engine) {
        ProbabilisticCca pcca = ProbabilisticCca.defaults().latentDimensions(factorCount);
        return (engine.equals("auto") ? pcca : pcca.with("engine", engine))
                .fit(views)
                .posterior();
    }

    private static Duration getCpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    private static void write(Draws draws, Path file) throws IOException {
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
            for (int cell = 0; cell < draws.shape().size(); cell++) {
                for (double value : draws.cell(cell)) {
                    out.writeDouble(value);
                }
            }
        }
    }
}
