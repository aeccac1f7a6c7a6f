package parallax.cca.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.apache.spark.ml.Model;
import org.apache.spark.ml.attribute.AttributeGroup;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.FittedModel;
import parallax.cca.LatentModel;
import parallax.cca.io.ModelFile;

/**
 * A fitted model as a stage of a pipeline. It adds a vector column {@code scores_VIEW} for each of its views that the data
 * have, and for a latent model also {@code scores}, from all of those together. Its saved directory opens in the command.
 */
public final class ParallaxModel extends Model<ParallaxModel> implements MLWritable {
    static final String DEFAULT_OUTPUT = "scores";
    private static final long serialVersionUID = 1L;

    private final String uid;

    /** The model in its own versioned format, which is how it travels to executors and to disk. */
    private final byte[] file;

    private transient @Nullable FittedModel fitted;

    /** Creates a stage without a model, into which Spark reads the saved parameters. */
    public ParallaxModel(String uid) {
        this(uid, new byte[0]);
    }

    ParallaxModel(String uid, FittedModel fitted) {
        this(uid, ModelFile.toBytes(fitted));
        this.fitted = fitted;
    }

    ParallaxModel(String uid, byte[] file) {
        this.uid = uid;
        this.file = file;
        setDefault(outputCol(), DEFAULT_OUTPUT);
    }

    /** Returns the stage that applies a model which was fitted elsewhere. */
    public static ParallaxModel of(FittedModel fitted) {
        return new ParallaxModel(Identifiable.randomUID("parallax"), fitted);
    }

    /** Returns the reader of saved models, which a pipeline finds by this name. */
    public static MLReader<ParallaxModel> read() {
        return new SavedStage.Reader();
    }

    /** Loads a saved model. */
    public static ParallaxModel load(String path) {
        return read().load(path);
    }

    /** Returns the model itself, with its weights and warnings. */
    public synchronized FittedModel fitted() {
        if (fitted == null) {
            fitted = ModelFile.fromBytes(file);
        }
        return fitted;
    }

    /** Returns the parameter that names the columns of scores. */
    public Param<String> outputCol() {
        return outputCol(uid);
    }

    /** Sets the name of the column of joint scores, which also starts that of each view's. */
    public ParallaxModel setOutputCol(String column) {
        set(outputCol(), column);
        return this;
    }

    @Override
    public Dataset<Row> transform(Dataset<?> data) {
        ColumnResolver resolver = ColumnResolver.of(data);
        List<String> views = findViews(resolver);
        StructField[] fields = appendScoreFields(resolver).fields();
        List<Column> columns = new ArrayList<>(List.of(functions.col("*")));
        for (int i = 0, first = data.schema().size(); first + i < fields.length; i++) {
            boolean joint = i == views.size();
            columns.add(RowScorer.createColumn(data, fitted(), file, joint ? views : List.of(views.get(i)), joint)
                    .as(fields[first + i].name(), fields[first + i].metadata()));
        }
        return data.select(columns.toArray(new Column[0]));
    }

    @Override
    public StructType transformSchema(StructType schema) {
        return appendScoreFields(ColumnResolver.of(schema));
    }

    @Override
    public ParallaxModel copy(ParamMap extra) {
        ParallaxModel copy = new ParallaxModel(uid, file);
        copy.fitted = fitted();
        return copyValues(copy, extra).setParent(parent());
    }

    @Override
    public MLWriter write() {
        return new SavedStage.Writer(this, file);
    }

    @Override
    public String uid() {
        return uid;
    }

    static Param<String> outputCol(String uid) {
        return new Param<>(uid, "outputCol", "the column of joint scores, whose name also starts that of each view's");
    }

    /** Returns the input's schema with a field for the scores of each view, and then one for the joint scores. */
    static StructType appendScoreFields(
            ColumnResolver input, List<String> views, boolean joint, String output, OptionalInt components) {
        input.resolveViews(views);
        List<String> added = new ArrayList<>();
        for (String view : views) {
            added.add(output + "_" + input.removeQuoting(view));
        }
        if (joint) {
            added.add(output);
        }
        StructType result = input.schema();
        for (String column : added) {
            if (input.hasColumn(column)) {
                throw new BadInputException("There is a column \"" + column + "\" already. Choose another outputCol.");
            }
            result = components.isPresent()
                    ? result.add(new AttributeGroup(column, components.getAsInt()).toStructField())
                    : result.add(column, SQLDataTypes.VectorType(), false);
        }
        return result;
    }

    private StructType appendScoreFields(ColumnResolver input) {
        return appendScoreFields(
                input,
                findViews(input),
                fitted() instanceof LatentModel,
                getOrDefault(outputCol()),
                OptionalInt.of(fitted().components()));
    }

    private List<String> findViews(ColumnResolver input) {
        List<String> views = fitted().viewNames().stream()
                .filter(view -> input.findField(view).isPresent())
                .toList();
        if (views.isEmpty()) {
            throw new BadInputException(
                    "The data have none of the model's columns, which are " + fitted().viewNames() + ".");
        }
        return views;
    }
}
