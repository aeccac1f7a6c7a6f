package parallax.benchmarks.nuts;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.posterior.ChainRun;
import parallax.posterior.ChainRun.Transition;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;

/**
 * Times fits from building the model to holding its draws, and writes those draws for the suite to score.
 *
 * <p>Arguments: model, chains, the seconds of untimed fits that come first, seeds, sites, output directory, data files.
 */
public final class TimeNuts {
    private static final int ITERATIONS = 1000;

    private TimeNuts() {}

    /** Prints the seconds, the gradients and the divergences of the kept draws for each seed, and the shape of each site, as JSON. */
    public static void main(String[] args) throws IOException {
        Supplier<Model> model = Models.read(
                args[0], Arrays.stream(args, 6, args.length).map(Path::of).toList());
        Nuts nuts = Nuts.defaults()
                .chains(Integer.parseInt(args[1]))
                .threads(1)
                .warmup(ITERATIONS)
                .draws(ITERATIONS);
        List<String> sites = List.of(args[4].split(","));
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(Long.parseLong(args[2]));
        for (int fit = 0; System.nanoTime() - deadline < 0; fit++) {
            getDraws(nuts.seed(-1 - fit).fit(model.get()), sites);
        }
        List<Double> seconds = new ArrayList<>();
        List<Long> gradients = new ArrayList<>();
        List<Long> divergences = new ArrayList<>();
        Map<String, List<Integer>> shapes = new LinkedHashMap<>();
        for (String seed : args[3].split(",", -1)) {
            long start = System.nanoTime();
            Posterior posterior = nuts.seed(Long.parseLong(seed)).fit(model.get());
            List<Draws> draws = getDraws(posterior, sites);
            seconds.add((System.nanoTime() - start) / 1e9);
            ChainRun run = (ChainRun) posterior.run();
            gradients.add(run.transitions().mapToLong(Transition::leapfrogSteps).sum());
            divergences.add(run.transitions().filter(Transition::divergent).count());
            for (int i = 0; i < sites.size(); i++) {
                write(draws.get(i), Path.of(args[5], seed + "-" + sites.get(i)));
                shapes.put(
                        sites.get(i),
                        draws.get(i).shape().dims().stream().map(Dim::size).toList());
            }
        }
        System.out.println(new ObjectMapper()
                .writeValueAsString(Map.of(
                        "seconds", seconds, "gradients", gradients, "divergences", divergences, "shapes", shapes)));
    }

    private static List<Draws> getDraws(Posterior posterior, List<String> sites) {
        return sites.stream().map(posterior::draws).toList();
    }

    static void write(Draws draws, Path file) throws IOException {
        byte[] bytes = new byte[draws.count() * draws.shape().size() * Double.BYTES];
        DoubleBuffer numbers = ByteBuffer.wrap(bytes).asDoubleBuffer();
        for (int draw = 0; draw < draws.count(); draw++) {
            numbers.put(draws.get(draw).toArray());
        }
        Files.write(file, bytes);
    }
}
