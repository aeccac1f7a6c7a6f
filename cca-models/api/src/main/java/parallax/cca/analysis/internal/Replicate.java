package parallax.cca.analysis.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.LatentModel;
import parallax.cca.Scores;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.internal.data.Folds;
import parallax.cca.internal.spi.SparseModel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.labels.Labels;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Svd;
import parallax.numerics.internal.statistics.CentredRows;
import parallax.numerics.internal.statistics.ColumnMatching;

/**
 * One refit, in the features and the components of the original fit. A feature or a component that it lacks has weight zero.
 *
 * @param selected each view's directions, of which only zero or not matters
 * @param correlations in one row, those among the samples that it did not see
 */
public record Replicate(
        List<DMatrixRMaj> weights, List<DMatrixRMaj> loadings, List<DMatrixRMaj> selected, DMatrixRMaj correlations) {
    /** Fits the listed rows. Components are matched by their scores, which no unit or redundant feature sways. */
    public static Replicate of(
            Estimator<?> estimator, FittedModel original, DMatrixRMaj originalScores, Views views, int[] rows) {
        Views resampled = views.resample(rows);
        FittedModel fit = estimator.fit(resampled);
        DMatrixRMaj rotation = rotation(original, originalScores, fit, views);
        Scores scores = rotateScores(fit.transform(resampled), rotation);
        List<DMatrixRMaj> weights = new ArrayList<>();
        List<DMatrixRMaj> loadings = new ArrayList<>();
        List<DMatrixRMaj> selected = new ArrayList<>();
        for (View view : resampled) {
            String name = view.name();
            List<String> features = original.scaling(name).featureNames();
            weights.add(Products.times(rowsOf(fit.weights(name), features, 0), rotation));
            loadings.add(rowsOf(fit.scaling(name).loadings(view, scores.view(name)), features, Double.NaN));
            selected.add(
                    fit instanceof SparseModel sparse
                            ? Products.times(rowsOf(sparse.directions(name), features, 0), rotation)
                            : weights.get(weights.size() - 1));
        }
        int[] unseen = Folds.complement(rows, views.samples());
        double[] correlations = Vectors.filled(rotation.numCols, Double.NaN);
        if (unseen.length > 2 && rotation.numRows > 0) {
            Views test = views.select(unseen);
            correlations = isRotationInvariant(original)
                    ? rotateScores(fit.transform(test), rotation).correlations()
                    : matched(fit.score(test), rotation);
        }
        return new Replicate(weights, loadings, selected, DMatrixRMaj.wrap(1, rotation.numCols, correlations));
    }

    /** Returns all views' scores, one under another, centred, with zeros for absent views and each column of length 1. */
    public static DMatrixRMaj stackedScores(FittedModel fit, Views views) {
        DMatrixRMaj stacked = CommonOps_DDRM.concatRowsMulti(fit.transform(views).byView().values().stream()
                .map(Table::toMatrix)
                .toArray(DMatrixRMaj[]::new));
        Arrays.setAll(stacked.data, cell -> Double.isNaN(stacked.data[cell]) ? 0 : stacked.data[cell]);
        CentredRows centred = CentredRows.of(stacked).recentred();
        return centred.scaled(Arrays.stream(centred.squaredNorms())
                        .map(square -> square > 0 ? 1 / Math.sqrt(square) : 0)
                        .toArray())
                .toMatrix();
    }

    private static boolean isRotationInvariant(FittedModel fit) {
        return fit instanceof LatentModel model && model.isRotationFree();
    }

    /** Returns the matrix that takes the components of {@code fit} to those of the original. */
    private static DMatrixRMaj rotation(
            FittedModel original, DMatrixRMaj originalScores, FittedModel fit, Views views) {
        int size = Math.max(original.components(), fit.components());
        if (fit.components() == 0) {
            return new DMatrixRMaj(0, size);
        }
        DMatrixRMaj square;
        if (isRotationInvariant(original)) {
            square = new DMatrixRMaj(size, size);
            for (String view : views.names()) {
                List<String> features = original.scaling(view).featureNames();
                double[] inverses = Arrays.stream(original.scaling(view).scales())
                        .map(scale -> 1 / scale / scale)
                        .toArray();
                CommonOps_DDRM.addEquals(
                        square,
                        Products.transposeTimes(
                                rowsOf(fit.weights(view), features, 0),
                                Matrices.scaledRows(
                                        inverses, original.weights(view).toMatrix())));
            }
            Svd overlap = Svd.of(square);
            square = Products.timesTranspose(overlap.u(), overlap.v());
        } else {
            square = ColumnMatching.of(
                            Matrices.firstColumns(originalScores, size),
                            Matrices.firstColumns(stackedScores(fit, views), size))
                    .apply(CommonOps_DDRM.identity(size));
        }
        return Matrices.firstColumns(Matrices.rows(square, 0, fit.components()), original.components());
    }

    private static Scores rotateScores(Scores scores, DMatrixRMaj rotation) {
        Map<String, Table> byView = new LinkedHashMap<>();
        scores.byView()
                .forEach((view, own) -> byView.put(
                        view, Table.ofComponents("id", own.rowLabels(), Products.times(own.toMatrix(), rotation))));
        return Scores.of(byView);
    }

    private static double[] matched(double[] values, DMatrixRMaj rotation) {
        double[] matched = new double[rotation.numCols];
        for (int cell = 0; cell < rotation.getNumElements(); cell++) {
            matched[cell % rotation.numCols] += rotation.get(cell) == 0 ? 0 : values[cell / rotation.numCols];
        }
        return matched;
    }

    /** Returns a table's rows for these features, with {@code otherwise} for one that its fit filtered out. */
    private static DMatrixRMaj rowsOf(Table table, List<String> features, double otherwise) {
        if (table.rowLabels().equals(features)) {
            return table.toMatrix();
        }
        Map<String, Integer> positions = Labels.positions(table.rowLabels());
        DMatrixRMaj rows = new DMatrixRMaj(features.size(), table.columnLabels().size());
        Arrays.setAll(rows.data, cell -> {
            Integer row = positions.get(features.get(cell / rows.numCols));
            return row == null ? otherwise : table.get(row, cell % rows.numCols);
        });
        return rows;
    }
}
