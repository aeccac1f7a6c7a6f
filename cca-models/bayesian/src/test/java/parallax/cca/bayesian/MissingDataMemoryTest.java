package parallax.cca.bayesian;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.inference.meanfield.MeanField;

/** With missing cells, each feature has a covariance of its own, and those of one sweep take 56 MB here. */
class MissingDataMemoryTest {
    private static final int SAMPLES = 40;

    /** The serial collector compacts the heap, so the outcome depends on the live data alone. */
    @Test
    void aSweepReleasesTheCovariancesThatItReplaces() throws Exception {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseSerialGC",
                        "-Xmn8m",
                        "-Xmx300m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        MissingDataMemoryTest.class.getName())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    public static void main(String[] arguments) {
        List<ViewData> views = ViewData.of(Views.of(noise("a", 8000), noise("b", 50)), false);
        MeanField.defaults()
                .prune(false)
                .maxSweeps(3)
                .fit(Gfa.model(views, 30, Hyperpriors.vague(1e-14), Gfa.NoisePrecision.POOLED));
    }

    private static View noise(String name, int features) {
        Random random = new Random(features);
        double[] cells = DoubleStream.generate(() -> random.nextDouble() < 0.3 ? Double.NaN : random.nextGaussian())
                .limit((long) SAMPLES * features)
                .toArray();
        return View.wrap(name, null, null, DMatrixRMaj.wrap(SAMPLES, features, cells));
    }
}
