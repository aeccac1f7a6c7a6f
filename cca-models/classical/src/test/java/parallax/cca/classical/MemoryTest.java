package parallax.cca.classical;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.rng.UniformRandomProvider;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import parallax.cca.Estimator;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.linear.RidgeCca;
import parallax.cca.linear.TensorCca;
import parallax.cca.sparse.PmdCca;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.blas.Products;

/** Fits large problems in a JVM whose heap would not hold a second copy of the data, let alone a p x p matrix. */
class MemoryTest {
    @Test
    void wideViewsAndAFiveWayTensorFitInASmallHeap() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process process = new ProcessBuilder(
                        java,
                        "-Xmx300m",
                        "-XX:MaxDirectMemorySize="
                                + (8 + 5 * Runtime.getRuntime().availableProcessors()) + "m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        MemoryTest.class.getName())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    public static void main(String[] arguments) {
        // Buffers that outlived their threads would pass the limit of direct memory.
        DMatrixRMaj square = planted(120, 120).get(0).values();
        for (int i = 0; i < 100; i++) {
            CompletableFuture.runAsync(() -> Products.times(square, square), task -> new Thread(task).start())
                    .join();
        }
        Views five = planted(400, 200, 200, 200, 200, 200);
        assertThat(TensorCca.defaults().c(0.9).fit(five).score(five)[0]).isGreaterThan(0.9);
        Views wide = planted(200, 90_000, 10_000);
        for (Estimator<?> estimator :
                List.of(RidgeCca.defaults().c(0.5), PmdCca.defaults().tau(0.02, 0.05))) {
            assertThat(estimator.fit(wide).score(wide)[0]).isGreaterThan(0.9);
        }
    }

    /** One skewed factor on the first hundred features of each view. */
    private static Views planted(int samples, int... widths) {
        UniformRandomProvider random = RandomStreams.of(1);
        double[] z = random.doubles(samples).map(u -> -Math.log1p(-u)).toArray();
        List<View> views = new ArrayList<>();
        for (int width : widths) {
            DMatrixRMaj x = new DMatrixRMaj(samples, width);
            Arrays.setAll(x.data, at -> random.nextDouble() + (at % width < 100 ? z[at / width] : 0));
            views.add(View.wrap("view" + views.size(), null, null, x));
        }
        return Views.of(views);
    }
}
