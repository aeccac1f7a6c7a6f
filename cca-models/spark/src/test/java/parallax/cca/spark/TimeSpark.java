package parallax.cca.spark;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.spark.ml.feature.PCA;
import org.apache.spark.ml.feature.PCAModel;
import org.apache.spark.ml.functions;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.NormOps_DDRM;
import parallax.cca.FittedModel;
import parallax.cca.ViewMoments;
import parallax.cca.bayesian.BayesianFit;
import parallax.cca.bayesian.ProbabilisticCca;
import parallax.cca.linear.Cca;
import parallax.cca.ppca.ProbabilisticPca;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;

/**
 * The driver of {@code benchmarks/run spark}, which stands here so that no other module needs Spark. Its arguments are a
 * case, a number of rows, and what the case takes; it prints its figures as JSON.
 */
public final class TimeSpark extends SparkListener {
    private final SparkSession spark = SparkSession.builder().getOrCreate();
    private final Map<String, Object> figures = new LinkedHashMap<>();
    private final AtomicLong tasks = new AtomicLong();

    private final AtomicLong shuffledBytes = new AtomicLong();
    private final AtomicLong executorsLost = new AtomicLong();
    private volatile Runnable midway = () -> {};

    public static void main(String[] args) throws IOException, TimeoutException {
        TimeSpark run = new TimeSpark();
        run.spark.sparkContext().addSparkListener(run);
        long rows = Long.parseLong(args[1]);
        switch (args[0]) {
            case "ppca" -> run.ppca(rows);
            case "pcca" -> run.pcca(rows);
            case "cluster" -> run.cluster(rows, Long.parseLong(args[2]));
            case "parquet" -> run.parquet(rows, args[2]);
            case "first" -> run.first(args[2], args[3]);
            default -> throw new IllegalArgumentException(args[0]);
        }
        run.spark.stop();
        System.out.println(new ObjectMapper().writeValueAsString(run.figures));
    }

    @Override
    public void onTaskEnd(SparkListenerTaskEnd end) {
        if (end.taskMetrics() != null) {

            shuffledBytes.addAndGet(end.taskMetrics().shuffleWriteMetrics().bytesWritten());
        }
        if (tasks.incrementAndGet() == GeneratedRows.PARTITIONS / 2) {
            midway.run();
        }
    }

    @Override
    public void onExecutorRemoved(SparkListenerExecutorRemoved removal) {
        executorsLost.incrementAndGet();
    }

    /** The rows are cached, so that MLlib's second pass costs it as little as it can. */
    private void ppca(long rows) throws TimeoutException {
        int k = 5;
        ParallaxEstimator ours =
                ParallaxEstimator.of(ProbabilisticPca.defaults().latentDimensions(k), "view0");
        PCA theirs = new PCA().setInputCol("view0").setK(k);
        Dataset<Row> few = new GeneratedRows(k, 200).frame(spark, rows / 50).cache();
        ours.fit(few);
        theirs.fit(few);
        few.unpersist(true);

        Dataset<Row> data = new GeneratedRows(k, 200).frame(spark, rows).cache();
        data.count();
        DMatrixRMaj w =
                measured("ours", () -> ours.fit(data)).fitted().weights("view0").toMatrix();
        PCAModel peer = measured("peer", () -> theirs.fit(data));
        double error = 0;
        for (int d = 0; d < k; d++) {
            double[] axis = Vectors.normalize(Matrices.column(w, d));
            double[] other = peer.pc().colIter().toList().apply(d).toArray();
            error = Math.max(
                    error, Vectors.distance(Vectors.scale(Math.signum(Vectors.dot(axis, other)), axis), other));
        }
        figures.put("gap", error);
    }

    private void pcca(long rows) throws TimeoutException {
        GeneratedRows source = new GeneratedRows(3, 20, 15);
        Dataset<Row> data = source.frame(spark, rows);
        ViewMoments moments = measured("pass", () -> SparkMoments.of(data, "view0", "view1"));
        BayesianFit fit = measured(
                "sampling",
                () -> ProbabilisticCca.defaults().latentDimensions(3).fit(moments));
        Map<String, Object> summary = fit.outputs(moments.standIns()).summary();
        List.of("samples", "max_rhat", "min_ess", "divergences").forEach(key -> figures.put(key, summary.get(key)));
        figures.put("rows_generated", source.generated());
        DMatrixRMaj truth = Products.timesTranspose(source.loadings(0), source.loadings(1));
        DMatrixRMaj found = Products.timesTranspose(
                fit.weights("view0").toMatrix(), fit.weights("view1").toMatrix());
        figures.put("gap", NormOps_DDRM.normF(CommonOps_DDRM.subtract(found, truth, null)) / NormOps_DDRM.normF(truth));
    }

    /** With a worker's process id, kills that worker's executor when half of the partitions are done. */
    private void cluster(long rows, long worker) throws TimeoutException {
        if (worker > 0) {
            midway = () -> ProcessHandle.of(worker).orElseThrow().children().forEach(ProcessHandle::destroyForcibly);
        }
        Dataset<Row> data = new GeneratedRows(3, 20, 15).frame(spark, rows);
        ParallaxModel model = measured(
                "fit",
                () -> ParallaxEstimator.of(Cca.defaults().latentDimensions(3), "view0", "view1")
                        .fit(data));
        FittedModel fit = model.fitted();
        figures.put("executors_lost", executorsLost.get());
        figures.put("samples", fit.samples());
        figures.put("weights", fit.weights("view0").toMatrix().data);
        figures.put(
                "first_scores",
                model.transform(data).first().<Vector>getAs("scores_view1").toArray());
    }

    private void parquet(long rows, String path) {
        int[] widths = {20, 15};
        List<Column> columns = new ArrayList<>();
        Dataset<Row> data = new GeneratedRows(3, widths).frame(spark, rows);
        for (int i = 0; i < widths.length; i++) {
            for (int j = 0; j < widths[i]; j++) {
                columns.add(functions
                        .vector_to_array(data.col("view" + i), "float64")
                        .getItem(j)
                        .as("view" + i + "_f" + j));
            }
        }
        data.select(columns.toArray(new Column[0])).coalesce(1).write().parquet(path);
    }

    /** The first row of the example's table and of its scores. */
    private void first(String table, String scores) {
        Row row = spark.read().parquet(table).first();
        List.of(row.schema().fieldNames()).forEach(name -> figures.put(name, row.getAs(name)));
        figures.put(
                "scores",
                spark.read().parquet(scores).first().<Vector>getAs("scores").toArray());
    }

    private <T> T measured(String name, Supplier<T> work) throws TimeoutException {
        spark.sparkContext().listenerBus().waitUntilEmpty();
        Duration before = cpuTime();
        shuffledBytes.set(0);
        long start = System.nanoTime();
        T result = work.get();
        figures.put(name + "_seconds", (System.nanoTime() - start) / 1e9);
        figures.put(name + "_cpu_seconds", cpuTime().minus(before).toMillis() / 1e3);
        spark.sparkContext().listenerBus().waitUntilEmpty();
        figures.put(name + "_shuffled_bytes", shuffledBytes.get());
        return result;
    }

    /** In local mode this process holds the executors too. */
    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
