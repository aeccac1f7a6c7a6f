package parallax.cca.analysis.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.cca.FittedModel;
import parallax.cca.Views;
import parallax.cca.internal.data.Folds;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Qr;
import parallax.numerics.internal.linalg.Svd;
import parallax.numerics.internal.statistics.CentredRows;

/**
 * Theil's (1965) residuals of a regression on some columns and a constant. Plain residuals are tied together, and shuffling
 * them inflates false positives. These have one row fewer for each column, which makes them uncorrelated, and each remaining
 * row still stands for its own sample, so blocks keep their meaning.
 */
public final class Residuals {
    private static final double REDUNDANT = 1e-6;
    private static final double EXPLAINED = 1e-20;

    private final DMatrixRMaj basis;
    private final int[] dropped;
    private final int[] kept;
    /** Passes the residuals of the dropped rows on to the kept ones. */
    private final DMatrixRMaj share;

    public Residuals(int rows, List<DMatrixRMaj> regressors) {
        List<DMatrixRMaj> columns = new ArrayList<>(regressors);
        columns.add(DMatrixRMaj.wrap(rows, 1, Vectors.filled(rows, 1)));
        basis = orthonormal(CommonOps_DDRM.concatColumnsMulti(columns.toArray(new DMatrixRMaj[0])));
        dropped = Qr.pivots(CommonOps_DDRM.transpose(basis, null), basis.numCols);
        kept = Folds.complement(dropped, rows);
        Svd corner = Svd.of(Matrices.rows(basis, dropped));
        double[] factors =
                Arrays.stream(corner.values()).map(value -> 1 / (1 + value)).toArray();
        share = Products.times(
                Matrices.rows(basis, kept),
                Products.timesTranspose(Matrices.scaledColumns(corner.v(), factors), corner.u()));
    }

    /** The number of rows that are left. */
    public int rows() {
        return kept.length;
    }

    /** Returns the residuals of each column, and exact zeros for one that is explained in full. */
    public DMatrixRMaj of(DMatrixRMaj values) {
        DMatrixRMaj plain = Products.times(basis, Products.transposeTimes(basis, values));
        CommonOps_DDRM.subtract(values, plain, plain);
        DMatrixRMaj residuals = Matrices.rows(plain, kept);
        CommonOps_DDRM.subtractEquals(residuals, Products.times(share, Matrices.rows(plain, dropped)));
        double[] before = CentredRows.of(values).squaredNorms();
        double[] stays = CentredRows.of(residuals).squaredNorms();
        Arrays.setAll(stays, j -> stays[j] > EXPLAINED * before[j] ? 1 : 0);
        return Matrices.scaledColumns(residuals, stays);
    }

    /** Returns the blocks in terms of the rows that are left. */
    public List<int[]> of(List<int[]> blocks) {
        return blocks.stream()
                .map(block -> Arrays.stream(block)
                        .map(row -> Arrays.binarySearch(kept, row))
                        .filter(at -> at >= 0)
                        .toArray())
                .toList();
    }

    /** Returns the regression's columns for the confounds of every view that has any. */
    public static List<DMatrixRMaj> confounds(FittedModel fit, Views views) {
        return views.names().stream()
                .map(view -> fit.scaling(view).confounds().design(views))
                .filter(design -> design.numCols > 0)
                .toList();
    }

    /** Returns an orthonormal basis of the columns' span, whatever their units. */
    private static DMatrixRMaj orthonormal(DMatrixRMaj columns) {
        double[] factors = CentredRows.of(columns).squaredNorms();
        Arrays.setAll(factors, j -> factors[j] > 0 ? 1 / Math.sqrt(factors[j]) : 0);
        Svd svd = Svd.of(Matrices.scaledColumns(columns, factors));
        return Matrices.firstColumns(svd.u(), (int) Arrays.stream(svd.values())
                .filter(value -> value > REDUNDANT * svd.values()[0])
                .count());
    }
}
