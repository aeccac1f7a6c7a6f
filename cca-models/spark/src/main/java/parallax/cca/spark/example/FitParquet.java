package parallax.cca.spark.example;

import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.spark.SparkConf;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import parallax.BadInputException;
import parallax.cca.spark.ParallaxEstimator;
import parallax.cca.spark.ParallaxModel;

/**
 * Fits a Parquet table whose columns are named VIEW_FEATURE, and writes the model and every row's scores.
 *
 * <pre>
 * spark-submit --master 'local[*]' parallax-spark.jar study.parquet result gfa gene,lipid latentDimensions=10
 * </pre>
 */
public final class FitParquet {
    private static final int FIRST_OPTION = 4;

    private FitParquet() {}

    /** Runs on the master that spark-submit names, or else on this machine's cores. */
    public static void main(String[] args) throws IOException {
        if (args.length < FIRST_OPTION) {
            throw new BadInputException(
                    "The arguments are: PARQUET OUTPUT_FOLDER METHOD VIEW,VIEW... [OPTION=VALUE...].");
        }
        SparkConf settings =
                new SparkConf().setIfMissing("spark.master", "local[*]").setIfMissing("spark.app.name", "parallax");
        try (SparkSession spark = SparkSession.builder().config(settings).getOrCreate()) {
            run(spark, args);
        }
    }

    /** Does the job in a session that is open. */
    public static void run(SparkSession spark, String... args) throws IOException {
        String[] views = args[3].split(",", -1);
        Dataset<Row> table = spark.read().parquet(args[0]);
        boolean ignoreCase = !Boolean.parseBoolean(spark.conf().get("spark.sql.caseSensitive"));
        Dataset<Row> data = table;
        for (String view : views) {
            String[] features = Arrays.stream(table.columns())
                    .filter(column -> viewOf(column, views, ignoreCase).equals(view))
                    .toArray(String[]::new);
            if (features.length == 0) {
                throw new BadInputException("No column's name starts with \"" + view + "_\".");
            }
            // VectorAssembler reads a dot in an unquoted name as access to a nested field.
            data = new VectorAssembler()
                    .setInputCols(Arrays.stream(features)
                            .map(QuotingUtils::quoteIdentifier)
                            .toArray(String[]::new))
                    .setOutputCol(view)
                    .transform(data)
                    .drop(features);
        }

        ParallaxModel model = new ParallaxEstimator()
                .setMethod(args[2])
                .setViewCols(views)
                .setOptions(Arrays.copyOfRange(args, FIRST_OPTION, args.length))
                .fit(data);

        model.save(args[1] + "/model");
        model.transform(data).drop(views).write().parquet(args[1] + "/scores");
        System.out.println(model.fitted());
    }

    /** The longest name that fits, so that "rna" does not claim the columns of "rna_small". */
    private static String viewOf(String column, String[] views, boolean ignoreCase) {
        return Arrays.stream(views)
                .filter(view -> column.regionMatches(ignoreCase, 0, view + "_", 0, view.length() + 1))
                .max(Comparator.comparingInt(String::length))
                .orElse("");
    }
}
