package parallax.cca.bayesian.internal.selection;

import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.internal.rows.linear.CellLikelihood;
import parallax.internal.rows.linear.FactorModel;
import parallax.internal.rows.linear.MissingnessPatterns;
import parallax.internal.rows.linear.ViewParameters;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Svd;

/**
 * Looks for one more factor in what a fit leaves unexplained, by the largest singular value of the standardised residuals.
 *
 * @param scores the joint scores of the rows of {@code data}
 */
record ResidualFactorTest(FactorModel model, List<ViewCounts> views, MissingnessPatterns data, DMatrixRMaj scores) {
    /** The largest singular value of noise exceeds the sum of the roots of its dimensions by this with probability under 0.001. */
    private static final double NOISE_MARGIN = 2;

    /** Views of up to this many features are also tested side by side, since one alone may not show a shared factor. */
    private static final int MAX_NARROW_WIDTH = 20;

    /** Whether a further factor stands out from the noise and explains {@code minShare} of a view; true if a view is not Gaussian. */
    boolean exceeds(double minShare) {
        if (model.views().stream().anyMatch(view -> view.likelihood() != CellLikelihood.GAUSSIAN)) {
            return true;
        }
        List<Integer> narrow = IntStream.range(0, views.size())
                .filter(view -> views.get(view).featureCount() <= MAX_NARROW_WIDTH)
                .boxed()
                .toList();
        return IntStream.range(0, views.size()).anyMatch(view -> estimateShare(List.of(view)) > minShare)
                || (narrow.size() > 1 && estimateShare(narrow) > minShare);
    }

    /** The largest share of any of these views that their leading residual factor explains; 0 if noise accounts for it. */
    private double estimateShare(List<Integer> group) {
        List<DMatrixRMaj> parts = group.stream().map(this::standardizeResiduals).toList();
        Svd top = Svd.top(
                parts.size() == 1 ? parts.get(0) : CommonOps_DDRM.concatColumnsMulti(parts.toArray(new DMatrixRMaj[0])),
                1);
        double width = group.stream()
                .mapToDouble(view -> views.get(view).featureCount())
                .sum();
        double observed = group.stream()
                        .mapToDouble(view -> Vectors.sum(views.get(view).degreesOfFreedom()))
                        .sum()
                / width;
        ViewCounts first = views.get(group.get(0));
        double rowCount = first.residualRowCount();
        // Missing cells are zeros, so this has the scale of complete noise of variance 1.
        double square = top.values()[0] * top.values()[0] * first.rowCount() / data.rows() * rowCount / observed;
        double freeRows = Math.max(1, rowCount - scores.numCols);
        if (!(Math.sqrt(square) > Math.sqrt(rowCount) + Math.sqrt(width) + NOISE_MARGIN)) {
            return 0;
        }
        double signalToNoise = (square - freeRows - width) / observed;
        double largest = 0;
        int column = 0;
        for (int view : group) {
            ViewParameters parameters = model.views().get(view);
            double[] reference = LoadingEvidence.computeReferenceVariances(parameters);
            double sum = 0;
            for (int j = 0; j < reference.length; j++, column++) {
                sum += reference[j] > 0
                        ? Math.pow(top.v().get(column, 0), 2) * parameters.variance(j) / reference[j]
                        : 0;
            }
            largest = Math.max(largest, signalToNoise * sum / views.get(view).featureCount());
        }
        return largest;
    }

    private DMatrixRMaj standardizeResiduals(int view) {
        List<FactorModel> groups = model.listGroups();
        DMatrixRMaj all = new DMatrixRMaj(data.rows(), model.views().get(view).features());
        data.forEach(batch -> batch.views().stream()
                .filter(cells -> cells.view() == view)
                .forEach(cells -> {
                    ViewParameters parameters =
                            groups.get(batch.stratum().group()).views().get(view);
                    ViewParameters.Whitened white = parameters.whiten(cells.features(), cells.values());
                    DMatrixRMaj fitted = Products.timesTranspose(Matrices.rows(scores, batch.rows()), white.loadings());
                    for (int i = 0, cell = 0; i < fitted.numRows; i++) {
                        for (int j = 0; j < fitted.numCols; j++, cell++) {
                            all.set(
                                    batch.rows()[i],
                                    cells.features()[j],
                                    white.residuals().data[cell] - fitted.data[cell]);
                        }
                    }
                }));
        return all;
    }
}
