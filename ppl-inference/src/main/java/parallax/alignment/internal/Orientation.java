package parallax.alignment.internal;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.SpecializedOps_DDRM;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Svd;
import parallax.numerics.internal.linalg.SymmetricEigen;

/** The convention that fixes the one orientation that alignment leaves free. */
public final class Orientation {
    private static final int MAX_VARIMAX_STEPS = 500;

    private Orientation() {}

    /**
     * The rotation that takes mean loadings to their axes within each group, largest first if it {@code sorts}, with the sign rule applied.
     */
    public static DMatrixRMaj of(
            DMatrixRMaj mean, List<int[]> groups, boolean varimax, boolean sorts, int rowsOfFirstSite) {
        DMatrixRMaj axes = withinGroups(mean.numCols, groups, group -> {
            DMatrixRMaj columns = Matrices.columns(mean, group);
            DMatrixRMaj principal = SymmetricEigen.of(Products.gram(columns)).vectors();
            return varimax ? varimax(columns, principal) : principal;
        });
        double[] sizes = CommonOps_DDRM.extractDiag(Products.gram(Products.times(mean, axes)), null).data;
        DMatrixRMaj rotation = sorts ? Matrices.columns(axes, Matrices.descendingOrder(sizes)) : axes;
        DMatrixRMaj rotated = Products.times(mean, rotation);
        double[] signs = new double[mean.numCols];
        Arrays.setAll(signs, factor -> {
            double largest = 0;
            for (int row = 0; row < rowsOfFirstSite; row++) {
                largest = Math.abs(rotated.get(row, factor)) > Math.abs(largest) ? rotated.get(row, factor) : largest;
            }
            return largest < 0 ? -1 : 1;
        });
        CommonOps_DDRM.multCols(rotation, signs);
        return rotation;
    }

    /** The k x k matrix with one block for each group of columns, and zeros between the groups. */
    static DMatrixRMaj withinGroups(int k, List<int[]> groups, Function<int[], DMatrixRMaj> block) {
        DMatrixRMaj whole = new DMatrixRMaj(k, k);
        for (int[] group : groups) {
            CommonOps_DDRM.insert(block.apply(group), whole, group, group.length, group, group.length);
        }
        return whole;
    }

    static DMatrixRMaj nearestOrthogonal(DMatrixRMaj square) {
        Svd svd = Svd.of(square);
        return Products.timesTranspose(svd.u(), svd.v());
    }

    /** Maximises Kaiser's criterion, the variance of each column's squared loadings, by projecting its gradient. */
    private static DMatrixRMaj varimax(DMatrixRMaj loadings, DMatrixRMaj start) {
        DMatrixRMaj rotation = start;
        for (int step = 0; step < MAX_VARIMAX_STEPS && start.numCols > 1; step++) {
            DMatrixRMaj gradient = Products.times(loadings, rotation);
            DMatrixRMaj squares = Products.gram(gradient);
            for (int cell = 0; cell < gradient.getNumElements(); cell++) {
                int column = cell % gradient.numCols;
                gradient.data[cell] *=
                        gradient.data[cell] * gradient.data[cell] - squares.get(column, column) / gradient.numRows;
            }
            // Half a step, since full steps can oscillate between two rotations.
            DMatrixRMaj next = nearestOrthogonal(Products.transposeTimes(loadings, gradient));
            CommonOps_DDRM.addEquals(next, rotation);
            next = nearestOrthogonal(next);
            boolean settled = SpecializedOps_DDRM.diffNormF(next, rotation) < 1e-10;
            rotation = next;
            if (settled) {
                break;
            }
        }
        return rotation;
    }
}
