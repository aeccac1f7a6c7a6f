package parallax.cca.spark;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWriter;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.SparkSession;
import parallax.cca.io.ModelFile;

/** A model's directory on any of Hadoop's file systems: Spark's own metadata, and beside it the file that the command reads. */
final class SavedStage {
    private SavedStage() {}

    static final class Writer extends MLWriter {
        private final ParallaxModel model;
        private final byte[] bytes;

        Writer(ParallaxModel model, byte[] bytes) {
            this.model = model;
            this.bytes = bytes;
        }

        @Override
        public void saveImpl(String directory) {
            new DefaultParamsWriter(model).session(sparkSession()).saveImpl(directory);
            Path file = new Path(directory, ModelFile.NAME);
            try (OutputStream out = fileSystem(file, sparkSession()).create(file, false)) {
                out.write(bytes);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    static final class Reader extends MLReader<ParallaxModel> {
        @Override
        public ParallaxModel load(String directory) {
            ParallaxModel parameters = new DefaultParamsReader<ParallaxModel>()
                    .session(sparkSession())
                    .load(directory);
            Path file = new Path(directory, ModelFile.NAME);
            try (InputStream in = fileSystem(file, sparkSession()).open(file)) {
                return new ParallaxModel(parameters.uid(), ModelFile.read(in))
                        .setOutputCol(parameters.getOrDefault(parameters.outputCol()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static FileSystem fileSystem(Path file, SparkSession spark) throws IOException {
        return file.getFileSystem(spark.sessionState().newHadoopConf());
    }
}
