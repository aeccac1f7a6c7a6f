package parallax.cca.bayesian;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.PoissonSampler;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;

/** Views drawn from a factor model with known loadings and noise sd 0.5. */
final class PlantedStudy {
    final List<DMatrixRMaj> loadings = new ArrayList<>();
    final List<double[][]> rows = new ArrayList<>();

    /** The rows without their noise. */
    final List<double[][]> signals = new ArrayList<>();

    private final Random random;

    PlantedStudy(long seed, int samples, int factors, int... widths) {
        random = new Random(seed);
        DMatrixRMaj z = gaussian(samples, factors, random);
        for (int width : widths) {
            DMatrixRMaj w = gaussian(width, factors, random);
            DMatrixRMaj x = Products.timesTranspose(z, w);
            signals.add(x.get2DData());
            CommonOps_DDRM.addEquals(x, 0.5, gaussian(samples, width, random));
            loadings.add(w);
            rows.add(x.get2DData());
        }
    }

    /** Adds to each view this many factors of its own. */
    PlantedStudy withPrivate(int factors) {
        for (int view = 0; view < rows.size(); view++) {
            double[][] x = rows.get(view);
            DMatrixRMaj own = Products.timesTranspose(
                    gaussian(x.length, factors, random), gaussian(x[0].length, factors, random));
            for (int i = 0; i < x.length; i++) {
                Vectors.addScaled(1, own.data, i * own.numCols, x[i], 0, own.numCols);
                Vectors.addScaled(1, own.data, i * own.numCols, signals.get(view)[i], 0, own.numCols);
            }
        }
        return this;
    }

    /** Changes every cell. */
    PlantedStudy map(DoubleUnaryOperator change) {
        rows.forEach(view -> Arrays.stream(view).forEach(row -> Arrays.setAll(row, j -> change.applyAsDouble(row[j]))));
        return this;
    }

    PlantedStudy hiding(double share) {
        return map(cell -> random.nextDouble() < share ? Double.NaN : cell);
    }

    /** Replaces a view by draws that have its signal as their log odds. */
    PlantedStudy binary(int view) {
        return redraw(view, signal -> random.nextDouble() < 1 / (1 + Math.exp(-signal)) ? 1 : 0);
    }

    /** Replaces a view by counts with the rate {@link #rateAt}. */
    PlantedStudy counts(int view) {
        UniformRandomProvider stream = RandomStreams.of(random.nextLong());
        return redraw(view, signal -> PoissonSampler.of(stream, rateAt(signal)).sample());
    }

    static double rateAt(double signal) {
        return Math.exp(1 + signal / 2);
    }

    private PlantedStudy redraw(int view, DoubleUnaryOperator fromSignal) {
        rows.set(
                view,
                Arrays.stream(signals.get(view))
                        .map(row -> Arrays.stream(row).map(fromSignal).toArray())
                        .toArray(double[][]::new));
        return this;
    }

    Views views() {
        return Views.of(IntStream.range(0, rows.size())
                .mapToObj(v -> View.of(String.valueOf((char) ('a' + v)), rows.get(v)))
                .toList());
    }

    private static DMatrixRMaj gaussian(int rows, int columns, Random random) {
        return DMatrixRMaj.wrap(
                rows,
                columns,
                DoubleStream.generate(random::nextGaussian)
                        .limit((long) rows * columns)
                        .toArray());
    }
}
