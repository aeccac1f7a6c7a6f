package parallax.cca.bayesian;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.numerics.internal.Vectors;

/** Three views of shared factors, of which the first is far stronger than the rest, under noise of variance 1. */
final class Dominated {
    static final int FACTORS = 5;

    /** Decides whether a cell is hidden. */
    interface MissingCells {
        boolean hides(Random random, int row, int view);
    }

    private Dominated() {}

    static Views views(long seed, int samples, int width, double strength, MissingCells missing) {
        Random random = new Random(seed);
        double[][] scores = new double[samples][];
        Arrays.setAll(scores, row -> normals(random));
        List<View> views = new ArrayList<>();
        for (int view = 0; view < 3; view++) {
            double[][] rows = new double[samples][width];
            for (int j = 0; j < width; j++) {
                double[] loadings = normals(random);
                loadings[0] *= strength;
                for (int row = 0; row < samples; row++) {
                    double cell = Vectors.dot(scores[row], loadings) + random.nextGaussian();
                    rows[row][j] = missing.hides(random, row, view) ? Double.NaN : cell;
                }
            }
            views.add(View.of("view" + view, rows));
        }
        return Views.of(views);
    }

    private static double[] normals(Random random) {
        return DoubleStream.generate(random::nextGaussian).limit(FACTORS).toArray();
    }
}
