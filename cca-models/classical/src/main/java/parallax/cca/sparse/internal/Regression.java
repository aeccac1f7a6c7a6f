package parallax.cca.sparse.internal;

import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.cca.classical.internal.solve.Design;
import parallax.cca.classical.internal.solve.RowSpace;
import parallax.cca.internal.data.Whitener;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;

/**
 * Repeated elastic-net regressions on one view, each starting from the last: the minimum over w of |Xw - t|<sup>2</sup>/2
 * + l1 |w|<sub>1</sub> + l2 |w|<sup>2</sup>/2, found exactly by whichever method suits the penalties.
 */
public final class Regression {
    private final Design design;
    private final double l1;
    private final double l2;
    private final ActiveSet activeSet;
    /** Takes over from the active set for good: at once without l1, or when the set outgrows the rows. */
    private @Nullable UnaryOperator<double[]> dense;

    public Regression(Design design, double l1, double l2) {
        this.design = design;
        this.l1 = l1;
        this.l2 = l2;
        activeSet = new ActiveSet(design, l2);
        dense = l1 == 0 ? ridge(design, l2) : null;
    }

    public double[] solve(double[] target) {
        if (dense == null) {
            activeSet.aimAt(target);
            if (activeSet.solve(l1, l2 > 0 ? design.rows() : Integer.MAX_VALUE)) {
                return activeSet.weights();
            }
            dense = new DualNewton(design, l1, l2, activeSet.residual())::solve;
        }
        return dense.apply(target);
    }

    /** Returns the l1 from which on every weight is zero. */
    public double ceiling(double[] target) {
        return Vectors.maxAbs(design.transposeTimes(target));
    }

    /** Factorises once. With l2 = 0 a singular view gets the least-squares solution of least norm. */
    private static UnaryOperator<double[]> ridge(Design design, double l2) {
        RowSpace space = RowSpace.of(design, l2 == 0);
        Whitener whitener = Whitener.of(Products.gram(space.coordinates()), 1, l2);
        return target -> {
            DMatrixRMaj moments = new DMatrixRMaj(space.coordinates().transposeTimes(target));
            return space.lift(whitener.weights(whitener.whiten(moments))).data;
        };
    }
}
