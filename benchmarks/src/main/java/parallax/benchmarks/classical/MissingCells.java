package parallax.benchmarks.classical;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.cca.Scaling;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.analysis.CrossValidation;
import parallax.cca.analysis.PermutationTest;
import parallax.cca.io.TableFormat;
import parallax.cca.io.ViewReader;
import parallax.cca.linear.MultisetCca;

/**
 * Ridge CCA with missing cells, beside the same fit after filling with column means.
 *
 * <p>Arguments: {@code planted ROWS FEATURES SHARE}, {@code level ROWS FEATURES}, or {@code real TRANSPOSE FILE...}.
 */
public final class MissingCells {
    private static final MultisetCca RIDGE = MultisetCca.defaults().c(0.9).standardize(true);
    private static final int PRIVATE_FACTORS = 2;
    private static final int TEST_ROWS = 200;
    private static final int PLANTED_TRIALS = 5;
    private static final int LEVEL_TRIALS = 100;
    private static final double MAX_MISSING_SHARE = 0.7;

    private MissingCells() {}

    /** Prints the figures as JSON. */
    public static void main(String[] args) throws IOException {
        Map<String, Object> figures =
                switch (args[0]) {
                    case "planted" ->
                        comparePlanted(
                                Integer.parseInt(args[1]), Integer.parseInt(args[2]), Double.parseDouble(args[3]));
                    case "level" -> measureLevel(Integer.parseInt(args[1]), Integer.parseInt(args[2]));
                    default ->
                        compareReal(Boolean.parseBoolean(args[1]), List.of(args).subList(2, args.length));
                };
        System.out.println(new ObjectMapper().writeValueAsString(figures));
    }

    /** Returns the correlation of incomplete test rows. */
    private static Map<String, Object> comparePlanted(int rowCount, int width, double share) {
        double ours = 0;
        double means = 0;
        for (int seed = 0; seed < PLANTED_TRIALS; seed++) {
            double[] shares = new double[rowCount + TEST_ROWS];
            Arrays.fill(shares, share);
            Views all = generate(new SplittableRandom(seed), width, 1, shares);
            Views training = all.select(IntStream.range(0, rowCount).toArray());
            Views test = all.select(IntStream.range(rowCount, shares.length).toArray());
            ours += RIDGE.fit(training).score(test)[0] / PLANTED_TRIALS;
            means += RIDGE.fit(fillMeans(training, training)).score(fillMeans(test, training))[0] / PLANTED_TRIALS;
        }
        return Map.of("ours", ours, "means", means);
    }

    /** Returns the p-values of independent views. Each sample has its own missing share in both views. */
    private static Map<String, Object> measureLevel(int rowCount, int width) {
        return Map.of(
                "p_values",
                IntStream.range(0, LEVEL_TRIALS)
                        .mapToObj(seed -> {
                            SplittableRandom random = new SplittableRandom(seed);
                            Views views = generate(
                                    random,
                                    width,
                                    0,
                                    random.doubles(rowCount, 0, MAX_MISSING_SHARE)
                                            .toArray());
                            return PermutationTest.defaults()
                                    .permutations(39)
                                    .test(RIDGE.seed(seed), views)
                                    .pValues()
                                    .get(0);
                        })
                        .toList());
    }

    /** Returns the cross-validated correlation. */
    private static Map<String, Object> compareReal(boolean transpose, List<String> files) {
        TableFormat format = transpose ? TableFormat.DEFAULT.withFeaturesInRows() : TableFormat.DEFAULT;
        Views views = Views.of(files.stream()
                        .map(Path::of)
                        .map(file -> ViewReader.read(ViewReader.nameOf(file), file, format))
                        .toList())
                .completeSamples();
        return Map.of("ours", crossValidate(views), "means", crossValidate(fillMeans(views, views)));
    }

    private static double crossValidate(Views views) {
        return CrossValidation.defaults()
                .evaluate(RIDGE, views)
                .correlations()
                .get(0)
                .mean();
    }

    /** Returns two views with standard normal factors, loadings and noise. A shared factor's loadings are twice as large. */
    private static Views generate(SplittableRandom random, int width, int sharedCount, double[] missingShares) {
        int rowCount = missingShares.length;
        DMatrixRMaj shared = drawNormals(random, rowCount, sharedCount);
        List<View> views = new ArrayList<>();
        for (String name : List.of("x", "y")) {
            DMatrixRMaj x = drawNormals(random, rowCount, width);
            CommonOps_DDRM.multAdd(2, shared, drawNormals(random, sharedCount, width), x);
            CommonOps_DDRM.multAdd(
                    drawNormals(random, rowCount, PRIVATE_FACTORS), drawNormals(random, PRIVATE_FACTORS, width), x);
            Arrays.setAll(
                    x.data, cell -> random.nextDouble() < missingShares[cell / width] ? Double.NaN : x.data[cell]);
            views.add(View.wrap(name, null, null, x));
        }
        return Views.of(views);
    }

    private static DMatrixRMaj drawNormals(SplittableRandom random, int rowCount, int columnCount) {
        DMatrixRMaj normals = new DMatrixRMaj(rowCount, columnCount);
        Arrays.setAll(normals.data, cell -> random.nextGaussian());
        return normals;
    }

    private static Views fillMeans(Views views, Views training) {
        List<View> filled = new ArrayList<>();
        for (View view : views) {
            double[] means = Scaling.of(training.get(view.name()), true, false).means();
            DMatrixRMaj x = view.values();
            Arrays.setAll(x.data, cell -> Double.isNaN(x.data[cell]) ? means[cell % means.length] : x.data[cell]);
            filled.add(View.wrap(view.name(), null, null, x));
        }
        return Views.of(filled);
    }
}
