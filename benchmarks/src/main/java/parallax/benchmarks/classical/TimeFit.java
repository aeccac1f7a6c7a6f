package parallax.benchmarks.classical;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.ejml.data.DMatrixRMaj;
import parallax.Progress;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.analysis.PermutationTest;
import parallax.cca.classical.internal.ClassicalEstimators;
import parallax.cca.sparse.SparseFit;

/**
 * Times one estimator from bare matrices to a fitted model, so that checking and centring the data count.
 *
 * <p>Arguments: method, options as NAME=VALUE,..., number of rows, and a file of little-endian doubles for each view.
 * The option {@code permutations} adds a permutation test to each fit.
 */
public final class TimeFit {
    private static final double MAX_WARM_UP_SECONDS = 6;
    private static final long QUIET_MILLISECONDS = 25;
    private static final double TIMED_SECONDS = 0.5;
    private static final int MIN_FITS = 3;

    /** A fit this long is not repeated, since the JIT is a small part of it. */
    private static final double LONG_SECONDS = 5;

    private final Estimator<?> estimator;
    private final List<DMatrixRMaj> data;
    private final int permutationCount;
    private List<Double> pValues = List.of();

    private TimeFit(Estimator<?> estimator, List<DMatrixRMaj> data, int permutationCount) {
        this.permutationCount = permutationCount;
        this.estimator = estimator;
        this.data = data;
    }

    /** Prints the seconds of the first fit and of a warm one, the correlations and each view's directions, as JSON. */
    public static void main(String[] args) throws IOException {
        List<DMatrixRMaj> data = new ArrayList<>();
        for (int i = 3; i < args.length; i++) {
            data.add(read(Path.of(args[i]), Integer.parseInt(args[2])));
        }
        long start = System.nanoTime();
        Estimator<?> estimator = ClassicalEstimators.named(args[0]);
        int permutationCount = 0;
        for (String option : args[1].split(",", -1)) {
            String[] parts = option.split("=", 2);
            if (parts[0].equals("permutations")) {
                permutationCount = Integer.parseInt(parts[1]);
            } else {
                estimator = estimator.with(parts[0], parts[1]);
            }
        }
        TimeFit timer = new TimeFit(estimator, data, permutationCount);
        FittedModel fit = timer.fit();
        double first = secondsSince(start);
        long firstEnded = System.currentTimeMillis();

        double warm = first;
        if (first < LONG_SECONDS) {
            timer.warmUp();
            warm = timer.medianSeconds(TIMED_SECONDS, MIN_FITS);
        }
        List<double[][]> directions = fit.viewNames().stream()
                .map(view -> fit instanceof SparseFit sparse ? sparse.directions(view) : fit.weights(view))
                .map(table -> table.toMatrix().get2DData())
                .toList();
        System.out.println(new ObjectMapper()
                .writeValueAsString(Map.of(
                        "first",
                        first,
                        "first_ended",
                        firstEnded / 1e3,
                        "warm",
                        warm,
                        "converged",
                        fit.converged(),
                        "correlations",
                        fit.score(timer.createViews()),
                        "p_values",
                        timer.pValues,
                        "weights",
                        directions)));
    }

    private Views createViews() {
        List<View> views = new ArrayList<>();
        for (DMatrixRMaj values : data) {
            views.add(View.wrap("view" + views.size(), null, null, values));
        }
        return Views.of(views);
    }

    private FittedModel fit() {
        Views joined = createViews();
        FittedModel fit = estimator.fit(joined);
        if (permutationCount > 0) {
            pValues = PermutationTest.defaults()
                    .permutations(permutationCount)
                    .test(estimator, fit, joined, Progress.NONE)
                    .pValues();
        }
        return fit;
    }

    /** Fits until the JIT, which would take a core from the fit, has gone quiet. */
    private void warmUp() {
        CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
        long start = System.nanoTime();
        long compiled;
        do {
            compiled = jit.getTotalCompilationTime();
            medianSeconds(TIMED_SECONDS, 1);
        } while (jit.getTotalCompilationTime() - compiled > QUIET_MILLISECONDS
                && secondsSince(start) < MAX_WARM_UP_SECONDS);
    }

    private double medianSeconds(double duration, int leastFits) {
        List<Double> seconds = new ArrayList<>();
        for (long began = System.nanoTime(); seconds.size() < leastFits || secondsSince(began) < duration; ) {
            long start = System.nanoTime();
            fit();
            seconds.add(secondsSince(start));
        }
        Collections.sort(seconds);
        return seconds.get(seconds.size() / 2);
    }

    private static double secondsSince(long start) {
        return (System.nanoTime() - start) / 1e9;
    }

    private static DMatrixRMaj read(Path file, int rows) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            DoubleBuffer cells = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size())
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asDoubleBuffer();
            DMatrixRMaj values = new DMatrixRMaj(rows, cells.remaining() / rows);
            cells.get(values.data);
            return values;
        }
    }
}
