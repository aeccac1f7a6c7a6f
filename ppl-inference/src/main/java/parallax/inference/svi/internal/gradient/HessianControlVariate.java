package parallax.inference.svi.internal.gradient;

import java.util.Arrays;
import org.apache.commons.rng.UniformRandomProvider;
import org.ejml.data.DMatrixRMaj;
import parallax.density.LogDensity;
import parallax.density.internal.Curvature;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Svd;
import parallax.numerics.internal.linalg.SymmetricEigen;

/**
 * The few directions of largest curvature, as a control variate. Where coordinates are correlated, the gradient for
 * one's sd is mostly noise from the draws of the others. This predicts that noise, whose mean is zero, to remove it.
 */
public final class HessianControlVariate {
    private static final int DIRECTIONS = 10;

    /** Rows r for which the sum of r r' is that part of minus the Hessian. */
    private final double[][] rows;

    private final double[] diagonal;

    /** Finds the directions by one round of subspace iteration, with the coordinates in units of their sds. */
    public HessianControlVariate(LogDensity density, double[] mean, double[] sds, UniformRandomProvider random) {
        int size = mean.length;
        DMatrixRMaj probes = new DMatrixRMaj(size, Math.min(DIRECTIONS, size));
        Arrays.setAll(probes.data, cell -> random.nextDouble(-1, 1));
        DMatrixRMaj basis =
                Svd.of(Curvature.multiplyByHessian(density, mean, sds, probes)).u();
        DMatrixRMaj image = Curvature.multiplyByHessian(density, mean, sds, basis);
        SymmetricEigen within = Curvature.decomposeInSubspace(basis, image);
        DMatrixRMaj directions = Products.times(image, within.vectors());
        rows = new double
                [(int) Arrays.stream(within.values())
                        .filter(value -> value > 0.1)
                        .count()][size];
        diagonal = new double[size];
        for (int k = 0; k < rows.length; k++) {
            for (int i = 0; i < size; i++) {
                rows[k][i] = directions.get(i, k) / (Math.sqrt(within.values()[k]) * sds[i]);
                diagonal[i] += rows[k][i] * rows[k][i];
            }
        }
    }

    /**
     * Takes from each cell of a gradient what the other coordinates' independent deviations are predicted to add.
     * Returns what they are predicted to take from the log density.
     */
    public double remove(double[] deviations, double[] gradient) {
        double twiceLoss = 0;
        for (double[] row : rows) {
            double along = Vectors.dot(row, deviations);
            Vectors.addScaled(along, row, gradient);
            twiceLoss += along * along;
        }
        for (int i = 0; i < diagonal.length; i++) {
            gradient[i] -= diagonal[i] * deviations[i];
            twiceLoss -= diagonal[i] * deviations[i] * deviations[i];
        }
        return twiceLoss / 2;
    }
}
