package parallax.cca.analysis;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import parallax.cca.SampleTable;
import parallax.cca.Views;

/** Two views of standard normal noise, to which signals are added. */
final class Planted {
    private final Random random;
    private final double[][][] views;

    Planted(long seed, int samples, int p, int q) {
        random = new Random(1_000_003 * seed);
        views = new double[][][] {new double[samples][], new double[samples][]};
        Arrays.setAll(views[0], i -> normals(p));
        Arrays.setAll(views[1], i -> normals(q));
    }

    /** Returns a new standard normal value for each sample. */
    double[] signal() {
        return normals(views[0].length);
    }

    /** Adds the signal to the first features of both views, times a weight for each. */
    Planted add(double[] signal, double... weights) {
        for (double[][] view : views) {
            for (int i = 0; i < view.length; i++) {
                for (int j = 0; j < weights.length; j++) {
                    view[i][j] += weights[j] * signal[i];
                }
            }
        }
        return this;
    }

    Planted share(double... weights) {
        return add(signal(), weights);
    }

    Views views() {
        return Views.of(views);
    }

    static SampleTable groups(Views views, IntUnaryOperator groupOfRow) {
        List<String> groups = IntStream.range(0, views.samples())
                .map(groupOfRow)
                .mapToObj(group -> "g" + group)
                .toList();
        return SampleTable.of(views.ids()).withCategories("group", groups);
    }

    private double[] normals(int count) {
        return IntStream.range(0, count).mapToDouble(i -> random.nextGaussian()).toArray();
    }
}
