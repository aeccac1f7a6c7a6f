package parallax.benchmarks.nuts;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.inference.internal.initialization.PreparedModel;
import parallax.inference.internal.initialization.StartSampler;
import parallax.model.Model;
import parallax.numerics.RandomStreams;
import parallax.rewrite.Rewrite;

/** The time and the allocation of one gradient of probabilistic CCA, after the rewrites. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@SuppressWarnings("NullAway.Init") // JMH fills the fields.
public class GradientBenchmark {
    /** The views' files, separated by commas. */
    @Param("")
    public String files;

    private LogDensity density;
    private double[] point;
    private double[] gradient;

    /** Runs the benchmark on the given files, and prints its two figures as JSON. */
    public static void main(String[] args) throws RunnerException, IOException {
        RunResult result = new Runner(new OptionsBuilder()
                        .include(GradientBenchmark.class.getName())
                        .param("files", String.join(",", args))
                        .addProfiler(GCProfiler.class)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle();
        double bytes = Objects.requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))
                .getScore();
        System.out.println(new ObjectMapper()
                .writeValueAsString(
                        Map.of("microseconds", result.getPrimaryResult().getScore(), "bytes", bytes)));
    }

    /** Compiles the density. */
    @Setup
    public void compile() throws IOException {
        Model model = Models.read(
                        "pcca", Arrays.stream(files.split(",")).map(Path::of).toList())
                .get();
        Target target = Target.of(
                PreparedModel.of(model.trace(), Set.of(Rewrite.values())).joint());
        density = target.newDensity();
        point = new StartSampler(target).draw(density, RandomStreams.of(0), 1);
        gradient = new double[point.length];
    }

    /** One gradient. */
    @Benchmark
    public double gradient() {
        return density.evaluate(point, gradient);
    }
}
