package parallax.benchmarks.nuts;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.inference.svi.Svi;
import parallax.model.Model;
import parallax.numerics.internal.IdleCores;

/**
 * Times the gradient of a generalised linear model on one core, or its fit by SVI on one core and on two.
 *
 * <p>Arguments: {@code gradient} or {@code svi}, model, data file, the value of every coordinate.
 */
public final class TimeGlm {
    private static final int GRADIENT_ROUNDS = 9;
    private static final int GRADIENTS_PER_ROUND = 100;
    private static final int FIT_ROUNDS = 3;

    private TimeGlm() {}

    /** Prints the times of each round, and the answers, as JSON. */
    public static void main(String[] args) throws IOException {
        Model model = Models.read(args[1], List.of(Path.of(args[2]))).get();
        Map<String, Object> result = args[0].equals("svi")
                ? timeSvi(model)
                : new IdleCores(0).runWithin(() -> timeGradient(model, Double.parseDouble(args[3])));
        System.out.println(new ObjectMapper().writeValueAsString(result));
    }

    private static Map<String, Object> timeGradient(Model model, double coordinate) {
        LogDensity density = Target.of(model).newDensity();
        double[] point = new double[density.dimension()];
        Arrays.fill(point, coordinate);
        double[] gradient = new double[point.length];
        double[] seconds = new double[GRADIENT_ROUNDS];
        for (int round = 0; round < GRADIENT_ROUNDS; round++) {
            long start = System.nanoTime();
            for (int i = 0; i < GRADIENTS_PER_ROUND; i++) {
                density.evaluate(point, gradient);
            }
            seconds[round] = (System.nanoTime() - start) / 1e9 / GRADIENTS_PER_ROUND;
        }
        return Map.of("seconds", seconds, "gradient", gradient);
    }

    private static Map<String, Object> timeSvi(Model model) {
        fitMeans(model);
        double[][] seconds = new double[2][FIT_ROUNDS];
        double[][] means = new double[2][];
        for (int round = 0; round < FIT_ROUNDS; round++) {
            for (int idleCount = 0; idleCount < 2; idleCount++) {
                long start = System.nanoTime();
                means[idleCount] = new IdleCores(idleCount).runWithin(() -> fitMeans(model));
                seconds[idleCount][round] = (System.nanoTime() - start) / 1e9;
            }
        }
        return Map.of("seconds", seconds, "means", means);
    }

    private static double[] fitMeans(Model model) {
        return Svi.defaults().fit(model).mean("beta").toArray();
    }
}
