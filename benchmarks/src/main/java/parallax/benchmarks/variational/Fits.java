package parallax.benchmarks.variational;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.cca.Estimator;
import parallax.cca.Prediction;
import parallax.cca.SampleTable;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.bayesian.ArdFit;
import parallax.cca.bayesian.Gfa;
import parallax.cca.bayesian.VariationalBayesCca;

/** Runs the fits that a JSON file lists, and prints what each found and how long it took. */
public final class Fits {
    /** A table of little-endian doubles, row after row. */
    record Input(String name, String file, int rows, int columns) {}

    /**
     * One estimator on one data set.
     *
     * @param repeats how many times to fit; the first is the cold one
     * @param impute whether to write each view's imputed means and sds beside its file, and report the scores
     * @param groups the sample group of each row, if there are any
     * @param coordinates the columns of the samples' coordinates, if there are any
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Job(
            String method,
            Map<String, String> options,
            List<Input> views,
            int repeats,
            boolean impute,
            double @Nullable [] groups,
            @Nullable List<double[]> coordinates) {}

    private Fits() {}

    /** Takes the path of the list of jobs. */
    public static void main(String[] args) throws IOException {
        ObjectMapper json = new ObjectMapper();
        List<Map<String, Object>> results = new ArrayList<>();
        for (Job job : json.readValue(Path.of(args[0]).toFile(), Job[].class)) {
            results.add(run(job));
        }
        System.out.println(json.writeValueAsString(Map.of("fits", results)));
    }

    private static Map<String, Object> run(Job job) throws IOException {
        Estimator<ArdFit> estimator = job.method.equals("gfa") ? Gfa.defaults() : VariationalBayesCca.defaults();
        for (Map.Entry<String, String> option : job.options.entrySet()) {
            estimator = estimator.with(option.getKey(), option.getValue());
        }
        List<View> tables = new ArrayList<>();
        for (Input input : job.views) {
            tables.add(read(input));
        }
        Views views = annotate(Views.of(tables), job);
        List<Double> seconds = new ArrayList<>();
        ArdFit fit;
        do {
            long start = System.nanoTime();
            fit = estimator.fit(views);
            seconds.add((System.nanoTime() - start) / 1e9);
        } while (seconds.size() < job.repeats);
        for (Input input : job.impute ? job.views : List.<Input>of()) {
            Prediction filled = fit.impute(views, input.name);
            write(filled.mean(), input.file + ".mean");
            write(filled.sd(), input.file + ".sd");
        }
        return Map.of(
                "seconds",
                seconds,
                "factors",
                fit.components(),
                "active",
                IntStream.range(0, fit.components()).mapToObj(fit::viewsOf).toList(),
                "scores",
                job.impute ? fit.jointScores(views).toMatrix().get2DData() : new double[0][],
                "converged",
                fit.converged(),
                "elbo",
                fit.elbo().orElseThrow(),
                "log_likelihood",
                fit.logLikelihood(views));
    }

    private static Views annotate(Views views, Job job) {
        SampleTable table = SampleTable.withoutIds(views.samples());
        Views grouped = job.groups == null ? views : views.withSampleGroups(table.withNumbers("group", job.groups));
        for (double[] column : job.coordinates == null ? List.<double[]>of() : job.coordinates) {
            table = table.withNumbers("coordinate" + table.columns().size(), column);
        }
        return table.columns().isEmpty() ? grouped : grouped.withCoordinates(table);
    }

    private static View read(Input input) throws IOException {
        DMatrixRMaj values = new DMatrixRMaj(input.rows, input.columns);
        try (FileChannel file = FileChannel.open(Path.of(input.file))) {
            file.map(FileChannel.MapMode.READ_ONLY, 0, file.size())
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asDoubleBuffer()
                    .get(values.data);
        }
        return View.wrap(input.name, null, null, values);
    }

    private static void write(Table table, String file) throws IOException {
        double[] cells = table.toMatrix().data;
        byte[] bytes = new byte[cells.length * Double.BYTES];
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asDoubleBuffer().put(cells);
        Files.write(Path.of(file), bytes);
    }
}
