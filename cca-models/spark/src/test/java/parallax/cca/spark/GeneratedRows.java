package parallax.cca.spark;

import java.util.Arrays;
import java.util.Iterator;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.ml.attribute.AttributeGroup;
import org.apache.spark.ml.linalg.DenseVector;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.LongAccumulator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.RandomMatrices_DDRM;
import parallax.numerics.RandomStreams;

/** Rows of a factor model with unit noise, made on the executors. A partition that is made again is the same. */
final class GeneratedRows {
    static final int PARTITIONS = 32;

    private final DMatrixRMaj[] loadings;
    private final LongAccumulator generated = new LongAccumulator();

    GeneratedRows(int factors, int... widths) {
        Random random = new Random(0);
        loadings = Arrays.stream(widths)
                .mapToObj(width -> RandomMatrices_DDRM.rectangleGaussian(width, factors, 0, 1, random))
                .toArray(DMatrixRMaj[]::new);
    }

    DMatrixRMaj loadings(int view) {
        return loadings[view];
    }

    /** The rows in all the partitions that were started, which shows how many passes there were. */
    long generated() {
        return generated.sum();
    }

    /** Returns columns view0, view1 and so on, with a multiple of {@link #PARTITIONS} rows. Call it once. */
    Dataset<Row> frame(SparkSession spark, long rows) {
        StructType schema = new StructType();
        for (int i = 0; i < loadings.length; i++) {
            schema = schema.add(new AttributeGroup("view" + i, loadings[i].numRows).toStructField());
        }
        spark.sparkContext().register(generated);
        DMatrixRMaj[] views = loadings;
        LongAccumulator count = generated;
        JavaRDD<Row> data = JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(IntStream.range(0, PARTITIONS).boxed().toList(), PARTITIONS)
                .flatMap(partition -> {
                    count.add(rows / PARTITIONS);
                    return partition(views, partition, rows / PARTITIONS);
                });
        return spark.createDataFrame(data, schema);
    }

    private static Iterator<Row> partition(DMatrixRMaj[] views, int partition, long rows) {
        ZigguratSampler normal = ZigguratSampler.NormalizedGaussian.of(RandomStreams.of(0, partition));
        return Stream.generate(() -> row(views, normal)).limit(rows).iterator();
    }

    private static Row row(DMatrixRMaj[] views, ZigguratSampler normal) {
        double[] z = new double[views[0].numCols];
        Arrays.setAll(z, d -> normal.sample());
        Object[] vectors = new Object[views.length];
        for (int i = 0; i < views.length; i++) {
            double[] x = new double[views[i].numRows];
            for (int j = 0; j < x.length; j++) {
                x[j] = normal.sample();
                for (int d = 0; d < z.length; d++) {
                    x[j] += views[i].data[j * z.length + d] * z[d];
                }
            }
            vectors[i] = new DenseVector(x);
        }
        return RowFactory.create(vectors);
    }
}
