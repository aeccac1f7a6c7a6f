package parallax.cca.io;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.cca.LatentModel;
import parallax.cca.Outputs;
import parallax.cca.SampleTable;
import parallax.cca.Scaling;
import parallax.cca.Table;
import parallax.cca.Views;
import parallax.cca.analysis.Analysis;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.io.AtomicFile;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Grouping;
import parallax.tables.internal.format.FormatProvider;

/**
 * Exports a generative model in the HDF5 layout of mofapy2, which MOFA2 and mofax open. Weights and data are on the
 * {@linkplain Scaling fitted scale}. It needs the module parallax-formats.
 */
public final class MofaFile {
    /** The file's name in a result directory. */
    public static final String NAME = "mofa.hdf5";

    private static final String SINGLE_GROUP = "group1";
    private static final int PERCENT = 100;
    /** MOFA2 refuses ids and feature names outside ASCII, and mofax cannot decode them. */
    private static final Pattern UNSAFE_LABEL = Pattern.compile("[^ -~]");
    /** Views, groups and columns are also the names of HDF5 objects. */
    private static final Pattern UNSAFE_NAME = Pattern.compile("[^ -~]|/|^\\.$");

    private final Analysis analysis;
    private final LatentModel fit;
    private final Outputs outputs;
    /** The row indices of each sample group, in the order in which HDF5 lists names. */
    private final Map<String, int[]> groups = new TreeMap<>();

    private final Map<String, Object> datasets = new LinkedHashMap<>();

    private MofaFile(Analysis analysis, LatentModel fit, Outputs outputs) {
        this.analysis = analysis;
        this.fit = fit;
        this.outputs = outputs;
        List<String> membership = analysis.views()
                .findAnnotation(Views.Annotation.GROUP)
                .map(table -> table.categories(table.columns().get(0)))
                .orElse(Collections.nCopies(analysis.views().samples(), SINGLE_GROUP));
        Grouping.groupByKey(membership.size(), membership::get)
                .forEach(rows -> groups.put(membership.get(rows[0]), rows));
    }

    /** Writes the fit with its training data, and with any labels and outcome as the samples' metadata. */
    public static void save(Analysis analysis, Path file) throws IOException {
        save(analysis, analysis.outputs(), true, file);
    }

    /** Does the same without the values of the views. The file still holds each sample's id, scores and labels. */
    public static void saveWithoutData(Analysis analysis, Path file) throws IOException {
        save(analysis, analysis.outputs(), false, file);
    }

    /** Writes an analysis whose {@code outputs} the caller has computed. */
    public static void save(Analysis analysis, Outputs outputs, boolean includesData, Path file) throws IOException {
        if (!(analysis.fit() instanceof LatentModel fit)) {
            throw new BadInputException("MOFA's file needs factors that all views share, and "
                    + analysis.fit().method() + " has scores for each view. Export a generative model, such as GFA.");
        }
        FormatProvider provider = FormatProvider.load("Writing MOFA's HDF5 file");
        MofaFile export = new MofaFile(analysis, fit, outputs);
        export.addModel();
        export.groups.forEach(export::addGroup);
        if (includesData) {
            checkDataSize(analysis.views());
            fit.viewNames().forEach(export::addData);
        }
        AtomicFile.write(file, path -> provider.writeHdf5(path, export.datasets));
    }

    /** Checks, before a long fit, that the heap can hold the views as the dense arrays of the file. */
    public static void checkDataSize(Views views) {
        double featureCount = views.names().stream()
                .mapToDouble(name -> views.get(name).features())
                .sum();
        Heap.require(
                2 * featureCount * views.samples(),
                "Exporting the data to MOFA's file",
                "Omit the data with `exportMofaWithoutData`. In Java, use `MofaFile.saveWithoutData`.");
    }

    private void addModel() {
        datasets.put("views/views", escape(fit.viewNames().stream(), UNSAFE_NAME));
        datasets.put("groups/groups", escape(groups.keySet().stream(), UNSAFE_NAME));
        datasets.put(
                "model_options/likelihoods",
                fit.viewNames().stream().map(fit::getLikelihoodName).toArray(String[]::new));
        for (String view : fit.viewNames()) {
            Scaling scaling = fit.scaling(view);
            double[] inverseScales =
                    Arrays.stream(scaling.scales()).map(scale -> 1 / scale).toArray();
            put(escape(scaling.featureNames().stream(), UNSAFE_LABEL), "features", view);
            put(toColumns(Matrices.scaledRows(inverseScales, fit.weights(view).toMatrix())), "expectations", "W", view);
        }
        // MOFA2 reports an absent training_stats as an error.
        datasets.put("training_stats/number_factors", new double[] {fit.components()});
        findTable("elbo_trace").ifPresent(trace -> datasets.put("training_stats/elbo", trace.column(0)));
    }

    private void addGroup(String group, int[] rows) {
        Views views = analysis.views();
        put(escape(Arrays.stream(rows).mapToObj(views.ids()::get), UNSAFE_LABEL), "samples", group);
        put(toColumns(Matrices.rows(findTable("scores").orElseThrow().toMatrix(), rows)), "expectations", "Z", group);
        double[][] percentages = fit.viewNames().stream()
                .map(view -> Vectors.scale(
                        PERCENT,
                        findTable("variance_explained_by_group")
                                .map(table -> table.row(group + "/" + view))
                                .orElseGet(() -> fit.varianceExplained(views, view))))
                .toArray(double[][]::new);
        put(percentages, "variance_explained", "r2_per_factor", group);
        put(Stream.of(percentages).mapToDouble(Vectors::sum).toArray(), "variance_explained", "r2_total", group);
        views.findAnnotation(Views.Annotation.OUTCOME).ifPresent(outcome -> addMetadata(outcome, group, rows));
        analysis.labels().ifPresent(labels -> addMetadata(labels, group, rows));
        views.findAnnotation(Views.Annotation.COORDINATES).ifPresent(coordinates -> {
            datasets.put("covariates/covariates", escape(coordinates.columns().stream(), UNSAFE_NAME));
            double[][] columns =
                    coordinates.columns().stream().map(coordinates::numbers).toArray(double[][]::new);
            put(toRows(Matrices.ofColumns(views.samples(), columns), rows), "cov_samples", group);
        });
    }

    private void addMetadata(SampleTable table, String group, int[] rows) {
        for (String column : table.columns()) {
            Object values = table.isNumeric(column)
                    ? Matrices.entries(table.numbers(column), rows)
                    : Arrays.stream(rows)
                            .mapToObj(table.categories(column)::get)
                            .map(level -> level.isEmpty() ? "NA" : level)
                            .toArray(String[]::new);
            // Both readers overwrite the columns "group" and "sample".
            put(values, "samples_metadata", group, column.replaceFirst("^(group|sample)$", "$1_label"));
        }
    }

    /** As in MOFA, a Gaussian view is centred within each group, and its intercepts are what was subtracted. */
    private void addData(String view) {
        Scaling scaling = fit.scaling(view);
        DMatrixRMaj values = scaling.apply(analysis.views().get(view));
        boolean isCentred = fit.getLikelihoodName(view).equals("gaussian");
        double[] scales = scaling.scales();
        groups.forEach((group, rows) -> {
            double[][] data = toRows(values, rows);
            double[] means = isCentred ? computeObservedMeans(data) : new double[values.numCols];
            for (double[] row : data) {
                Vectors.addScaled(-1, means, row);
            }
            double[] intercepts = scaling.means();
            Arrays.setAll(intercepts, j -> intercepts[j] / scales[j] + means[j]);
            put(data, "data", view, group);
            put(intercepts, "intercepts", view, group);
        });
    }

    private static double[] computeObservedMeans(double[][] rows) {
        double[] means = new double[rows[0].length];
        int[] counts = new int[means.length];
        for (double[] row : rows) {
            for (int j = 0; j < row.length; j++) {
                means[j] += Double.isNaN(row[j]) ? 0 : (row[j] - means[j]) / ++counts[j];
            }
        }
        return means;
    }

    private Optional<Table> findTable(String name) {
        return Optional.ofNullable(outputs.tables().get(name));
    }

    private void put(Object data, String... path) {
        datasets.put(String.join("/", escape(Stream.of(path), UNSAFE_NAME)), data);
    }

    /** Writes each unsafe character as R prints it, such as {@code <U+00E9>}. */
    private static String[] escape(Stream<String> names, Pattern unsafe) {
        return names.map(name -> unsafe.matcher(name)
                        .replaceAll(match -> String.format(
                                Locale.ROOT, "<U+%04X>", match.group().codePointAt(0))))
                .toArray(String[]::new);
    }

    private static double[][] toColumns(DMatrixRMaj matrix) {
        return IntStream.range(0, matrix.numCols)
                .mapToObj(j -> Matrices.column(matrix, j))
                .toArray(double[][]::new);
    }

    private static double[][] toRows(DMatrixRMaj matrix, int[] rows) {
        return Arrays.stream(rows)
                .mapToObj(row -> Matrices.rows(matrix, row, 1).data)
                .toArray(double[][]::new);
    }
}
