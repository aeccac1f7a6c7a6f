package parallax.cca.bayesian;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import parallax.cca.View;
import parallax.cca.Views;

/** Reads complete real data sets, and skips the test where they are absent. */
final class RealData {
    private RealData() {}

    static Views read(String study, String... names) throws IOException {
        Path directory = Path.of(System.getProperty("parallax.shared", "absent"), "data", study);
        assumeTrue(Files.isDirectory(directory), "There are no real data at " + directory);
        List<View> views = new ArrayList<>();
        for (String name : names) {
            views.add(View.of(
                    name,
                    Files.readAllLines(directory.resolve(name + ".csv")).stream()
                            .skip(1)
                            .map(line -> Arrays.stream(line.split(",", -1))
                                    .skip(1)
                                    .mapToDouble(Double::parseDouble)
                                    .toArray())
                            .toArray(double[][]::new)));
        }
        return Views.of(views);
    }
}
