package parallax.cca.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.ml.linalg.DenseVector;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.cca.FittedModel;
import parallax.cca.LatentModel;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.bayesian.BayesianFit;
import parallax.cca.bayesian.Likelihood;
import parallax.cca.io.ModelFile;
import parallax.cca.kernel.KernelFit;
import parallax.numerics.internal.Vectors;

/**
 * Computes one column of scores, a row at a time. It is broadcast, so the tasks of an executor share one instance.
 *
 * <p>{@link FittedModel#transform} has a cost for each call that far exceeds that of one row. The scores of a complete row
 * are affine in it unless a view is non-Gaussian or has a kernel, so such rows go through an {@link AffineMap} instead.
 */
final class RowScorer implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Recovering the affine map costs as much as scoring one row for each feature. */
    private static final int MAX_AFFINE_FEATURES = 10_000;

    /** The model on an executor, and the affine map for rows whose vectors have these lengths. */
    @SuppressWarnings("ArrayRecordComponent") // Private, and never compared.
    private record State(
            FittedModel model, int[] widths, @Nullable AffineMap affineMap) {}

    private final byte[] modelFile;
    private final String[] viewNames;
    private final String[] @Nullable [] featureNames;
    private final boolean joint;
    private transient volatile @Nullable State state;

    private RowScorer(byte[] modelFile, String[] viewNames, String[] @Nullable [] featureNames, boolean joint) {
        this.modelFile = modelFile;
        this.viewNames = viewNames;
        this.featureNames = featureNames;
        this.joint = joint;
    }

    /** Returns the expression for the joint scores of these views, or else for the scores of the only one. */
    static Column createColumn(
            Dataset<?> data, FittedModel model, byte[] modelFile, List<String> viewNames, boolean joint) {
        ColumnResolver resolver = ColumnResolver.of(data);
        List<StructField> fields = resolver.resolveViews(viewNames);
        String[] @Nullable [] featureNames = new String[fields.size()][];
        for (int i = 0; i < fields.size(); i++) {
            List<String> declared = VectorColumns.declaredNames(fields.get(i));
            if (declared != null) {
                featureNames[i] = resolver.resolveFeatureNames(
                                declared, model.scaling(viewNames.get(i)).featureNames())
                        .toArray(new String[0]);
            }
        }
        Broadcast<RowScorer> scorer = JavaSparkContext.fromSparkContext(
                        data.sparkSession().sparkContext())
                .broadcast(new RowScorer(modelFile, viewNames.toArray(new String[0]), featureNames, joint));
        UDF1<Row, Vector> function = row -> new DenseVector(scorer.value().scoreRow(row));
        return functions
                .udf(function, SQLDataTypes.VectorType())
                .withName("parallax_scores")
                .asNonNullable()
                .apply(functions.struct(
                        fields.stream().map(ColumnResolver::toColumn).toArray(Column[]::new)));
    }

    private double[] scoreRow(Row row) {
        Vector[] vectors = new Vector[viewNames.length];
        int[] widths = new int[vectors.length];
        int totalWidth = 0;
        for (int i = 0; i < vectors.length; i++) {
            vectors[i] = VectorColumns.vector(row, i, viewNames[i]);
            widths[i] = featureNames[i] == null ? vectors[i].size() : featureNames[i].length;
            totalWidth += widths[i];
        }
        double[] cells = new double[totalWidth];
        for (int i = 0, start = 0; i < vectors.length; start += widths[i++]) {
            VectorColumns.copy(vectors[i], viewNames[i], widths[i], cells, start);
        }
        State current = state;
        if (current == null) {
            current = initializeState(widths);
        }
        return current.affineMap != null
                        && Arrays.equals(widths, current.widths)
                        && Double.isFinite(Vectors.maxAbs(cells))
                ? current.affineMap.apply(cells)
                : scoreBlock(current.model, widths, DMatrixRMaj.wrap(1, totalWidth, cells)).data;
    }

    private synchronized State initializeState(int[] widths) {
        if (state == null) {
            FittedModel model = ModelFile.fromBytes(modelFile);
            int totalWidth = Arrays.stream(widths).sum();
            boolean affine = model instanceof BayesianFit fit
                    ? fit.isLinear()
                            && Arrays.stream(viewNames).allMatch(view -> fit.likelihood(view) == Likelihood.GAUSSIAN)
                    : !(model instanceof KernelFit);
            state = new State(
                    model,
                    widths,
                    affine
                                    && Arrays.stream(viewNames)
                                            .noneMatch(
                                                    view -> model.scaling(view).isLogarithmic())
                                    && totalWidth <= MAX_AFFINE_FEATURES
                            ? new AffineMap(block -> scoreBlock(model, widths, block), totalWidth)
                            : null);
        }
        return state;
    }

    /** The model itself checks each view's width, or finds its features by name. */
    private DMatrixRMaj scoreBlock(FittedModel model, int[] widths, DMatrixRMaj block) {
        List<View> views = new ArrayList<>();
        for (int i = 0, start = 0; i < widths.length; start += widths[i++]) {
            views.add(View.wrap(
                    viewNames[i],
                    null,
                    featureNames[i] == null ? null : List.of(featureNames[i]),
                    CommonOps_DDRM.extract(block, 0, block.numRows, start, start + widths[i])));
        }
        return joint
                ? ((LatentModel) model).jointScores(Views.of(views)).toMatrix()
                : model.transform(Views.of(views)).view(viewNames[0]).toMatrix();
    }
}
