package parallax.cca.io;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import parallax.cca.SampleTable;
import parallax.cca.Views;

/** The files under format-1: simulated views of 40 samples, and a saved model of each kind. */
final class Samples {
    static final List<String> KINDS = List.of("linear", "generalized", "sparse", "robust", "ppca", "bayesian", "ard");

    private Samples() {}

    static Path file(String name) {
        try {
            return Path.of(Samples.class.getResource("/format-1/" + name).toURI());
        } catch (URISyntaxException e) {
            throw new AssertionError(e);
        }
    }

    static Views views(List<String> names) {
        return Views.of(names.stream()
                        .map(name -> ViewReader.read(file(name + ".csv")))
                        .toList())
                .withConfounds(readConfounds());
    }

    static SampleTable readConfounds() {
        return SampleTableReader.of(TableFormat.DEFAULT).read(file("confounds.csv"));
    }
}
